//! Batches through the library, on a backend of the caller's own.

use std::assert_matches;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use statemig::backend::{self, Location, Settings};
use statemig::run::{
    self, Batch, BatchReport, Cancel, Destination, Observer, RestoreOptions, Restored,
};
use statemig::{Code, Migration, Options, Status};

use super::memory::{Memory, location};
use super::{small, upgraded};
use crate::support::*;

/// A backend with the states `00`, `01` and so on.
fn memory_with(states: usize) -> Memory {
    let memory = Memory::default();
    for number in 0..states {
        memory.put(&format!("{number:02}"), small(number));
    }
    memory
}

fn upgrade_in_place(batch: &Batch, memory: &Memory, options: &Options) -> BatchReport {
    let found = run::find(&[memory.place()]).unwrap();
    batch
        .upgrade(&found, options, &Destination::InPlace)
        .unwrap()
}

fn one_at_a_time() -> Batch {
    let mut batch = Batch::default();
    batch.jobs = Some(NonZeroUsize::MIN);
    batch
}

#[test]
fn backups_need_not_lie_beside_their_states_and_are_listed_once_for_a_batch() {
    let memory = memory_with(3);
    let batch = Batch::default();
    let report = upgrade_in_place(&batch, &memory, &Options::default());
    assert_eq!(
        report.files[1].backup.as_deref(),
        Some("mem://backups/01/7")
    );
    assert_eq!(memory.get("01"), upgraded(1));
    assert_eq!(memory.contents().backup_listings, 0);

    let found = run::find(&[memory.place()]).unwrap();
    let reports = batch.restore(&found, &RestoreOptions::default()).unwrap();
    assert_matches!(reports[1].result, Ok(Restored::Done { .. }));
    assert_eq!(memory.get("01"), small(1));
    assert_eq!(memory.contents().backup_listings, 1);
    assert!(memory.contents().locked.is_empty());
}

#[test]
fn sixteen_remote_states_are_worked_on_at_a_time() {
    let memory = memory_with(16);
    memory.contents().reads_to_await = 16;
    let report = upgrade_in_place(&Batch::default(), &memory, &Options::default());
    for file in report.files {
        assert_eq!(file.report.status, Status::Upgraded);
    }
}

#[test]
fn a_lock_that_is_not_released_is_an_error_of_a_state_that_is_upgraded() {
    let memory = memory_with(1);
    memory.contents().unlock_fails = true;
    let files = upgrade_in_place(&Batch::default(), &memory, &Options::default()).files;
    assert_eq!(files[0].report.status, Status::Upgraded);
    let last = files[0].report.findings.last().unwrap();
    assert_eq!(last.code, Code::LockNotReleased);
    assert_eq!(last.message, "the lock is still there");
}

struct CancelsAtFirstWrite(Cancel);

impl Observer for CancelsAtFirstWrite {
    fn state_written(&self, _: &Location, _: Option<&Location>) {
        self.0.cancel();
    }
}

#[test]
fn a_cancelled_batch_returns_what_it_has_done() {
    let memory = memory_with(3);
    let mut batch = one_at_a_time();
    batch.observer = Some(Arc::new(CancelsAtFirstWrite(batch.cancel.clone())));
    let report = upgrade_in_place(&batch, &memory, &Options::default());
    assert_eq!(report.files[0].report.status, Status::Upgraded);
    assert_eq!(
        Vec::from_iter(report.cancelled),
        ["mem://states/01", "mem://states/02"]
    );
    assert_eq!(memory.get("01"), small(1));
    assert!(memory.contents().locked.is_empty());
}

#[test]
fn a_rename_does_not_make_a_batch_upgrade_its_states_twice() {
    static STEPS_RUN: AtomicUsize = AtomicUsize::new(0);
    let mut options =
        options("--provider orchard=acme/orchard --rename orchard_tree.t9=orchard_tree.oak");
    let step = Migration::new(&["orchard_tree"], 0, "count", |_, _| {
        STEPS_RUN.fetch_add(1, Ordering::Relaxed);
        Ok(())
    });
    options.migrations.push(step);

    for destination in [Destination::Nowhere, Destination::InPlace] {
        // The rename matches only in the last state, which is the worst case.
        let memory = Memory::default();
        for number in 0..10 {
            let tree = json!({format!("orchard_tree.t{number}"): {"primary": {"id": "1"}}});
            memory.put(&number.to_string(), legacy(tree));
        }
        let found = run::find(&[memory.place()]).unwrap();
        let report = one_at_a_time().upgrade(&found, &options, &destination);
        assert_eq!(report.unwrap().files[9].report.renames.len(), 1);
        assert_eq!(STEPS_RUN.swap(0, Ordering::Relaxed), 10);
    }
}

#[test]
fn a_state_that_changes_before_its_lock_is_taken_is_upgraded_anew() {
    const RENAME: &str = "--rename null_resource.x=null_resource.y";
    let memory = memory_with(2);
    let mut contents = memory.contents();
    contents
        .written_before_lock
        .insert(location("00"), small(42));
    drop(contents);
    upgrade_in_place(&one_at_a_time(), &memory, &options(RENAME));
    assert_eq!(memory.get("00"), upgrade(&small(42), RENAME).bytes);
}

#[test]
fn the_settings_of_a_root_module_give_its_workspaces() {
    let folder = Folder::new();
    for name in [
        "own.json",
        "spaces/prod/terraform.tfstate",
        "spaces/unused/.keep",
        "terraform.tfstate",
    ] {
        folder.write(name, "");
    }
    let mut settings = Settings::of_root_module(folder.path(""));
    settings.set("path", "own.json");
    settings.set("workspace_dir", "spaces");
    let workspaces = backend::open("local", &settings).unwrap().workspaces();

    let mut found = Vec::new();
    for workspace in workspaces.unwrap() {
        found.push((workspace.name, workspace.location));
    }
    let expected = [
        ("default", "own.json"),
        ("prod", "spaces/prod/terraform.tfstate"),
    ];
    let expected = expected.map(|(name, path)| (name.into(), Location::Path(folder.path(path))));
    assert_eq!(found, expected);
}
