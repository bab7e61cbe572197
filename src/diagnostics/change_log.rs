//! What the stages did. A state is written exactly when these logs hold a change.

use serde::Serialize;

use super::Diagnostic;
use crate::decisions::Rename;
use crate::json::Value;
use crate::path::AttributePath;

/// One change to one attribute, with its values in clear.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edit {
    pub path: AttributePath<'static>,
    pub moved_from: Option<AttributePath<'static>>,
    /// What the new value was made from, if that stays where it is.
    pub origin: Option<Origin>,
    pub before: Option<Value<'static>>,
    pub after: Option<Value<'static>>,
    pub exposure: Exposure,
}

/// Where a new value comes from, so that a report can describe it without showing it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    CopiedFrom(AttributePath<'static>),
    MadeFrom(AttributePath<'static>),
    /// In our own words, as in "taken from the object's ARN".
    Described(&'static str),
}

impl Edit {
    pub fn from(self, origin: Origin) -> Self {
        Self {
            origin: Some(origin),
            ..self
        }
    }

    /// A change of a typed value, in which null means absent.
    pub fn typed(
        path: AttributePath<'static>,
        before: &Value,
        after: &Value,
        exposure: Exposure,
    ) -> Self {
        let present = |value: &Value| (!value.is_null()).then(|| value.owned());
        Self {
            path,
            moved_from: None,
            origin: None,
            before: present(before),
            after: present(after),
            exposure,
        }
    }
}

/// What the maker of a change says about showing its values. Masking has the last word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exposure {
    /// Both values come from the state. Only booleans, numbers and empty values are shown.
    Private,
    /// The new value is a constant of ours.
    Constant,
    /// Both values are of a kind that is no secret, such as ids and device names.
    Public,
}

/// The part of an upgrade that made a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// Counters and placeholders. Each such change also has a finding.
    Repair,
    /// A versioned migration.
    Migrate,
    /// A routine fill-in of a null.
    Fill,
    /// A reviewed rewrite.
    Rewrite,
    /// The provider's own binary.
    Plugin,
}

/// Why a group of changes was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    /// The stage.
    pub stage: Stage,
    /// The schema versions before and after, if they differ.
    pub versions: Option<(u64, u64)>,
    /// What was done, in one line.
    pub summary: &'static str,
}

impl Cause {
    pub(crate) const fn new(stage: Stage, summary: &'static str) -> Self {
        Self {
            stage,
            versions: None,
            summary,
        }
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.versions {
            Some((from, to)) => write!(out, "schema {from} -> {to}: {}", self.summary),
            None => out.write_str(self.summary),
        }
    }
}

/// The edits that have one cause.
#[derive(Debug)]
pub(crate) struct Step {
    pub cause: Cause,
    pub edits: Vec<Edit>,
}

/// A change that reports only count, or do not mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routine {
    /// A counter got its right sign, or a map the counter that its format lacked.
    CounterRespelled,
    Typed,
    /// A path was added to `sensitive_attributes`.
    Marked,
}

/// What the stages did to one object, and found in it.
#[derive(Debug, Default)]
pub(crate) struct InstanceLog {
    pub steps: Vec<Step>,
    pub routine: Vec<Routine>,
    /// How many nulls were filled.
    pub filled: usize,
    /// Whether each fill-in is a step too.
    pub lists_fills: bool,
    pub diagnostics: Vec<Diagnostic>,
}

impl InstanceLog {
    pub fn has_changes(&self) -> bool {
        !self.steps.is_empty() || !self.routine.is_empty() || self.filled > 0
    }

    /// Forgets the changes, where they have undone one another.
    pub fn clear_changes(&mut self) {
        self.steps.clear();
        self.routine.clear();
        self.filled = 0;
    }

    pub fn step(&mut self, cause: Cause, edits: Vec<Edit>) {
        self.steps.push(Step { cause, edits });
    }

    /// Adds an edit to the last step if that has the same cause, else to a new one.
    pub fn edit(&mut self, cause: Cause, edit: Edit) {
        match self.steps.last_mut() {
            Some(last) if last.cause == cause => last.edits.push(edit),
            _ => self.step(cause, vec![edit]),
        }
    }

    /// Counts a null that was filled. `edit` is called only if fill-ins are listed.
    pub fn fill(&mut self, edit: impl FnOnce() -> Edit) {
        self.filled += 1;
        if self.lists_fills {
            let cause = Cause::new(Stage::Fill, "fill in what today's provider expects");
            self.edit(cause, edit());
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}

/// A change to a state as a whole, or to which objects it has and where.
#[derive(Debug, PartialEq)]
pub(crate) enum StateChange {
    Format,
    /// The file had a byte-order mark.
    Encoding,
    TerraformVersion,
    Renamed(Rename),
    Forgotten,
    /// An entry had no id, or repeated another.
    LeftOut,
    BecameDataSource,
    /// What an argument used to manage got an object of its own.
    Adopted,
    ProviderSource,
    Dependencies,
    Output,
    OutputRenamed {
        old: String,
        new: String,
    },
    /// The log of an object holds a change.
    Instance,
}

/// What the stages did to a state, and found outside its objects.
#[derive(Debug, Default)]
pub(crate) struct StateLog {
    pub changes: Vec<StateChange>,
    pub diagnostics: Vec<Diagnostic>,
    /// The renames that matched nothing, and whose result does not hold either.
    pub unmatched_renames: Vec<Rename>,
}

impl StateLog {
    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn record(&mut self, change: StateChange) {
        self.changes.push(change);
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}
