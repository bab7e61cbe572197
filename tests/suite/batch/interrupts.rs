//! Ctrl-C in the middle of a batch.

use std::fs::File;
use std::process::Stdio;

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::process::{Pid, Signal, kill_process};

use super::{small, statuses, upgraded};
use crate::support::*;

/// Runs a command, and interrupts it once `has_come_far_enough`.
fn interrupted(folder: &Folder, arguments: &str, has_come_far_enough: impl FnMut() -> bool) -> Run {
    let child = folder
        .command(BINARY, arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually(has_come_far_enough);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    Run {
        code: output.status.code().unwrap_or(-1),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

/// A batch waits at the state `b` for as long as the result is kept.
fn lock_the_second(folder: &Folder) -> File {
    let held = File::options().write(true).open(folder.path("b")).unwrap();
    fcntl_lock(&held, FlockOperation::LockExclusive).unwrap();
    held
}

fn three_states() -> Folder {
    let folder = Folder::new();
    for name in ["a", "b", "c"] {
        folder.write(name, small(1));
    }
    folder
}

#[test]
fn an_interrupted_upgrade_reports_every_state_and_lists_those_it_wrote() {
    let folder = three_states();
    let held = lock_the_second(&folder);
    let arguments = "upgrade a b c --jobs 1 --lock-timeout 5m --format json";
    let run = interrupted(&folder, arguments, || folder.read("a") == upgraded(1)).exits(1);
    drop(held);

    assert_eq!(
        statuses(&run),
        ["a upgraded", "b not-reached", "c not-reached"]
    );
    assert_eq!(
        run.err,
        "error: interrupted; 2 of 3 states are left as they were\n\
         These states were written:\n  a (backup: a.statemig-7.backup)\n"
    );
    assert_eq!(folder.files(), ["a", "a.statemig-7.backup", "b", "c"]);
    assert_eq!(folder.read("c"), small(1));
}

#[test]
fn an_interrupted_restore_lists_those_it_wrote() {
    let folder = three_states();
    folder.statemig("upgrade a b c").exits(0);
    let _held = lock_the_second(&folder);
    let arguments = "restore a b c --jobs 1 --lock-timeout 5m";
    interrupted(&folder, arguments, || folder.read("a") == small(1))
        .exits(1)
        .says("2 of 3 states are left as they were")
        .says("written: a (backup: a.statemig-replaced-8.backup)");
    assert_eq!(folder.read("c"), upgraded(1));
}

#[test]
fn a_batch_that_hangs_is_ended_and_still_lists_those_it_wrote() {
    let folder = Folder::new();
    folder.write("a", small(1));
    folder.shell("mkfifo b").exits(0);
    // The pipe opens once the batch has come to it, and then never ends.
    let mut writer = None;
    let run = interrupted(&folder, "upgrade a b --jobs 1 --out out", || {
        writer = File::options().write(true).open(folder.path("b")).ok();
        writer.is_some()
    });
    let run = run.exits(1).says("interrupted");
    assert!(run.err.ends_with("were written:\n  out/a\n"), "{}", run.err);
    assert_eq!(folder.read("out/a"), upgraded(1));
}
