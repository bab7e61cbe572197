//! Makes sure that each rename matches in some state of a batch, before any state is written.
//!
//! Only an upgrade tells whether a rename matches. So a batch that writes rehearses the upgrades,
//! until every rename has matched, and keeps the results for the writes.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Upgrader;
use crate::decisions::Rename;
use crate::diagnostics::Code;
use crate::report::{FileReport, Finding, Report};
use crate::run::{Batch, BatchError, FoundState, StateError};
use crate::upgrade::Upgrade;

/// The most bytes of old and new states that are kept. Any further state is upgraded twice.
const KEPT_BYTES: usize = 128 << 20;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The renames that have not matched in any state so far.
pub(super) struct UnmatchedRenames(Mutex<Vec<Rename>>);

impl UnmatchedRenames {
    pub fn of(upgrader: &Upgrader) -> Self {
        // A state that is alone reports its own unmatched renames.
        if !upgrader.is_one_of_several || upgrader.options.allow_unmatched_renames {
            return Self(Mutex::default());
        }
        Self(Mutex::new(upgrader.options.renames.clone()))
    }

    /// Whether each has matched that must.
    fn are_settled(&self) -> bool {
        lock(&self.0).iter().all(Rename::is_optional)
    }

    pub fn strike_matched(&self, report: &Report) {
        let was_read = report.format.is_some();
        if !was_read || lock(&self.0).is_empty() {
            return;
        }
        let unmatched_here = report.unmatched_renames.iter().map(Rename::to_string);
        let unmatched_here: BTreeSet<String> = unmatched_here.collect();
        lock(&self.0).retain(|rename| unmatched_here.contains(&rename.to_string()));
    }

    pub fn check(&self, batch: &Batch) -> Result<(), BatchError> {
        // It might have matched in a state that was not reached. Nothing more will be written.
        if batch.cancel.is_cancelled() {
            return Ok(());
        }
        match lock(&self.0).iter().find(|rename| !rename.is_optional()) {
            Some(rename) => Err(BatchError::UnmatchedRename(Box::new(rename.clone()))),
            None => Ok(()),
        }
    }

    /// Gives the first state that was read a note for each optional rename that matched in none.
    pub fn note_in(&self, files: &mut [FileReport]) {
        let Some(file) = files.iter_mut().find(|file| file.report.format.is_some()) else {
            return;
        };
        for rename in lock(&self.0).iter() {
            let message = format!("--rename {rename} matches nothing in any state that was read");
            file.report
                .findings
                .push(Finding::new(Code::FlagUnmatched, message));
        }
    }
}

/// An upgrade of a state that was read without its lock.
pub(super) struct Rehearsal {
    pub input: Vec<u8>,
    pub upgrade: Upgrade,
}

impl Rehearsal {
    pub fn of(upgrader: &Upgrader, state: &FoundState) -> Result<Self, StateError> {
        let input = state.place.read()?;
        let upgrade = upgrader.upgrade(state, &input)?;
        Ok(Self { input, upgrade })
    }

    fn size(&self) -> usize {
        self.input.len() + self.upgrade.state.as_ref().map_or(0, |state| state.size())
    }
}

/// The rehearsals that are kept, by the index of their state.
#[derive(Default)]
pub(super) struct Rehearsals(Mutex<Vec<Option<Result<Rehearsal, StateError>>>>);

impl Rehearsals {
    pub fn until_all_match(
        batch: &Batch,
        states: &[FoundState],
        upgrader: &Upgrader,
        unmatched: &UnmatchedRenames,
    ) -> Self {
        if unmatched.are_settled() {
            return Self::default();
        }
        let rehearsed_bytes = AtomicUsize::new(0);
        let kept = batch.each(states, |_, state| {
            if unmatched.are_settled() || batch.cancel.is_cancelled() {
                return None;
            }
            let result = Rehearsal::of(upgrader, state);
            let mut has_room = false;
            if let Ok(rehearsal) = &result {
                unmatched.strike_matched(&rehearsal.upgrade.report);
                let before = rehearsed_bytes.fetch_add(rehearsal.size(), Ordering::Relaxed);
                has_room = before + rehearsal.size() <= KEPT_BYTES;
            }
            // A pipe cannot be read again.
            let is_kept = has_room || state.place.location.is_stream();
            is_kept.then_some(result)
        });
        Self(Mutex::new(kept))
    }

    pub fn take(&self, index: usize) -> Option<Result<Rehearsal, StateError>> {
        lock(&self.0).get_mut(index)?.take()
    }
}
