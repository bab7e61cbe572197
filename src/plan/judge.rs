//! Puts each change of a plan in its class, and finds what the plan does not cover.

use foldhash::HashSet;

use super::Class::{self, Harmful, Harmless, InPlace, Pending};
use super::differences::{Difference, Differences, marks_any};
use super::document::{Change, Expressions, Plan, PriorObject, ResourceChange};
use super::inventory::StoredObject;
use super::{PlannedChange, StateInventory, remedy};
use crate::printable::counted;
use crate::provider::entry_for;
use crate::schema::is_same;

/// What is known about the objects, by label, beside the plan's own entries.
struct PlanContext<'p> {
    has_state: bool,
    tainted: HashSet<String>,
    /// Those that the refresh did not find.
    vanished: HashSet<String>,
    /// Those that the state holds and the plan does not take from it.
    missed: HashSet<String>,
    expressions: Expressions<'p>,
}

/// Everything in a plan that is not a plain no-op.
pub(super) fn changes(plan: &Plan, state: Option<&StateInventory>) -> Vec<PlannedChange> {
    let prior = plan.prior_objects();
    let missed = state
        .map(|state| state.missed_by(&plan.resource_changes))
        .unwrap_or_default();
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
        .filter_map(|entry| object(entry, &context))
        .collect();

    // Those that the plan creates again have their entry already.
    let creations = entries.iter().filter(|entry| entry.only_creates());
    let created: HashSet<_> = creations.map(|entry| entry.label()).collect();
    for label in vanished.iter().filter(|label| !created.contains(*label)) {
        let reason = "the refresh did not find it, so the state would no longer record it; check its id and region";
        changes.push(PlannedChange::new(label, Harmful, "lost", reason));
    }
    let is_listed = |label: &String| created.contains(label) || context.vanished.contains(label);
    for object in missed
        .iter()
        .filter(|object| !object.labels().iter().any(is_listed))
    {
        let reason =
            "the state holds it, but the plan does not know it; was the plan made from this state?";
        changes.push(PlannedChange::new(&object.label, Harmful, "lost", reason));
    }

    changes.extend(
        plan.output_changes
            .iter()
            .filter_map(|(name, change)| output(name, change)),
    );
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

fn object(entry: &ResourceChange, context: &PlanContext) -> Option<PlannedChange> {
    let label = entry.label();
    let is = |class: Class, action, reason: &str| PlannedChange::new(&label, class, action, reason);
    let because = entry.action_reason.as_deref().unwrap_or_default();
    let was_tainted = because == "replace_because_tainted"
        || because.is_empty() && context.tainted.contains(&label);
    let is_imported = entry.change.importing.is_some();
    let actions: Vec<_> = entry
        .change
        .actions
        .iter()
        .map(|action| &**action)
        .collect();
    let mut change = match actions[..] {
        ["no-op"] if is_imported => {
            return Some(is(Pending, "import", "it is imported, and not changed"));
        }
        ["no-op"] => is(
            Harmless,
            "move",
            &format!(
                "only its address changes, from {}",
                entry.previous_address.as_ref()?
            ),
        ),
        ["read" | "open"] => return None,
        ["update"] => update(entry, context),
        ["create"] if context.vanished.contains(&label) => is(
            Harmful,
            "lost",
            "the refresh did not find it, so it would be created again; check its id and region",
        ),
        ["create"] if context.missed.contains(&label) => is(
            Harmful,
            "lost",
            "the state holds it, but it would be created again; check its provider address",
        ),
        ["create"] if context.has_state => is(
            Pending,
            "create",
            "the configuration has it and the state does not",
        ),
        ["create"] => is(
            Pending,
            "create",
            "it is new to this plan's state; --state checks that it was not lost",
        ),
        ["delete"] if entry.deposed.is_some() => is(Pending, "delete", "it was deposed"),
        ["delete"] => PlannedChange {
            cures: vec![remedy::for_deletion(because).to_owned()],
            ..is(Harmful, "delete", "the configuration does not have it")
        },
        ["delete", "create"] | ["create", "delete"] if was_tainted => {
            is(Pending, "replace", "it was tainted")
        }
        ["delete", "create"] | ["create", "delete"] if because.starts_with("replace_by") => is(
            Harmful,
            "replace",
            "-replace or replace_triggered_by asks for it",
        ),
        ["delete", "create"] | ["create", "delete"] => replacement(entry, context),
        _ if actions.contains(&"forget") => {
            is(Harmful, "forget", "the state would no longer record it")
        }
        _ => is(
            Harmful,
            "incomplete",
            "the plan gives an action that statemig does not know",
        ),
    };
    if is_imported {
        change.reason = format!("it is imported, and {}", change.reason);
    }
    Some(change)
}

fn spelled<'d>(differences: impl IntoIterator<Item = &'d Difference<'d>>) -> Vec<String> {
    differences
        .into_iter()
        .map(|difference| difference.path.as_expression())
        .collect()
}

fn update(entry: &ResourceChange, context: &PlanContext) -> PlannedChange {
    let differences = Differences::of(&entry.change);
    let causes = differences.causes();
    if causes.is_empty() {
        let reason = "no value differs, only the marks on sensitive ones";
        return PlannedChange::new(&entry.label(), Harmless, "update", reason);
    }
    let restarting = entry_for(entry.provider().restarts, &entry.resource_type).unwrap_or_default();
    let restarts = |cause: &&Difference| {
        restarting
            .iter()
            .any(|name| cause.path.is_within(&(*name).into()))
    };
    let (class, reason) = if causes.iter().any(restarts) {
        (
            Harmful,
            "the update stops and starts the machine; it differs in",
        )
    } else {
        (InPlace, "it differs in")
    };
    let attributes = spelled(causes.iter().copied());
    let mut unknown = spelled(differences.becoming_unknown());
    unknown.retain(|name| !attributes.contains(name));
    PlannedChange {
        cures: remedy::for_differences(entry, &causes, context.expressions.of(entry)),
        attributes,
        unknown,
        ..PlannedChange::new(&entry.label(), class, "update", reason)
    }
}

fn replacement(entry: &ResourceChange, context: &PlanContext) -> PlannedChange {
    let differences = Differences::of(&entry.change);
    let mut reason = "it is forced by";
    let mut causes = Vec::new();
    let mut attributes = Vec::new();
    for path in differences.forcing_paths() {
        let found = differences.at(&path);
        if found.is_empty() {
            attributes.push(path.as_expression());
        }
        attributes.extend(spelled(found.iter().copied()));
        causes.extend(found);
    }
    if attributes.is_empty() {
        reason = "the plan does not say what forces it; it differs in";
        causes = differences.causes();
        attributes = spelled(causes.iter().copied());
    }
    attributes.sort();
    attributes.dedup();
    PlannedChange {
        cures: remedy::for_differences(entry, &causes, context.expressions.of(entry)),
        attributes,
        ..PlannedChange::new(&entry.label(), Harmful, "replace", reason)
    }
}

fn output(name: &str, change: &Change) -> Option<PlannedChange> {
    // Old outputs held only strings.
    let is_retyped = is_same(&change.before, &change.after) && !marks_any(&change.after_unknown);
    let is = |class, action, reason| {
        Some(PlannedChange::new(
            &format!("output.{name}"),
            class,
            action,
            reason,
        ))
    };
    match &**change.actions.first()? {
        "no-op" => None,
        "create" => is(
            Pending,
            "create",
            "the configuration has it and the state does not",
        ),
        "delete" => is(InPlace, "delete", "the configuration does not have it"),
        _ if is_retyped => is(Harmless, "update", "only its type changes"),
        _ => is(InPlace, "update", "its value changes"),
    }
}
