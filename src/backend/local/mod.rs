//! States in files, as Terraform's `local` backend keeps them, and on standard input.

pub(super) mod backups;
mod locked;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(super) mod os;
pub(super) mod paths;
mod replace;
mod search;
pub(super) mod staging;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use super::error::cannot;
use super::stream::read_rest;
use super::{
    Backend, BackendError, Backup, BackupLabel, Layout, Listing, Location, LockedState, Result,
    Settings, Workspace, layout,
};
use crate::limits::MAX_BYTES;

struct Local {
    layout: Layout,
}

pub(super) fn open(settings: &Settings) -> Result<Arc<dyn Backend>> {
    let layout = layout::local(settings)?;
    Ok(Arc::new(Local { layout }))
}

impl Backend for Local {
    fn is_remote(&self) -> bool {
        false
    }

    fn workspaces(&self) -> Result<Vec<Workspace>> {
        search::workspaces(&self.layout).map_err(cannot("list the workspaces"))
    }

    fn search(&self, folder: &Location) -> Result<Listing> {
        Ok(search::states_under(path_of(folder)?))
    }

    fn read(&self, state: &Location) -> Result<Option<Vec<u8>>> {
        if *state == Location::Stream {
            return read_rest(io::stdin().lock(), Vec::new()).map(Some);
        }
        match File::open(path_of(state)?) {
            Ok(file) => read_file(&file).map(Some),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(cannot("open the file")(error)),
        }
    }

    fn try_lock(&self, state: &Location) -> Result<Box<dyn LockedState>> {
        Ok(Box::new(locked::try_lock(path_of(state)?)?))
    }

    fn list_backups(&self, states: &[&Location]) -> Vec<Result<Vec<BackupLabel>>> {
        let mut folders = backups::FolderListings::default();
        states
            .iter()
            .map(|state| folders.backups_of(&paths::follow_link(path_of(state)?)?))
            .collect()
    }

    fn read_backup(&self, state: &Location, label: BackupLabel) -> Result<Option<Backup>> {
        let state = paths::follow_link(path_of(state)?)?;
        backups::read(&paths::backup(&state, label))
    }

    fn backup_location(&self, state: &Location, label: BackupLabel) -> Location {
        let Location::Path(given) = state else {
            return state.clone();
        };
        let state = paths::follow_link(given).unwrap_or_else(|_| given.clone());
        Location::Path(paths::backup(&state, label))
    }
}

fn path_of(location: &Location) -> Result<&Path> {
    match location {
        Location::Path(path) => Ok(path),
        Location::Stream | Location::Url(_) => Err(BackendError::other(
            "this is not a file, so it cannot be locked or replaced; give the path of the state",
        )),
    }
}

/// All the bytes of a file that has just been opened.
fn read_file(file: &File) -> Result<Vec<u8>> {
    let length = file.metadata().map_err(cannot("read the file"))?.len();
    if length > MAX_BYTES {
        return Err(BackendError::TooLarge);
    }
    let start = os::read_start(file, length as usize).map_err(cannot("read the file"))?;
    read_rest(file, start)
}
