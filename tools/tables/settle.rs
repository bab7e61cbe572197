//! The lines of `settle.txt` for one type, from what its releases plan.

use super::fills::{changed_defaults, fills};
use super::history::{Path, Stage, TypeHistory};
use super::invent::{self, Blocks, Filler, put};
use super::release::{Effect, Values};
use super::validation;
use crate::json::Value;
use crate::provider::reviewed::Move;
use crate::schema::convert::fits;
use crate::schema::{Field, Role, Type};

pub fn lines(history: &TypeHistory) -> Vec<String> {
    let mut fills = fills(history);
    if let Some(major) = history.gone_since {
        return gone(history, major, &fills);
    }
    let changed = changed_defaults(history, &mut fills);

    let mut lines = id_and_steering(history);
    lines.extend(waits(history, &fills));
    lines.extend(retyped(history));
    lines.extend(copies(history));
    lines.extend(unset(history, &fills));
    lines.extend(defaults(history, &fills));
    lines.extend(spellings(history));
    lines.extend(changed);
    lines.extend(required(history));
    lines.extend(sensitive(&history.today().resource.schema.body));
    lines
}

/// A type that today's release lacks still gets the values without which its last release would replace it.
fn gone(history: &TypeHistory, major: u64, fills: &Values) -> Vec<String> {
    let last = history.today();
    let at_rest = last.at_rest();
    let mut needed = fills.clone();
    needed.retain(|path, _| {
        history.handover.resource.field(path).is_none()
            && last.resource.effect_of(path, &Value::Null, &at_rest) == Some(Effect::Replace)
    });
    let mut lines = vec![format!("gone {major}")];
    if !needed.is_empty() {
        lines.extend(copies(history));
    }
    lines.extend(defaults(history, &needed));
    lines
}

fn defaults(history: &TypeHistory, fills: &Values) -> Vec<String> {
    let line = |(path, value): (&Path, &Value<'static>)| {
        // A default that every release shares cannot be unsafe in one.
        let is_constant = history.stages().all(|stage| {
            stage.resource.field(path).is_none() || stage.default(path) == Some(value)
        });
        let since = (!is_constant).then(|| safe_since(history, path, value, fills));
        match since.flatten() {
            Some(major) => format!("since {path} {major} {value}"),
            None => format!("default {path} {value}"),
        }
    };
    fills.iter().map(line).collect()
}

pub fn sensitive(body: &Type) -> Vec<String> {
    let paths = body.sensitive_paths();
    let mut lines: Vec<_> = paths
        .iter()
        .map(|path| format!("sensitive {path}"))
        .collect();
    lines.extend(
        body.sets_around(&paths)
            .iter()
            .map(|set| format!("set {set}")),
    );
    lines
}

fn id_and_steering(history: &TypeHistory) -> Vec<String> {
    let today = &history.today().resource;
    let mut lines = Vec::new();
    if let Some(pattern) = history.id_pattern() {
        let has_step = history.stored.version < today.schema.version;
        let step = if has_step { " has-step" } else { "" };
        lines.push(format!("id {pattern}{step}"));
    }
    let steering = today.release.hints.get("steering").items();
    for name in steering.iter().filter_map(Value::as_str) {
        if let Some(field) = today.field(&name.into())
            && field.role == Role::Either
        {
            lines.push(format!("steering {name}"));
        }
    }
    lines
}

/// The first major release from which on a value is safe, if an earlier one would refuse it, or
/// replace the object over it and not over a null.
fn safe_since(
    history: &TypeHistory,
    path: &Path,
    value: &Value<'static>,
    fills: &Values,
) -> Option<u64> {
    let mut others = fills.clone();
    others.remove(path);
    let is_unsafe = |earlier: &&Stage| {
        let Some(field) = earlier.resource.field(path) else {
            return false;
        };
        let can_differ = field.role == Role::Optional || earlier.default(path).is_some();
        let replaces =
            |value| earlier.resource.effect_of(path, value, &others) == Some(Effect::Replace);
        !fits(value, &field.ty) || can_differ && replaces(value) && !replaces(&Value::Null)
    };
    history
        .earlier()
        .rfind(is_unsafe)
        .map(|earlier| earlier.major() + 1)
}

/// Moves that a release with both names would refuse, or answer with a replacement.
fn waits(history: &TypeHistory, fills: &Values) -> Vec<String> {
    let mut lines = Vec::new();
    for step in &history.reviewed.moves {
        let (old, new) = match step {
            Move::Moved { old, new, .. } if old != new => (old, new),
            Move::Made { new, from, .. } if !from.is_empty() && !from.contains(new) => {
                (&from[0], new)
            }
            _ => continue,
        };
        let Some(field) = history.today().resource.field(new) else {
            continue;
        };
        let sample = invent::value(&field.ty, Filler::Words);
        let is_unsafe = |earlier: &&Stage| {
            let Some(theirs) = earlier.resource.field(new) else {
                return false;
            };
            let has_both = earlier.resource.field(old).is_some();
            !fits(&sample, &theirs.ty)
                || has_both
                    && earlier.resource.effect_of(new, &sample, fills) == Some(Effect::Replace)
        };
        lines.extend(
            history
                .earlier()
                .rfind(is_unsafe)
                .map(|earlier| format!("waits {new} {}", earlier.major() + 1)),
        );
    }
    lines.dedup();
    lines
}

/// Attributes that the provider derives from a sibling.
fn copies(history: &TypeHistory) -> Vec<String> {
    let today = history.today();
    let derived = today.resource.release.hints.get("derived");
    let copy = |(path, field): (Path, &Field)| {
        let names = derived.get(path.last());
        let mut names = names
            .items()
            .iter()
            .chain([names])
            .filter_map(Value::as_str);
        let from = names.find(|name| {
            let sibling = history.stored.body.field_at(&path.parent().child(name));
            sibling.is_some_and(|sibling| !sibling.block && shape(&sibling.ty) == shape(&field.ty))
        })?;
        Some(format!("copy {path} {from}"))
    };
    history.fields(today).into_iter().filter_map(copy).collect()
}

/// Attributes whose zero value today's release refuses, so that it cannot be what a user set.
fn unset(history: &TypeHistory, fills: &Values) -> Vec<String> {
    let today = &history.today().resource;
    let is_refused = |path: &Path, fill: &Value| match fill {
        _ if fill.is_zero() || history.stored.body.field_at(path).is_none() => false,
        Value::String(_) => validation::refuses(today, path, Value::string("")),
        // A release with a default never stored 0 for none. Where an earlier one had no default, `reviewed.txt` says so.
        Value::Number(_) if history.handover.default(path).is_some() => false,
        Value::Number(_) => validation::refuses(today, path, Value::Number("0".into())),
        _ => false,
    };
    let reviewed = history.reviewed_values("unset");
    let is_reviewed = |path: &Path| reviewed.iter().any(|(reviewed, _)| reviewed == path);
    let paths = fills
        .iter()
        .filter(|(path, fill)| is_reviewed(path) || is_refused(path, fill));
    paths.map(|(path, _)| format!("unset {path}")).collect()
}

fn spellings(history: &TypeHistory) -> Vec<String> {
    let today = history.today();
    let mut lines = Vec::new();
    for (path, field) in history.fields(today) {
        let is_target = history.reviewed.moves.iter().any(|step| match step {
            Move::Moved { new, .. } | Move::Made { new, .. } => path.is_within(new),
            _ => false,
        });
        let is_stored = is_target || history.stored.body.field_at(&path).is_some();
        if field.role != Role::Computed && is_stored {
            lines.extend(spelling(history, &path));
        }
    }
    lines
}

fn spelling(history: &TypeHistory, path: &Path) -> Option<String> {
    let today = history.today();
    let values = validation::enumerated(&today.resource, path)?;
    let (value, other) = values
        .iter()
        .find_map(|value| Some((value, validation::other_case(value)?)))?;
    let shaped = |stage: &Stage, text: &str| validation::shaped(&stage.resource, path, text);
    let takes = |stage: &Stage, text: &str| {
        stage.resource.field(path).is_some()
            && !validation::refuses(&stage.resource, path, shaped(stage, text))
    };
    if takes(today, &other) {
        return None;
    }
    // A configuration for such a release may have the other spelling, beside a state that has today's.
    let lenient: Vec<_> = history
        .earlier()
        .filter(|stage| takes(stage, &other))
        .collect();
    let replaces = |stage: &&&Stage| {
        let stored = Values::from([(path.clone(), shaped(stage, value))]);
        let set = Values::from([(path.clone(), shaped(stage, &other))]);
        stage.resource.effect(path, &stored, &set) == Some(Effect::Replace)
    };
    let after = |stage: &&Stage| (stage.major() + 1).min(today.major());
    let safe_since = lenient.iter().rfind(replaces).map_or(0, after);
    let strict_since = lenient.last().map_or(0, after);
    Some(format!(
        "spelling {path} {safe_since} {strict_since} {}",
        values.join("|")
    ))
}

/// The attributes that today's release requires. Its own upgrade may give them a value, so each is
/// tried on that first.
fn required(history: &TypeHistory) -> Vec<String> {
    let today = history.today();
    let mut stored = invent::configuration(&history.stored.body, Blocks::Along(&[]), Filler::Words);
    stored.insert("id", Value::string(history.sample_id()));
    let upgraded = today
        .resource
        .read(history.stored.version, &stored)
        .unwrap_or_default();
    let is_gained_by_upgrade = |path: &Path| {
        invent::at(&stored, path).is_blank() && !invent::at(&upgraded, path).is_blank()
    };
    let fields = history.fields(today).into_iter();
    let required =
        fields.filter(|(path, field)| field.role == Role::Required && !is_gained_by_upgrade(path));
    required
        .map(|(path, _)| format!("required {path}"))
        .collect()
}

/// Attributes whose type changed, with no step of the provider's to convert them.
fn retyped(history: &TypeHistory) -> Vec<String> {
    let stored_schema = &history.stored;
    let today = &history.today().resource;
    let mut lines = Vec::new();
    for (path, was) in stored_schema.body.paths() {
        let Some(is) = today
            .field(&path)
            .filter(|is| shape(&is.ty) != shape(&was.ty))
        else {
            continue;
        };
        let sample = invent::value(&was.ty, Filler::Words);
        let parent = path.parent();
        let names: Vec<_> = parent.names().collect();
        let mut without =
            invent::configuration(&stored_schema.body, Blocks::Along(&names), Filler::Words);
        without.insert("id", Value::string(history.sample_id()));
        let mut with = without.clone();
        put(&mut with, &path, sample.clone());
        // Where there is a step, it gets the benefit of the doubt unless this value alone makes it fail.
        let has_step = stored_schema.version < today.schema.version;
        let reads = |stored: &Value| today.read(stored_schema.version, stored).is_ok();
        if !fits(&sample, &is.ty) && (!has_step || reads(&without) && !reads(&with)) {
            lines.push(format!("retyped {path} {}", is.ty));
        }
    }
    lines
}

/// Lists and sets are the same in JSON.
fn shape(ty: &Type) -> String {
    ty.to_string().replace("set", "list")
}
