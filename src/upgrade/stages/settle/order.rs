//! Puts a list that used to be a set into the order of the configuration.
//!
//! A stored set has no order, and today's provider would plan to change the one that it happens to have.

use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::Origin;
use crate::json::Value;
use crate::limits::MAX_MATCHED_BLOCKS;
use crate::path::AttributePath;
use crate::provider::arguments::{Arguments, History};
use crate::provider::reviewed::Move;
use crate::provider::settling::Settling;
use crate::schema::{Type, may_stand_for};

pub(super) fn run(settling: &mut Settling, info: &ResourceTypeInfo) {
    if settling.configured.is_none() || !settling.object.provider.was_legacy() {
        return;
    }
    if let Some(arguments) = info.arguments() {
        settling.summary = "put what was a set into the order that the configuration has";
        order_block(settling, info, &AttributePath::ROOT, arguments);
    }
}

fn order_block(
    settling: &mut Settling,
    info: &ResourceTypeInfo,
    block: &AttributePath,
    arguments: &Arguments,
) {
    let fields = block.find(settling.value).fields().iter();
    let lists = fields.filter(|(_, value)| !value.items().is_empty());
    let histories: Vec<_> = lists.filter_map(|(name, _)| arguments.get(name)).collect();
    for history in histories {
        let path = block.child(history.name);
        let length = path.find(settling.value).items().len();
        if length > MAX_MATCHED_BLOCKS {
            continue;
        }
        if length > 1 && became_a_list(info, &path, history) {
            order_list(settling, &path);
        }
        if !history.nested.is_empty() {
            for index in 0..length {
                order_block(settling, info, &path.element(index), &history.nested);
            }
        }
    }
}

fn was_a_set(history: &History) -> bool {
    history
        .all()
        .any(|argument| matches!(argument.ty, Type::Set(_)))
}

/// It may have been a set under another name.
fn became_a_list(info: &ResourceTypeInfo, path: &AttributePath, history: &History) -> bool {
    let is_from_a_set = |step: &Move| match step {
        Move::Moved { old, new, .. } if new.names().eq(path.names()) => info
            .arguments()
            .and_then(|all| all.at(old))
            .is_some_and(was_a_set),
        _ => false,
    };
    let planned = history.in_release(info.release.planned);
    planned.is_some_and(|argument| matches!(argument.ty, Type::List(_)))
        && (was_a_set(history) || info.reviewed.moves.iter().any(is_from_a_set))
}

/// Changes nothing unless the configuration has these elements in exactly one order.
fn order_list(settling: &mut Settling, path: &AttributePath) -> Option<()> {
    let stored = settling.get(path.as_str()).items();
    let configured = settling.configured?.values(path.as_str());
    let mut orders = configured
        .iter()
        .filter_map(|list| positions(list.items(), stored));
    let order = orders.next()?;
    if orders.any(|other| other != order) {
        return None;
    }
    let ordered = order.iter().map(|index| stored[*index].clone()).collect();
    let origin = Origin::Described("put into the order of the configuration");
    settling.replace_from(path.as_str(), Value::List(ordered), origin);
    Some(())
}

/// The index of the stored element that each configured one stands for, if that pairs them all.
fn positions(configured: &[Value], stored: &[Value]) -> Option<Vec<usize>> {
    if configured.len() != stored.len() {
        return None;
    }
    let mut positions = Vec::new();
    for known in configured {
        let mut candidates =
            (0..stored.len()).filter(|index| may_stand_for(known, &stored[*index]));
        let index = candidates.next()?;
        if candidates.next().is_some() || positions.contains(&index) {
            return None;
        }
        positions.push(index);
    }
    Some(positions)
}
