//! Turns a flat map into a typed value. It goes by the elements that are there, not by counters.

use std::borrow::Cow;

use super::finder::FieldFinder;
use super::{Field, Type, infer, parse_bool, plain_number, set_order};
use crate::flatmap::{Branch, FlatMap, Node, Shape, is_count};
use crate::json::{Fields, Value};
use crate::state::literal_type;

/// A stored value that its attribute's type cannot hold.
#[derive(Debug, PartialEq)]
pub(crate) struct Misfit {
    pub path: String,
    pub expected: Type,
}

type Typed<'f> = Result<Value<'f>, Box<Misfit>>;

/// The whole object. A value that the schema does not name is kept, in the shape that its keys show.
pub(crate) fn typed<'f>(flat: &'f FlatMap, body: &'f Type) -> Typed<'f> {
    object(flat.root(), body.fields())
}

/// How the keys under a list or set hold its elements.
#[derive(PartialEq)]
pub(crate) enum Layout {
    Elements,
    /// The fields of one block, with no index: it was a map before it became a block.
    OneBlock,
    Foreign,
}

pub(crate) fn layout(branch: Branch, sequence: &Type) -> Layout {
    if branch.is_indexed() {
        Layout::Elements
    } else if branch
        .children()
        .all(|(name, _)| sequence.field(name).is_some())
    {
        Layout::OneBlock
    } else if matches!(sequence, Type::Set(_)) && branch.counter("#").is_some() {
        // A set's keys only group its fields, whatever they are.
        Layout::Elements
    } else {
        Layout::Foreign
    }
}

/// Whether keys that could be a map's are those of a list of blocks, as their counter shows.
pub(crate) fn is_list_of_blocks(branch: Branch) -> bool {
    if branch.counter("%").is_some() {
        return false;
    }
    let Some(count) = branch.counter("#") else {
        return false;
    };
    let members = branch.children().count();
    count.parse() == Ok(members)
        && members != branch.pairs().count()
        && branch.shape() == Shape::Sequence
}

/// Whether this is a list of one block that has no attribute set, and so no keys.
pub(crate) fn is_one_empty_block(branch: Branch, sequence: &Type) -> bool {
    matches!(sequence.element(), Some(Type::Object(_)))
        && branch.counter("#") == Some("1")
        && branch.is_empty()
}

fn misfit<'f>(path: String, ty: &Type) -> Typed<'f> {
    Err(Misfit {
        path,
        expected: ty.clone(),
    }
    .into())
}

fn value<'f>(parent: Branch<'f>, name: &str, node: Node<'f>, ty: &'f Type) -> Typed<'f> {
    let typed = match (node, ty) {
        (Node::Leaf(text), Type::String) => Some(Value::string(text)),
        (node, Type::Dynamic) => Some(dynamic(infer(node))),
        (Node::Leaf(""), _) => Some(Value::Null),
        (Node::Leaf(text), Type::Bool) => parse_bool(text).map(Value::Bool),
        (Node::Leaf(text), Type::Number) => plain_number(text).map(Value::Number),
        (Node::Leaf(_), _) => None,
        (Node::Branch(branch), Type::Object(fields)) => return object(branch, fields),
        (Node::Branch(branch), Type::List(element) | Type::Set(element)) => {
            return sequence(branch, ty, element);
        }
        (Node::Branch(branch), Type::Map(element)) => return map(branch, ty, element),
        (Node::Branch(branch), _) => branch.is_empty().then_some(Value::Null),
    };
    match typed {
        Some(typed) => Ok(typed),
        None => misfit(parent.key(name), ty),
    }
}

/// A value with its type beside it, as format 4 stores an attribute of dynamic type.
pub(crate) fn dynamic(value: Value<'_>) -> Value<'_> {
    Value::object([("type", literal_type(&value)), ("value", value)])
}

fn object<'f>(branch: Branch<'f>, fields: &'f [Field]) -> Typed<'f> {
    // The spare room is for the attributes that settling adds.
    let mut members: Fields = Vec::with_capacity(fields.len() + 4);
    members.extend(
        fields
            .iter()
            .map(|field| ((&*field.name).into(), field.absent())),
    );
    let mut unnamed = Vec::new();
    let mut finder = FieldFinder::new(fields);
    for (name, node) in branch.children() {
        let Some(position) = finder.position(name) else {
            unnamed.push((name, node));
            continue;
        };
        let typed = value(branch, name, node, &fields[position].ty)?;
        // A path with both a value and keys under it: only one of them can fit.
        if !typed.is_null() {
            let (_, member) = &mut members[position];
            *member = typed;
        }
    }
    if !unnamed.is_empty() {
        for (name, node) in unnamed {
            keep_unnamed(branch, name, node, &mut members);
        }
        members.sort_by(|(first, _), (next, _)| first.cmp(next));
    }
    Ok(Value::Object(members))
}

/// Keeps what the schema does not name. Where a name has both a value and keys under it, those keep their dots.
fn keep_unnamed<'f>(block: Branch<'f>, name: &'f str, node: Node<'f>, members: &mut Fields<'f>) {
    match node {
        Node::Branch(inner) if block.get(name).is_some() => {
            for (key, text) in inner.leaves() {
                let is_counter = matches!(key, "#" | "%") && is_count(text);
                if !is_counter {
                    members.push((format!("{name}.{key}").into(), Value::string(text)));
                }
            }
        }
        _ => members.push((name.into(), infer(node))),
    }
}

fn sequence<'f>(branch: Branch<'f>, ty: &'f Type, element: &'f Type) -> Typed<'f> {
    let mut items = Vec::new();
    if branch.is_only_a_count_of_none("#") {
        return Ok(Value::List(items));
    }
    match layout(branch, ty) {
        Layout::Foreign => return misfit(branch.path().to_owned(), ty),
        Layout::OneBlock => items.push(object(branch, element.fields())?),
        Layout::Elements if is_one_empty_block(branch, ty) => {
            items.push(object(branch, element.fields())?)
        }
        Layout::Elements if matches!(ty, Type::Set(_)) => {
            for (key, node) in branch.children() {
                items.push(value(branch, key, node, element)?);
            }
            set_order::normalize(&mut items, element);
        }
        Layout::Elements => {
            for (key, node) in branch.members() {
                items.push(value(branch, key, node, element)?);
            }
        }
    }
    Ok(Value::List(items))
}

fn map<'f>(branch: Branch<'f>, ty: &Type, element: &'f Type) -> Typed<'f> {
    if is_list_of_blocks(branch) {
        return misfit(branch.path().to_owned(), ty);
    }
    let mut entries = Vec::new();
    if matches!(element, Type::String | Type::Number | Type::Bool) {
        // In a map of scalars, a dot is part of the key.
        for (key, text) in branch.pairs() {
            entries.push((key, value(branch, key, Node::Leaf(text), element)?));
        }
    } else {
        for (key, node) in branch.children() {
            entries.push((key, value(branch, key, node, element)?));
        }
    }
    Ok(Value::object(entries))
}

/// The object as well as it can be typed, to compare it with another: an attribute that does not
/// fit, and every one if there is no schema, is in the shape that its keys show.
pub(crate) fn typed_loosely(flat: &FlatMap, body: Option<&Type>) -> Value<'static> {
    let mut fields = Cow::Borrowed(body.map_or(&[][..], Type::fields));
    loop {
        let misfit = match object(flat.root(), &fields) {
            Ok(typed) => return typed.owned(),
            Err(misfit) => misfit,
        };
        drop_field(fields.to_mut(), &misfit);
    }
}

/// The first value that does not fit, in each attribute that has one.
pub(crate) fn misfits(flat: &FlatMap, body: &Type) -> Vec<Misfit> {
    let mut fields = Cow::Borrowed(body.fields());
    let mut found = Vec::new();
    while let Err(misfit) = object(flat.root(), &fields).map(drop) {
        drop_field(fields.to_mut(), &misfit);
        found.push(*misfit);
    }
    found
}

/// Takes out the field that holds a misfit, so that typing gets past it.
fn drop_field(fields: &mut Vec<Field>, misfit: &Misfit) {
    let attribute = misfit.path.split('.').next().unwrap_or_default();
    fields.retain(|field| field.name != attribute);
}
