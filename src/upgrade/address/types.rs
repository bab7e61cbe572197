//! Converts objects to the type that took the place of theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::source_of;
use crate::decisions::Rename;
use crate::diagnostics::{StateChange, StateLog};
use crate::flatmap::FlatMap;
use crate::provider::reviewed::{ForEach, Successor};
use crate::registry;
use crate::state::{
    Address, Attributes, Key, Mode, Object, ProviderConfig, ProviderId, Target, implied,
    is_type_name,
};
use crate::upgrade::Options;
use crate::upgrade::configure::is_gone;
use crate::upgrade::configure::successors::{self, Declared};
use crate::upgrade::stages::gone::is_below_version;

/// Whether a rename keeps the type, or gives it one that its objects can be converted to.
pub(super) fn is_possible(rename: &Rename) -> bool {
    let (
        Target::Resource(old) | Target::Instance(old),
        Target::Resource(new) | Target::Instance(new),
    ) = (&rename.old, &rename.new)
    else {
        return true;
    };
    let is_successor = |successor: Successor| successor.resource_type == new.resource_type;
    old.resource_type == new.resource_type
        || !is_type_name(&old.resource_type)
        || old.mode == Mode::Managed
            && successors::declared(&old.resource_type).is_some_and(is_successor)
}

/// Converts the objects that a flag has given another type, and those that the configuration has.
pub(super) fn convert(objects: &mut Vec<Object>, options: &Options, log: &mut StateLog) {
    if options.renames.is_empty() && options.configuration.is_none() {
        return;
    }
    let mut by_type = HashMap::<String, Option<Successor>>::default();
    let mut further = Vec::new();
    for object in objects.iter_mut() {
        if object.address.mode != Mode::Managed {
            continue;
        }
        let stored_type = &*object.stored_address().resource_type;
        if !by_type.contains_key(stored_type) {
            by_type.insert(stored_type.to_owned(), successors::declared(stored_type));
        }
        let Some(successor) = &by_type[stored_type] else {
            continue;
        };
        if object.address.resource_type != successor.resource_type {
            if !is_called_for(object, successor, options) {
                continue;
            }
            retype(object, successor, log);
        }
        adopt_provider(object, options);
        if let Some(for_each) = &successor.for_each {
            let mut instances = instances_of(object, for_each).into_iter();
            if let Some(first) = instances.next() {
                *object = first;
            }
            further.extend(instances);
        }
    }
    objects.append(&mut further);
}

/// A state that is current stays as it is, whatever its configuration says.
fn is_called_for(object: &Object, successor: &Successor, options: &Options) -> bool {
    let is_old = object.is_flat() || object.provider.was_legacy();
    let scope = options
        .configuration
        .as_ref()
        .and_then(|configuration| configuration.scope(&object.address.module));
    let (Some(scope), Some(source), true) = (scope, object.provider.source(), is_old) else {
        return false;
    };
    let provider = registry::at(source);
    let has_one_instance = successor.for_each.is_none() || object.address.key == Key::None;
    if provider.tables.is_none() || !has_one_instance {
        return false;
    }
    let is_outgrown = is_below_version(object.schema_version, successor);
    match successors::declaration(&scope, &object.address, successor) {
        Declared::AsSuccessor => is_outgrown || successor.below_version.is_none(),
        Declared::Convertible if options.patch => {
            is_outgrown
                || is_gone(
                    provider,
                    &object.address.resource_type,
                    options.additions().release(source).planned,
                )
        }
        _ => false,
    }
}

fn retype(object: &mut Object, successor: &Successor, log: &mut StateLog) {
    let old = Target::Resource(object.address.resource().owned());
    object.move_to(Address {
        resource_type: successor.resource_type.into(),
        ..object.address.clone()
    });
    let new = Target::Resource(object.address.resource().owned());
    let change = StateChange::Renamed(Rename::unchecked(old, new));
    if log.changes.last() != Some(&change) {
        log.record(change);
    }
}

/// Gives a converted object the provider and the schema version of its new type.
fn adopt_provider(object: &mut Object, options: &Options) {
    let resource_type = &*object.address.resource_type;
    let name = implied(resource_type);
    if name != implied(&object.stored_address().resource_type) {
        let mut config = ProviderConfig::parse(name, &object.address.module, resource_type);
        config.id = source_of(name, [], options).map_or(ProviderId::Legacy, ProviderId::Resolved);
        config.respell();
        object.provider = Arc::new(config);
    }
    let provider = registry::of(&object.provider);
    let has_step = provider
        .migrations
        .iter()
        .any(|step| step.from == object.schema_version && step.types.contains(&resource_type));
    if !has_step && let Some(schema) = provider.schema(Mode::Managed, resource_type) {
        object.schema_version = schema.version;
    }
}

/// An instance for each member of a set. Each has all the other attributes.
fn instances_of<'a>(object: &Object<'a>, for_each: &ForEach) -> Vec<Object<'a>> {
    if object.address.key != Key::None {
        return Vec::new();
    }
    let mut members = BTreeSet::new();
    let mut others = BTreeMap::new();
    object.attributes.each_path(&mut |path, text| {
        if path.names().next() == Some(for_each.set) {
            members.insert(successors::member_name(
                &object.address.resource_type,
                for_each,
                text,
            ));
        } else {
            others.insert(path.to_string(), text);
        }
    });
    let instance = |member: &str| {
        let value_at = |name: &str| {
            Some(if name == for_each.argument {
                member
            } else {
                object.attributes.top(name)
            })
        };
        let id = for_each.id.fill(|name| value_at(name).map(str::to_owned))?;
        let mut entries = others.clone();
        entries.extend([
            (for_each.argument.to_owned(), member),
            ("id".to_owned(), &id),
        ]);
        let flat =
            FlatMap::default().edited(entries.iter().map(|(key, text)| (&**key, Some(*text))));
        let mut instance = Object {
            attributes: Attributes::Flat(flat),
            ..object.clone()
        };
        instance.address.key = Key::Name(member.into());
        Some(instance)
    };
    members
        .into_iter()
        .map(instance)
        .collect::<Option<_>>()
        .unwrap_or_default()
}
