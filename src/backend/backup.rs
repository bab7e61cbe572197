//! Backups and restores, the same for every kind of store.
//!
//! What an upgrade replaces is kept as `NAME.statemig-SERIAL.backup`, and what a restore replaces
//! as `NAME.statemig-replaced-SERIAL.backup`. If other bytes have that name, `-2`, `-3` follow the serial.

use super::{Result, StoreError};
use crate::interrupt::uninterrupted;

const INFIX: &str = ".statemig-";
const ENDING: &str = ".backup";

/// A state under its lock, and the files beside it, which are named by what follows the state's name.
pub(super) trait Backend: Send {
    /// The suffixes that start with `prefix`.
    fn siblings(&self, prefix: &str) -> Result<Vec<String>>;
    fn read_sibling(&self, suffix: &str) -> Result<Sibling>;
    /// Stores a whole and durable copy, or nothing. `exists` says that the same bytes are there already.
    fn keep_sibling(&self, suffix: &str, bytes: &[u8], successor: &str, exists: bool)
    -> Result<()>;
    /// The full name of a sibling, for people.
    fn name(&self, suffix: &str) -> String;
    /// Fails if `replace` is bound to, so that no backup is made in vain.
    fn check_replaceable(&self) -> Result<()>;
    /// Replaces the state, all or nothing.
    fn replace(&mut self, parts: &[&[u8]]) -> Result<()>;
}

pub(super) struct Sibling {
    pub bytes: Vec<u8>,
    /// The fingerprint of the state that replaced these bytes, where the store can hold it.
    pub successor: Option<String>,
}

/// Tells whether a state has changed by accident or in use. It is no defence against forgery.
pub(super) fn fingerprint(parts: &[&[u8]]) -> String {
    let mut sum = crc32fast::Hasher::new();
    parts.iter().for_each(|part| sum.update(part));
    format!(
        "{}-{:08x}",
        parts.iter().map(|part| part.len()).sum::<usize>(),
        sum.finalize()
    )
}

/// The suffixes of all that statemig has kept beside a state.
pub(super) fn kept(backend: &dyn Backend) -> Result<Vec<String>> {
    Ok(backend
        .siblings(INFIX)?
        .into_iter()
        .filter(|suffix| suffix.ends_with(ENDING))
        .collect())
}

/// A state whose lock is held until this is dropped.
pub struct Locked {
    pub(super) backend: Box<dyn Backend>,
    pub(super) bytes: Option<Vec<u8>>,
}

/// What a restore did.
#[derive(Debug, PartialEq, Eq)]
pub enum Restored {
    /// The backup is in place again.
    Done {
        /// The backup.
        from: String,
        /// Where the bytes that it replaced are kept.
        kept: Option<String>,
    },
    /// The state is the same as this backup already.
    Already(String),
    /// There is no backup.
    NoBackup,
}

impl Locked {
    /// The state, if there is one.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// Keeps the state as a backup named for `serial`, then replaces it. Returns the backup's name.
    pub fn replace(self, parts: &[&[u8]], serial: u64) -> Result<Option<String>> {
        self.swap(parts, &serial.to_string())
    }

    fn swap(mut self, parts: &[&[u8]], stem: &str) -> Result<Option<String>> {
        self.backend.check_replaceable()?;
        uninterrupted(|| {
            let old = self.bytes.as_deref().filter(|bytes| !bytes.is_empty());
            let backup = old
                .map(|old| self.keep(old, stem, &fingerprint(parts)))
                .transpose()?;
            self.backend.replace(parts).map(|()| backup)
        })
    }

    fn keep(&self, bytes: &[u8], stem: &str, successor: &str) -> Result<String> {
        let taken = kept(&*self.backend)?;
        let mut suffix = format!("{INFIX}{stem}{ENDING}");
        let mut number = 1;
        while taken.contains(&suffix)
            && !self
                .backend
                .read_sibling(&suffix)
                .is_ok_and(|sibling| sibling.bytes == bytes)
        {
            number += 1;
            suffix = format!("{INFIX}{stem}-{number}{ENDING}");
        }
        self.backend
            .keep_sibling(&suffix, bytes, successor, taken.contains(&suffix))?;
        Ok(self.backend.name(&suffix))
    }

    /// Puts back the bytes that the last upgrade replaced. Unless forced, it refuses a state that
    /// has changed since. `identify` gives the serial and lineage of a state.
    pub fn restore(self, force: bool, identify: fn(&[u8]) -> (u64, String)) -> Result<Restored> {
        let numbered = |suffix: String| {
            let stem = suffix.strip_prefix(INFIX)?.strip_suffix(ENDING)?;
            let (serial, number) = stem.split_once('-').unwrap_or((stem, "1"));
            Some((
                serial.parse::<u64>().ok()?,
                number.parse::<u64>().ok()?,
                suffix,
            ))
        };
        let mut backups: Vec<_> = kept(&*self.backend)?
            .into_iter()
            .filter_map(numbered)
            .collect();
        backups.sort_by(|a, b| b.cmp(a));
        let state = self.bytes().unwrap_or_default();
        let ((serial, lineage), print) = (identify(state), fingerprint(&[state]));

        let (mut newest, mut unchanged) = (None, None);
        for (_, _, suffix) in &backups {
            let backup = self.backend.read_sibling(suffix)?;
            if backup.bytes == state {
                return Ok(Restored::Already(self.backend.name(suffix)));
            }
            // With no fingerprint, the serial tells: Terraform raises it with every change.
            let follows = || {
                let (old_serial, old_lineage) = identify(&backup.bytes);
                old_serial.checked_add(1) == Some(serial)
                    && (old_lineage.is_empty() || old_lineage == lineage)
            };
            if backup
                .successor
                .as_ref()
                .map_or_else(follows, |successor| *successor == print)
            {
                unchanged = Some((suffix, backup.bytes));
                break;
            }
            newest = newest.or(Some((suffix, backup.bytes)));
        }
        let (suffix, bytes) = match (unchanged, newest) {
            (Some(backup), _) => backup,
            (None, Some(backup)) if force || state.is_empty() => backup,
            (None, Some((suffix, _))) => {
                let backup = self.backend.name(suffix);
                return Err(StoreError::Refused(format!(
                    "the state has changed since the upgrade, and {backup} knows nothing of that change; --force restores it all the same, and keeps the present state beside it"
                )));
            }
            (None, None) => return Ok(Restored::NoBackup),
        };
        let from = self.backend.name(suffix);
        self.swap(&[&bytes], &format!("replaced-{serial}"))
            .map(|kept| Restored::Done { from, kept })
    }
}
