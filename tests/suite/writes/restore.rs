//! Which backup `restore` takes, and when it takes none.

use std::fs;

use super::{BACKUP, RESTORE, UPGRADE, small};
use crate::support::*;

const FORCE: &str = "restore terraform.tfstate --force";
const STATE: &str = "terraform.tfstate";
const LINEAGE: &str = "6f1d1c1e";

fn edited(state: &[u8], old: &str, new: &str) -> Vec<u8> {
    let text = str::from_utf8(state).unwrap();
    assert!(text.contains(old), "no {old} in {text}");
    text.replace(old, new).into_bytes()
}

fn with_serial(state: &[u8], serial: u64) -> Vec<u8> {
    let (old, _) = statemig::identify(state);
    let field = |serial| format!("\"serial\": {serial}");
    edited(state, &field(old), &field(serial))
}

/// Changes the state as an apply would.
fn apply(folder: &Folder, serial: u64) {
    folder.write(STATE, with_serial(&folder.state(), serial));
}

fn upgrade_from(folder: &Folder, state: &[u8]) {
    folder.write(STATE, state);
    folder.statemig(UPGRADE).exits(0);
}

/// The same files, without their extended attributes and times.
fn copy_of(folder: &Folder) -> Folder {
    let copy = Folder::new();
    for name in folder.files() {
        copy.write(&name, folder.read(&name));
    }
    copy
}

fn with_and_without_notes(folder: Folder) -> [Folder; 2] {
    [copy_of(&folder), folder]
}

/// Whether the file system of the tests keeps extended attributes.
#[cfg(target_os = "linux")]
fn has_note(folder: &Folder) -> bool {
    let read = rustix::fs::getxattr(
        folder.path(BACKUP),
        "user.statemig.successor",
        &mut [0; 64][..],
    );
    read != Err(rustix::io::Errno::NOTSUP)
}

#[test]
fn restore_puts_the_exact_bytes_back_and_keeps_what_it_replaces() {
    for name in ["faults/utf16-with-bom.tfstate", "format0/simple.tfstate"] {
        let old = testdata(name);
        let folder = Folder::with(&old);
        folder.statemig(RESTORE).exits(1).says("nothing to restore");
        folder.statemig(UPGRADE).exits(0);
        let new = folder.state();
        for folder in with_and_without_notes(folder) {
            folder.statemig("restore .").exits(0).says("restored from");
            folder.statemig(RESTORE).exits(0).says("already");
            assert_eq!(folder.state(), old);
            let files = folder.files();
            assert_eq!(files.len(), 3);
            assert!(files[2].contains("replaced"), "{files:?}");
            assert_eq!(folder.read(&files[2]), new);
        }
    }
}

#[test]
fn restore_refuses_a_state_that_has_changed_since() {
    let folder = Folder::new();
    upgrade_from(&folder, &small());
    apply(&folder, 9);
    let changed = folder.state();
    for folder in with_and_without_notes(folder) {
        folder.statemig(RESTORE).exits(1).says("--force");
        assert_eq!(folder.state(), changed);
        folder.statemig(FORCE).exits(0);
        assert_eq!(folder.state(), small());
        assert_eq!(
            folder.read("terraform.tfstate.statemig-replaced-9.backup"),
            changed
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_note_shows_an_edit_that_leaves_the_serial_alone() {
    let folder = Folder::new();
    upgrade_from(&folder, &small());
    if !has_note(&folder) {
        eprintln!("skipped: this file system has no extended attributes");
        return;
    }
    let new = folder.state();
    folder.write(STATE, edited(&new, "\"1\"", "\"2\""));
    folder.statemig(RESTORE).exits(1).says("--force");

    folder.write(STATE, new);
    folder.write(BACKUP, edited(&small(), "\"1\"", "\"2\""));
    folder.statemig(RESTORE).exits(1).says("damaged");
}

#[test]
fn the_last_upgrade_counts_and_not_the_highest_serial() {
    for earlier_lineage in ["99999999", LINEAGE] {
        let folder = Folder::new();
        let earlier = edited(&with_serial(&small(), 90), LINEAGE, earlier_lineage);
        upgrade_from(&folder, &earlier);
        upgrade_from(&folder, &small());
        apply(&folder, 9);
        for folder in with_and_without_notes(folder) {
            folder.statemig(FORCE).exits(0);
            assert_eq!(folder.state(), small());
            folder.statemig(FORCE).exits(0).says("already");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn where_times_and_serials_disagree_the_notes_decide_or_else_the_user() {
    use std::time::{Duration, SystemTime};

    let last = with_serial(&small(), 3);
    let folder = Folder::new();
    upgrade_from(&folder, &small());
    upgrade_from(&folder, &last);
    apply(&folder, 20);

    let copy = copy_of(&folder);
    let earlier = SystemTime::now() - Duration::from_secs(60);
    let first_backup = fs::File::open(copy.path(BACKUP)).unwrap();
    first_backup.set_modified(earlier).unwrap();
    copy.statemig(FORCE).exits(1).says("name one with --backup");

    if has_note(&folder) {
        folder.statemig(FORCE).exits(0);
        assert_eq!(folder.state(), last);
    }
}

#[test]
fn the_backup_of_another_state_is_restored_only_by_name() {
    let folder = Folder::new();
    upgrade_from(&folder, &small());
    let other = edited(&folder.state(), LINEAGE, "99999999");
    folder.write(STATE, &other);
    folder.statemig(FORCE).exits(1).says("another lineage");
    assert_eq!(folder.state(), other);
    folder
        .statemig(&format!("{RESTORE} --backup {BACKUP}"))
        .exits(0);
    assert_eq!(folder.state(), small());
}

#[test]
fn a_backup_that_is_cut_short_is_never_restored() {
    for old in [small(), testdata("format0/simple.tfstate")] {
        for length in [0, 100, old.len() - 2] {
            let folder = Folder::new();
            upgrade_from(&folder, &old);
            let new = folder.state();
            let backup = folder.files().remove(1);
            folder.write(&backup, &old[..length]);
            for folder in with_and_without_notes(folder) {
                for flags in ["", "--force", "--dry-run", &format!("--backup {backup}")] {
                    folder
                        .statemig(&format!("{RESTORE} {flags}"))
                        .exits(1)
                        .says("cut short");
                }
                assert_eq!(folder.state(), new);
                assert_eq!(folder.files().len(), 2);
            }
        }
    }
}

/// A state that has been upgraded to format 3 and then to format 4, and its bytes in between.
fn upgraded_twice() -> (Folder, Vec<u8>) {
    let folder = Folder::with(&testdata("example.tfstate"));
    folder.statemig(&format!("{UPGRADE} --to 3")).exits(0);
    let between = folder.state();
    folder.statemig(UPGRADE).exits(0);
    (folder, between)
}

#[test]
fn each_restore_goes_one_upgrade_further_back() {
    let (folder, between) = upgraded_twice();
    let original = testdata("example.tfstate");
    for folder in with_and_without_notes(folder) {
        folder.statemig(RESTORE).exits(0);
        assert_eq!(folder.state(), between);
        folder.statemig(RESTORE).exits(0);
        assert_eq!(folder.state(), original);
        for command in [RESTORE, FORCE] {
            folder.statemig(command).exits(0).says("already");
            assert_eq!(folder.state(), original);
        }
    }
}

#[test]
fn going_back_past_an_apply_needs_force() {
    let folder = Folder::with(&testdata("example.tfstate"));
    folder.statemig(&format!("{UPGRADE} --to 3")).exits(0);
    apply(&folder, 12);
    folder.statemig(UPGRADE).exits(0);
    folder.statemig(RESTORE).exits(0).says("statemig-12.backup");
    folder.statemig(RESTORE).exits(1).says("--force");
    folder.statemig(FORCE).exits(0);
    assert_eq!(folder.state(), testdata("example.tfstate"));
}

#[test]
fn two_states_that_replaced_each_other_are_not_swapped_for_ever() {
    let folder = Folder::new();
    folder.write("one", small());
    folder.write("two", edited(&small(), "\"1\"", "\"2\""));
    for input in ["one", "two", "one"] {
        folder
            .statemig(&format!("upgrade {input} --out {STATE}"))
            .exits(0);
    }
    folder.statemig(RESTORE).exits(0);
    folder.statemig(RESTORE).exits(0).says("already");
}

#[test]
fn a_lost_state_comes_back_and_a_damaged_one_does_with_force() {
    let (folder, between) = upgraded_twice();
    fs::remove_file(folder.path(STATE)).unwrap();
    folder.statemig(RESTORE).exits(0);
    assert_eq!(folder.state(), between);

    folder.write(STATE, "{\"version\": 4, \"ser");
    folder.statemig(RESTORE).exits(1).says("--force");
    folder.statemig(FORCE).exits(0);
    assert_eq!(folder.state(), between);
}

#[test]
fn a_dry_run_names_the_backup_and_writes_nothing() {
    let folder = Folder::new();
    upgrade_from(&folder, &small());
    let new = folder.state();
    folder
        .statemig(&format!("{RESTORE} --dry-run"))
        .exits(0)
        .says(&format!("would be restored from {BACKUP}"));
    assert_eq!(folder.files(), [STATE, BACKUP]);
    assert_eq!(folder.state(), new);
}

#[test]
fn any_backup_of_the_state_can_be_named_and_no_other_file() {
    let (folder, _) = upgraded_twice();
    let newest = folder.state();
    folder.write(&format!("elsewhere/{BACKUP}"), small());
    for other in [&format!("elsewhere/{BACKUP}"), STATE, "missing"] {
        folder
            .statemig(&format!("{RESTORE} --backup {other}"))
            .exits(1)
            .says(&format!("no backup of this state, which has {BACKUP}"));
    }
    folder
        .statemig(&format!("{RESTORE} second --backup {BACKUP}"))
        .exits(1)
        .says("the only PATH");

    folder
        .statemig(&format!("{RESTORE} --backup ./{BACKUP}"))
        .exits(0);
    assert_eq!(folder.state(), testdata("example.tfstate"));

    // From another folder, and by its name alone, the copy that the restore has kept undoes it.
    let redo = "--backup terraform.tfstate.statemig-replaced-9.backup";
    folder
        .shell(&format!("cd elsewhere; statemig restore ../{STATE} {redo}"))
        .exits(0);
    assert_eq!(folder.state(), newest);
}

#[test]
fn in_a_folder_each_state_gets_its_own_backup_and_one_without_is_left_alone() {
    let folder = Folder::new();
    let other = edited(&small(), "\"1\"", "\"2\"");
    folder.write("a.tfstate", small());
    folder.write("a.tfstate.statemig-7.tfstate", &other);
    folder.write("current.tfstate", upgrade(&small(), "").bytes);
    folder
        .statemig("restore .")
        .exits(1)
        .says("nothing to restore");
    folder.statemig("upgrade .").exits(0);
    folder
        .statemig("restore .")
        .exits(0)
        .says("current.tfstate: left alone");
    assert_eq!(folder.read("a.tfstate"), small());
    assert_eq!(folder.read("a.tfstate.statemig-7.tfstate"), other);
}

fn written_by_0_1_0(name: &str) -> Vec<u8> {
    testdata(&format!("written-by-0.1.0/{name}"))
}

fn folder_of_0_1_0() -> Folder {
    let folder = Folder::with(&written_by_0_1_0(STATE));
    folder.write(BACKUP, written_by_0_1_0(BACKUP));
    folder
}

#[test]
fn what_release_0_1_0_wrote_is_current_and_its_backup_restores() {
    let folder = folder_of_0_1_0();
    folder.statemig(&format!("{UPGRADE} --check")).exits(0);
    folder.statemig(RESTORE).exits(0);
    assert_eq!(folder.state(), written_by_0_1_0(BACKUP));
}

#[test]
#[cfg(target_os = "linux")]
fn the_note_of_release_0_1_0_is_understood() {
    let folder = folder_of_0_1_0();
    if !has_note(&folder) {
        eprintln!("skipped: this file system has no extended attributes");
        return;
    }
    let successor = written_by_0_1_0("successor.txt");
    let flags = rustix::fs::XattrFlags::empty();
    rustix::fs::setxattr(
        folder.path(BACKUP),
        "user.statemig.successor",
        &successor,
        flags,
    )
    .unwrap();

    let new = folder.state();
    folder.write(STATE, edited(&new, "10.0.0.0", "10.1.0.0"));
    folder.statemig(RESTORE).exits(1).says("--force");
    folder.write(STATE, new);
    folder.statemig(RESTORE).exits(0);
    assert_eq!(folder.state(), written_by_0_1_0(BACKUP));
}
