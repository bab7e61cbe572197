//! The stages of one object, in their order.

use std::borrow::Cow;

use super::configure::{RedactedWish, splits, values};
use super::instance::{Context, Instance};
use super::stages::{
    expectations, gone, migrate, module_paths, outdated, plugin_upgrade, repair, sensitive_paths,
    settle, typing,
};
use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::{Code, Diagnostic, Part, Stage, message};
use crate::flatmap::FlatMap;
use crate::json::Value;
use crate::report::{Detail, Finding, ObjectReport, Outcome};
use crate::schema::typing::typed_loosely;
use crate::state::format4::Body;
use crate::state::{Attributes, Object};

/// What became of one object, apart from its attributes.
pub(super) struct InstanceResult {
    pub outcome: Outcome,
    pub is_changed: bool,
    pub filled: usize,
    pub findings: Vec<Finding>,
    pub wishes: Vec<RedactedWish>,
    pub report: Option<Box<ObjectReport>>,
}

/// Takes an object through every stage. The new attributes borrow from this call's own frame, so
/// they are lent to `write` and not returned.
pub(super) fn upgrade_instance(
    object: &Object,
    info: &ResourceTypeInfo,
    context: &Context,
    write: impl FnOnce(&Body),
) -> InstanceResult {
    let mut instance = Instance::new(object, info, context);
    gone::run(&mut instance);
    splits::run(&mut instance);

    let mut flat = object.attributes.as_flat().map(Cow::Borrowed);
    if let Some(flat) = &mut flat {
        repair::run(&mut instance, flat);
    }
    let before = values_to_compare(&instance, flat.as_deref(), &object.attributes);
    if let Some(flat) = &mut flat {
        migrate::run(&mut instance, flat);
    }

    let mut value = typing::run(&mut instance, flat.as_deref());
    if let Some(value) = &mut value {
        settle::run(&mut instance, value);
        module_paths::run(&mut instance, value);
        outdated::note(&instance, value);
    }
    let answer = plugin_upgrade::run(&mut instance, flat.as_deref(), value.as_ref());
    if let Some(mut answer) = answer {
        // The provider's upgrade brings new nulls.
        settle::run_again(&mut instance, &mut answer);
        value = Some(answer);
    }

    match &value {
        Some(value) => {
            expectations::run(&mut instance, value);
            values::run(&mut instance, value);
        }
        None => compare_as_stored(&mut instance),
    }

    let mut sensitive = Vec::new();
    let mut kept_flat = flat.as_deref().map(Cow::Borrowed);
    let attributes = match (value, &mut kept_flat) {
        (Some(value), _) => {
            typing::forget_changes_that_cancel(&mut instance, &value);
            sensitive = sensitive_paths::run(&mut instance, &value);
            Attributes::Typed(value)
        }
        (None, Some(flat)) => {
            repair::keep_flat(&mut instance, flat);
            Attributes::Flat(flat.borrowed())
        }
        (None, None) => object.attributes.borrowed(),
    };

    let body = Body {
        schema_version: instance.version,
        attributes,
        sensitive,
    };
    write(&body);
    conclude(instance, before, &body.attributes)
}

/// Finds what an object that stays as it is asks of the configuration.
pub(super) fn inspect_instance(
    object: &Object,
    info: &ResourceTypeInfo,
    context: &Context,
) -> InstanceResult {
    let mut instance = Instance::new(object, info, context);
    instance.log.lists_fills = false;
    splits::run(&mut instance);
    compare_as_stored(&mut instance);
    conclude(instance, None, &object.attributes)
}

fn compare_as_stored(instance: &mut Instance) {
    let value = match &instance.object.attributes {
        Attributes::Typed(value) => value,
        _ => &Value::Null,
    };

    values::run(instance, value);
}

/// The attributes in typed form, if the report is to compare them.
fn values_to_compare(
    instance: &Instance,
    flat: Option<&FlatMap>,
    attributes: &Attributes,
) -> Option<Value<'static>> {
    if instance.context.options.detail < Detail::Values {
        return None;
    }
    match (flat, attributes) {
        (Some(flat), _) => Some(typed_loosely(
            flat,
            instance.info.body(instance.object.schema_version),
        )),
        (None, Attributes::Typed(value)) => Some(value.owned()),
        (None, _) => None,
    }
}

fn outcome(instance: &Instance, after: &Attributes) -> Outcome {
    let is_migrated = instance.version != instance.object.schema_version;
    let untyped_because = instance
        .untyped_because
        .as_ref()
        .map(|diagnostic| diagnostic.code);
    match after {
        _ if !instance.object.is_flat() && instance.log.has_changes() => Outcome::Settled,
        _ if !instance.object.is_flat() => Outcome::Unchanged,
        Attributes::Typed(_) if is_migrated => Outcome::Migrated,
        Attributes::Typed(_) => Outcome::Typed,
        _ if instance.is_deferred || untyped_because == Some(Code::Deferred) => Outcome::Deferred,
        _ if untyped_because.is_some() => Outcome::Flat,
        _ if is_migrated => Outcome::Migrated,
        _ => Outcome::Unchanged,
    }
}

/// Takes the object's log through the redaction.
fn conclude(
    mut instance: Instance,
    before: Option<Value<'static>>,
    after: &Attributes,
) -> InstanceResult {
    let outcome = outcome(&instance, after);
    let object = instance.object;
    if let Some(reason) = instance.untyped_because.take()
        && after.as_flat().is_some()
    {
        instance.log.report(reason);
    }
    instance.log.diagnostics.extend(id_conflict(object));

    let is_changed = instance.log.has_changes();
    let redactor = instance.context.redactor.of_object(object, instance.info);
    let steps = std::mem::take(&mut instance.log.steps);
    let is_listed =
        instance.log.lists_fills || steps.iter().any(|step| step.cause.stage != Stage::Repair);
    let report = is_listed.then(|| {
        let mut report = ObjectReport::of(object, outcome);
        report.versions.1 = instance.version;
        report.steps = redactor.steps(steps);
        if let Some(before) = before {
            report.view = match after {
                Attributes::Typed(after) => redactor.view(&before, after, &report.steps),
                _ => {
                    let after =
                        values_to_compare(&instance, after.as_flat(), after).unwrap_or_default();
                    redactor.view(&before, &after, &report.steps)
                }
            };
        }
        Box::new(report)
    });
    let diagnostics = instance.log.diagnostics.into_iter();
    InstanceResult {
        outcome,
        is_changed,
        filled: instance.log.filled,
        findings: diagnostics
            .map(|diagnostic| redactor.finding(diagnostic))
            .collect(),
        wishes: instance
            .wishes
            .into_iter()
            .map(|wish| RedactedWish {
                addition: wish.addition,
                summary: wish.summary,
                finding: redactor.finding(wish.diagnostic),
            })
            .collect(),
        report,
    }
}

fn id_conflict(object: &Object) -> Option<Diagnostic> {
    let other = object.extras.as_ref()?.other_id.as_deref()?;
    let message = message!(
        "the `id` attribute is {}, but the entry's own id is {}. \
         As in Terraform, the attribute counts: check that it names the real object",
        Part::id(object.id(), object),
        Part::id(other, object)
    );
    Some(Diagnostic::new(Code::IdConflict, message).on("id"))
}
