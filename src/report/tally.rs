//! What became of the objects of a state.

use serde::Serialize;

use crate::printable::counted;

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
        let mut parts = Vec::new();
        for (count, outcome) in counts {
            if count > 0 {
                parts.push(format!("{count} {outcome}"));
            }
        }
        if parts.is_empty() {
            parts.push("no objects".to_owned());
        }
        out.write_str(&parts.join(", "))?;
        if self.filled > 0 {
            write!(out, "; {} filled in", counted(self.filled, "null"))?;
        }
        Ok(())
    }
}
