//! A `--rename` that is meant for one state of a batch.

use super::small;
use crate::support::*;

#[test]
fn a_rename_must_match_in_one_state_of_a_batch() {
    let folder = Folder::with(&testdata(BOOTSTRAP));
    folder.write("other.tfstate", small(1));
    for mode in ["", "--check", "--out copies"] {
        folder
            .statemig(&format!(
                "upgrade . {BOOTSTRAP_RENAMES} --rename module.typo=module.x {mode}"
            ))
            .exits(1)
            .says("--rename module.typo=module.x matches nothing in any state");
        assert_eq!(folder.files().len(), 2, "{mode}");
    }
    folder
        .statemig(&format!("upgrade . {BOOTSTRAP_RENAMES}"))
        .exits(0)
        .says("2 upgraded");
    folder
        .statemig(&format!("upgrade . {BOOTSTRAP_RENAMES} --check"))
        .exits(0);
}

#[test]
#[cfg(unix)]
fn pipes_are_read_once() {
    const RENAME: &str = "--rename null_resource.x=null_resource.y";
    let folder = Folder::with(&small(1));
    let command = format!(
        "statemig upgrade /dev/fd/3 /dev/fd/4 3< <(cat terraform.tfstate) \
         4< <(cat terraform.tfstate) {RENAME} --format json"
    );
    let run = folder.shell(&format!("{command} --check")).exits(2);
    assert_eq!(
        super::statuses(&run),
        ["/dev/fd/3 pending", "/dev/fd/4 pending"]
    );

    folder.shell(&format!("{command} --out copies")).exits(0);
    for copy in ["copies/3", "copies/4"] {
        assert_eq!(folder.read(copy), upgrade(&small(1), RENAME).bytes);
    }
}
