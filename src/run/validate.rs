//! Looks for damage in stored states.

use super::batch_report::{StateOutcome, file_report};
use super::{Batch, BatchReport, Found, FoundState, StateError};
use crate::report::Report;

impl Batch {
    /// [Validates](crate::validate) each state. It takes no lock, and writes nothing.
    pub fn validate(&self, found: &Found) -> BatchReport {
        let outcomes = self.each(&found.states, |_, state| {
            if self.cancel.is_cancelled() {
                return StateOutcome::Cancelled;
            }
            let report = validate_state(state).unwrap_or_else(Report::unreadable);
            StateOutcome::Reached(Box::new(file_report(&state.place.location, report)))
        });
        BatchReport::new(found, outcomes)
    }
}

fn validate_state(state: &FoundState) -> Result<Report, StateError> {
    let bytes = state.place.read()?;
    Ok(crate::validate(&bytes)?)
}
