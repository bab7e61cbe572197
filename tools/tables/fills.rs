//! The values for nulls, and the stored values that today's defaults would change.

use super::history::{Path, Stage, TypeHistory};
use super::invent;
use super::release::{Effect, Values};
use super::validation;
use crate::json::Value;
use crate::provider::reviewed::Move;
use crate::schema::convert::{convert, fits};
use crate::schema::{Field, Role, Type, is_same};

/// These steer where a provider looks for an object, so no default may stand in for them.
const STEERING: [&str; 6] = ["account_id", "id", "location", "project", "region", "zone"];

/// What one release means by an argument that is not set.
pub enum Meaning<'v> {
    Default(&'v Value<'static>),
    /// A boolean with no default.
    False,
    /// The cloud decides.
    Open,
}

/// The value of an object that was made before the attribute was stored: the default of the first
/// release that had one. There is none if no release has a default at all.
pub fn first_default(meanings: &[Meaning]) -> Option<Value<'static>> {
    let has_default = meanings
        .iter()
        .any(|meaning| matches!(meaning, Meaning::Default(_)));
    if !has_default {
        return None;
    }
    meanings.iter().find_map(|meaning| match meaning {
        Meaning::Default(value) => Some((*value).clone()),
        Meaning::False => Some(Value::Bool(false)),
        Meaning::Open => None,
    })
}

fn meaning<'s>(stage: &'s Stage, path: &Path) -> Option<Meaning<'s>> {
    // A release that could not be planned says nothing.
    stage.defaults.as_ref()?;
    let field = stage.resource.field(path)?;
    Some(match stage.default(path) {
        Some(default) => Meaning::Default(default),
        None if field.role == Role::Optional && field.ty == Type::Bool => Meaning::False,
        None => Meaning::Open,
    })
}

fn is_refused_today(history: &TypeHistory, path: &Path, meaning: &Meaning) -> bool {
    let today = history.today();
    match meaning {
        Meaning::Default(value @ Value::String(_)) if today.default(path) != Some(value) => {
            today.resource.field(path).is_some()
                && validation::refuses(&today.resource, path, (*value).clone())
        }
        _ => false,
    }
}

fn fill_for(history: &TypeHistory, path: &Path) -> Option<Value<'static>> {
    let mut meanings: Vec<_> = history
        .stages()
        .filter_map(|stage| meaning(stage, path))
        .collect();
    // A value that was renamed since describes the object as well under its new name.
    if history.handover.resource.field(path).is_none() {
        meanings.retain(|meaning| !is_refused_today(history, path, meaning));
    }
    let value = first_default(&meanings)?;
    // Where the handover release left it to the cloud, an older object can have any value.
    let is_open_at_handover = matches!(meaning(&history.handover, path), Some(Meaning::Open));
    let was_optional = history
        .handover
        .resource
        .field(path)
        .is_some_and(|field| field.role == Role::Optional);
    (!is_open_at_handover || was_optional && value.is_zero()).then_some(value)
}

/// The values for nulls.
pub fn fills(history: &TypeHistory) -> Values {
    let today = history.today();
    let mut fills = Values::new();
    let paths = [&history.handover, today]
        .into_iter()
        .flat_map(|stage| stage.defaults.iter().flatten());
    for (path, _) in paths {
        fills.extend(fill_for(history, path).map(|value| (path.clone(), value)));
    }
    // What an argument meant under its old name comes first.
    for step in &history.reviewed.moves {
        let Move::Moved {
            old,
            new,
            conversion,
            ..
        } = step
        else {
            continue;
        };
        let was_false = matches!(meaning(&history.handover, old), Some(Meaning::False))
            && today.default(new).is_some();
        let old_default = fill_for(history, old).or(was_false.then_some(Value::Bool(false)));
        let converted = old_default
            .and_then(|value| convert(&conversion.apply(&value)?, &today.resource.field(new)?.ty));
        fills.extend(
            converted
                .filter(|value| !value.is_null())
                .map(|value| (new.clone(), value)),
        );
    }
    let fields = history.fields(today);
    for (path, empty) in today.resource.empty_collections() {
        if fields.contains_key(&path) {
            fills.entry(path).or_insert(empty);
        }
    }
    for (path, value) in needed_in_between(history, &fills) {
        fills.entry(path).or_insert(value);
    }
    fills.retain(|path, value| {
        !STEERING.contains(&path.last())
            && today
                .resource
                .field(path)
                .is_none_or(|field| fits(value, &field.ty))
    });
    fills.extend(history.reviewed_values("fill"));
    fills.retain(|_, value| !value.is_null());
    fills
}

/// The values that only a release in between has for a null, where it would replace the object over that null.
fn needed_in_between(history: &TypeHistory, fills: &Values) -> Vec<(Path, Value<'static>)> {
    let mut needed = Vec::new();
    for stage in history.earlier().filter(|stage| stage.defaults.is_some()) {
        let at_rest = stage.at_rest();
        let fields = history.fields(stage);
        for (path, value) in &at_rest {
            let is_gained = history.handover.resource.field(path).is_none();
            if fills.contains_key(path)
                || !fields.contains_key(path)
                || !is_gained && !value.is_blank()
            {
                continue;
            }
            if stage.resource.effect_of(path, &Value::Null, &at_rest) == Some(Effect::Replace) {
                needed.push((path.clone(), value.clone()));
            }
        }
    }
    needed
}

/// The lines for defaults that changed. It takes out the fills that today's release would only undo.
pub fn changed_defaults(history: &TypeHistory, fills: &mut Values) -> Vec<String> {
    let today = history.today();
    let mut at_rest = today.at_rest();
    let reviewed_fills = history.reviewed_values("fill");
    let mut lines = Vec::new();
    for (path, field) in history.fields(today) {
        let default = today.default(&path);
        let is_chosen =
            field.role == Role::Either && default.is_none() && !history.is_lost_in_set(&path);
        let is_kept = field.role == Role::Computed || is_chosen;
        if is_kept || field.block || STEERING.contains(&path.last()) {
            continue;
        }
        let own = at_rest.remove(&path);
        let effect = |value: &Value<'static>| match field.role {
            Role::Required => Effect::Update,
            _ => today
                .resource
                .effect_of(&path, value, &at_rest)
                .unwrap_or(if default.is_some() {
                    Effect::Update
                } else {
                    Effect::None
                }),
        };
        let mut note = |effect: Effect, concerned: String| match effect {
            Effect::None => {}
            Effect::Update => lines.push(format!("updates {path} {concerned}")),
            Effect::Replace => lines.push(format!("replaces {path} {concerned}")),
        };
        let default = default.unwrap_or(&Value::Null);

        if was_computed(history, &path)
            && field.role != Role::Required
            && field.ty.element().is_none()
        {
            note(
                effect(&invent::other_than(default, &field.ty)),
                format!("all-but {default}"),
            );
        } else {
            for former in former_defaults(history, &path, fills.get(&path)) {
                let is_unchanged =
                    is_same(&former, default) || former.is_zero() && default.is_zero();
                if !is_unchanged && fits(&former, &field.ty) {
                    note(effect(&former), former.to_string());
                }
            }
        }
        if default.is_null()
            && let Some(zero) = stored_for_unset(history, &path, field)
        {
            let in_todays_type = convert(&zero, &field.ty).unwrap_or_default();
            note(effect(&in_todays_type), zero.to_string());
        }
        match fills.get(&path) {
            // These stay null, since the real object may have another value than today's default.
            None if !default.is_zero() => note(effect(&Value::Null), "null".to_owned()),
            Some(fill) if default.is_null() && field.role == Role::Optional => {
                let is_reviewed = reviewed_fills.iter().any(|(reviewed, _)| *reviewed == path);
                if !is_reviewed && effect(fill) > Effect::None {
                    fills.remove(&path);
                }
            }
            _ => {}
        }
        at_rest.extend(own.map(|value| (path, value)));
    }
    lines
}

/// What the handover release stored for an argument that was not set, if today's may tell that from null:
/// a number or boolean that is a string now, or an empty collection.
fn stored_for_unset(history: &TypeHistory, path: &Path, today: &Field) -> Option<Value<'static>> {
    let field = history.handover.resource.field(path)?;
    let has_no_default = history.handover.default(path).is_none_or(Value::is_zero);
    if field.role != Role::Optional
        || today.role != Role::Optional
        || field.block
        || !has_no_default
    {
        return None;
    }
    match (&field.ty, &today.ty) {
        (Type::Number | Type::Bool, Type::String) => Some(invent::zero(&field.ty)),
        (Type::Map(_), Type::Map(_)) if path.parent().is_root() => Some(Value::Object(Vec::new())),
        (was, is) if was.is_sequence() && is.is_sequence() && path.parent().is_root() => {
            Some(Value::List(Vec::new()))
        }
        _ => None,
    }
}

/// Whether the handover release kept a stored value that the configuration did not set.
fn was_computed(history: &TypeHistory, path: &Path) -> bool {
    let field = history.handover.resource.field(path);
    field.is_some_and(|field| matches!(field.role, Role::Either | Role::Computed))
}

/// What an upgraded object can have where its configuration sets nothing.
fn former_defaults(
    history: &TypeHistory,
    path: &Path,
    fill: Option<&Value<'static>>,
) -> Vec<Value<'static>> {
    let mut values: Vec<_> = history
        .stages()
        .filter_map(|stage| stage.default(path))
        .chain(fill)
        .cloned()
        .collect();
    let reviewed = history
        .reviewed_values("was")
        .into_iter()
        .filter(|(reviewed, _)| reviewed == path);
    values.extend(reviewed.map(|(_, value)| value));
    values.sort_by_key(Value::to_string);
    values.dedup();
    values
}
