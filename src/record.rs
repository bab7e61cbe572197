//! What the stages did to one object. Values are still in clear here; reports get masked copies.

use serde::Serialize;

use crate::finding::Finding;
use crate::json::Value;

/// One change to one attribute.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edit {
    pub path: String,
    pub moved_from: Option<String>,
    pub before: Option<Value<'static>>,
    pub after: Option<Value<'static>>,
    pub exposure: Exposure,
}

impl Edit {
    /// A change of a typed value, in which null means absent.
    pub fn typed(path: String, before: &Value, after: &Value, exposure: Exposure) -> Self {
        let present = |value: &Value| (!value.is_null()).then(|| value.owned());
        Self {
            path,
            moved_from: None,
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

#[derive(Debug, Default)]
pub(crate) struct Record {
    pub steps: Vec<(Cause, Vec<Edit>)>,
    /// These have no address yet.
    pub findings: Vec<Finding>,
    /// How many nulls were filled.
    pub filled: usize,
    /// Whether fill-ins are recorded one by one, or only counted.
    pub itemize: bool,
    /// Whether a counter's sign changed, which is too routine to record.
    pub respelled: bool,
    /// Paths that held a placeholder in place of a value. They stay null.
    pub unknown: Vec<String>,
}

impl Record {
    /// Adds an edit to the last step if that has the same cause, else to a new one.
    pub fn edit(&mut self, cause: Cause, edit: Edit) {
        match self.steps.last_mut() {
            Some((last, edits)) if *last == cause => edits.push(edit),
            _ => self.steps.push((cause, vec![edit])),
        }
    }

    pub fn fill(&mut self, path: impl FnOnce() -> String, value: &Value, exposure: Exposure) {
        self.filled += 1;
        if self.itemize {
            let cause = Cause::new(Stage::Fill, "fill in what today's provider expects");
            self.edit(cause, Edit::typed(path(), &Value::Null, value, exposure));
        }
    }
}
