//! What every backend knows of a backup: its label, and the note that is kept with it.

use std::fmt;
use std::time::SystemTime;

use crate::content::Content;

/// What stands between a state's name and the label of its backup.
pub(super) const INFIX: &str = ".statemig-";
const ENDING: &str = ".backup";
const RESTORE_MARK: &str = "replaced-";

/// The command that replaced the bytes which a backup keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReplacedBy {
    /// An upgrade, in place or with `--out`.
    Upgrade,
    /// A restore.
    Restore,
}

/// Tells the backups of one state apart. It is shown as `7`, `7-2` or `replaced-8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BackupLabel {
    /// Why the backup was made.
    pub replaced_by: ReplacedBy,
    /// The serial of the state in it.
    pub serial: u64,
    /// 1, unless other bytes with that serial were kept before.
    pub number: u32,
}

impl BackupLabel {
    /// The labels that a backup of this serial can have, in the order in which they are taken.
    pub fn sequence(replaced_by: ReplacedBy, serial: u64) -> impl Iterator<Item = Self> {
        (1..=u32::MAX).map(move |number| Self {
            replaced_by,
            serial,
            number,
        })
    }

    /// What follows the state's name in that of a backup beside it: `.statemig-7.backup`.
    pub fn suffix(self) -> String {
        format!("{INFIX}{self}{ENDING}")
    }

    /// The label that has exactly this [`suffix`](Self::suffix).
    pub fn from_suffix(suffix: &str) -> Option<Self> {
        let text = suffix.strip_circumfix(INFIX, ENDING)?;
        let (replaced_by, numbers) = match text.strip_prefix(RESTORE_MARK) {
            Some(numbers) => (ReplacedBy::Restore, numbers),
            None => (ReplacedBy::Upgrade, text),
        };
        let (serial, number) = numbers.split_once('-').unwrap_or((numbers, "1"));
        let label = Self {
            replaced_by,
            serial: serial.parse().ok()?,
            number: number.parse().ok()?,
        };
        // `07` and `7-1` parse too, but are not the names of files that we wrote.
        (label.suffix() == suffix).then_some(label)
    }
}

impl fmt::Display for BackupLabel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.replaced_by == ReplacedBy::Restore {
            out.write_str(RESTORE_MARK)?;
        }
        write!(out, "{}", self.serial)?;
        if self.number != 1 {
            write!(out, "-{}", self.number)?;
        }
        Ok(())
    }
}

/// What is kept in a backup's metadata. A file system may have no place for it, and a copy may
/// have lost it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BackupNote {
    /// The [`checksum`] of the backup itself.
    pub checksum: Option<String>,
    /// The [`checksum`] of the state that replaced it.
    pub successor: Option<String>,
}

impl BackupNote {
    /// The names and values to store.
    pub fn fields(&self) -> Vec<(&'static str, &str)> {
        let mut fields = Vec::new();
        if let Some(checksum) = &self.checksum {
            fields.push(("checksum", checksum.as_str()));
        }
        if let Some(successor) = &self.successor {
            fields.push(("successor", successor.as_str()));
        }
        fields
    }

    /// The note whose [`fields`](Self::fields) `stored` gives by name.
    pub fn from_fields(stored: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            checksum: stored("checksum"),
            successor: stored("successor"),
        }
    }
}

/// A backup that has been read.
#[derive(Clone)]
pub struct Backup {
    /// The exact bytes of the state that was replaced.
    pub bytes: Vec<u8>,
    /// Its note.
    pub note: BackupNote,
    /// When it was made or last renewed, or else copied.
    pub modified: Option<SystemTime>,
}

/// The length and CRC-32 of this content. It shows a change by accident or in
/// use, and is no defence against forgery.
pub fn checksum(content: &Content) -> String {
    let mut hasher = crc32fast::Hasher::new();
    let mut length = 0;
    for part in content.parts() {
        hasher.update(&part);
        length += part.len();
    }
    format!("{length}-{:08x}", hasher.finalize())
}
