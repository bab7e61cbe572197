//! What Unix offers a local store.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use rustix::fs::FlockOperation;
use rustix::io::Errno;

/// The `fcntl` lock that Terraform takes. It does not see `flock`, which `File::lock` uses.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match rustix::fs::fcntl_lock(file, FlockOperation::NonBlockingLockExclusive) {
        Ok(()) => Ok(true),
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// Whether a path still leads to an open file. It must not open the path, which would end the lock.
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let (open, named) = (file.metadata()?, path.metadata()?);
    Ok((open.dev(), open.ino()) == (named.dev(), named.ino()))
}

/// The first `length` bytes.
pub fn read_in_parallel(file: &File, length: usize) -> io::Result<Vec<u8>> {
    const PIECE: usize = 1 << 20;
    let mut bytes = vec![0; length];
    let pieces = bytes.chunks_mut(PIECE).enumerate().collect();
    let results = crate::parallel::map_tasks(pieces, |(index, piece)| {
        file.read_exact_at(piece, (index * PIECE) as u64)
    });
    for result in results {
        result?;
    }
    Ok(bytes)
}

/// The number of hard links.
pub fn names(file: &Metadata) -> Option<u64> {
    Some(file.nlink())
}

pub fn copy_owner(file: &File, from: &Metadata) -> io::Result<()> {
    let own = file.metadata()?;
    if (own.uid(), own.gid()) == (from.uid(), from.gid()) {
        Ok(())
    } else {
        std::os::unix::fs::fchown(file, Some(from.uid()), Some(from.gid()))
    }
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod attribute {
    use std::fs::File;

    const NAME: &str = "user.statemig.successor";

    pub fn successor(file: &File) -> Option<String> {
        let mut buffer = [0; 64];
        let length = rustix::fs::fgetxattr(file, NAME, &mut buffer[..]).ok()?;
        String::from_utf8(buffer[..length].into()).ok()
    }

    /// Not every file system has extended attributes, and a restore can do without.
    pub fn set_successor(file: &File, successor: &str) {
        let _ = rustix::fs::fsetxattr(
            file,
            NAME,
            successor.as_bytes(),
            rustix::fs::XattrFlags::empty(),
        );
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod attribute {
    pub fn successor(_: &std::fs::File) -> Option<String> {
        None
    }

    pub fn set_successor(_: &std::fs::File, _: &str) {}
}

pub use attribute::{set_successor, successor};
