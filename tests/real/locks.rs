//! Our lock against Terraform's, and a disk that fills up.

use std::time::Duration;

use statemig::backend::{Backends, Location};
use statemig::run::{Batch, Locked};

use crate::lab::*;
use crate::support::*;
use statemig::Content;

const INFO: &str = ".terraform.tfstate.lock.info";

/// A state that we would change and Terraform can use, with a configuration that adds one object.
fn workspace(engine: &str, provisioner: &str) -> Folder {
    let old = json!({"version": 3, "serial": 1, "lineage": "l", "modules": [{"path": ["root"], "outputs": {"o": {"type": "string", "value": "v"}}}]});
    let folder = Folder::with(old.to_string().as_bytes());
    folder.write("main.tf", format!("resource \"terraform_data\" \"new\" {{\n provisioner \"local-exec\" {{\n command = {provisioner:?}\n }}\n}}"));
    folder.init(engine);
    folder
}

fn lock(folder: &Folder) -> Locked {
    let state = Location::Path(folder.path("terraform.tfstate"));
    let place = Backends::default().place(state).unwrap();
    Batch::default().lock(&place).unwrap()
}

#[test]
fn terraform_s_lock_blocks_us() {
    let folder = workspace(
        TERRAFORM,
        "touch started; for i in $(seq 600); do [ -e go ] || sleep 0.1; done",
    );
    let apply = Running::start(&mut folder.command(binary(TERRAFORM), "apply -auto-approve"));
    eventually(|| folder.path("started").exists());
    folder
        .statemig("upgrade terraform.tfstate")
        .exits(1)
        .says("locked by")
        .says("OperationTypeApply");
    folder.write("go", "");
    assert!(apply.succeeds());
}

#[test]
fn our_lock_blocks_terraform() {
    for engine in [TERRAFORM, TOFU] {
        let folder = workspace(engine, "true");
        let _held = lock(&folder);
        folder
            .engine(engine, "apply -no-color -auto-approve")
            .exits(1)
            .says("Error acquiring the state lock")
            .says("statemig");
    }
}

#[test]
fn an_apply_that_waited_on_our_lock_stops_or_ends_in_the_file() {
    for engine in [TERRAFORM, TOFU] {
        let folder = workspace(engine, "touch applied");
        let mut held = lock(&folder);
        let apply = Running::start(
            &mut folder.command(binary(engine), "apply -auto-approve -lock-timeout=60s"),
        );
        let has_it_open = |entry: std::fs::DirEntry| {
            entry
                .path()
                .read_link()
                .is_ok_and(|file| file.ends_with("terraform.tfstate"))
        };
        eventually(|| {
            std::fs::read_dir(format!("/proc/{}/fd", apply.0.id()))
                .unwrap()
                .flatten()
                .any(has_it_open)
        });
        std::thread::sleep(Duration::from_millis(500));
        assert!(folder.path(INFO).exists());
        assert!(!folder.path("applied").exists());

        let new = upgrade(held.bytes().unwrap(), "").bytes;
        held.replace(&Content::from(&new), 1).unwrap();
        assert_eq!(held.unlock(), []);
        apply.succeeds();
        let is_recorded = String::from_utf8(folder.state())
            .unwrap()
            .contains("terraform_data");
        assert_eq!(folder.path("applied").exists(), is_recorded, "{engine}");
        assert!(is_recorded || folder.state() == new);
    }
}

#[test]
fn a_full_disk_or_a_read_only_folder_loses_nothing() {
    let folder = Folder::with(&testdata(WEBSTACK));
    // The state takes 60 KiB, so the first disk has no room for the backup and the second none for the new state.
    for (setting, cause) in [
        ("size=80k", "No space left"),
        ("size=140k", "No space left"),
        ("ro", "Read-only"),
    ] {
        let script = format!(
            "mkdir -p disk; mount -t tmpfs none disk; cp terraform.tfstate disk/; mount -o remount,{setting} disk
             if statemig upgrade disk; then exit 1; fi
             for file in $(find disk -type f); do cmp terraform.tfstate $file; done; test -f disk/terraform.tfstate
             mount -o remount,rw,size=1m disk; statemig upgrade disk"
        );
        folder.write("script", script);
        folder
            .shell("unshare --mount bash -eu script")
            .exits(0)
            .says(cause);
    }
}

#[test]
fn a_file_that_is_a_mount_point_is_refused_with_a_remedy_and_no_backup() {
    let folder = Folder::with(&testdata(WEBSTACK));
    folder.write("mounted", "");
    folder
        .shell("unshare --mount sh -c 'mount --bind terraform.tfstate mounted; statemig upgrade mounted'")
        .exits(1)
        .says("mount its folder instead");
    assert_eq!(folder.files(), ["mounted", "terraform.tfstate"]);
    assert!(folder.state() == testdata(WEBSTACK));
}
