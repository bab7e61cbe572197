//! The values that a state stores: an object's attributes, and outputs.

use crate::flatmap::{FlatMap, is_count, is_counter};
use crate::json::Value;
use crate::path::{AttributePath, each_scalar};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Attributes<'a> {
    Flat(FlatMap<'a>),
    Typed(Value<'a>),
    /// A format 4 resource with no instances.
    None,
}

impl<'a> Attributes<'a> {
    pub fn as_flat(&self) -> Option<&FlatMap<'a>> {
        match self {
            Self::Flat(flat) => Some(flat),
            _ => None,
        }
    }

    /// A copy that borrows its strings from these attributes.
    pub fn borrowed(&self) -> Attributes<'_> {
        match self {
            Self::Flat(flat) => Attributes::Flat(flat.borrowed()),
            Self::Typed(value) => Attributes::Typed(value.borrowed()),
            Self::None => Attributes::None,
        }
    }

    /// A top-level scalar, or `""`.
    pub fn top(&self, name: &str) -> &str {
        match self {
            Self::Flat(flat) => flat.get(name),
            Self::Typed(value) => value.get(name).scalar(),
            Self::None => None,
        }
        .unwrap_or_default()
    }

    /// Visits each stored value. Counters are not values.
    pub fn each_value<'v>(&'v self, visit: &mut dyn FnMut(&'v str)) {
        match self {
            Self::Typed(value) => value.each_scalar(visit),
            _ => self.each_path(&mut |_, text| visit(text)),
        }
    }

    /// As [`Self::each_value`], with the path of each.
    pub fn each_path<'v>(&'v self, visit: &mut dyn FnMut(&AttributePath, &'v str)) {
        match self {
            Self::Flat(flat) => {
                for (key, text) in flat.iter() {
                    if !is_counter(key) || !is_count(text) {
                        visit(&key.into(), text);
                    }
                }
            }
            Self::Typed(value) => each_scalar(value, &AttributePath::ROOT, visit),
            Self::None => {}
        }
    }

    /// A copy of each stored value.
    pub fn values(&self) -> Vec<String> {
        let mut values = Vec::new();
        self.each_value(&mut |text| values.push(text.to_owned()));
        values
    }
}

/// The format 4 type that a configuration gives such a value: tuples and objects, not lists and maps.
pub(crate) fn literal_type<'a>(value: &Value<'a>) -> Value<'a> {
    let pair = |kind: &'static str, inner| Value::List(vec![Value::string(kind), inner]);
    match value {
        Value::Null => Value::string("dynamic"),
        Value::Bool(_) => Value::string("bool"),
        Value::Number(_) => Value::string("number"),
        Value::String(_) => Value::string("string"),
        Value::List(items) => pair(
            "tuple",
            Value::List(items.iter().map(literal_type).collect()),
        ),
        Value::Object(fields) => {
            let types = fields
                .iter()
                .map(|(name, member)| (name.clone(), literal_type(member)));
            pair("object", Value::Object(types.collect()))
        }
    }
}

/// The list that releases before 0.7 packed into this string, if it is one.
pub(crate) fn packed_list(text: &str) -> Option<Value<'static>> {
    const SEPARATOR: &str = "B780FFEC-B661-4EB8-9236-A01737AD98B6";
    if text == SEPARATOR {
        return Some(Value::List(Vec::new()));
    }
    if !text.contains(SEPARATOR) {
        return None;
    }
    // 0.6 also put the separator at both ends.
    let inner = text.strip_circumfix(SEPARATOR, SEPARATOR);
    let items = inner.unwrap_or(text).split(SEPARATOR);
    Some(Value::List(
        items.map(|item| Value::string(item.to_owned())).collect(),
    ))
}
