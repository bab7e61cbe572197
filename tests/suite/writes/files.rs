//! What a write keeps of a file, and the files that it refuses.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use super::{
    BACKUP, RESTORE, UPGRADE, as_ordinary_user, give_to_ordinary_user, is_root, mode, small,
};
use crate::support::*;

fn owner(folder: &Folder, name: &str) -> String {
    let metadata = folder.path(name).metadata().unwrap();
    format!("{}:{}", metadata.uid(), metadata.gid())
}

fn set_mode(folder: &Folder, name: &str, mode: u32) {
    fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
}

#[test]
fn mode_owner_and_symbolic_links_are_kept() {
    const BACKUP: &str = "real/state.statemig-7.backup";
    let folder = Folder::new();
    folder.write("real/state", small());
    set_mode(&folder, "real/state", 0o664);
    // Only root can give a file away; for anyone else the owner is their own.
    let _ = chown(folder.path("real/state"), Some(1234), Some(5678));
    let old_owner = owner(&folder, "real/state");
    symlink("real/state", folder.path("terraform.tfstate")).unwrap();

    folder
        .statemig("upgrade terraform.tfstate real/state --report report")
        .exits(0);
    assert_eq!(
        folder.files(),
        ["real/state", BACKUP, "report", "terraform.tfstate"]
    );
    assert!(folder.path("terraform.tfstate").is_symlink());
    assert_eq!(folder.state(), upgrade(&small(), "").bytes);
    assert_eq!(mode(&folder, "real/state"), 0o664);
    assert_eq!(owner(&folder, "real/state"), old_owner);
    assert_eq!(owner(&folder, BACKUP), old_owner);

    folder.statemig(&format!("{UPGRADE} --out copy")).exits(0);
    for new_file in [BACKUP, "report", "copy"] {
        assert_eq!(mode(&folder, new_file), 0o600, "{new_file}");
    }

    folder.statemig(RESTORE).exits(0);
    assert_eq!(folder.read("real/state"), small());
}

#[test]
fn a_hard_linked_state_is_refused() {
    let folder = Folder::with(&small());
    fs::hard_link(folder.path("terraform.tfstate"), folder.path("other")).unwrap();
    folder.statemig(UPGRADE).exits(1).says("hard link");
    assert_eq!(folder.files(), ["other", "terraform.tfstate"]);
    assert_eq!(folder.state(), small());
}

#[test]
fn a_state_of_another_owner_is_refused_with_a_remedy_and_no_backup() {
    if !is_root() {
        eprintln!("skipped: only root can make a file of another owner");
        return;
    }
    let folder = Folder::with(&small());
    give_to_ordinary_user(&folder);
    chown(folder.path("terraform.tfstate"), Some(1234), None).unwrap();
    set_mode(&folder, "terraform.tfstate", 0o664);
    as_ordinary_user(&folder, UPGRADE)
        .exits(1)
        .says("or root), or use --out");
    assert_eq!(folder.files(), ["program", "terraform.tfstate"]);
    assert_eq!(folder.state(), small());
}

#[test]
fn a_group_that_the_owner_is_not_in_stops_a_write_only_if_it_gives_access() {
    if !is_root() {
        eprintln!("skipped: only root can give a file to any group");
        return;
    }
    let folder = Folder::with(&small());
    give_to_ordinary_user(&folder);
    chown(folder.path("terraform.tfstate"), None, Some(5678)).unwrap();
    set_mode(&folder, "terraform.tfstate", 0o640);
    as_ordinary_user(&folder, UPGRADE)
        .exits(1)
        .says("a group that you are not in");
    set_mode(&folder, "terraform.tfstate", 0o644);
    as_ordinary_user(&folder, UPGRADE).exits(0);
    assert_eq!(folder.state(), upgrade(&small(), "").bytes);
}

#[test]
fn an_identical_backup_is_reused() {
    let folder = Folder::with(&small());
    folder.write(BACKUP, small());
    folder.statemig(UPGRADE).exits(0);
    assert_eq!(folder.files(), ["terraform.tfstate", BACKUP]);
}

#[test]
fn another_backup_is_never_overwritten() {
    let folder = Folder::with(&small());
    folder.write(BACKUP, "someone's");
    folder
        .statemig(UPGRADE)
        .exits(0)
        .says("statemig-7-2.backup");
    assert_eq!(folder.read(BACKUP), b"someone's");
    folder.statemig(RESTORE).exits(0);
    assert_eq!(folder.state(), small());
}

#[test]
fn a_link_to_the_state_does_not_pass_for_its_backup() {
    let folder = Folder::with(&small());
    symlink("terraform.tfstate", folder.path(BACKUP)).unwrap();
    folder.statemig(UPGRADE).exits(0);
    assert_eq!(
        folder.read("terraform.tfstate.statemig-7-2.backup"),
        small()
    );
}
