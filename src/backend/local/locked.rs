//! A state file under Terraform's lock.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{backups, os, paths, read_file, replace, staging};
use crate::backend::error::cannot;
use crate::backend::lock_record::LockRecord;
use crate::backend::{BackendError, BackupLabel, BackupNote, LockedState, Result};
use crate::content::Content;
use crate::interrupt::{Cleanup, uninterrupted};

pub(super) struct LockedFile {
    /// The file itself, where the path that was given is a symbolic link.
    path: PathBuf,
    /// Removes the lock's info files. It comes before the handle, so that it is dropped first.
    lock_info: Option<Cleanup>,
    handle: Handle,
    /// The backup that this run has made, which is of no use if the state is not replaced.
    new_backup: Option<PathBuf>,
}

enum Handle {
    /// The only handle on the file in this process: on Unix, closing any other ends the lock.
    Locked(File),
    /// The file cannot be locked. It can be read, which is enough if it needs no change.
    ReadOnly { file: File, cause: io::Error },
    /// There is no file yet.
    Missing,
}

pub(super) fn try_lock(given: &Path) -> Result<LockedFile> {
    let path = paths::follow_link(given)?;
    // Terraform puts its info file beside the path that it was given, which may be either.
    let mut info_files = vec![paths::lock_info(given), paths::lock_info(&path)];
    info_files.dedup();

    let handle = open_and_lock(&path, &info_files)?;
    let mut lock_info = None;
    if let Handle::Locked(_) = handle {
        lock_info = Some(write_lock_info(given, info_files));
        // Only the holder of the lock stages a file, so this one is from a run that was killed.
        let _ = fs::remove_file(paths::staging(&path));
    }
    Ok(LockedFile {
        path,
        lock_info,
        handle,
        new_backup: None,
    })
}

fn open_and_lock(path: &Path, info_files: &[PathBuf]) -> Result<Handle> {
    // Another upgrade can replace the file between our open and our lock.
    const ATTEMPTS: usize = 10;
    for _ in 0..ATTEMPTS {
        let handle = open(path)?;
        let Handle::Locked(file) = &handle else {
            return Ok(handle);
        };
        if !os::try_lock(file).map_err(cannot("lock the file"))? {
            return Err(holder(info_files).to_error());
        }
        if os::is_at(file, path).map_err(cannot("lock the file"))? {
            return Ok(handle);
        }
    }
    Err(holder(info_files).to_error())
}

fn open(path: &Path) -> Result<Handle> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => {
            return Err(BackendError::other(
                "this is not a regular file, so it cannot be replaced; use --out",
            ));
        }
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Handle::Missing),
        Err(error) => return Err(cannot("open the file")(error)),
    }
    match File::options().read(true).write(true).open(path) {
        Ok(file) => Ok(Handle::Locked(file)),
        Err(cause) => {
            let file = File::open(path).map_err(cannot("open the file"))?;
            Ok(Handle::ReadOnly { file, cause })
        }
    }
}

fn holder(info_files: &[PathBuf]) -> LockRecord {
    let stored = info_files.iter().find_map(|path| fs::read(path).ok());
    LockRecord::from_json(&stored.unwrap_or_default())
}

/// An info file only names the holder. It locks nothing, so a failure to write or remove one is
/// no error.
fn write_lock_info(state: &Path, info_files: Vec<PathBuf>) -> Cleanup {
    let record = LockRecord::new(state.display().to_string()).to_json();
    let write = |path: &Path| -> io::Result<()> {
        let _ = fs::remove_file(path);
        let mut file = staging::create_private(path)?;
        file.write_all(record.as_bytes())?;
        file.keep()?;
        Ok(())
    };
    uninterrupted(|| {
        for path in &info_files {
            let _ = write(path);
        }
        Cleanup::new(move || {
            for path in &info_files {
                let _ = fs::remove_file(path);
            }
            Ok(())
        })
    })
}

impl LockedState for LockedFile {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        match &self.handle {
            Handle::Locked(file) | Handle::ReadOnly { file, .. } => read_file(file).map(Some),
            Handle::Missing => Ok(None),
        }
    }

    fn check_replaceable(&self) -> Result<()> {
        match &self.handle {
            Handle::ReadOnly { cause, .. } => Err(BackendError::Other(format!(
                "cannot open the file for writing, which its lock needs: {cause}; make it \
                 writable, or use --out to write the new state elsewhere"
            ))),
            Handle::Locked(file) if os::has_hard_link(file) => Err(BackendError::other(
                "the file has another name, a hard link, which would keep the old state; remove \
                 that name, or use --out",
            )),
            Handle::Locked(_) | Handle::Missing => Ok(()),
        }
    }

    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        backups::create(&self.path, label, bytes, note).map_err(cannot("write the backup"))?;
        self.new_backup = Some(paths::backup(&self.path, label));
        Ok(())
    }

    fn renew_backup(&mut self, label: BackupLabel, _: &[u8], note: &BackupNote) -> Result<()> {
        backups::renew(&self.path, label, note).map_err(cannot("write the backup"))
    }

    fn replace(&mut self, content: &Content) -> Result<()> {
        let file = match &mut self.handle {
            Handle::Locked(file) => file,
            Handle::Missing => return replace::create(&self.path, content),
            Handle::ReadOnly { .. } => return self.check_replaceable(),
        };
        match replace::replace(file, &self.path, content) {
            Ok(()) => Ok(()),
            Err(replace::Failure::Untouched(error)) => {
                if let Some(backup) = self.new_backup.take() {
                    let _ = fs::remove_file(backup);
                }
                Err(error)
            }
            Err(replace::Failure::BackupNeeded(error)) => Err(error),
        }
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        // Closing the handle ends the lock, and cannot fail to.
        match &self.lock_info {
            Some(cleanup) => cleanup.run().map_err(BackendError::Other),
            None => Ok(()),
        }
    }
}
