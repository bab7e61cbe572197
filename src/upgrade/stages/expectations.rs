//! Warns of stored values that today's provider would change, and of nulls that it cannot take.
//!
//! Where the configuration is known, a value that can be pinned is left to `configure`.

use crate::diagnostics::{Code, Diagnostic, Fix, Severity, message};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::reviewed::Move;
use crate::provider::rules::{BlockRules, ChangedDefault, Concerned, SettleRule};
use crate::schema::is_same;
use crate::state::Mode;
use crate::upgrade::instance::Instance;

pub(crate) fn run(instance: &mut Instance, value: &Value) {
    let info = instance.info;
    if let Some(rules) = &info.rules
        && instance.object.address.mode == Mode::Managed
        && info.is_for_today()
    {
        check_block(instance, value, &AttributePath::ROOT, &rules.block);
    }
}

fn check_block(instance: &mut Instance, block: &Value, path: &AttributePath, rules: &BlockRules) {
    for (name, rule) in &rules.attributes {
        let diagnostic = match rule {
            SettleRule::Required if is_absent(block.get(name)) => {
                missing(instance, block.get(name), path.attribute(name))
            }
            SettleRule::Changed(changed) if is_concerned(block.get(name), changed) => {
                changed_default(instance, block.get(name), path.attribute(name), changed)
            }
            _ => None,
        };
        instance.log.diagnostics.extend(diagnostic);
    }
    for (name, rules) in &rules.nested {
        for (index, inner) in block.get(name).items().iter().enumerate() {
            check_block(instance, inner, &path.attribute(name).element(index), rules);
        }
    }
}

fn is_absent(value: &Value) -> bool {
    value.is_null() || matches!(value, Value::List(items) if items.is_empty())
}

fn is_concerned(stored: &Value, changed: &ChangedDefault) -> bool {
    match &changed.concerns {
        Concerned::Value(value) => is_same(stored, value),
        Concerned::AllBut(default) => {
            !(stored.is_null() || is_same(stored, default) || stored.is_zero() && default.is_zero())
        }
    }
}

fn missing(
    instance: &Instance,
    stored: &Value,
    path: AttributePath<'static>,
) -> Option<Diagnostic> {
    let info = instance.info;
    let argument = info.arguments()?.in_release(&path, info.release.planned)?;
    // Only the last few can be about this attribute, and a set may have thousands of blocks.
    let mut latest = instance.log.diagnostics.iter().rev().take(64);
    let is_said = latest.any(|said| said.attribute == path && said.severity > Severity::Note);
    if is_said || !stored.is_null() && !argument.is_block {
        return None;
    }
    let effect = if argument.forces {
        "replaces"
    } else {
        "updates"
    };
    let message = message!(
        "today's provider requires this, but the state has no value for it, so a plan with no refresh {} \
         the object. Plan with a refresh, which reads the value from the cloud",
        effect
    );
    Some(Diagnostic::new(Code::ValueMissing, message).on(path))
}

fn changed_default(
    instance: &Instance,
    stored: &Value,
    path: AttributePath<'static>,
    changed: &ChangedDefault,
) -> Option<Diagnostic> {
    let declaration = instance.located.and_then(|located| located.declaration);
    let is_set = declaration.and_then(|declaration| declaration.edited.sets_everywhere(&path));
    if is_set == Some(true) || is_set == Some(false) && !stored.is_null() {
        return None;
    }
    // Either its old name or its new one is set, and the note about the move says so.
    let is_moved_here =
        |step: &Move| matches!(step, Move::Moved { new, .. } if path.names().eq(new.names()));
    if !changed.replaces
        && matches!(changed.concerns, Concerned::AllBut(Value::Null))
        && instance.info.reviewed.moves.iter().any(is_moved_here)
    {
        return None;
    }
    let condition = if is_set.is_some() {
        "the configuration does not set this, so"
    } else {
        "unless the configuration sets it,"
    };
    let (severity, effect) = if changed.replaces {
        (Severity::Warning, "replaces")
    } else {
        (Severity::Note, "updates")
    };
    let is_known = matches!(changed.concerns, Concerned::Value(_))
        || matches!(stored, Value::Bool(_) | Value::Number(_));
    let may_show = is_known
        && instance
            .context
            .redactor
            .may_publish(instance.object, instance.info, &path, stored);
    let remedy = match stored {
        Value::Null => {
            "The state has no value to keep. Plan with a refresh, which reads the value from the cloud"
        }
        _ if may_show => "This line keeps the stored value",
        _ => "Set it to the stored value, which `terraform state pull` shows",
    };
    let message = message!(
        "{} today's provider plans another value than the stored one, which {} the object. {}",
        condition,
        effect,
        remedy
    );
    let mut diagnostic = Diagnostic::new(Code::DefaultChanged, message)
        .severity(severity)
        .on(path.clone());
    diagnostic.position = declaration.and_then(|declaration| declaration.written.position());
    if may_show && !stored.is_null() {
        let path = path.without_indexes().into_string();
        diagnostic = diagnostic.fix(Fix::SetArgument {
            path,
            value: stored.owned(),
        });
    }
    Some(diagnostic)
}
