//! The calls that differ by system, for Unix.

use std::fs::{File, Metadata};
use std::io::{self, IsTerminal, Seek, SeekFrom};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::FlockOperation;
use rustix::io::Errno;

use crate::backend::StandardStream;
use crate::parallel;

/// Takes Terraform's `fcntl` lock, if it is free. Terraform does not see `flock`, which
/// `File::lock` uses.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match rustix::fs::fcntl_lock(file, FlockOperation::NonBlockingLockExclusive) {
        Ok(()) => Ok(true),
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// Whether a path leads to an open file. It must not open the path, which would end the lock.
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let open = file.metadata()?;
    let named = path.metadata()?;
    Ok(open.dev() == named.dev() && open.ino() == named.ino())
}

pub fn standard_stream_at(path: &Path) -> Option<StandardStream> {
    if is_stream_at(io::stdout().as_fd(), path).unwrap_or(false) {
        Some(StandardStream::Output)
    } else if is_stream_at(io::stderr().as_fd(), path).unwrap_or(false) {
        Some(StandardStream::Error)
    } else {
        None
    }
}

fn is_stream_at(stream: BorrowedFd, path: &Path) -> io::Result<bool> {
    let stream = File::from(stream.try_clone_to_owned()?);
    // Two writers to `/dev/null` do not get in each other's way.
    let is_sink = stream.metadata()?.file_type().is_char_device() && !stream.is_terminal();
    Ok(!is_sink && is_at(&stream, path)?)
}

/// A buffer for a file of this length, with as much of the file as it pays to read in parallel.
/// The file's position is at the end of that.
pub fn read_start(mut file: &File, length: usize) -> io::Result<Vec<u8>> {
    const PIECE: usize = 1 << 20;
    if length < 2 * PIECE {
        return Ok(Vec::with_capacity(length));
    }
    // Most of the time goes to getting fresh memory, which all cores can do at once.
    let mut bytes = vec![0; length];
    let pieces = bytes.chunks_mut(PIECE).enumerate().collect();
    let results = parallel::map_tasks(pieces, |(index, piece)| {
        file.read_exact_at(piece, (index * PIECE) as u64)
    });
    for result in results {
        result?;
    }
    file.seek(SeekFrom::Start(length as u64))?;
    Ok(bytes)
}

pub fn has_hard_link(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.nlink() > 1)
}

/// Gives a file the owner and group of another. A group that gives no access may stay as it is.
pub fn copy_owner(file: &File, from: &Metadata) -> io::Result<()> {
    let own = file.metadata()?;
    if own.uid() == from.uid() && own.gid() == from.gid() {
        return Ok(());
    }
    match std::os::unix::fs::fchown(file, Some(from.uid()), Some(from.gid())) {
        // `chown USER` leaves a file in a group that its new owner need not be in.
        Err(_) if own.uid() == from.uid() && !group_matters(from) => Ok(()),
        result => result,
    }
}

fn group_matters(file: &Metadata) -> bool {
    let group_may = (file.mode() >> 3) & 0o7;
    let others_may = file.mode() & 0o7;
    group_may != others_may
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

pub use attributes::{attribute, set_attribute};

/// Extended attributes, which not every file system has.
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod attributes {
    use std::fs::File;

    use rustix::fs::{XattrFlags, fgetxattr, fsetxattr};

    const PREFIX: &str = "user.statemig.";

    pub fn attribute(file: &File, name: &str) -> Option<String> {
        let mut buffer = [0; 64];
        let length = fgetxattr(file, format!("{PREFIX}{name}"), &mut buffer[..]).ok()?;
        String::from_utf8(buffer[..length].to_vec()).ok()
    }

    pub fn set_attribute(file: &File, name: &str, value: &str) {
        let name = format!("{PREFIX}{name}");
        let _ = fsetxattr(file, name, value.as_bytes(), XattrFlags::empty());
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod attributes {
    use std::fs::File;

    pub fn attribute(_: &File, _: &str) -> Option<String> {
        None
    }

    pub fn set_attribute(_: &File, _: &str, _: &str) {}
}
