//! Judges the output of `terraform show -json PLAN`, formats 0.1 to 1.2.
//!
//! A verdict names attributes. It gives a value only in a line for the configuration, and only
//! one that is no secret.

mod change;
mod classify;
mod differences;
mod document;
mod inventory;
mod judge;
mod remedy;
mod render;

use serde::Serialize;

pub use document::PlanError;
pub use inventory::StateInventory;

use self::document::Plan;
use crate::state::text_of;

/// How much a planned change matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Nothing happens to a real object.
    Harmless,
    /// The plan would have had it before the upgrade too.
    Pending,
    /// An object or output is updated.
    InPlace,
    /// An object is replaced, deleted, restarted or lost, or the plan proves nothing.
    Harmful,
}

/// One change that is not a plain no-op.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlannedChange {
    /// The object or output; empty for the plan as a whole.
    pub address: String,
    /// How much it matters.
    pub class: Class,
    /// `replace`, `delete`, `update`, `create`, `import`, `move`, `forget`, `lost` or `incomplete`.
    pub action: &'static str,
    /// Why it is in that class.
    pub reason: String,
    /// The attributes that force a replacement, or that differ.
    pub attributes: Vec<String>,
    /// The attributes that have a value now, and are unknown until the update is applied.
    pub unknown: Vec<String>,
    /// What is known to help.
    pub cures: Vec<String>,
}

/// The verdict on a plan.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verdict {
    /// The number of objects in the plan.
    pub objects: usize,
    /// The changes, the gravest last.
    pub changes: Vec<PlannedChange>,
}

impl Verdict {
    /// The number of changes in a class.
    pub fn count(&self, class: Class) -> usize {
        self.changes
            .iter()
            .filter(|change| change.class == class)
            .count()
    }

    /// Whether the plan is safe to go on with.
    pub fn passes(&self) -> bool {
        self.count(Class::Harmful) == 0
    }
}

impl PlannedChange {
    fn new(address: &str, class: Class, action: &'static str, reason: impl Into<String>) -> Self {
        Self {
            address: address.to_owned(),
            class,
            action,
            reason: reason.into(),
            attributes: Vec::new(),
            unknown: Vec::new(),
            cures: Vec::new(),
        }
    }
}

/// Judges a plan. With the state that it was made from, objects that the plan has lost are found too.
pub fn verify(plan: &[u8], state: Option<&StateInventory>) -> Result<Verdict, PlanError> {
    let text = text_of(plan).map_err(PlanError::Unreadable)?;
    let plan = Plan::read(&text)?;
    let mut changes = judge::changes(&plan, state);
    changes.sort_by_key(|change| change.class);
    Ok(Verdict {
        objects: plan.resource_changes.len(),
        changes,
    })
}
