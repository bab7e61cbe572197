//! Puts one change of a plan in its class.

use super::Class::{Harmful, Harmless, InPlace, Pending};
use super::change::Change;
use super::differences::{Difference, Differences, marks_any};
use super::document::ResourceChange;
use super::judge::PlanContext;
use super::{PlannedChange, remedy};
use crate::json::Value;
use crate::provider::{entry_for, is_sha1};
use crate::schema::is_same;

/// What the plan does to an object, unless that is nothing.
pub(super) fn object(entry: &ResourceChange, context: &PlanContext) -> Option<PlannedChange> {
    let label = entry.label();
    let is_imported = entry.change.importing.is_some();
    let actions: Vec<&str> = entry
        .change
        .actions
        .iter()
        .map(|action| &**action)
        .collect();
    let mut change = match actions[..] {
        ["read" | "open"] => return None,
        ["no-op"] if is_imported => PlannedChange::new(&label, Pending, "import", "not changed"),
        ["no-op"] => {
            let previous = entry.previous_address.as_ref()?;
            let reason = format!("only its address changes, from {previous}");
            PlannedChange::new(&label, Harmless, "move", reason)
        }
        ["update"] => update(entry, context),
        ["create"] => creation(&label, context),
        ["delete"] => deletion(entry),
        ["delete", "create"] | ["create", "delete"] => replacement(entry, context),
        _ if actions.contains(&"forget") => PlannedChange::new(
            &label,
            Harmful,
            "forget",
            "the state would no longer record it",
        ),
        _ => {
            let reason = "the plan gives an action that statemig does not know";
            PlannedChange::new(&label, Harmful, "incomplete", reason)
        }
    };
    if is_imported {
        change.reason = format!("it is imported, and {}", change.reason);
    }
    Some(change)
}

fn creation(label: &str, context: &PlanContext) -> PlannedChange {
    let lost = |reason| PlannedChange::new(label, Harmful, "lost", reason);
    let new = |reason| PlannedChange::new(label, Pending, "create", reason);
    if context.vanished.contains(label) {
        lost("the refresh did not find it, so it would be created again; check its id and region")
    } else if context.missed.contains(label) {
        lost("the state holds it, but it would be created again; check its provider address")
    } else if context.has_state {
        new("the configuration has it and the state does not")
    } else {
        new("it is new to this plan's state; --state checks that it was not lost")
    }
}

fn deletion(entry: &ResourceChange) -> PlannedChange {
    let label = entry.label();
    if entry.deposed.is_some() {
        return PlannedChange::new(&label, Pending, "delete", "it was deposed");
    }
    let mut change = PlannedChange::new(
        &label,
        Harmful,
        "delete",
        "the configuration does not have it",
    );
    change
        .cures
        .push(remedy::for_deletion(entry.reason()).to_owned());
    change
}

fn spelled<'d>(differences: impl IntoIterator<Item = &'d Difference<'d>>) -> Vec<String> {
    differences
        .into_iter()
        .map(|difference| difference.path.as_expression())
        .collect()
}

fn update(entry: &ResourceChange, context: &PlanContext) -> PlannedChange {
    let differences = Differences::of(&entry.change);
    let expressions = context.expressions.of(entry);
    let mut causes = differences.causes();
    let digest = unshown_digest(entry, &differences, expressions);
    if let Some(digest) = &digest {
        causes.retain(|cause| cause.is_real());
        causes.push(digest);
    }
    if causes.is_empty() {
        let reason = "no value differs, only the marks on sensitive ones";
        return PlannedChange::new(&entry.label(), Harmless, "update", reason);
    }
    let mut change = if causes.iter().any(|cause| restarts_machine(entry, cause)) {
        let reason = "the update stops and starts the machine; it differs in";
        PlannedChange::new(&entry.label(), Harmful, "update", reason)
    } else {
        PlannedChange::new(&entry.label(), InPlace, "update", "it differs in")
    };
    change.attributes = spelled(causes.iter().copied());
    change.unknown = spelled(differences.becoming_unknown());
    change
        .unknown
        .retain(|name| !change.attributes.contains(name));
    change.cures = remedy::for_differences(entry, &causes, expressions);
    change
}

/// The attributes of this object that a machine must be stopped for.
fn restarting_attributes(entry: &ResourceChange) -> &'static [&'static str] {
    entry_for(entry.provider().restarts, &entry.resource_type).unwrap_or_default()
}

/// A provider that finds a digest where the configuration has the text can show no difference there,
/// and still plan a restart. All that shows it is that values of its own, such as an address, become unknown.
fn unshown_digest<'p>(
    entry: &'p ResourceChange,
    differences: &Differences,
    expressions: Option<&Value>,
) -> Option<Difference<'p>> {
    let is_sign_of_restart = |difference: &Difference| {
        let is_set = expressions.is_some_and(|block| block.has(difference.path.as_str()));
        let is_top_level_scalar =
            difference.path.parent().is_root() && difference.before.fields().is_empty();
        difference.is_unknown && is_top_level_scalar && !is_set
    };
    if !differences.all().iter().any(is_sign_of_restart) {
        return None;
    }
    for name in restarting_attributes(entry) {
        let stored = entry.change.before.get(name);
        let is_unset = expressions.is_some_and(|block| !block.has(name));
        if stored.as_str().is_some_and(is_sha1)
            && stored == entry.change.after.get(name)
            && !is_unset
        {
            return Some(Difference {
                path: (*name).into(),
                before: stored,
                after: stored,
                is_unknown: false,
                is_sensitive: false,
            });
        }
    }
    None
}

fn restarts_machine(entry: &ResourceChange, difference: &Difference) -> bool {
    let names = restarting_attributes(entry);
    names
        .iter()
        .any(|name| difference.path.is_within(&(*name).into()))
}

fn replacement(entry: &ResourceChange, context: &PlanContext) -> PlannedChange {
    let label = entry.label();
    let was_tainted = match entry.reason() {
        "" => context.tainted.contains(&label),
        reason => reason == "replace_because_tainted",
    };
    if was_tainted {
        return PlannedChange::new(&label, Pending, "replace", "it was tainted");
    }
    if entry.reason().starts_with("replace_by") {
        let reason = "-replace or replace_triggered_by asks for it";
        return PlannedChange::new(&label, Harmful, "replace", reason);
    }
    forced_replacement(entry, context)
}

fn forced_replacement(entry: &ResourceChange, context: &PlanContext) -> PlannedChange {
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

/// What the plan does to a root output, unless that is nothing.
pub(super) fn output(name: &str, change: &Change) -> Option<PlannedChange> {
    // Old outputs held only strings.
    let is_retyped = is_same(&change.before, &change.after) && !marks_any(&change.after_unknown);
    let address = format!("output.{name}");
    let change = match &**change.actions.first()? {
        "no-op" => return None,
        "create" => PlannedChange::new(
            &address,
            Pending,
            "create",
            "the configuration has it and the state does not",
        ),
        "delete" => PlannedChange::new(
            &address,
            InPlace,
            "delete",
            "the configuration does not have it",
        ),
        _ if is_retyped => {
            PlannedChange::new(&address, Harmless, "update", "only its type changes")
        }
        _ => PlannedChange::new(&address, InPlace, "update", "its value changes"),
    };
    Some(change)
}
