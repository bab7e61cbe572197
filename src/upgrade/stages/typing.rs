//! Types flat attributes by the schema of the handover release.

use crate::checks::faults::does_not_fit;
use crate::diagnostics::{Code, Diagnostic, Message, Routine, message};
use crate::flatmap::{FlatMap, is_count, is_counter};
use crate::json::Value;
use crate::schema::typing::typed;
use crate::state::{Attributes, Mode};
use crate::upgrade::Format;
use crate::upgrade::instance::Instance;

/// The value to settle. There is none if the object stays flat, or stays as it is.
pub(crate) fn run<'v>(instance: &mut Instance<'v>, flat: Option<&'v FlatMap>) -> Option<Value<'v>> {
    if instance.context.options.to == Format::Three || instance.is_deferred {
        return None;
    }
    let Some(flat) = flat else {
        return already_typed(instance);
    };
    match by_handover(instance, flat) {
        Ok(value) => {
            instance.log.routine.push(Routine::Typed);
            name_values_under_counters(instance, flat, &value);
            Some(value)
        }
        Err(reason) => {
            instance.untyped_because = Some(*reason);
            None
        }
    }
}

/// An object that a release with source addresses has typed may be in daily use, with any
/// provider release. Only a plugin says which.
fn already_typed<'v>(instance: &Instance<'v>) -> Option<Value<'v>> {
    let object = instance.object;
    let is_converted = object.address.resource_type != object.stored_address().resource_type;
    let is_to_settle =
        object.provider.was_legacy() || is_converted || instance.info.plugin.is_some();
    match &instance.object.attributes {
        Attributes::Typed(value) if is_to_settle => Some(value.borrowed()),
        _ => None,
    }
}

fn by_handover<'v>(
    instance: &mut Instance<'v>,
    flat: &'v FlatMap,
) -> Result<Value<'v>, Box<Diagnostic>> {
    if let Some(shaper) = instance.info.shaper {
        return Ok(shaper(flat, &mut instance.log));
    }
    let version = instance.version;
    let stays_flat = |code, why: Message| {
        let next = match instance.object.address.mode {
            Mode::Managed if instance.context.options.plugins.is_some() => {
                "Older providers convert it at the next plan. --plugin-dir did not, and another finding says why"
            }
            Mode::Managed => {
                "Older providers convert it at the next plan; for any provider, --plugin-dir does it now"
            }
            Mode::Data => "The next plan reads it anew",
        };
        Box::new(Diagnostic::new(
            code,
            message!(
                "{}, so the object stays in the old flat form. {}",
                why,
                next
            ),
        ))
    };
    let Some(schema) = &instance.info.schema else {
        return Err(stays_flat(
            Code::NoSchema,
            message!("statemig has no schema for this type"),
        ));
    };
    if version < schema.version {
        return Err(stays_flat(
            Code::Deferred,
            message!("statemig has no step from schema version {}", version),
        ));
    }
    if version > schema.version {
        let why = message!(
            "the object has schema version {}, and statemig knows this type only up to {}",
            version,
            schema.version
        );
        return Err(stays_flat(Code::VersionTooNew, why));
    }
    typed(flat, &schema.body).map_err(|misfit| does_not_fit(&misfit).into())
}

/// A key that ends in `#` or `%` and holds no count is kept only where a map has it.
fn name_values_under_counters(instance: &mut Instance, flat: &FlatMap, value: &Value) {
    let mut suspects = flat
        .iter()
        .filter(|(key, text)| is_counter(key) && !is_count(text))
        .peekable();
    if suspects.peek().is_none() {
        return;
    }
    let mut kept = foldhash::HashSet::default();
    value.each_scalar(&mut |text| {
        kept.insert(text);
    });
    for (key, _) in suspects.filter(|(_, text)| !text.is_empty() && !kept.contains(text)) {
        let message = "this key is a counter, but its value is not a count; it is left out";
        instance
            .log
            .report(Diagnostic::new(Code::CounterMismatch, message).on(key));
    }
}

/// A provider's upgrade can undo what settling did. An object that ends as it was stored has not changed.
pub(crate) fn forget_changes_that_cancel(instance: &mut Instance, value: &Value) {
    let object = instance.object;
    let Attributes::Typed(stored) = &object.attributes else {
        return;
    };
    if instance.version == object.schema_version && stored == value {
        instance.log.clear_changes();
    } else {
        instance.log.routine.push(Routine::Typed);
    }
}
