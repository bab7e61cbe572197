//! States in files.

#[cfg_attr(not(unix), path = "portable.rs")]
#[cfg_attr(unix, path = "unix.rs")]
mod os;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::backup::{Backend, Locked, Sibling};
use super::lock_record::LockRecord;
use super::{Result, StoreError, cannot, is_state_path, read_bounded};
use crate::interrupt::{Cleanup, uninterrupted};

pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let walk = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    for entry in
        walk.filter_entry(|entry| entry.file_name() != ".terraform" && entry.file_name() != ".git")
    {
        // A folder that cannot be read may hold states, so it must not pass in silence.
        let entry =
            entry.map_err(|error| StoreError::Io("search the folder", io::Error::other(error)))?;
        let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let is_file = || {
            entry.file_type().is_file()
                || entry.path_is_symlink()
                    && fs::metadata(entry.path())
                        .ok()
                        .is_none_or(|target| target.is_file())
        };
        if is_state_path(relative) && is_file() {
            found.push(relative.to_owned());
        }
    }
    Ok(found)
}

/// The absolute path with no symbolic links, as far as it exists.
pub(super) fn resolve(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        match (path.parent(), path.components().next_back()) {
            (Some(_), Some(std::path::Component::ParentDir)) => {
                folder_of(&resolve(folder_of(path))).to_owned()
            }
            (Some(_), Some(name)) if folder_of(path) != path => resolve(folder_of(path)).join(name),
            _ => path.to_owned(),
        }
    })
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// `.NAME<ending>` beside a file. As in Terraform, one leading dot of the name is not doubled.
fn hidden(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    let dot = if name.as_encoded_bytes().starts_with(b".") {
        ""
    } else {
        "."
    };
    path.with_file_name(OsString::from_iter([dot.as_ref(), name, ending.as_ref()]))
}

pub(super) fn read(mut file: &File) -> Result<Vec<u8>> {
    let length = file.metadata().map_err(cannot("read the file"))?.len();
    // Most of the time goes to getting fresh memory, which all cores can do at once.
    #[cfg(unix)]
    if (1 << 21..=crate::limits::MAX_BYTES).contains(&length) {
        let mut bytes =
            os::read_in_parallel(file, length as usize).map_err(cannot("read the file"))?;
        file.seek(io::SeekFrom::Start(length))
            .map_err(cannot("read the file"))?;
        bytes.append(&mut read_bounded(file, 0)?);
        return Ok(bytes);
    }
    read_bounded(&mut file, length)
}

struct Local {
    /// The file itself, where the path given is a symbolic link.
    path: PathBuf,
    /// Removes the lock's info files. It comes before the handles, so that it is dropped first.
    _info: Option<Cleanup>,
    held: Held,
    /// The lock on the file that took the old one's place.
    successor: Option<File>,
}

enum Held {
    /// The only handle on the file in this process: closing any other would release the lock.
    File(File),
    Missing,
    /// The file can be read, which is enough if it needs no change.
    Unwritable(String),
}

pub(super) fn lock(given: &Path) -> Result<Locked> {
    let path = if given.is_symlink() {
        fs::canonicalize(given).map_err(cannot("follow the symbolic link"))?
    } else {
        given.to_owned()
    };
    let unlocked = |held, bytes| {
        Ok(Locked {
            backend: Box::new(Local {
                path: path.clone(),
                _info: None,
                held,
                successor: None,
            }),
            bytes,
        })
    };
    match fs::metadata(&path) {
        Ok(metadata) if !metadata.is_file() => {
            return Err(StoreError::Refused(
                "this is not a regular file, so it cannot be replaced; use --out".into(),
            ));
        }
        Err(error) if error.kind() == ErrorKind::NotFound => return unlocked(Held::Missing, None),
        _ => {}
    }
    let file = match File::options().read(true).write(true).open(&path) {
        Ok(file) => file,
        Err(error) => {
            return unlocked(
                Held::Unwritable(error.to_string()),
                Some(read(&File::open(&path).map_err(cannot("open the file"))?)?),
            );
        }
    };
    // Terraform puts its info file beside the path that it was given, which may be either.
    let info_files = [given, &path].map(|path| hidden(path, ".lock.info"));
    if !os::try_lock(&file).map_err(cannot("lock the file"))? {
        let record = info_files
            .iter()
            .find_map(|info| fs::read(info).ok())
            .unwrap_or_default();
        return Err(StoreError::Held(LockRecord::read(&record).holder()));
    }
    if !os::is_at(&file, &path).map_err(cannot("lock the file"))? {
        // Another upgrade replaced the file between our open and our lock.
        drop(file);
        return lock(given);
    }
    let info = uninterrupted(|| {
        let record = LockRecord::new(given.display().to_string()).to_json();
        // The info file only names the holder, so a folder that cannot take it is no reason to stop yet.
        info_files.iter().for_each(|info| {
            drop(create_private(info).and_then(|mut file| {
                file.write_all(record.as_bytes())
                    .and_then(|()| Ok(file.keep()?))
            }))
        });
        Cleanup::new(move || {
            info_files
                .iter()
                .for_each(|info| drop(fs::remove_file(info)))
        })
    });
    let bytes = Some(read(&file)?);
    Ok(Locked {
        backend: Box::new(Local {
            path,
            _info: Some(info),
            held: Held::File(file),
            successor: None,
        }),
        bytes,
    })
}

/// A new file of mode 0600, in place of any that a killed run left at this path. It is removed when dropped.
fn create_private(path: &Path) -> io::Result<NamedTempFile> {
    let _ = fs::remove_file(path);
    tempfile::Builder::new()
        .prefix(path.file_name().unwrap_or_default())
        .rand_bytes(0)
        .tempfile_in(folder_of(path))
}

impl Local {
    fn sibling(&self, suffix: &str) -> PathBuf {
        OsString::from_iter([self.path.as_os_str(), suffix.as_ref()]).into()
    }

    /// The whole content, on the disk, under a temporary name. Under the lock one name serves, so
    /// that each run clears what a killed one left.
    fn stage(&self, parts: &[&[u8]]) -> io::Result<NamedTempFile> {
        let mut staged = match self.held {
            Held::Missing => tempfile::Builder::new()
                .prefix(".statemig")
                .tempfile_in(folder_of(&self.path))?,
            _ => create_private(&hidden(&self.path, ".statemig.tmp"))?,
        };
        parts
            .iter()
            .try_for_each(|part| staged.as_file_mut().write_all(part))?;
        staged.as_file().sync_all()?;
        Ok(staged)
    }

    fn replace_locked(&self, mut old: &File, parts: &[&[u8]]) -> Result<File> {
        let metadata = old.metadata().map_err(cannot("read the file's mode"))?;
        let staged = self.stage(parts).map_err(cannot("write the new state"))?;
        os::copy_owner(staged.as_file(), &metadata)
            .map_err(cannot("give the new state the old one's owner"))?;
        os::try_lock(staged.as_file()).map_err(cannot("lock the new state"))?;
        if !os::is_at(old, &self.path).map_err(cannot("replace the state"))? {
            return Err(StoreError::Refused(
                "something that takes no lock has replaced the file meanwhile; run again".into(),
            ));
        }
        let new = staged
            .persist(&self.path)
            .map_err(|failure| StoreError::Io("replace the state", failure.error))?;

        // A Terraform run that waits for the lock has the old file open, and would write its result
        // there, where nobody sees it. Text that is not JSON stops it before it changes anything.
        // This follows the rename at once, to leave a kill the least room. Should a power cut undo
        // the rename and not this, the backup is whole.
        if old.metadata().is_ok_and(|old| os::names(&old) == Some(0)) {
            let _ = old.rewind().and_then(|()| {
                old.write_all(b"statemig has replaced this state; run the command again\n")
            });
        }
        // The state is replaced by now, and a failure here leaves it private rather than lost.
        let _ = new
            .set_permissions(metadata.permissions())
            .and(os::sync_folder(folder_of(&self.path)));
        Ok(new)
    }
}

impl Backend for Local {
    fn siblings(&self, prefix: &str) -> Result<Vec<String>> {
        let name = self.path.file_name().unwrap_or_default().as_encoded_bytes();
        let mut found = Vec::new();
        let entries = match fs::read_dir(folder_of(&self.path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(found),
            entries => entries.map_err(cannot("list the state's folder"))?,
        };
        for entry in entries {
            let other = entry
                .map_err(cannot("list the state's folder"))?
                .file_name();
            let suffix = other
                .as_encoded_bytes()
                .strip_prefix(name)
                .and_then(|suffix| str::from_utf8(suffix).ok());
            found.extend(
                suffix
                    .filter(|suffix| suffix.starts_with(prefix))
                    .map(str::to_owned),
            );
        }
        Ok(found)
    }

    fn read_sibling(&self, suffix: &str) -> Result<Sibling> {
        // A link to the state would pass for an identical backup, and then change with it.
        if !fs::symlink_metadata(self.sibling(suffix))
            .map_err(cannot("open the backup"))?
            .is_file()
        {
            return Err(StoreError::Refused(format!(
                "{} is not a regular file; move it away",
                self.name(suffix)
            )));
        }
        let file = File::open(self.sibling(suffix)).map_err(cannot("open the backup"))?;
        Ok(Sibling {
            bytes: read(&file)?,
            successor: os::successor(&file),
        })
    }

    fn keep_sibling(
        &self,
        suffix: &str,
        bytes: &[u8],
        successor: &str,
        exists: bool,
    ) -> Result<()> {
        let keep = || {
            let file = if exists {
                File::open(self.sibling(suffix))?
            } else {
                self.stage(&[bytes])?
                    .persist_noclobber(self.sibling(suffix))?
            };
            if let Held::File(state) = &self.held {
                // So that the state's owner can restore what root has upgraded.
                let _ = os::copy_owner(&file, &state.metadata()?);
            }
            os::set_successor(&file, successor);
            if cfg!(unix) && exists {
                file.sync_all()?;
            }
            os::sync_folder(folder_of(&self.path))
        };
        keep().map_err(cannot("write the backup"))
    }

    fn name(&self, suffix: &str) -> String {
        self.sibling(suffix).display().to_string()
    }

    fn check_replaceable(&self) -> Result<()> {
        let why = match &self.held {
            Held::Unwritable(why) => format!("cannot open the file for writing, which its lock needs: {why}"),
            Held::File(file) if file.metadata().is_ok_and(|file| os::names(&file) > Some(1)) => {
                "the file has another name, a hard link, which would keep the old state; remove that name, or use --out"
                    .to_owned()
            }
            _ => return Ok(()),
        };
        Err(StoreError::Refused(why))
    }

    fn replace(&mut self, parts: &[&[u8]]) -> Result<()> {
        if let Held::File(old) = &self.held {
            self.successor = Some(self.replace_locked(old, parts)?);
            return Ok(());
        }
        let create = || {
            fs::create_dir_all(folder_of(&self.path))?;
            self.stage(parts)?.persist_noclobber(&self.path)?;
            os::sync_folder(folder_of(&self.path))
        };
        create().map_err(cannot("write the new state"))
    }
}
