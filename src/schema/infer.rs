//! Values that no schema describes, in the shape that their keys show. Every scalar stays a string.

use crate::flatmap::{Branch, Node, Shape, is_count};
use crate::json::{Fields, Text, Value};

/// The value at a node. It holds every stored value, and every key that is more than a position.
pub(crate) fn infer(node: Node<'_>) -> Value<'_> {
    match node {
        Node::Leaf(text) => Value::string(text),
        Node::Branch(branch) if is_map(branch) => Value::Object(infer_entries(branch)),
        Node::Branch(branch) => {
            let members = branch.members().into_iter();
            Value::List(members.map(|(_, member)| infer(member)).collect())
        }
    }
}

fn is_map(branch: Branch) -> bool {
    branch.shape() == Shape::Map
        || has_numbers_as_keys(branch)
        || counter_keys(branch).next().is_some()
}

/// The entries of a map whose keys are `#` or `%`.
fn counter_keys(map: Branch<'_>) -> impl Iterator<Item = (&'static str, &str)> {
    // The top level has no counters, so its children include these keys.
    let is_nested = !map.key("").is_empty();
    ["#", "%"].into_iter().filter_map(move |sign| {
        let text = map.counter(sign)?;
        let is_key = !is_count(text) || (sign == "#" && map.hash_is_key());
        (is_nested && is_key).then_some((sign, text))
    })
}

/// Format 1 spells a map such as `{80 = "http"}` just as a list or a set. Keys that are neither
/// positions nor the checksums of their values may be the user's own, so they are kept.
fn has_numbers_as_keys(branch: Branch) -> bool {
    let count = branch.children().count();
    branch.children().any(|(key, node)| match node {
        Node::Leaf(text) => !is_position(key, count) && !is_set_key(key, text),
        Node::Branch(_) => false,
    })
}

fn is_position(key: &str, count: usize) -> bool {
    match key.parse::<usize>() {
        Ok(position) => position < count && position.to_string() == key,
        Err(_) => false,
    }
}

/// Whether a set would have this text under this key, by either of the usual hash functions.
fn is_set_key(key: &str, text: &str) -> bool {
    let is_checksum_of = |hashed: &str| crc32fast::hash(hashed.as_bytes()).to_string() == key;
    key.starts_with('~') || is_checksum_of(text) || is_checksum_of(&format!("{text};"))
}

/// The members of a map or block.
pub(crate) fn infer_entries(map: Branch<'_>) -> Fields<'_> {
    let mut fields = Fields::new();
    fields.extend(counter_keys(map).map(|(key, text)| (key.into(), Value::string(text))));
    collect(map, "", map, &mut fields);
    fields.sort_by(|(first, _), (next, _)| first.cmp(next));
    fields
}

fn collect<'f>(map: Branch<'f>, prefix: &str, branch: Branch<'f>, fields: &mut Fields<'f>) {
    for (name, node) in branch.children() {
        let name: Text = if prefix.is_empty() {
            name.into()
        } else {
            [prefix, name].concat().into()
        };
        match node {
            Node::Branch(inner) if !is_collection(inner) || map.get(&name).is_some() => {
                for sign in ["#", "%"] {
                    if let Some(text) = inner.counter(sign) {
                        fields.push((format!("{name}.{sign}").into(), Value::string(text)));
                    }
                }
                collect(map, &format!("{name}."), inner, fields);
            }
            _ => fields.push((name, infer(node))),
        }
    }
}

/// Inside a map, a dot is part of a key unless a counter marks a collection there.
fn is_collection(branch: Branch) -> bool {
    let mut counters = ["#", "%"]
        .into_iter()
        .filter_map(|sign| branch.counter(sign));
    let is_plausible = |count: &str| is_count(count) && (count == "0" || !branch.is_empty());
    branch.has_counter() && counters.all(is_plausible)
}
