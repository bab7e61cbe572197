//! Which states a command finds, and that each is all or nothing.

use super::{small, statuses, upgraded};
use crate::support::*;

#[test]
fn an_upgrade_keeps_an_exact_backup_and_a_second_run_changes_nothing() {
    let old = testdata(WEBSTACK);
    let folder = Folder::with(&old);
    folder
        .statemig("upgrade terraform.tfstate --dry-run")
        .exits(0)
        .says("Nothing was written");
    folder
        .statemig("upgrade terraform.tfstate --check")
        .exits(2);
    assert_eq!(folder.files(), ["terraform.tfstate"]);
    assert!(folder.state() == old);

    folder
        .statemig("upgrade terraform.tfstate")
        .exits(0)
        .says("Backup: terraform.tfstate.statemig-");
    let files = folder.files();
    let new = folder.state();
    assert_eq!(files.len(), 2);
    assert!(folder.read(&files[1]) == old);
    assert!(new == upgrade(&old, "").bytes);

    folder
        .statemig("upgrade terraform.tfstate")
        .exits(0)
        .says("Nothing to change");
    folder
        .statemig("upgrade terraform.tfstate --check")
        .exits(0);
    assert_eq!(folder.files(), files);
    assert!(folder.state() == new);
}

#[test]
fn folders_are_walked_in_path_order() {
    let folder = Folder::new();
    for name in [
        "b/terraform.tfstate",
        "a/terraform.tfstate.d/prod/terraform.tfstate",
        "a/.terraform/terraform.tfstate",
        "b/terraform.tfstate.backup",
        "odd.json",
    ] {
        folder.write(name, small(1));
    }
    folder.write(".gitignore", "*.tfstate");
    folder.write("c/empty.tfstate", "");
    let run = folder
        .statemig("upgrade odd.json c b a b/terraform.tfstate b/../b --format json")
        .exits(0);
    let expected = [
        "a/terraform.tfstate.d/prod/terraform.tfstate upgraded",
        "b/../b/terraform.tfstate upgraded",
        "c/empty.tfstate skipped",
        "odd.json upgraded",
    ];
    assert_eq!(statuses(&run), expected);
    assert_eq!(folder.read("a/.terraform/terraform.tfstate"), small(1));
    folder
        .statemig("upgrade . --dry-run")
        .exits(0)
        .says("State Format Terraform Instances Result")
        .says("3 states: 2 current, 1 skipped.");
}

#[test]
fn finding_no_state_is_an_error() {
    Folder::new()
        .statemig("upgrade . --check")
        .exits(1)
        .says("no state found");
}

#[test]
fn one_bad_file_among_1000_leaves_999_upgraded() {
    const BAD: usize = 500;
    let name = |number: usize| format!("{number:04}/terraform.tfstate");
    let folder = Folder::new();
    for number in 0..1000 {
        folder.write(&name(number), small(number));
    }
    folder.write(&name(BAD), "{");

    let run = folder.statemig("upgrade . --jobs 8 --format json").exits(1);
    assert!(run.err.contains(&format!("{BAD:04}")), "{}", run.err);
    let statuses = statuses(&run);
    assert_eq!(statuses.len(), 1000);
    for number in (0..1000).filter(|number| *number != BAD) {
        assert_eq!(statuses[number], format!("./{} upgraded", name(number)));
        assert_eq!(folder.read(&name(number)), upgraded(number));
    }
}

#[test]
#[cfg(unix)]
fn a_folder_that_cannot_be_searched_is_reported_and_stops_no_state() {
    let folder = Folder::new();
    folder.write("b/a/terraform.tfstate", small(1));
    folder.write("b/z/terraform.tfstate", small(2));
    folder.write("b/closed/terraform.tfstate", small(3));
    crate::writes::give_to_ordinary_user(&folder);
    folder.shell("chmod 0 b/closed").exits(0);
    let statemig = |arguments| {
        crate::writes::as_ordinary_user(&folder, arguments)
            .exits(1)
            .says("b/closed: cannot search this folder for states: Permission denied")
    };

    let expected = [
        "b/a/terraform.tfstate upgraded",
        "b/closed refused",
        "b/z/terraform.tfstate upgraded",
    ];
    assert_eq!(statuses(&statemig("upgrade b --format json")), expected);
    statemig("validate b");
    statemig("restore b");
    assert_eq!(folder.read("b/z/terraform.tfstate"), small(2));
    // So that the folder can be removed.
    folder.shell("chmod 700 b/closed").exits(0);
}
