//! Compares a provider's answer with what went in. Positions and spellings do not count, since sets
//! reorder and strings become numbers.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostics::{Edit, Exposure};
use crate::json::{Text, Value};
use crate::path::{AttributePath, each_scalar};
use crate::schema::{Type, meaning};

/// One scalar that is not empty.
struct Scalar<'v> {
    path: AttributePath<'static>,
    text: &'v str,
}

/// The scalars of an object by their path without indexes, and then by their meaning.
struct Scalars<'v>(BTreeMap<AttributePath<'static>, BTreeMap<Text<'v>, Vec<Scalar<'v>>>>);

impl<'v> Scalars<'v> {
    fn of(object: &'v Value) -> Self {
        let mut scalars = Self(BTreeMap::new());
        each_scalar(object, &AttributePath::ROOT, &mut |path, text| {
            if !text.is_empty() {
                let attribute = scalars.0.entry(path.without_indexes()).or_default();
                attribute.entry(meaning(text)).or_default().push(Scalar {
                    path: path.owned(),
                    text,
                });
            }
        });
        scalars
    }

    /// Those that the other object does not have in the same attribute.
    fn missing_from(&self, other: &Scalars) -> Vec<&Scalar<'v>> {
        let mut missing = Vec::new();
        for (attribute, values) in &self.0 {
            for (meaning, scalars) in values {
                let others = other.0.get(attribute);
                if others.is_none_or(|others| !others.contains_key(&**meaning)) {
                    missing.extend(scalars);
                }
            }
        }
        missing
    }

    /// How many different values an attribute has. Providers read `false` and 0 as no value.
    fn count(&self, attribute: &AttributePath<'static>) -> usize {
        let values = self.0.get(attribute).into_iter().flat_map(BTreeMap::keys);
        values.filter(|meaning| *meaning != "0").count()
    }
}

/// What was dropped, changed or added.
pub(super) fn differences(before: &Value, after: &Value) -> Vec<Edit> {
    let old = Scalars::of(before);
    let new = Scalars::of(after);
    let mut edits = BTreeMap::new();
    let unchanged = |scalar: &Scalar| {
        Edit::typed(
            scalar.path.clone(),
            &Value::Null,
            &Value::Null,
            Exposure::Private,
        )
    };
    for scalar in old.missing_from(&new) {
        let edit = edits
            .entry(&scalar.path)
            .or_insert_with(|| unchanged(scalar));
        edit.before = Some(Value::string(scalar.text.to_owned()));
    }
    for scalar in new.missing_from(&old) {
        let edit = edits
            .entry(&scalar.path)
            .or_insert_with(|| unchanged(scalar));
        edit.after = Some(Value::string(scalar.text.to_owned()));
    }
    edits.into_values().collect()
}

/// The attributes that `body` still has, and that hold fewer values than they did.
pub(super) fn emptied(before: &Value, after: &Value, body: &Type) -> Vec<AttributePath<'static>> {
    let old = Scalars::of(before);
    let new = Scalars::of(after);
    let shrunk = old
        .0
        .keys()
        .filter(|path| new.count(path) < old.count(path));
    let attributes: BTreeSet<_> = shrunk.filter_map(|path| attribute_of(path, body)).collect();
    attributes.into_iter().collect()
}

/// The attribute of the schema that holds the scalar at a path, which may go on into a map.
fn attribute_of(path: &AttributePath, body: &Type) -> Option<AttributePath<'static>> {
    let mut ty = body;
    let mut attribute = AttributePath::ROOT;
    for name in path.names() {
        if ty.fields().is_empty() || matches!(ty, Type::Map(_)) {
            break;
        }
        ty = &ty.field(name)?.ty;
        attribute = attribute.child(name);
    }
    Some(attribute)
}
