//! The lines of `arguments.txt` for one type.

use std::collections::{BTreeMap, BTreeSet};

use super::history::{Path, Stage, TypeHistory};
use super::invent::{self, Filler};
use super::release::{Effect, Values};
use super::validation;
use crate::json::Value;
use crate::provider::reviewed::Move;
use crate::schema::{Field, Role};

/// What only plans and validations show of an argument. It is found out with today's release, and
/// taken to hold for the earlier ones.
#[derive(Default)]
pub struct Behaviour {
    /// Whether a stored value stays though the schema does not say so.
    pub is_kept: bool,
    /// Whether a stored value goes though the schema says that it stays.
    pub is_lost: bool,
    pub forces: bool,
    pub conflicts: BTreeSet<String>,
}

pub fn lines(history: &TypeHistory) -> Vec<String> {
    let behaviours = behaviours(history);
    // The last release of each major one speaks for it.
    let stages: BTreeMap<_, _> = history
        .stages()
        .map(|stage| (stage.major(), stage))
        .collect();
    let mut paths = BTreeSet::new();
    for stage in stages.values() {
        for (path, field) in history.fields(stage) {
            if path.as_str() != "id" && field.role != Role::Computed || is_moved(history, &path) {
                paths.insert(path.steps().map(str::to_owned).collect::<Vec<_>>());
            }
        }
    }
    let mut lines = Vec::new();
    for steps in &paths {
        // A block that is read-only in every release has no lines, and so its inside has none.
        if steps.len() > 1 && !paths.contains(&steps[..steps.len() - 1]) {
            continue;
        }
        let path = Path::of_steps(steps);
        let unknown = Behaviour::default();
        let behaviour = behaviours.get(&path).unwrap_or(&unknown);
        let descriptions = stages
            .iter()
            .map(|(major, stage)| (*major, describe(history, stage, &path, behaviour)));
        for (major, description) in changes(descriptions) {
            lines.push(format!(
                "{}{} {major} {description}",
                " ".repeat(steps.len() - 1),
                path.last()
            ));
        }
    }
    lines
}

fn is_moved(history: &TypeHistory, path: &Path) -> bool {
    history.reviewed.moves.iter().any(|step| match step {
        Move::Moved { old, new, .. } => old == path || new == path,
        Move::Made { new, .. } => new == path,
        _ => false,
    })
}

/// Only the releases in which a description changes, from the first that has the argument on.
pub fn changes(descriptions: impl Iterator<Item = (u64, String)>) -> Vec<(u64, String)> {
    let mut changes: Vec<_> = descriptions
        .skip_while(|(_, description)| description == "absent")
        .collect();
    changes.dedup_by(|later, earlier| later.1 == earlier.1);
    changes
}

fn describe(history: &TypeHistory, stage: &Stage, path: &Path, behaviour: &Behaviour) -> String {
    match stage.resource.field(path) {
        // Without a plan its defaults are not known, and a pin could be wrong.
        Some(field) if stage.defaults.is_none() && field.role == Role::Optional => {
            let default = history.today().default(path);
            description(
                field,
                default,
                &Behaviour {
                    is_kept: default.is_none(),
                    ..Behaviour::default()
                },
            )
        }
        Some(field) => description(field, stage.default(path), behaviour),
        None => "absent".to_owned(),
    }
}

pub fn description(field: &Field, default: Option<&Value>, behaviour: &Behaviour) -> String {
    let when_unset = match field.role {
        Role::Required => "required",
        Role::Computed => "read-only",
        Role::Optional | Role::Either if behaviour.is_kept => "kept",
        Role::Either if default.is_none() && !behaviour.is_lost => "kept",
        Role::Optional | Role::Either => "optional",
    };
    let mut words = vec![when_unset.to_owned(), field.ty.to_string()];
    if field.block {
        words.push("block".into());
    }
    if behaviour.forces && field.role != Role::Computed {
        words.push("forces".into());
    }
    if field.role != Role::Computed {
        words.extend(
            behaviour
                .conflicts
                .iter()
                .map(|other| format!("not:{other}")),
        );
    }
    if when_unset == "optional"
        && let Some(default) = default
    {
        words.push(format!("= {default}"));
    }
    words.join(" ")
}

fn behaviours(history: &TypeHistory) -> BTreeMap<Path, Behaviour> {
    let today = history.today();
    let mut behaviours = BTreeMap::<Path, Behaviour>::new();
    let mut fields = history.fields(today);
    fields.retain(|path, field| field.role != Role::Computed && path.as_str() != "id");
    let at_rest = today.at_rest();
    for (path, field) in &fields {
        behaviours.insert(path.clone(), try_out(history, path, field, &at_rest));
    }
    for block in &history.blocks {
        let siblings: Vec<_> = fields
            .keys()
            .filter(|path| path.parent().as_str() == block.as_str())
            .cloned()
            .collect();
        for (one, other) in validation::conflicts(&today.resource, &siblings) {
            for (name, rival) in [(&one, &other), (&other, &one)] {
                if let Some(behaviour) = behaviours.get_mut(&block.child(name)) {
                    behaviour.conflicts.insert(rival.clone());
                }
            }
        }
    }
    behaviours
}

fn try_out(history: &TypeHistory, path: &Path, field: &Field, at_rest: &Values) -> Behaviour {
    let today = history.today();
    let default = today.default(path);
    let sample = invent::other_than(default.unwrap_or(&Value::Null), &field.ty);
    let is_unset_a_change = field.role == Role::Optional || default.is_some();
    let effect = if is_unset_a_change && today.defaults.is_some() {
        today.resource.effect_of(path, &sample, at_rest)
    } else {
        None
    };
    let effect_of_setting = || {
        let set = Values::from([(path.clone(), invent::value(&field.ty, Filler::Words))]);
        let mut others = at_rest.clone();
        others.remove(path);
        today
            .defaults
            .as_ref()
            .and_then(|_| today.resource.effect(path, &others, &set))
    };
    Behaviour {
        is_lost: history.is_lost_in_set(path),
        is_kept: effect == Some(Effect::None) && !is_in_every_trial(today, path),
        forces: effect
            .filter(|effect| *effect > Effect::None)
            .or_else(effect_of_setting)
            == Some(Effect::Replace),
        conflicts: BTreeSet::new(),
    }
}

/// A trial cannot leave out an argument without which the type is not planned.
fn is_in_every_trial(today: &Stage, path: &Path) -> bool {
    let config = today
        .resource
        .configuration(invent::Blocks::Along(&[]), Filler::Words);
    !invent::at(&config, path).is_blank()
}
