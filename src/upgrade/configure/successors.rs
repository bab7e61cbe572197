//! The types that an object can take in place of one that is gone, with no import.

use crate::config::{BlockName, Item, Scope};
use crate::provider::reviewed::{ForEach, Successor};
use crate::registry;
use crate::state::{Address, Mode, implied};

/// The successor that objects of a type can be converted to.
pub(in crate::upgrade) fn declared(resource_type: &str) -> Option<Successor> {
    let provider = registry::named(implied(resource_type));
    // This is asked of every type, and few have such a line.
    let has_one = provider.tables?.reviewed.has_line(resource_type, "becomes");
    has_one.then(|| provider.reviewed(resource_type).successor)?
}

/// What the successor calls a member of the old type's set.
pub(in crate::upgrade) fn member_name<'m>(
    successor: &str,
    for_each: &ForEach,
    member: &'m str,
) -> &'m str {
    let provider = registry::named(implied(successor));
    let reviewed = provider.reviewed(successor);
    let retired = reviewed.retired(
        &for_each.argument.into(),
        member,
        provider.any_release().planned,
    );
    retired.and_then(|retired| retired.new).unwrap_or(member)
}

/// Whether a patch can give a block this type.
pub(super) fn can_relabel(block: &Item, successor: &Successor) -> bool {
    let changes_provider = implied(block.label(0)) != implied(successor.resource_type);
    let is_repeated = block.find("count").is_some() || block.find("for_each").is_some();
    block.obstacle().is_none()
        && !(changes_provider && block.find("provider").is_some())
        && successor
            .for_each
            .as_ref()
            .is_none_or(|for_each| !is_repeated && block.find(for_each.set).is_some())
}

/// What a module says of a resource whose type has a successor.
#[derive(PartialEq)]
pub(in crate::upgrade) enum Declared {
    AsSuccessor,
    /// As the old type, in a block that a patch can convert.
    Convertible,
    Otherwise,
}

pub(in crate::upgrade) fn declaration(
    scope: &Scope,
    address: &Address,
    successor: &Successor,
) -> Declared {
    let block = |resource_type| {
        scope.module().block(BlockName::resource(
            Mode::Managed,
            resource_type,
            &address.name,
        ))
    };
    match (
        block(&address.resource_type),
        block(successor.resource_type),
    ) {
        (None, Some(_)) => Declared::AsSuccessor,
        (Some(old), None) if can_relabel(old, successor) => Declared::Convertible,
        _ => Declared::Otherwise,
    }
}
