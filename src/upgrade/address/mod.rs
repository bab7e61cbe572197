//! The address stage: where each object belongs, under which provider, and after which others.

mod dependencies;
mod forget;
mod lookup;
mod moves;
mod providers;
mod targets;
mod types;

pub(super) use dependencies::{Links, link};
pub(super) use providers::source_of;

use super::Options;
use crate::checks::{collisions, names};
use crate::diagnostics::{Code, Diagnostic, Severity, StateChange, StateLog, message};
use crate::registry;
use crate::state::{Address, Key, Mode, Object, State};

/// Applies the user's decisions, and gives each provider its source. Returns the forgotten objects.
pub(super) fn apply_decisions<'a>(
    objects: &mut Vec<Object<'a>>,
    options: &Options,
    log: &mut StateLog,
) -> Vec<Object<'a>> {
    become_data_sources(objects, log);
    let forgotten = moves::apply(objects, options, log);
    providers::resolve(objects, options, log);
    types::convert(objects, options, log);
    if let Some(configuration) = &options.configuration {
        providers::bind(objects, configuration);
    }
    forgotten
}

/// Drops what stands for no object, sorts the rest, and keeps their `dependencies` in step with renames.
pub(super) fn put_in_order(state: &mut State, forgotten: &[Object], log: &mut StateLog) {
    for object in state.objects.extract_if(.., |object| !object.exists) {
        leave_out(&object, log);
    }
    state.sort();
    merge_twins(&mut state.objects, log);
    providers::unify(&mut state.objects);
    dependencies::follow_renames(&mut state.objects, forgotten, log);
}

/// Lists every decision that only the user can take, and what the configuration needs.
pub(super) fn check(objects: &[Object], options: &Options) -> Vec<Diagnostic> {
    let mut diagnostics = names::invalid_names(objects);
    diagnostics.extend(collisions::collisions(objects));
    diagnostics.extend(collisions::provider_conflicts(objects));
    diagnostics.extend(providers::diagnostics(objects, options));
    diagnostics
}

/// Format 3 keeps an entry with no id, unless a tainted object of format 1 needs its place.
/// The objects must be in order.
pub(super) fn drop_displaced(objects: &mut Vec<Object>, log: &mut StateLog) {
    objects.dedup_by(|second, first| {
        let is_displaced = !first.exists && second.tainted && first.order(second).is_eq();
        if is_displaced {
            std::mem::swap(first, second);
            leave_out(second, log);
        }
        is_displaced
    });
}

fn leave_out(object: &Object, log: &mut StateLog) {
    let flat = object.attributes.as_flat();
    let has_values = flat.is_some_and(|flat| flat.iter().any(|(key, _)| key != "id"));
    let severity = if has_values {
        Severity::Warning
    } else {
        Severity::Note
    };
    let message = "the entry has no id, so it stands for no object; it is left out";
    log.report(
        Diagnostic::new(Code::NoId, message)
            .severity(severity)
            .at(object),
    );
    log.record(StateChange::LeftOut);
}

fn become_data_sources(objects: &mut [Object], log: &mut StateLog) {
    let types: Vec<_> = registry::all()
        .flat_map(|provider| provider.became_data)
        .copied()
        .collect();
    for object in objects {
        let resource_type = &*object.address.resource_type;
        let is_data_now = object.address.mode == Mode::Managed
            && types.contains(&resource_type)
            && registry::of(&object.provider)
                .became_data
                .contains(&resource_type);
        if is_data_now {
            object.move_to(Address {
                mode: Mode::Data,
                ..object.address.clone()
            });
            object.tainted = false;
            let message =
                "this type was a resource and is a data source now; declare it with `data`";
            log.report(Diagnostic::new(Code::BecameDataSource, message).at(&*object));
            log.record(StateChange::BecameDataSource);
        }
    }
}

fn are_twins(first: &Object, second: &Object) -> bool {
    collisions::collide(first, second)
        && first.attributes == second.attributes
        && first.schema_version == second.schema_version
        && first.tainted == second.tainted
        && first.provider.text == second.provider.text
        && first.meta == second.meta
        && first.instance_rest() == second.instance_rest()
}

/// Merges entries that are one object stored twice: destroying the spare would destroy the real one.
fn merge_twins(objects: &mut Vec<Object>, log: &mut StateLog) {
    objects.dedup_by(|second, first| {
        if !are_twins(first, second) {
            return false;
        }
        first.depends_on.append(&mut second.depends_on);
        first.dependencies.append(&mut second.dependencies);
        let spare = if first.address.key == second.address.key {
            "a second time"
        } else {
            "with no index too"
        };
        if second.address.key != Key::None {
            first.address.key = second.address.key.clone();
        }
        let message = message!(
            "the same object was stored {}; the two entries are now one",
            spare
        );
        log.report(Diagnostic::new(Code::Merged, message).at(&*first));
        log.record(StateChange::LeftOut);
        true
    });
}
