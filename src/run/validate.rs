//! Looks for damage in stored states.

use super::batch_report::{StateOutcome, file_report, not_read};
use super::{Batch, BatchReport, Found, FoundState, StateError};
use crate::report::Report;

impl Batch {
    /// [Validates](crate::validate) each state. It takes no lock, and writes nothing.
    pub fn validate(&self, found: &Found) -> BatchReport {
        self.report_on_each(found, |_, state| {
            let report = validate_state(state).unwrap_or_else(|error| not_read(&error));
            StateOutcome::of(file_report(&state.place.location, report))
        })
    }
}

fn validate_state(state: &FoundState) -> Result<Report, StateError> {
    let bytes = state.place.read()?;
    Ok(crate::validate(&bytes)?)
}
