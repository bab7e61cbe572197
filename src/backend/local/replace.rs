//! Puts a new state in the place of the old one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;

use super::{os, paths, staging};
use crate::backend::error::cannot;
use crate::backend::stream::write_content;
use crate::backend::{BackendError, Result};
use crate::content::Content;

/// What a Terraform run finds in the old file, if it still has it open. It is not JSON.
const SPOILER: &[u8] = b"statemig has replaced this state; run the command again\n";

/// Why a state was not replaced, by what has become of the old one.
#[derive(Debug)]
pub(super) enum Failure {
    /// It is as it was.
    Untouched(BackendError),
    /// The backup may be its only whole copy.
    BackupNeeded(BackendError),
}

/// Writes a state where there was none.
pub(super) fn create(path: &Path, content: &Content) -> Result<()> {
    let folder = paths::folder_of(path);
    let create = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        staging::clear_if_abandoned(path)?;
        staging::stage(path, content)?.persist_noclobber(path)?;
        Ok(())
    };
    create().map_err(cannot("write the new state"))?;
    // The state is there by now, so this is no reason to say that it was not written.
    let _ = os::sync_folder(folder);
    Ok(())
}

/// Replaces the state whose locked handle is `file`. That stays the handle of the state.
pub(super) fn replace(
    file: &mut File,
    path: &Path,
    content: &Content,
) -> std::result::Result<(), Failure> {
    // Windows does not let a file that is open, as a locked one is, be renamed over.
    if cfg!(windows) {
        overwrite(file, content)
    } else {
        rename_over(file, path, content)
    }
}

/// All or nothing, whenever the process dies.
fn rename_over(
    file: &mut File,
    path: &Path,
    content: &Content,
) -> std::result::Result<(), Failure> {
    let metadata = file.metadata().map_err(not_written)?;
    let staged = staging::stage(path, content).map_err(not_written)?;
    os::copy_owner(staged.as_file(), &metadata).map_err(owner_not_kept)?;
    if !os::is_at(file, path).unwrap_or(false) {
        return Err(Failure::BackupNeeded(BackendError::other(
            "something that takes no lock has replaced or removed the file meanwhile; run again",
        )));
    }
    let new = staged
        .persist(path)
        .map_err(|failure| not_renamed(failure.error))?;

    // This follows the rename at once, to leave a kill the least room. Should a power cut undo
    // the rename and not this, the backup is whole.
    spoil(file, path);
    // The state is replaced by now, and a failure here leaves it private rather than lost.
    let _ = new.set_permissions(metadata.permissions());
    let _ = os::sync_folder(paths::folder_of(path));
    *file = new;
    Ok(())
}

/// A Terraform run that waits for the lock has the old file open, and would write its result
/// there, where nobody sees it. Text that is not JSON stops it before it changes anything.
///
/// The old file may still have a name: NFS gives one to a replaced file while it is open.
fn spoil(mut old: &File, path: &Path) {
    // Where a handle follows the path, as on some shared folders, it leads to the new state now.
    if os::is_at(old, path).unwrap_or(true) {
        return;
    }
    if old.rewind().is_ok() {
        let _ = old.write_all(SPOILER);
    }
}

/// Through the locked handle, as Terraform does. A kill can leave a part of each state.
fn overwrite(mut file: &File, content: &Content) -> std::result::Result<(), Failure> {
    let mut old = Vec::new();
    file.rewind().map_err(not_written)?;
    file.read_to_end(&mut old).map_err(not_written)?;
    let Err(cause) = set_content(file, content) else {
        return Ok(());
    };
    if set_content(file, &Content::from(&old)).is_ok() {
        return Err(not_written(cause));
    }
    Err(Failure::BackupNeeded(BackendError::Other(format!(
        "cannot write the new state, and the file is left damaged: {cause}; remove the cause, \
         then put the backup back with `statemig restore --force`"
    ))))
}

/// It does not empty the file first, so the old content keeps its room on a disk that is full.
fn set_content(mut file: &File, content: &Content) -> io::Result<()> {
    file.rewind()?;
    write_content(file, content)?;
    let length = file.stream_position()?;
    file.set_len(length)?;
    file.sync_all()
}

fn not_written(cause: io::Error) -> Failure {
    Failure::Untouched(cannot("write the new state")(cause))
}

fn owner_not_kept(cause: io::Error) -> Failure {
    Failure::Untouched(BackendError::Other(format!(
        "the file belongs to another user, or is shared with a group that you are not in, and the \
         new state cannot be given to them: {cause}; run as a user who could (its owner, in that \
         group, or root), or use --out to write the new state elsewhere"
    )))
}

fn not_renamed(cause: io::Error) -> Failure {
    match cause.kind() {
        ErrorKind::ResourceBusy | ErrorKind::CrossesDevices => {
            Failure::Untouched(BackendError::other(
                "the file is a mount point, such as a single file mounted into a container, so it \
                 cannot be replaced; mount its folder instead, or use --out to write the new \
                 state elsewhere",
            ))
        }
        ErrorKind::PermissionDenied => Failure::Untouched(cannot("replace the state")(cause)),
        // Over a network, a rename can take effect and still be reported as failed.
        _ => Failure::BackupNeeded(cannot("replace the state")(cause)),
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::{os, overwrite};

    #[test]
    fn a_write_through_the_locked_handle_leaves_exactly_the_new_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state");
        for old in ["old", "an old state that is longer than the new"] {
            fs::write(&path, old).unwrap();
            let file = File::options().read(true).write(true).open(&path).unwrap();
            assert!(os::try_lock(&file).unwrap());
            overwrite(&file, &"the new state".into()).unwrap();
            assert!(os::is_at(&file, &path).unwrap());
            drop(file);
            assert_eq!(fs::read_to_string(&path).unwrap(), "the new state");
        }
    }
}
