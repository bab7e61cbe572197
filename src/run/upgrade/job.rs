//! Upgrades one stored state, and reports what became of it.

use super::renames::Rehearsal;
use super::{Destination, Upgrader};
use crate::backend::{BackendError, Location, Place, write_to_stream};
use crate::content::Content;
use crate::diagnostics::Code;
use crate::parallel;
use crate::report::{FileReport, Finding, Report, Status};
use crate::run::batch_report::{StateOutcome, file_report, not_read};
use crate::run::readers::{Reading, readings_of};
use crate::run::{Batch, FoundState, Locked, StateError};
use crate::state::identify;

pub(super) struct Job<'a> {
    batch: &'a Batch,
    upgrader: &'a Upgrader<'a>,
    state: &'a FoundState,
    rehearsal: Option<Result<Rehearsal, StateError>>,

    /// The report of the upgrade, once it is computed.
    report: Option<Report>,
    /// Where the result goes, once its write has begun.
    target: Option<Location>,
    backup: Option<Location>,
    /// What the backend has to say, such as that the lock was not released.
    findings: Vec<Finding>,
    readings: Vec<Reading>,
}

impl<'a> Job<'a> {
    pub fn new(
        batch: &'a Batch,
        upgrader: &'a Upgrader,
        state: &'a FoundState,
        rehearsal: Option<Result<Rehearsal, StateError>>,
    ) -> Self {
        Self {
            batch,
            upgrader,
            state,
            rehearsal,
            report: None,
            target: None,
            backup: None,
            findings: Vec::new(),
            readings: Vec::new(),
        }
    }

    pub fn run(mut self, destination: &Destination) -> StateOutcome {
        let result = match destination {
            Destination::Nowhere => self.dry_run(),
            Destination::InPlace => self.in_place(),
            Destination::Targets(targets) => self.copy_to(targets.of(self.state)),
        };
        if matches!(result, Err(StateError::Cancelled)) && self.findings.is_empty() {
            return StateOutcome::cancelled(&self.state.place.location);
        }
        StateOutcome {
            readings: std::mem::take(&mut self.readings),
            ..StateOutcome::of(self.into_file_report(result))
        }
    }

    /// Who reads whom is of use only among several states.
    fn note_readings(&mut self, input: &[u8]) {
        if self.upgrader.is_one_of_several {
            self.readings = readings_of(self.state, input);
        }
    }

    fn dry_run(&mut self) -> Result<(), StateError> {
        let rehearsal = Rehearsal::of(self.upgrader, self.state)?;
        self.note_readings(&rehearsal.input);
        let report = self.report.insert(rehearsal.upgrade.report);
        let Place { location, backend } = &self.state.place;
        if let Some(repair) = backend.pending_repair(location, &rehearsal.input)? {
            report.findings.push(repair);
            if report.status == Status::Current {
                report.status = Status::Pending;
            }
        }
        Ok(())
    }

    /// The lock is held from before the read until after the write.
    fn in_place(&mut self) -> Result<(), StateError> {
        let mut locked = self.batch.lock(&self.state.place)?;
        let result = self.upgrade_locked(&mut locked);
        self.findings = locked.unlock();
        result
    }

    fn upgrade_locked(&mut self, locked: &mut Locked) -> Result<(), StateError> {
        let Some(bytes) = locked.bytes() else {
            return Err(BackendError::missing(&self.state.place.location).into());
        };
        let upgrade = match self.rehearsal.take() {
            Some(Ok(rehearsal)) if rehearsal.input == bytes => rehearsal.upgrade,
            _ => self.upgrader.upgrade(self.state, bytes)?,
        };
        self.note_readings(bytes);
        let report = self.report.insert(upgrade.report);
        if let Some(new_state) = upgrade.state {
            self.backup = locked.replace(&new_state, report.serial)?;
            report.status = Status::Upgraded;
        }
        Ok(())
    }

    fn copy_to(&mut self, target: Option<&Place>) -> Result<(), StateError> {
        let Some(target) = target else {
            return Err(BackendError::other("no target was chosen for this state").into());
        };
        let Rehearsal { input, upgrade } = match self.rehearsal.take() {
            Some(rehearsal) => rehearsal?,
            None => Rehearsal::of(self.upgrader, self.state)?,
        };
        self.note_readings(&input);
        let status = upgrade.report.status;
        self.report = Some(upgrade.report);
        let content = match upgrade.state {
            Some(new_state) => {
                parallel::discard_meanwhile(input);
                new_state
            }
            None if status == Status::Current => Content::from(&input),
            None => return Ok(()),
        };
        self.target = Some(target.location.clone());
        self.write_target(target, &content)?;
        if let Some(report) = &mut self.report
            && status == Status::Pending
        {
            report.status = Status::Upgraded;
        }
        Ok(())
    }

    fn write_target(&mut self, target: &Place, content: &Content) -> Result<(), StateError> {
        if target.location.is_stream() {
            self.batch.cancel.check()?;
            return Ok(write_to_stream(&target.location, content)?);
        }
        let mut locked = self.batch.lock_copy(target, &self.state.place.location)?;
        let result = replace_if_different(&mut locked, content);
        self.findings = locked.unlock();
        self.backup = result?;
        Ok(())
    }

    fn into_file_report(self, result: Result<(), StateError>) -> FileReport {
        let location = &self.state.place.location;
        let mut file = file_report(location, Report::default());
        match (self.report, result) {
            (report, Ok(())) => {
                file.report = report.unwrap_or_default();
                file.written_to = self.target.as_ref().map(Location::to_string);
                file.backup = self.backup.as_ref().map(Location::to_string);
            }
            (Some(report), Err(error)) => {
                let message = match &self.target {
                    Some(Location::Stream) => format!("standard output: {error}"),
                    Some(target) => format!("{target}: {error}"),
                    None => error.to_string(),
                };
                let (status, code) = match error {
                    StateError::Backend(BackendError::Unconfirmed(_)) | StateError::Cancelled => {
                        (Status::NotReached, Code::NotReached)
                    }
                    _ => (Status::Refused, Code::NotWritten),
                };
                file.report = report;
                file.report.status = status;
                file.report.findings.push(Finding::new(code, message));
            }
            (None, Err(error)) => file.report = not_read(&error),
        }
        // The status still says what became of the state itself.
        file.report.findings.extend(self.findings);
        file
    }
}

fn replace_if_different(
    locked: &mut Locked,
    content: &Content,
) -> Result<Option<Location>, StateError> {
    let old = locked.bytes().unwrap_or_default();
    if consists_of(old, content) {
        return Ok(None);
    }
    let (serial, _) = identify(old);
    locked.replace(content, serial)
}

fn consists_of(bytes: &[u8], content: &Content) -> bool {
    let mut rest = bytes;
    for part in content.parts() {
        match rest.strip_prefix(&*part) {
            Some(after) => rest = after,
            None => return false,
        }
    }
    rest.is_empty()
}
