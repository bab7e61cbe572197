//! Terraform's lock, and the runs that wait for it.

use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use rustix::fs::{FlockOperation, fcntl_lock};
use statemig::backend::{Backends, Location};

use super::{BACKUP, RESTORE, UPGRADE, small};
use crate::support::*;
use statemig::Content;

const SPOILED: &str = "statemig has replaced this state";

fn hold_lock(folder: &Folder, name: &str) -> File {
    let file = File::options().write(true).open(folder.path(name)).unwrap();
    fcntl_lock(&file, FlockOperation::LockExclusive).unwrap();
    file
}

#[test]
fn a_held_lock_stops_us_and_its_holder_is_named() {
    let folder = Folder::with(&small());
    let held = hold_lock(&folder, "terraform.tfstate");
    let record = json!({"ID": "1d", "Operation": "OperationTypeApply", "Who": "ann@\u{1b}[2Jci"});
    folder.write(".terraform.tfstate.lock.info", record.to_string());
    folder
        .statemig(&format!("{UPGRADE} --lock-timeout 50ms"))
        .exits(1)
        .says("locked by ann@\\u001b[2Jci (OperationTypeApply");
    folder.statemig(RESTORE).exits(1).says("locked by");
    assert_eq!(folder.files().len(), 2);

    let mut waiting = folder
        .command(BINARY, &format!("{UPGRADE} --lock-timeout 1m"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(Duration::from_millis(200));
    assert!(waiting.try_wait().unwrap().is_none());
    drop(held);
    assert!(waiting.wait().unwrap().success());
    assert_eq!(folder.files(), ["terraform.tfstate", BACKUP]);
}

#[test]
fn whoever_still_has_the_old_file_open_finds_no_state_in_it() {
    let folder = Folder::with(&small());
    let mut old = File::open(folder.path("terraform.tfstate")).unwrap();
    folder.statemig(UPGRADE).exits(0);
    let mut text = String::new();
    old.read_to_string(&mut text).unwrap();
    assert!(text.starts_with(SPOILED), "{text}");
}

#[test]
fn the_old_file_is_spoiled_even_if_it_keeps_a_name_as_on_nfs() {
    let folder = Folder::with(&small());
    let state = Location::Path(folder.path("terraform.tfstate"));
    let place = Backends::default().place(state).unwrap();
    let mut locked = place.backend.try_lock(&place.location).unwrap();
    locked.read().unwrap();
    locked.check_replaceable().unwrap();
    fs::hard_link(folder.path("terraform.tfstate"), folder.path(".nfs0001")).unwrap();
    locked.replace(&Content::from(b"new")).unwrap();
    locked.unlock().unwrap();

    assert_eq!(folder.state(), b"new");
    assert!(folder.read(".nfs0001").starts_with(SPOILED.as_bytes()));
}

#[test]
fn a_new_file_that_another_run_is_writing_is_left_to_it() {
    let folder = Folder::with(&small());
    folder.write(".new.statemig.tmp", "theirs");
    let held = hold_lock(&folder, ".new.statemig.tmp");
    folder
        .statemig(&format!("{UPGRADE} --out new"))
        .exits(1)
        .says("another run is writing");
    drop(held);
    assert_eq!(folder.read(".new.statemig.tmp"), b"theirs");
}
