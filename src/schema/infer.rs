//! Values that no schema describes, in the shape that their keys show. Every scalar stays a string.

use crate::flatmap::{Branch, Node, Shape};
use crate::json::{Fields, Text, Value};

pub(crate) fn infer(node: Node<'_>) -> Value<'_> {
    match node {
        Node::Leaf(text) => Value::string(text),
        Node::Branch(branch) if branch.shape() == Shape::Map => {
            Value::Object(infer_entries(branch))
        }
        Node::Branch(branch) => Value::List(
            branch
                .members()
                .into_iter()
                .map(|(_, member)| infer(member))
                .collect(),
        ),
    }
}

/// The members of a map or block. A dot is part of a member's name unless a counter marks a
/// collection there.
pub(crate) fn infer_entries(branch: Branch<'_>) -> Fields<'_> {
    let mut fields = Fields::new();
    collect(branch, "", branch, &mut fields);
    fields.sort_by(|a, b| a.0.cmp(&b.0));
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
            Node::Branch(inner) if !inner.has_counter() || map.get(&name).is_some() => {
                collect(map, &format!("{name}."), inner, fields);
            }
            _ => fields.push((name, infer(node))),
        }
    }
}
