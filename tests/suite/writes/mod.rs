//! Locks, backups, kills and `restore`, on local files.

mod files;
mod kills;
mod locks;
mod restore;

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use crate::support::*;

const UPGRADE: &str = "upgrade terraform.tfstate";
const RESTORE: &str = "restore terraform.tfstate";
const BACKUP: &str = "terraform.tfstate.statemig-7.backup";

fn small() -> Vec<u8> {
    legacy(json!({"null_resource.x": {"primary": {"id": "1"}}}))
}

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().mode() & 0o777
}

/// Stands in for root, whom no permission stops, as both user and group.
const ORDINARY_USER: u32 = 54321;

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Prepares a folder for [`as_ordinary_user`], with a copy of the binary named `program`: the
/// build folder may be closed to that user.
pub fn give_to_ordinary_user(folder: &Folder) {
    folder
        .shell(r#"install -m 755 "$(command -v statemig)" program"#)
        .exits(0);
    if is_root() {
        let command = format!("chown -R {ORDINARY_USER}:{ORDINARY_USER} .");
        folder.shell(&command).exits(0);
    }
}

pub fn as_ordinary_user(folder: &Folder, arguments: &str) -> Run {
    let mut command = folder.command("./program", arguments);
    if is_root() {
        command.uid(ORDINARY_USER).gid(ORDINARY_USER);
    }
    Run::of(&mut command, b"")
}
