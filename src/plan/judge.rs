//! Goes through all that a plan does, and finds what it does not cover.

use foldhash::HashSet;

use super::Class::Harmful;
use super::document::{Expressions, Plan, PriorObject, ResourceChange};
use super::inventory::StoredObject;
use super::{PlannedChange, StateInventory, classify};
use crate::printable::counted;

/// What is known about the objects, by label, beside the plan's own entries.
pub(super) struct PlanContext<'p> {
    pub has_state: bool,
    pub tainted: HashSet<String>,
    /// Those that the refresh did not find.
    pub vanished: HashSet<String>,
    /// Those that the state holds and the plan does not take from it.
    pub missed: HashSet<String>,
    pub expressions: Expressions<'p>,
}

/// Everything in a plan that is not a plain no-op.
pub(super) fn changes(plan: &Plan, state: Option<&StateInventory>) -> Vec<PlannedChange> {
    let prior = plan.prior_objects();
    let missed = state.map_or_default(|state| state.missed_by(&plan.resource_changes));
    let deleted = plan
        .resource_drift
        .iter()
        .filter(|drift| drift.is_managed() && drift.change.actions == ["delete"]);
    let vanished: Vec<_> = deleted.map(ResourceChange::label).collect();
    let context = PlanContext {
        has_state: state.is_some(),
        tainted: tainted(&prior, state),
        vanished: vanished.iter().cloned().collect(),
        missed: missed.iter().flat_map(|object| object.labels()).collect(),
        expressions: plan.configuration.expressions(),
    };

    let entries: Vec<_> = plan
        .resource_changes
        .iter()
        .filter(|entry| entry.is_managed())
        .collect();
    let mut changes: Vec<_> = entries
        .iter()
        .filter_map(|entry| classify::object(entry, &context))
        .collect();

    // Those that the plan creates again have their entry already.
    let creations = entries.iter().filter(|entry| entry.only_creates());
    let created: HashSet<_> = creations.map(|entry| entry.label()).collect();
    for label in vanished.iter().filter(|label| !created.contains(*label)) {
        let reason = "the refresh did not find it, so the state would no longer record it; check its id and region";
        changes.push(PlannedChange::new(label, Harmful, "lost", reason));
    }
    let is_listed = |label: &String| created.contains(label) || context.vanished.contains(label);
    for object in missed {
        if !object.labels().iter().any(is_listed) {
            let reason = "the state holds it, but the plan does not know it; was the plan made from this state?";
            changes.push(PlannedChange::new(&object.label, Harmful, "lost", reason));
        }
    }

    for (name, change) in &plan.output_changes {
        changes.extend(classify::output(name, change));
    }
    if let Some(reason) = why_it_proves_nothing(plan, &entries, &prior) {
        changes.push(PlannedChange::new("", Harmful, "incomplete", reason));
    }
    changes
}

fn tainted(prior: &[PriorObject], state: Option<&StateInventory>) -> HashSet<String> {
    let in_plan = prior
        .iter()
        .filter(|object| object.is_tainted)
        .map(|object| object.label.clone());
    let stored = state
        .iter()
        .flat_map(|state| &state.0)
        .filter(|object| object.is_tainted);
    in_plan
        .chain(stored.flat_map(StoredObject::labels))
        .collect()
}

fn why_it_proves_nothing(
    plan: &Plan,
    entries: &[&ResourceChange],
    prior: &[PriorObject],
) -> Option<String> {
    if plan.errored {
        return Some("planning failed, so the plan proves nothing about what it lacks".into());
    }
    if plan.complete == Some(false) || !plan.deferred_changes.is_empty() {
        return Some("the plan is partial, as with -target or deferred changes, so it proves nothing about what it lacks".into());
    }
    if prior.is_empty() && !entries.is_empty() && entries.iter().all(|entry| entry.only_creates()) {
        return Some("the plan starts from an empty state and creates everything; check the workspace and the backend".into());
    }
    // OpenTofu, and Terraform before 1.8, do not say that a plan is partial.
    let planned: HashSet<_> = entries
        .iter()
        .flat_map(|entry| [entry.label(), entry.previous_label()])
        .collect();
    let unplanned: Vec<_> = prior
        .iter()
        .filter(|object| !planned.contains(&object.label))
        .collect();
    let example = &unplanned.first()?.label;
    Some(format!(
        "the plan leaves out {} of its state, such as {example}; plan again without -target, -exclude or -refresh-only",
        counted(unplanned.len(), "object")
    ))
}
