//! Versioned steps on flat attributes.

use super::{Draft, StateIndex};

/// A versioned step on the flat attributes of some resource types.
#[derive(Clone, Copy, Debug)]
pub struct Migration {
    /// The resource types that it applies to.
    pub types: &'static [&'static str],
    /// The schema version that it starts from.
    pub from: u64,
    /// The schema version that it leads to.
    pub to: u64,
    /// What it does, in one line, for reports and the manual.
    pub summary: &'static str,
    /// The step. If it stops, none of its edits count.
    pub run: fn(&mut Draft, &StateIndex) -> Result<(), Stop>,
}

impl Migration {
    /// A step from one version to the next.
    pub const fn new(
        types: &'static [&'static str],
        from: u64,
        summary: &'static str,
        run: fn(&mut Draft, &StateIndex) -> Result<(), Stop>,
    ) -> Self {
        Self {
            types,
            from,
            to: from + 1,
            summary,
            run,
        }
    }
}

/// Why a migration did not finish. The texts go into findings, so they must hold no stored value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The state lacks what the step needs, but today's provider can run it. The text follows
    /// "step 0 -> 1", as in "reads the disks from the API".
    Deferred(&'static str),
    /// As `Deferred`, but today's provider cannot run the step either.
    Stranded(&'static str),
    /// This attribute, a part of the new id, is missing. The version goes up and the id stays.
    IdPartMissing(&'static str),
    /// The data makes no sense, so the file is refused.
    Damaged {
        /// The attribute at fault.
        attribute: String,
        /// What is wrong with it, as in "is not a number".
        problem: &'static str,
    },
}

impl Stop {
    /// Shorthand for [`Stop::Damaged`].
    pub fn damaged(attribute: impl Into<String>, problem: &'static str) -> Self {
        Self::Damaged {
            attribute: attribute.into(),
            problem,
        }
    }
}
