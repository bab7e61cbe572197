//! The reports of all the states of a batch.

use std::collections::BTreeSet;

use super::{Found, StateError};
use crate::backend::Location;
use crate::diagnostics::Code;
use crate::report::{FileReport, Finding, Report, Status};

/// What an upgrade or a validation has done and found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchReport {
    /// A report for each state, and for each folder that could not be searched, in path order.
    pub files: Vec<FileReport>,
    /// The paths of those that were left as they are because the batch was cancelled.
    pub not_reached: BTreeSet<String>,
    /// The edits of the states' configurations as a unified diff, if [`Options::patch`](crate::Options)
    /// asked for them. Its paths are relative to the working folder.
    pub patch: String,
}

/// What became of one state.
pub(super) enum StateOutcome {
    Reached(Box<FileReport>),
    Cancelled,
}

impl BatchReport {
    /// `outcomes` has an entry for each state that was found.
    pub(super) fn new(found: &Found, outcomes: Vec<StateOutcome>) -> Self {
        let mut rows = Vec::new();
        let mut not_reached = BTreeSet::new();
        for (state, outcome) in found.states.iter().zip(outcomes) {
            let location = &state.place.location;
            match outcome {
                StateOutcome::Reached(file) => rows.push((location, *file)),
                StateOutcome::Cancelled => {
                    not_reached.insert(location.to_string());
                    let report = not_begun(&StateError::Cancelled);
                    rows.push((location, file_report(location, report)));
                }
            }
        }
        for folder in &found.unsearched {
            let report = Report::unreadable(&folder.error);
            rows.push((&folder.location, file_report(&folder.location, report)));
        }
        rows.sort_by_key(|(location, _)| *location);
        Self {
            files: rows.into_iter().map(|(_, file)| file).collect(),
            not_reached,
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

pub(super) fn not_written(message: impl ToString) -> Finding {
    Finding::new(Code::NotWritten, message.to_string())
}

/// The report on a state that could well be read, but was not.
pub(super) fn not_begun(why: &StateError) -> Report {
    let mut report = Report::with_status(Status::Refused);
    report.findings.push(not_written(why));
    report
}
