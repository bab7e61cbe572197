//! Locks, backups, kills and `restore`, on local files.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::fs::FlockOperation;

use crate::support::*;

const UPGRADE: &str = "upgrade terraform.tfstate";
const RESTORE: &str = "restore terraform.tfstate";
const BACKUP: &str = "terraform.tfstate.statemig-7.backup";

fn small() -> Vec<u8> {
    legacy(json!({"null_resource.x": {"primary": {"id": "1"}}}))
}

fn mode(folder: &Folder, name: &str) -> u32 {
    fs::metadata(folder.path(name)).unwrap().mode() & 0o777
}

#[test]
fn a_held_lock_stops_us_and_its_holder_is_named() {
    let folder = Folder::with(&small());
    let held = File::options()
        .write(true)
        .open(folder.path("terraform.tfstate"))
        .unwrap();
    rustix::fs::fcntl_lock(&held, FlockOperation::LockExclusive).unwrap();
    folder.write(
        ".terraform.tfstate.lock.info",
        json!({"ID": "1d", "Operation": "OperationTypeApply", "Who": "ann@\u{1b}[2Jci"})
            .to_string(),
    );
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
    let (mut old, mut text) = (
        File::open(folder.path("terraform.tfstate")).unwrap(),
        String::new(),
    );
    folder.statemig(UPGRADE).exits(0);
    old.read_to_string(&mut text).unwrap();
    assert!(text.starts_with("statemig has replaced this state"));
}

#[test]
fn mode_owner_and_symbolic_links_are_kept() {
    let folder = Folder::new();
    folder.write("real/state", small());
    fs::set_permissions(folder.path("real/state"), Permissions::from_mode(0o664)).unwrap();
    // Only root can give a file away; for anyone else the owner is their own.
    let _ = std::os::unix::fs::chown(folder.path("real/state"), Some(1234), Some(5678));
    let owner = |name| {
        fs::metadata(folder.path(name))
            .map(|file| (file.uid(), file.gid()))
            .unwrap()
    };
    let before = owner("real/state");
    symlink("real/state", folder.path("terraform.tfstate")).unwrap();

    folder
        .statemig("upgrade terraform.tfstate real/state --report report")
        .exits(0);
    assert_eq!(
        folder.files(),
        [
            "real/state",
            "real/state.statemig-7.backup",
            "report",
            "terraform.tfstate"
        ]
    );
    assert!(
        folder.path("terraform.tfstate").is_symlink()
            && folder.state() == upgrade(&small(), "").bytes
    );
    folder
        .statemig("upgrade terraform.tfstate --out copy")
        .exits(0);
    assert_eq!(
        [
            "real/state",
            "real/state.statemig-7.backup",
            "report",
            "copy"
        ]
        .map(|name| mode(&folder, name)),
        [0o664, 0o600, 0o600, 0o600]
    );
    assert_eq!(owner("real/state"), before);
}

#[test]
fn a_hard_linked_state_is_refused() {
    let folder = Folder::with(&small());
    fs::hard_link(folder.path("terraform.tfstate"), folder.path("other")).unwrap();
    folder.statemig(UPGRADE).exits(1).says("hard link");
    assert!(
        folder.files().len() == 2 && folder.read("other") == small() && folder.state() == small()
    );
}

#[test]
fn an_identical_backup_is_reused_and_another_is_never_overwritten() {
    for (earlier, files) in [(small(), 2), (b"someone's".to_vec(), 3)] {
        let folder = Folder::with(&small());
        folder.write(BACKUP, &earlier);
        folder.statemig(UPGRADE).exits(0);
        assert!(folder.files().len() == files && folder.read(BACKUP) == earlier);
        folder.statemig(RESTORE).exits(0);
        assert!(folder.state() == small());
    }
}

#[test]
fn a_write_that_fails_part_way_loses_nothing() {
    // A limit on file size fails a write as a full disk does: first the backup's, then the larger new state's.
    let state = serde_json::from_slice::<Json>(&testdata(WEBSTACK))
        .unwrap()
        .to_string()
        .into_bytes();
    for (blocks, failure) in [
        (20, "cannot write the backup"),
        (45, "cannot write the new state"),
    ] {
        let folder = Folder::with(&state);
        folder
            .shell(&format!(
                "trap '' XFSZ; ulimit -f {blocks}; statemig {UPGRADE}"
            ))
            .exits(1)
            .says(failure);
        assert!(
            folder.files().iter().all(|name| folder.read(name) == state),
            "{:?}",
            folder.files()
        );
        folder.statemig(UPGRADE).exits(0);
    }
}

#[test]
fn kills_at_200_random_moments_lose_nothing() {
    let (old, new) = (testdata(WEBSTACK), upgrade(&testdata(WEBSTACK), "").bytes);
    let start = Instant::now();
    Folder::with(&old).statemig(UPGRADE).exits(0);
    let whole_run = start.elapsed();
    for turn in 0..200_u32 {
        let folder = Folder::with(&old);
        let mut child = folder
            .command(BINARY, UPGRADE)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        // Spread over a little more than a run, in an order that does not follow the machine's load.
        std::thread::sleep(whole_run * (turn * 73 % 200) / 170);
        child.kill().unwrap();
        child.wait().unwrap();

        let backups: Vec<_> = folder
            .files()
            .into_iter()
            .filter(|name| name.ends_with(".backup"))
            .collect();
        assert!(backups.iter().all(|name| folder.read(name) == old));
        assert!(folder.state() == old || folder.state() == new && backups.len() == 1);
        assert!(
            folder
                .files()
                .iter()
                .all(|name| name == "terraform.tfstate" || mode(&folder, name) == 0o600)
        );
        folder.statemig(UPGRADE).exits(0);
        assert!(
            folder.state() == new && folder.files().len() == 2,
            "{:?}",
            folder.files()
        );
    }
}

#[test]
fn restore_puts_the_exact_bytes_back_and_keeps_what_it_replaces() {
    for old in [
        testdata("faults/utf16-with-bom.tfstate"),
        testdata("format0/simple.tfstate"),
    ] {
        let folder = Folder::with(&old);
        folder.statemig(RESTORE).exits(1).says("nothing to restore");
        folder.statemig(UPGRADE).exits(0);
        let new = folder.state();
        folder.statemig("restore .").exits(0).says("restored from");
        folder.statemig(RESTORE).exits(0).says("already");
        let files = folder.files();
        assert!(
            folder.state() == old
                && files.len() == 3
                && files[2].contains("replaced")
                && folder.read(&files[2]) == new
        );
    }
}

#[test]
fn restore_refuses_a_state_that_has_changed_since() {
    let folder = Folder::with(&small());
    folder.statemig(UPGRADE).exits(0);
    let upgraded = String::from_utf8(folder.state()).unwrap();
    let applied = upgraded.replace("\"serial\": 8", "\"serial\": 9");
    folder.write("terraform.tfstate", &applied);
    folder.statemig(RESTORE).exits(1).says("--force");
    assert!(folder.state() == applied.as_bytes());

    // An edit that leaves the serial alone shows where the file system has extended attributes.
    #[cfg(target_os = "linux")]
    if rustix::fs::getxattr(
        folder.path(BACKUP),
        "user.statemig.successor",
        &mut [0; 64][..],
    ) != Err(rustix::io::Errno::NOTSUP)
    {
        folder.write("terraform.tfstate", upgraded.replace("\"1\"", "\"2\""));
        folder.statemig(RESTORE).exits(1).says("--force");
    }
    let changed = folder.state();
    folder.statemig(&format!("{RESTORE} --force")).exits(0);
    assert!(folder.state() == small() && folder.read(&folder.files()[2]) == changed);
}

#[test]
fn a_copied_folder_can_be_restored_too() {
    let folder = Folder::with(&upgrade(&small(), "").bytes);
    folder.write(BACKUP, small());
    folder.statemig(RESTORE).exits(0);
    assert!(folder.state() == small());
}
