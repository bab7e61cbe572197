//! The upgrade of one state, from bytes to bytes and a report.
//!
//! The address stage sees the whole state and runs first. After it the objects are only read, so
//! runs of them go through [`pipeline`] in parallel, each straight into its part of the output.
//! A dry run, a check and a write are all this one computation.

mod address;
mod comparison;
mod configure;
mod instance;
mod options;
mod pipeline;
mod stages;
mod to_format3;
mod to_format4;

use sha1::{Digest, Sha1};

pub use options::{Format, Options};

use self::configure::{RedactedWish, Setup};
use self::pipeline::InstanceResult;
use crate::catalog::Catalog;
use crate::content::{Content, NewState, Part};
use crate::diagnostics::{Code, Diagnostic, Severity, StateChange, StateLog};
use crate::parallel;
use crate::patch::Edits;
use crate::redact::Redactor;
use crate::report::{Report, Status};
use crate::state::{Input, Object, ReadError, State};

/// The result of an upgrade.
#[derive(Debug)]
#[non_exhaustive]
pub struct Upgrade {
    /// The new state. There is one exactly when the report's status is [`Status::Pending`].
    pub state: Option<NewState>,
    /// What was done and found.
    pub report: Report,
    /// What its configuration needs, for a [`Patch`](crate::Patch).
    pub edits: Edits,
}

/// Upgrades the bytes of a state. It touches no file and no network.
///
/// A state that needs a decision is no error: the report is then [`Status::Refused`], and its
/// findings say which options settle the matter.
pub fn upgrade(bytes: &[u8], options: &Options) -> Result<Upgrade, ReadError> {
    let input = Input::new(bytes)?;
    let Some(mut state) = input.decode()? else {
        return Ok(Upgrade {
            state: None,
            report: Report::with_status(Status::Skipped),
            edits: Edits::default(),
        });
    };
    let mut progress = Progress::new(&state, options);
    stages::leftovers::name_unknown_fields(&state, &mut progress.log);
    let mut parts = match options.to {
        Format::Four => to_format4::run(&mut state, options, &mut progress),
        Format::Three if state.format == 4 => return Err(ReadError::Downgrade),
        Format::Three => to_format3::run(&mut state, options, &mut progress),
    };
    if let Input::Json(text, _) = &input
        && !progress.log.has_changes()
        && text.as_bytes() != bytes
    {
        let message = "the file has a byte-order mark, which Terraform refuses; \
                       the upgrade writes the same text as plain UTF-8";
        progress
            .log
            .report(Diagnostic::new(Code::Encoding, message));
        progress.log.record(StateChange::Encoding);
        parts = vec![text.to_string().into()];
    }
    let mut edits = std::mem::take(&mut progress.edits);
    let report = progress.into_report();
    edits.is_refused = report.status == Status::Refused;
    parallel::discard(state.objects);
    let state = (report.status == Status::Pending).then_some(Content(parts));
    Ok(Upgrade {
        state,
        report,
        edits,
    })
}

/// What the upgrade of a state has done so far.
struct Progress {
    log: StateLog,
    redactor: Redactor,
    /// What has been through the redaction already.
    report: Report,
    /// The wishes of each object that has any, with its position.
    wishes: Vec<(usize, Vec<RedactedWish>)>,
    edits: Edits,
}

impl Progress {
    fn new(state: &State, options: &Options) -> Self {
        let mut report = Report::of(state);
        report.shows_sensitive = options.show_sensitive;
        Self {
            log: StateLog::default(),
            redactor: Redactor::new(state, options.policy()),
            report,
            wishes: Vec::new(),
            edits: Edits::default(),
        }
    }

    /// Takes the diagnostics so far into the report.
    fn redact_diagnostics(&mut self) {
        for diagnostic in self.log.diagnostics.drain(..) {
            self.report.findings.push(self.redactor.finding(diagnostic));
        }
    }

    /// Adds what became of the objects, which come in runs.
    fn add(&mut self, runs: Vec<Vec<InstanceResult>>) {
        self.redact_diagnostics();
        let results = || runs.iter().flatten();
        if results().any(|result| result.is_changed) {
            self.log.record(StateChange::Instance);
        }
        // Reports are large, so to let these lists grow would copy much.
        let reports = results().filter(|result| result.report.is_some());
        self.report.objects.reserve(reports.count());
        let findings = results().map(|result| result.findings.len());
        self.report.findings.reserve(findings.sum());

        for (position, result) in runs.into_iter().flatten().enumerate() {
            if !result.wishes.is_empty() {
                self.wishes.push((position, result.wishes));
            }
            self.report.tally.add(result.outcome);
            self.report.tally.filled += result.filled;
            self.report.findings.extend(result.findings);
            self.report
                .objects
                .extend(result.report.map(|boxed| *boxed));
        }
    }

    /// Works out the edits of the configuration, once every object has been added.
    fn conclude(&mut self, setup: Setup, objects: &[Object], catalog: &Catalog) {
        let wishes = std::mem::take(&mut self.wishes);
        self.edits = setup.conclude(objects, wishes, catalog, &self.redactor, &mut self.report);
    }

    fn into_report(mut self) -> Report {
        self.redact_diagnostics();
        let mut report = self.report;
        report.status = if report.count(Severity::Error) > 0 {
            Status::Refused
        } else if self.log.has_changes() {
            Status::Pending
        } else {
            Status::Current
        };
        for change in self.log.changes {
            match change {
                StateChange::Renamed(rename) => report
                    .renames
                    .push((rename.old.to_string(), rename.new.to_string())),
                StateChange::OutputRenamed { old, new } => report
                    .renames
                    .push((format!("output.{old}"), format!("output.{new}"))),
                StateChange::LeftOut => report.tally.left_out += 1,
                _ => {}
            }
        }
        report.unmatched_renames = self.log.unmatched_renames;
        report
    }
}

/// Makes the state the next in its lineage. One that has none gets a lineage from its content, as
/// we would write it, so that the input's encoding and layout make no difference.
fn bump_serial(state: &mut State, write_start: fn(&State) -> String, rest: &[Part]) {
    state.serial += 1;
    if !state.lineage.is_empty() {
        return;
    }
    let mut hasher = Sha1::new_with_prefix(write_start(state));
    for part in rest {
        hasher.update(part.bytes());
    }
    let digest = hasher.finalize();
    let lineage = uuid::Builder::from_sha1_bytes(std::array::from_fn(|at| digest[at])).into_uuid();
    state.lineage = lineage.to_string().into();
}
