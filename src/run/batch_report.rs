//! The reports of all the states of a batch.

use std::collections::BTreeSet;

use super::readers::{self, Member, Reading};
use super::{Batch, Found, StateError};
use crate::backend::{BackendError, Location};
use crate::diagnostics::Code;
use crate::report::{FileReport, Finding, Report, Status};

/// What an upgrade or a validation has done and found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchReport {
    /// A report for each state, for each root module that gave none, and for each folder that could
    /// not be searched, in path order.
    pub files: Vec<FileReport>,
    /// The paths of the states that were left as they are because the batch was cancelled.
    pub cancelled: BTreeSet<String>,
    /// The edits of the states' configurations as a unified diff, if [`Options::patch`](crate::Options)
    /// asked for them. Its paths are relative to the working folder.
    pub patch: String,
}

/// What became of one state.
pub(super) struct StateOutcome {
    pub file: FileReport,
    /// The states that it reads.
    pub readings: Vec<Reading>,
    pub is_cancelled: bool,
}

impl StateOutcome {
    pub fn of(file: FileReport) -> Self {
        Self {
            file,
            readings: Vec::new(),
            is_cancelled: false,
        }
    }

    pub fn cancelled(location: &Location) -> Self {
        Self {
            is_cancelled: true,
            ..Self::of(file_report(location, not_read(&StateError::Cancelled)))
        }
    }
}

impl Batch {
    /// The report of `work` on each state and its index.
    pub(super) fn report_on_each(
        &self,
        found: &Found,
        work: impl Fn(usize, &super::FoundState) -> StateOutcome + Sync,
    ) -> BatchReport {
        let outcomes = self.each(&found.states, |index, state| {
            if self.cancel.is_cancelled() {
                return StateOutcome::cancelled(&state.place.location);
            }
            let mut outcome = work(index, state);
            let findings = &mut outcome.file.report.findings;
            findings.extend(state.findings.iter().cloned());
            if let Some(printer) = &self.printer
                && found.states.len() > 1
            {
                printer.condense(&mut outcome.file);
            }
            outcome
        });
        BatchReport::new(found, outcomes)
    }
}

impl BatchReport {
    /// `outcomes` has an entry for each state that was found.
    fn new(found: &Found, outcomes: Vec<StateOutcome>) -> Self {
        let mut cancelled = BTreeSet::new();
        let mut members = Vec::new();
        for (state, outcome) in found.states.iter().zip(outcomes) {
            if outcome.is_cancelled {
                cancelled.insert(outcome.file.path.clone());
            }
            members.push(Member {
                location: &state.place.location,
                file: outcome.file,
                readings: outcome.readings,
            });
        }
        readers::report(&mut members);

        let as_row = |member: Member<'_>| (member.location.clone(), member.file);
        let mut rows: Vec<_> = members.into_iter().map(as_row).collect();
        for folder in &found.unsearched {
            let file = file_report(&folder.location, unreadable(&folder.error));
            rows.push((folder.location.clone(), file));
        }
        for row in &found.stateless {
            let mut report = Report::with_status(row.status);
            report.findings.clone_from(&row.findings);
            rows.push((row.location.clone(), file_report(&row.location, report)));
        }
        rows.sort_by(|(a, _), (b, _)| a.cmp(b));
        Self {
            files: rows.into_iter().map(|(_, file)| file).collect(),
            cancelled,
            patch: String::new(),
        }
    }
}

/// The report on a state of which nothing has been written.
pub(super) fn file_report(location: &Location, report: Report) -> FileReport {
    FileReport {
        path: location.to_string(),
        report,
        written_to: None,
        backup: None,
    }
}

/// The report on a state whose upgrade or validation was never computed.
pub(super) fn not_read(error: &StateError) -> Report {
    match error {
        StateError::Backend(error) => unreadable(error),
        StateError::Cancelled => with_error(Status::NotReached, Code::NotReached, error),
        _ => Report::unreadable(error),
    }
}

fn unreadable(error: &BackendError) -> Report {
    match error {
        BackendError::Locked { .. } => with_error(Status::Refused, Code::NotWritten, error),
        BackendError::Denied(_) | BackendError::Unanswered(_) | BackendError::Unreachable(_) => {
            with_error(Status::NotReached, Code::NotReached, error)
        }
        _ => Report::unreadable(error),
    }
}

fn with_error(status: Status, code: Code, error: &impl ToString) -> Report {
    let mut report = Report::with_status(status);
    report.findings.push(Finding::new(code, error.to_string()));
    report
}
