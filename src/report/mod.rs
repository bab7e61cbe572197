//! What an upgrade did and found, and the forms in which it is shown.
//!
//! Values are hidden before they get into a [`Report`], so no form has a secret to leak.

mod finding;
pub(crate) mod render;
mod spelling;
mod view;

use serde::Serialize;

pub use finding::Finding;
pub use render::{ReportFormat, render_errors, render_validation};
pub use view::{Part, View};

use crate::decisions::Rename;
use crate::diagnostics::{Cause, Code, Position, Severity};
use crate::json::Value;
use crate::printable::counted;
use crate::state::{Address, Object, State};

/// How much a report holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Routine fill-ins are counted, and objects with no other change are not listed.
    #[default]
    Summary,
    /// Every object and every change.
    Changes,
    /// Also each object's values before and after, as far as they may be shown.
    Values,
}

/// What became of a state, or would.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The new state is stored.
    Upgraded,
    /// There is a new state, which is not stored yet.
    Pending,
    /// Nothing needs to change.
    #[default]
    Current,
    /// Nothing is written, and the findings say why.
    Refused,
    /// The file is empty, which means no state.
    Skipped,
    /// The state was not read, and a finding says why.
    #[serde(rename = "not-reached")]
    NotReached,
}

impl Status {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Upgraded => "upgraded",
            Self::Pending => "pending",
            Self::Current => "current",
            Self::Refused => "refused",
            Self::Skipped => "skipped",
            Self::NotReached => "not-reached",
        }
    }
}

/// What became of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// It went to another schema version, and in format 4 is typed.
    Migrated,
    /// It is typed, and needed no step.
    Typed,
    /// It was typed already, and has been settled.
    Settled,
    /// A step could not run, so it stays flat.
    Deferred,
    /// No schema fits it, so it stays flat.
    Flat,
    /// Its attributes are as they were.
    Unchanged,
    /// The user left it out.
    Forgotten,
}

/// How many objects had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Tally {
    pub migrated: usize,
    pub typed: usize,
    pub settled: usize,
    pub deferred: usize,
    pub flat: usize,
    pub unchanged: usize,
    pub forgotten: usize,
    /// Entries that had no id, or repeated another.
    pub left_out: usize,
    /// Not objects, but the nulls that were filled in them.
    pub filled: usize,
}

impl Tally {
    pub(crate) fn add(&mut self, outcome: Outcome) {
        let count = match outcome {
            Outcome::Migrated => &mut self.migrated,
            Outcome::Typed => &mut self.typed,
            Outcome::Settled => &mut self.settled,
            Outcome::Deferred => &mut self.deferred,
            Outcome::Flat => &mut self.flat,
            Outcome::Unchanged => &mut self.unchanged,
            Outcome::Forgotten => &mut self.forgotten,
        };
        *count += 1;
    }
}

/// `3 migrated, 10 typed, 1 deferred`.
impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts = [
            (self.migrated, "migrated"),
            (self.typed, "typed"),
            (self.settled, "settled"),
            (self.deferred, "deferred"),
            (self.flat, "left flat"),
            (self.unchanged, "unchanged"),
            (self.forgotten, "forgotten"),
            (self.left_out, "left out"),
        ];
        let parts: Vec<_> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        out.write_str(&if parts.is_empty() {
            "no objects".to_owned()
        } else {
            parts.join(", ")
        })?;
        if self.filled > 0 {
            write!(out, "; {} filled in", counted(self.filled, "null"))
        } else {
            Ok(())
        }
    }
}

/// The report on one state.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The result as a whole.
    pub status: Status,
    /// The input's format, if it could be read.
    pub format: Option<u8>,
    /// The format of the result.
    pub to_format: u8,
    /// The release that wrote the input, or empty.
    pub terraform_version: String,
    /// The input's serial.
    pub serial: u64,
    /// The number of objects in the input.
    pub instances: usize,
    /// What became of them.
    pub tally: Tally,
    /// The renames that were made, old and new.
    pub renames: Vec<(String, String)>,
    /// The renames that matched nothing, and whose result does not hold either.
    pub unmatched_renames: Vec<Rename>,
    /// The objects, as far as [`Detail`] asks for them.
    pub objects: Vec<ObjectReport>,
    /// The root outputs, unless the detail is a summary.
    pub outputs: Vec<OutputReport>,
    /// The folder of the root module that was read as the state's configuration.
    pub configuration: Option<String>,
    /// The edits of the configuration that the upgrade calls for, and that a patch can make.
    pub edits: Vec<ConfigurationEdit>,
    /// Whether those edits are in a patch. If they are not, each has a finding too.
    pub is_patched: bool,
    /// Things to know or decide.
    pub findings: Vec<Finding>,
    /// Whether values are shown that would otherwise be masked.
    pub shows_sensitive: bool,
}

impl Report {
    pub(crate) fn with_status(status: Status) -> Self {
        Self {
            status,
            to_format: 4,
            ..Self::default()
        }
    }

    /// The report on an input that could not be read.
    pub fn unreadable(why: impl ToString) -> Self {
        Self {
            findings: vec![Finding::new(Code::Unreadable, why.to_string())],
            ..Self::with_status(Status::Refused)
        }
    }

    pub(crate) fn of(state: &State) -> Self {
        Self {
            format: Some(state.format),
            // Anything else in that field is a stored value like any other.
            terraform_version: state
                .terraform_version
                .parse()
                .map(|v: semver::Version| v.to_string())
                .unwrap_or_default(),
            serial: state.serial,
            instances: state.objects.len(),
            ..Self::with_status(Status::Current)
        }
    }

    /// The number of findings of a severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }
}

/// The report on one object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectReport {
    /// Its address in the result.
    pub address: Address<'static>,
    /// Its address in the input, if that was another.
    pub previous_address: Option<Address<'static>>,
    /// Its key, if it is deposed.
    pub deposed: Option<String>,
    /// Its provider's source address, or bare name if it has none.
    pub provider: String,
    /// What became of it.
    pub outcome: Outcome,
    /// Its schema version, before and after.
    pub versions: (u64, u64),
    /// The changes, in the order in which they were made.
    pub steps: Vec<(Cause, Vec<Change>)>,
    /// Its values, with [`Detail::Values`].
    pub view: View,
}

impl ObjectReport {
    pub(crate) fn of(object: &Object, outcome: Outcome) -> Self {
        Self {
            address: object.address.owned(),
            previous_address: object.origin().map(Address::owned),
            deposed: object.deposed.as_deref().map(str::to_owned),
            provider: object
                .provider
                .source()
                .map_or_else(|| object.provider.name.clone(), ToString::to_string),
            outcome,
            versions: (object.schema_version, object.schema_version),
            steps: Vec::new(),
            view: View::default(),
        }
    }

    /// Its address, with its key if it is deposed.
    pub fn label(&self) -> String {
        self.address.label(self.deposed.as_deref())
    }
}

/// One edit of the configuration. It holds no value: the patch has those.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ConfigurationEdit {
    /// Where it is, before the patch.
    pub position: Position,
    /// The block, such as `aws_eip.nat` or `provider.azurerm`.
    pub block: String,
    /// What it does, such as `rename vpc to domain`.
    pub summary: String,
}

/// The report on one root output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputReport {
    /// Its name.
    pub name: String,
    /// Whether it is marked as sensitive.
    pub sensitive: bool,
    /// Whether its value changed.
    pub changed: bool,
    /// Whether the result lacks it, since it has no value.
    pub removed: bool,
    /// Its value.
    pub view: View,
}

/// One change to one attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Change {
    /// The dotted path.
    pub path: String,
    /// The path that the new value was moved from.
    pub moved_from: Option<String>,
    /// What was at the path and is gone.
    pub before: Option<Shown>,
    /// What is there now.
    pub after: Option<Shown>,
}

/// A value, or the fact that there is one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shown {
    /// It may be shown.
    Value(Value<'static>),
    /// It is masked.
    Hidden,
}

/// The report on a state, with where the state is.
#[derive(Clone, Debug)]
pub struct FileReport {
    /// The input's path or URL.
    pub path: String,
    /// What was done and found.
    pub report: Report,
    /// Where the result went, if not back to the input.
    pub written_to: Option<String>,
    /// Where the bytes that were replaced are kept.
    pub backup: Option<String>,
}
