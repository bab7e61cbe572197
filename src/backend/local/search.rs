//! Finds state files.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::backend::error::cannot;
use crate::backend::layout::{Others, STATE_NAME};
use crate::backend::{
    Layout, ListedState, Listing, Location, Unsearched, Workspace, is_state_path,
};

pub(super) fn states_under(folder: &Path) -> Listing {
    let mut listing = Listing::default();
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    for entry in walk.filter_entry(is_searched) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                listing.unsearched.push(unsearched(error, folder));
                continue;
            }
        };
        let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if is_state_path(relative) && may_be_file(&entry) {
            listing.states.push(ListedState {
                location: Location::Path(entry.path().to_owned()),
                relative: relative.to_owned(),
            });
        }
    }
    listing
}

fn is_searched(entry: &DirEntry) -> bool {
    entry.file_name() != ".terraform" && entry.file_name() != ".git"
}

fn may_be_file(entry: &DirEntry) -> bool {
    if !entry.path_is_symlink() {
        return entry.file_type().is_file();
    }
    match fs::metadata(entry.path()) {
        Ok(target) => target.is_file(),
        // A broken link counts, so that the report names it.
        Err(_) => true,
    }
}

fn unsearched(error: walkdir::Error, searched: &Path) -> Unsearched {
    let folder = error.path().unwrap_or(searched).to_owned();
    let cause = match error.into_io_error() {
        Some(cause) => cause,
        None => io::Error::other("it is a link to a folder above it"),
    };
    Unsearched {
        location: Location::Path(folder),
        error: cannot("search this folder for states")(cause),
    }
}

pub(super) fn workspaces(layout: &Layout) -> io::Result<Vec<Workspace>> {
    let mut workspaces = Vec::new();
    let (Location::Path(default), Others::Folders(workspace_dir)) =
        (&layout.default, &layout.others)
    else {
        return Ok(workspaces);
    };
    if default.try_exists()? {
        workspaces.push(Workspace::new(Workspace::DEFAULT, layout.default.clone()));
    }
    let entries = match fs::read_dir(workspace_dir) {
        Ok(entries) => entries,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(workspaces),
        Err(error) => return Err(error),
    };
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let state = entry.path().join(STATE_NAME);
        if entry.path().is_dir() && state.try_exists()? {
            let name = entry.file_name().to_string_lossy().into_owned();
            workspaces.push(Workspace::new(name, Location::Path(state)));
        }
    }
    Ok(workspaces)
}
