//! Writes that fail or are killed part of the way.

use std::process::{Child, Stdio};
use std::time::Instant;

use super::{UPGRADE, mode};
use crate::support::*;

const STAGED: &str = ".terraform.tfstate.statemig.tmp";

/// A limit on file size, in KiB, that stops the backup of [`compact_state`].
const STOPS_BACKUP: u32 = 20;
/// One that lets the backup through, and stops the larger new state.
const STOPS_NEW_STATE: u32 = 45;

fn compact_state() -> Vec<u8> {
    let state: Json = serde_json::from_slice(&testdata(WEBSTACK)).unwrap();
    state.to_string().into_bytes()
}

/// Asserts that a folder has the old state or the new one, and that the next run finishes the job.
fn assert_nothing_lost(folder: &Folder, old: &[u8], new: &[u8]) {
    let mut backups = 0;
    for name in folder.files() {
        if name.ends_with(".backup") {
            assert!(folder.read(&name) == old, "{name} is not whole");
            backups += 1;
        }
        if name != "terraform.tfstate" {
            assert_eq!(mode(folder, &name), 0o600, "{name}");
        }
    }
    if folder.state() != old {
        assert!(folder.state() == new, "the state is neither old nor new");
        assert_eq!(backups, 1);
    }
    folder.statemig(UPGRADE).exits(0);
    assert!(folder.state() == new);
    assert_eq!(folder.files().len(), 2, "{:?}", folder.files());
}

#[test]
fn a_write_that_fails_part_way_leaves_the_folder_as_it_was() {
    let old = compact_state();
    for (limit, failure) in [
        (STOPS_BACKUP, "cannot write the backup"),
        (STOPS_NEW_STATE, "cannot write the new state"),
    ] {
        let folder = Folder::with(&old);
        // With its signal ignored, the limit fails a write as a full disk does.
        folder
            .shell(&format!(
                "trap '' XFSZ; ulimit -f {limit}; statemig {UPGRADE}"
            ))
            .exits(1)
            .says(failure);
        assert_eq!(folder.files(), ["terraform.tfstate"]);
        assert!(folder.state() == old);
    }
}

/// Runs a command that the system kills in the write which passes this limit on file size.
fn kill_at_size(folder: &Folder, limit: u32, arguments: &str) {
    let script = format!("ulimit -c 0; ulimit -f {limit}; exec statemig {arguments}");
    folder.shell(&script).exits(-1);
}

#[test]
fn a_kill_inside_the_write_of_the_backup_or_of_the_state_loses_nothing() {
    let old = compact_state();
    let new = upgrade(&old, "").bytes;
    for (limit, being_written) in [(STOPS_BACKUP, &old), (STOPS_NEW_STATE, &new)] {
        let folder = Folder::with(&old);
        kill_at_size(&folder, limit, UPGRADE);
        assert!(folder.read(STAGED) == being_written[..limit as usize * 1024]);
        assert_nothing_lost(&folder, &old, &new);
    }
}

#[test]
fn the_next_run_clears_what_a_kill_has_left_of_a_new_file() {
    let folder = Folder::with(&compact_state());
    let arguments = format!("{UPGRADE} --out new");
    kill_at_size(&folder, STOPS_NEW_STATE, &arguments);
    assert_eq!(folder.files(), [".new.statemig.tmp", "terraform.tfstate"]);
    folder.statemig(&arguments).exits(0);
    assert_eq!(folder.files(), ["new", "terraform.tfstate"]);
}

fn start_upgrade(folder: &Folder) -> Child {
    let mut command = folder.command(BINARY, UPGRADE);
    command.stdout(Stdio::null()).spawn().unwrap()
}

/// Returns at the start of the backup's write, or else when the run has ended.
fn wait_for_write(folder: &Folder, run: &mut Child) {
    let staged = folder.path(STAGED);
    while !staged.exists() && run.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
}

#[test]
fn kills_at_any_moment_lose_nothing() {
    const KILLS: u32 = 200;
    let old = testdata(WEBSTACK);
    let new = upgrade(&old, "").bytes;
    let start = Instant::now();
    Folder::with(&old).statemig(UPGRADE).exits(0);
    let whole_run = start.elapsed();

    let mut kills_inside_a_write = 0;
    for turn in 0..KILLS {
        let folder = Folder::with(&old);
        let mut run = start_upgrade(&folder);
        // Spread in an order that does not follow the machine's load. The write is a small part of
        // a run, so every other kill is aimed at it.
        let delay = whole_run * (turn * 73 % KILLS) / KILLS;
        if turn % 2 == 0 {
            std::thread::sleep(delay);
        } else {
            wait_for_write(&folder, &mut run);
            let aimed = Instant::now();
            while aimed.elapsed() < delay * (turn % 20 / 2) / 100 {
                std::hint::spin_loop();
            }
        }
        run.kill().unwrap();
        run.wait().unwrap();

        let has_backup = folder.files().iter().any(|name| name.ends_with(".backup"));
        let has_begun = has_backup || folder.path(STAGED).exists();
        if has_begun && folder.state() == old {
            kills_inside_a_write += 1;
        }
        assert_nothing_lost(&folder, &old, &new);
    }
    assert!(kills_inside_a_write > 0, "no kill landed inside a write");
}

#[test]
#[cfg(all(target_os = "linux", feature = "plugins"))]
fn a_provider_and_its_home_do_not_outlive_a_killed_run() {
    let folder = Folder::with(&super::small());
    let provider = format!(
        "mirror/registry.terraform.io/hashicorp/null/3.3.0/{}/terraform-provider-null",
        platform()
    );
    // It leaves a child of its own, as a wrapper script would.
    let script = format!(
        "cd {:?}; sleep 120 & echo $HOME /proc/$$ /proc/$! >new; mv new paths; wait",
        folder.path("")
    );
    folder.script(&provider, &script);
    let mut command = folder.command(BINARY, &format!("{UPGRADE} --dry-run --plugin-dir mirror"));
    let mut run = command.spawn().unwrap();
    eventually(|| folder.path("paths").exists());
    run.kill().unwrap();
    run.wait().unwrap();

    let paths = String::from_utf8(folder.read("paths")).unwrap();
    for path in paths.split_whitespace().map(std::path::Path::new) {
        // An orphan that has been killed stays in the process table until something reaps it.
        let status = || std::fs::read_to_string(path.join("stat")).unwrap_or_default();
        eventually(|| !path.exists() || status().contains(") Z "));
    }
}
