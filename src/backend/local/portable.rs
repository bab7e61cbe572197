//! A local store on Windows. There a file that Terraform has open cannot be renamed over, so a
//! run that waits for the lock makes ours fail instead of losing its own result.

use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::path::Path;

/// `LockFileEx`, as in Terraform.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    Ok(same_file::Handle::from_file(file.try_clone()?)? == same_file::Handle::from_path(path)?)
}

/// The standard library does not give the number of hard links here.
pub fn names(_: &Metadata) -> Option<u64> {
    None
}

pub fn copy_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}

pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn successor(_: &File) -> Option<String> {
    None
}

pub fn set_successor(_: &File, _: &str) {}
