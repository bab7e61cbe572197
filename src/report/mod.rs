//! What an upgrade did and found, and the forms in which it is shown.
//!
//! Values are hidden before they get into a [`Report`], so no form has a secret to leak.

mod finding;
mod object;
mod providers;
pub(crate) mod render;
pub(crate) mod spelling;
mod tally;
mod view;

use std::sync::Arc;

use serde::Serialize;

pub use finding::Finding;
pub use object::{Change, ObjectReport, OutputReport, Shown};
pub use providers::ProviderUse;
pub use render::{Printer, ReportFormat, render_errors, render_validation};
pub use tally::{Outcome, Tally};
pub use view::{Part, View};

use self::render::Condensed;
use crate::decisions::Rename;
use crate::diagnostics::{Code, Position, Severity};
use crate::state::State;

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
    /// The provider configurations that the objects are under, in the order of their addresses.
    pub providers: Vec<ProviderUse>,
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
    /// What [`Printer::condense`] has taken out of the other fields.
    pub(crate) condensed: Option<Arc<Condensed>>,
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
        // Anything else in that field is a stored value like any other.
        let terraform_version = match state.terraform_version.parse::<semver::Version>() {
            Ok(version) => version.to_string(),
            Err(_) => String::new(),
        };
        Self {
            format: Some(state.format),
            terraform_version,
            serial: state.serial,
            instances: state.objects.len(),
            ..Self::with_status(Status::Current)
        }
    }

    /// The number of findings of a severity.
    pub fn count(&self, severity: Severity) -> usize {
        let findings = self.findings.iter();
        let listed = findings
            .filter(|finding| finding.severity == severity)
            .count();
        match &self.condensed {
            Some(condensed) => listed + condensed.count(severity),
            None => listed,
        }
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

/// `main.tf:12: aws_eip.nat: rename vpc to domain`.
impl std::fmt::Display for ConfigurationEdit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: ", self.position)?;
        if !self.block.is_empty() {
            write!(out, "{}: ", self.block)?;
        }
        out.write_str(&self.summary)
    }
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
