//! Backups, as files beside the state. The note of each is in its extended attributes.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{os, paths, read_file, staging};
use crate::backend::backup::INFIX;
use crate::backend::error::cannot;
use crate::backend::{BackendError, Backup, BackupLabel, BackupNote, Result};
use crate::content::Content;

/// The labels of the backups in a folder, by the name of their state.
type LabelsByState = HashMap<Vec<u8>, Vec<BackupLabel>>;

/// Lists each folder once, however many of its states are asked about.
#[derive(Default)]
pub(in crate::backend) struct FolderListings(HashMap<PathBuf, LabelsByState>);

impl FolderListings {
    pub fn backups_of(&mut self, state: &Path) -> Result<Vec<BackupLabel>> {
        let folder = paths::folder_of(state);
        if !self.0.contains_key(folder) {
            let labels = list(folder).map_err(cannot("list the state's folder"))?;
            self.0.insert(folder.to_owned(), labels);
        }
        let name = state.file_name().unwrap_or_default();
        let labels = self.0[folder].get(name.as_encoded_bytes());
        Ok(labels.cloned().unwrap_or_default())
    }
}

fn list(folder: &Path) -> io::Result<LabelsByState> {
    let mut labels = LabelsByState::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if let Some((state, label)) = split_name(name.as_encoded_bytes()) {
            labels.entry(state.to_vec()).or_default().push(label);
        }
    }
    Ok(labels)
}

/// The state's name and the label, if this is the name of a backup.
fn split_name(name: &[u8]) -> Option<(&[u8], BackupLabel)> {
    let start = memchr::memmem::rfind(name, INFIX.as_bytes())?;
    let (state, suffix) = name.split_at(start);
    let label = BackupLabel::from_suffix(str::from_utf8(suffix).ok()?)?;
    Some((state, label))
}

pub(in crate::backend) fn read(path: &Path) -> Result<Option<Backup>> {
    let metadata = match fs::symlink_metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(cannot("look for a backup")(error)),
    };
    match read_existing(path, &metadata) {
        Ok(backup) => Ok(Some(backup)),
        Err(error) => Err(BackendError::UnreadableBackup(Box::new(error))),
    }
}

fn read_existing(path: &Path, metadata: &Metadata) -> Result<Backup> {
    // A link to the state would pass for an identical backup, and then change with it.
    if !metadata.is_file() {
        return Err(BackendError::other(
            "it is named like a backup, but is not a regular file; move it away",
        ));
    }
    let file = File::open(path).map_err(cannot("open the backup"))?;
    Ok(Backup {
        bytes: read_file(&file)?,
        note: BackupNote::from_fields(|name| os::attribute(&file, name)),
        modified: metadata.modified().ok(),
    })
}

pub(in crate::backend) fn create(
    state: &Path,
    label: BackupLabel,
    bytes: &[u8],
    note: &BackupNote,
) -> io::Result<()> {
    let staged = staging::stage(state, &Content::from(bytes))?;
    // So that the state's owner can restore what root has upgraded.
    if let Ok(metadata) = fs::metadata(state) {
        let _ = os::copy_owner(staged.as_file(), &metadata);
    }
    annotate(staged.as_file(), note);
    staged.persist_noclobber(paths::backup(state, label))?;
    os::sync_folder(paths::folder_of(state))
}

pub(in crate::backend) fn renew(
    state: &Path,
    label: BackupLabel,
    note: &BackupNote,
) -> io::Result<()> {
    let path = paths::backup(state, label);
    // Windows syncs only a file that is open for writing. Unix syncs a read-only one too.
    let file = File::options()
        .write(true)
        .open(&path)
        .or_else(|_| File::open(&path))?;
    annotate(&file, note);
    file.sync_all()?;
    os::sync_folder(paths::folder_of(state))
}

/// A restore can do without the note and the exact time, so a failure is no error.
fn annotate(backup: &File, note: &BackupNote) {
    for (name, value) in note.fields() {
        os::set_attribute(backup, name, value);
    }
    let _ = backup.set_modified(SystemTime::now());
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::FolderListings;

    #[test]
    fn a_folder_is_listed_once_for_all_its_states() {
        let folder = tempfile::tempdir().unwrap();
        for name in [
            "a.statemig-1.backup",
            "b.statemig-2-3.backup",
            "b.statemig-04.backup",
        ] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let mut listings = FolderListings::default();
        let mut labels_of = |state: &str| {
            let labels = listings.backups_of(&folder.path().join(state)).unwrap();
            labels.iter().map(ToString::to_string).collect::<Vec<_>>()
        };
        assert_eq!(labels_of("a"), ["1"]);
        fs::remove_dir_all(folder.path()).unwrap();
        assert_eq!(labels_of("b"), ["2-3"]);
    }
}
