//! The calls that differ by system, for Windows.
//!
//! A state is overwritten there and not renamed over, so it keeps its owner and its hard links.

use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::path::Path;

use same_file::Handle;

use crate::backend::StandardStream;

/// Takes Terraform's lock, `LockFileEx`, if it is free. No other handle can then read the file.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Whether a path leads to an open file.
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    Ok(Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?)
}

pub fn standard_stream_at(path: &Path) -> Option<StandardStream> {
    // To open a named pipe would use up its one connection.
    if !path.is_file() {
        return None;
    }
    let named = Handle::from_path(path).ok()?;
    if Handle::stdout().is_ok_and(|stream| stream == named) {
        Some(StandardStream::Output)
    } else if Handle::stderr().is_ok_and(|stream| stream == named) {
        Some(StandardStream::Error)
    } else {
        None
    }
}

/// An empty buffer for a file of this length. Reads of one handle do not run in parallel here.
pub fn read_start(_: &File, length: usize) -> io::Result<Vec<u8>> {
    Ok(Vec::with_capacity(length))
}

pub fn has_hard_link(_: &File) -> bool {
    false
}

/// A new file takes its permissions from its folder.
pub fn copy_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}

/// Windows has no such call.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A backup has no note here.
pub fn attribute(_: &File, _: &str) -> Option<String> {
    None
}

pub fn set_attribute(_: &File, _: &str, _: &str) {}
