//! The paths of a state and of the files beside it.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::backend::error::cannot;
use crate::backend::{BackupLabel, Result};

/// The absolute path with no symbolic links, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    if let Ok(resolved) = fs::canonicalize(path) {
        return resolved;
    }
    match path.components().next_back() {
        Some(Component::Normal(name)) => resolve(folder_of(path)).join(name),
        Some(Component::ParentDir) => {
            let mut resolved = resolve(folder_of(path));
            resolved.pop();
            resolved
        }
        _ => path.to_owned(),
    }
}

/// The file itself, where the path is a symbolic link. Any other path stays as it was typed.
pub fn follow_link(path: &Path) -> Result<PathBuf> {
    if path.is_symlink() {
        fs::canonicalize(path).map_err(cannot("follow the symbolic link"))
    } else {
        Ok(path.to_owned())
    }
}

pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.is_empty() => parent,
        _ => Path::new("."),
    }
}

/// `NAME.statemig-LABEL.backup`.
pub fn backup(state: &Path, label: BackupLabel) -> PathBuf {
    let mut path = state.as_os_str().to_owned();
    path.push(label.suffix());
    path.into()
}

/// `.NAME.lock.info`. As in Terraform, a leading dot of the name is not doubled.
pub fn lock_info(state: &Path) -> PathBuf {
    let name = state.file_name().unwrap_or_default();
    if name.as_encoded_bytes().starts_with(b".") {
        beside(state, "", ".lock.info")
    } else {
        beside(state, ".", ".lock.info")
    }
}

/// `.NAME.statemig.tmp`. The name is fixed, so that a run can clear what a killed one has left.
pub fn staging(state: &Path) -> PathBuf {
    beside(state, ".", ".statemig.tmp")
}

fn beside(state: &Path, prefix: &str, suffix: &str) -> PathBuf {
    let mut name = OsString::from(prefix);
    name.push(state.file_name().unwrap_or_default());
    name.push(suffix);
    state.with_file_name(name)
}
