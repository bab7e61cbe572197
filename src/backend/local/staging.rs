//! Files that are written under a temporary name, and get their real one only when they are whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{os, paths};
use crate::backend::stream::write_content;
use crate::content::Content;

/// A new file of mode 0600 at exactly this path. It is removed when dropped.
pub(super) fn create_private(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(path.file_name().unwrap_or_default())
        .rand_bytes(0)
        .tempfile_in(paths::folder_of(path))
}

/// This content, on the disk, in the staging file of a state.
///
/// The file is locked. That tells it from one that a killed run has left, and when it takes the
/// state's place, the state is still locked.
pub(super) fn stage(state: &Path, content: &Content) -> io::Result<NamedTempFile> {
    let path = paths::staging(state);
    let mut staged = create_private(&path)?;
    if !os::try_lock(staged.as_file())? || !os::is_at(staged.as_file(), &path)? {
        // Another run took it for a leftover, so the name is that run's now.
        staged.disable_cleanup(true);
        return Err(in_use());
    }
    write_content(staged.as_file(), content)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Removes the staging file of a state that does not exist yet, unless a run is writing it.
pub(in crate::backend) fn clear_if_abandoned(state: &Path) -> io::Result<()> {
    let path = paths::staging(state);
    let file = match File::options().write(true).open(&path) {
        Ok(file) => file,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(error),
    };
    if !os::try_lock(&file)? || !os::is_at(&file, &path)? {
        return Err(in_use());
    }
    fs::remove_file(&path)
}

fn in_use() -> io::Error {
    io::Error::other("another run is writing the same file; wait for it to end")
}
