//! Judges the output of `terraform show -json PLAN`, formats 0.1 to 1.2.
//!
//! A verdict names attributes and never gives a value of the plan.

mod document;
mod remedy;
mod render;

use foldhash::HashSet;
use serde::Serialize;

pub use document::PlanError;

use self::document::{Change, Plan, ResourceChange};
use crate::json::Value;
use crate::provider::Provider;
use crate::state::{Address, Input, Key, Mode, ReadError, text_of};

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
    /// An object is replaced, deleted or lost, or the plan proves nothing.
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
    /// `replace`, `delete`, `update`, `create`, `move`, `forget`, `lost` or `incomplete`.
    pub action: &'static str,
    /// Why it is in that class.
    pub reason: String,
    /// The attributes that force a replacement, or that differ.
    pub attributes: Vec<String>,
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

/// The managed objects of a state, for [`verify`] to look for in a plan.
#[derive(Debug)]
pub struct StateInventory(Vec<Held>);

#[derive(Debug)]
struct Held {
    /// The label, and the one that Terraform moves it to unasked when `count` comes or goes.
    labels: [String; 2],
    tainted: bool,
}

impl StateInventory {
    /// Reads a state of any format.
    pub fn of(state: &[u8]) -> Result<Self, ReadError> {
        let input = Input::new(state)?;
        let objects = input.decode()?.ok_or(ReadError::NotAState)?.objects;
        let managed = objects.iter().filter(|object| {
            let is_data = object.address.mode == Mode::Data
                || Provider::named(&object.provider.name)
                    .became_data
                    .contains(&&*object.address.resource_type);
            !is_data && object.exists
        });
        let held = managed.map(|object| {
            let key = match &object.address.key {
                Key::None => Key::Index(0),
                Key::Index(0) => Key::None,
                other => other.clone(),
            };
            let moved = Address {
                key,
                ..object.address.clone()
            }
            .label(object.deposed.as_deref());
            Held {
                labels: [object.label(), moved],
                tainted: object.tainted,
            }
        });
        Ok(Self(held.collect()))
    }
}

fn judged(
    address: &str,
    class: Class,
    action: &'static str,
    reason: impl Into<String>,
) -> PlannedChange {
    PlannedChange {
        address: address.to_owned(),
        class,
        action,
        reason: reason.into(),
        attributes: Vec::new(),
        cures: Vec::new(),
    }
}

/// What is known about the objects, by label, beside the plan's own entries.
struct PlanContext {
    tainted: HashSet<String>,
    /// Those that the refresh did not find.
    vanished: HashSet<String>,
    /// Those that the state holds and the plan does not take from it.
    missed: HashSet<String>,
}

/// Judges a plan. With the state that it was made from, objects that the plan has lost are found too.
pub fn verify(plan: &[u8], state: Option<&StateInventory>) -> Result<Verdict, PlanError> {
    let text = text_of(plan).map_err(PlanError::Unreadable)?;
    let plan = Plan::read(&text)?;
    let held = state.map_or(&[][..], |state| &state.0);
    let entries = &plan.resource_changes;

    let existing = entries
        .iter()
        .filter(|entry| entry.change.actions != ["create"]);
    let known: HashSet<_> = existing.map(ResourceChange::previous_label).collect();
    let stored: HashSet<_> = held.iter().map(|held| &held.labels[0]).collect();
    // The other spelling counts only if it is not an object of its own.
    let is_known = |held: &&Held| {
        known.contains(&held.labels[0])
            || known.contains(&held.labels[1]) && !stored.contains(&held.labels[1])
    };
    let renamed: HashSet<_> = entries
        .iter()
        .filter(|entry| entry.previous_address.is_some())
        .map(ResourceChange::label)
        .collect();
    let missed: Vec<_> = held
        .iter()
        .filter(|held| !is_known(held) && !renamed.contains(&held.labels[0]))
        .collect();
    let context = PlanContext {
        tainted: plan
            .tainted()
            .into_iter()
            .chain(
                held.iter()
                    .filter(|held| held.tainted)
                    .flat_map(|held| held.labels.clone()),
            )
            .collect(),
        vanished: plan
            .resource_drift
            .iter()
            .filter(|drift| drift.change.actions == ["delete"])
            .map(ResourceChange::label)
            .collect(),
        missed: missed.iter().flat_map(|held| held.labels.clone()).collect(),
    };

    let mut changes: Vec<_> = entries
        .iter()
        .filter_map(|entry| judge(entry, &context, state.is_some()))
        .collect();
    let created: HashSet<_> = entries
        .iter()
        .filter(|entry| entry.change.actions == ["create"])
        .map(ResourceChange::label)
        .collect();
    let gone = missed
        .iter()
        .map(|held| &held.labels)
        .filter(|labels| !labels.iter().any(|label| created.contains(label)));
    changes.extend(gone.map(|[label, _]| {
        let reason =
            "the state holds it, but the plan does not know it; was the plan made from this state?";
        judged(label, Class::Harmful, "lost", reason)
    }));
    changes.extend(
        plan.output_changes
            .iter()
            .filter_map(|(name, change)| judge_output(name, change)),
    );
    if plan.errored || plan.complete == Some(false) || !plan.deferred_changes.is_empty() {
        let what = if plan.errored {
            "planning failed"
        } else {
            "the plan is partial, as with -target or deferred changes"
        };
        changes.push(judged(
            "",
            Class::Harmful,
            "incomplete",
            format!("{what}, so it proves nothing about what it lacks"),
        ));
    }
    changes.sort_by_key(|change| change.class);
    Ok(Verdict {
        objects: entries.len(),
        changes,
    })
}

fn judge(entry: &ResourceChange, context: &PlanContext, has_state: bool) -> Option<PlannedChange> {
    use Class::{Harmful, Harmless, InPlace, Pending};
    let (change, label) = (&entry.change, entry.label());
    let is = |class, action, reason: &str| judged(&label, class, action, reason);
    let because = entry.action_reason.as_deref().unwrap_or_default();
    let was_tainted = because == "replace_because_tainted"
        || because.is_empty() && context.tainted.contains(&label);
    Some(
        match &change
            .actions
            .iter()
            .map(|action| &**action)
            .collect::<Vec<_>>()[..]
        {
            _ if entry.mode.as_deref() == Some("data") => return None,
            ["no-op"] => is(
                Harmless,
                "move",
                &format!(
                    "only its address changes, from {}",
                    entry.previous_address.as_ref()?
                ),
            ),
            ["read" | "open"] => return None,
            ["update"] => match change.differing() {
                attributes if attributes.is_empty() => is(
                    Harmless,
                    "update",
                    "no value differs, only the marks on sensitive ones",
                ),
                attributes => PlannedChange {
                    cures: remedy::cures(entry, &attributes),
                    attributes,
                    ..is(InPlace, "update", "it differs in")
                },
            },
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
            ["create"] if has_state => is(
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
                cures: remedy::for_deletion(because),
                ..is(Harmful, "delete", "the configuration does not have it")
            },
            ["delete", "create"] | ["create", "delete"] if was_tainted => {
                is(Pending, "replace", "it was tainted")
            }
            ["delete", "create"] | ["create", "delete"] => {
                let (reason, attributes) = match change.forcing() {
                    _ if because.starts_with("replace_by") => {
                        ("-replace or replace_triggered_by asks for it", Vec::new())
                    }
                    forcing if forcing.is_empty() => (
                        "the plan does not say what forces it; it differs in",
                        change.differing(),
                    ),
                    forcing => ("it is forced by", forcing),
                };
                PlannedChange {
                    cures: remedy::cures(entry, &attributes),
                    attributes,
                    ..is(Harmful, "replace", reason)
                }
            }
            actions if actions.contains(&"forget") => {
                is(Harmful, "forget", "the state would no longer record it")
            }
            _ => is(
                Harmful,
                "incomplete",
                "the plan gives an action that statemig does not know",
            ),
        },
    )
}

fn judge_output(name: &str, change: &Change) -> Option<PlannedChange> {
    /// Old outputs held only strings.
    fn alike(a: &Value, b: &Value) -> bool {
        a.scalar() == b.scalar()
            && (a.is_null(), a.items().len(), a.fields().len())
                == (b.is_null(), b.items().len(), b.fields().len())
            && a.items().iter().zip(b.items()).all(|(a, b)| alike(a, b))
            && a.fields()
                .iter()
                .zip(b.fields())
                .all(|(a, b)| a.0 == b.0 && alike(&a.1, &b.1))
    }
    let is = |class, action, reason| Some(judged(&format!("output.{name}"), class, action, reason));
    match change.actions.first().map(|action| &**action)? {
        "no-op" => None,
        "create" => is(
            Class::Pending,
            "create",
            "the configuration has it and the state does not",
        ),
        "delete" => is(
            Class::InPlace,
            "delete",
            "the configuration does not have it",
        ),
        _ if alike(&change.before, &change.after)
            && !document::marks_any(&change.after_unknown) =>
        {
            is(Class::Harmless, "update", "only its type changes")
        }
        _ => is(Class::InPlace, "update", "its value changes"),
    }
}
