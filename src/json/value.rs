//! Typed values.

use std::borrow::Cow;

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::names::{position, search};

/// A string that is borrowed from the input unless it had escapes or was made by a stage.
pub type Text<'a> = Cow<'a, str>;

/// The members of an object, sorted bytewise by name, each name once.
pub type Fields<'a> = Vec<(Text<'a>, Value<'a>)>;

/// One typed value. Unlike `serde_json::Value` it borrows, and never rounds a number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    /// No value.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// A number, in JSON's spelling.
    Number(Text<'a>),
    /// A string.
    String(Text<'a>),
    /// A list, set or tuple.
    List(Vec<Value<'a>>),
    /// A map or object.
    Object(Fields<'a>),
}

impl<'a> Value<'a> {
    /// A string value.
    pub fn string(text: impl Into<Text<'a>>) -> Self {
        Self::String(text.into())
    }

    /// An object of these members, in any order.
    pub fn object<K: Into<Text<'a>>>(fields: impl IntoIterator<Item = (K, Self)>) -> Self {
        let mut fields: Fields = fields
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect();
        fields.sort_by(|(first, _), (next, _)| first.cmp(next));
        Self::Object(fields)
    }

    /// The members of an object; none for any other value.
    pub fn fields(&self) -> &[(Text<'a>, Self)] {
        match self {
            Self::Object(fields) => fields,
            _ => &[],
        }
    }

    /// The elements of a list; none for any other value.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The member of that name, or null.
    pub fn get(&self, name: &str) -> &Self {
        let Some(position) = self.position(name) else {
            return &Value::Null;
        };
        let (_, member) = &self.fields()[position];
        member
    }

    /// The element of a list at this index, or the member of an object of this name, or null.
    pub(crate) fn member(&self, step: &str) -> &Self {
        match self {
            Self::List(items) => {
                let item = step.parse().ok().and_then(|index: usize| items.get(index));
                item.unwrap_or(&Value::Null)
            }
            _ => self.get(step),
        }
    }

    /// Whether this object has a member of that name, even a null one.
    pub fn has(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// The member of that name, to change it.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        let position = self.position(name)?;
        let Self::Object(fields) = self else {
            return None;
        };
        let (_, member) = &mut fields[position];
        Some(member)
    }

    /// Sets a member of an object and returns what it held. Other values stay as they are.
    pub fn insert(&mut self, name: impl Into<Text<'a>>, value: Self) -> Self {
        let name = name.into();
        let Self::Object(fields) = self else {
            return Self::Null;
        };
        match search(fields, &name, |(key, _)| key) {
            Ok(position) => {
                let (_, member) = &mut fields[position];
                std::mem::replace(member, value)
            }
            Err(position) => {
                fields.insert(position, (name, value));
                Self::Null
            }
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        position(self.fields(), name, |(key, _)| key)
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// A string, number or boolean as a flat map spells it.
    pub fn scalar(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Number(text) => Some(text),
            Self::Bool(value) => Some(if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether it holds nothing: null, `""`, or a collection of only such values.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Bool(_) | Self::Number(_) => false,
            Self::String(text) => text.is_empty(),
            Self::List(items) => items.iter().all(Self::is_blank),
            Self::Object(fields) => fields.iter().all(|(_, value)| value.is_blank()),
        }
    }

    /// Whether it is blank, `false` or 0, which providers on the old SDK cannot tell from unset.
    pub(crate) fn is_zero(&self) -> bool {
        match self {
            Self::Bool(truth) => !truth,
            Self::Number(digits) => digits == "0",
            _ => self.is_blank(),
        }
    }

    /// Visits each string, number and boolean.
    pub fn each_scalar<'v>(&'v self, visit: &mut dyn FnMut(&'v str)) {
        for item in self.items() {
            item.each_scalar(visit);
        }
        for (_, member) in self.fields() {
            member.each_scalar(visit);
        }
        if let Some(text) = self.scalar() {
            visit(text);
        }
    }

    /// A copy that borrows its strings from this value.
    pub fn borrowed(&self) -> Value<'_> {
        self.map_text(&|text| Cow::Borrowed(text))
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> Value<'static> {
        self.map_text(&|text| Cow::Owned(text.to_owned()))
    }

    fn map_text<'v, 'b>(&'v self, map: &impl Fn(&'v str) -> Text<'b>) -> Value<'b> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Number(text) => Value::Number(map(text)),
            Self::String(text) => Value::String(map(text)),
            Self::List(items) => Value::List(items.iter().map(|item| item.map_text(map)).collect()),
            Self::Object(fields) => {
                let members = fields
                    .iter()
                    .map(|(name, member)| (map(name), member.map_text(map)));
                Value::Object(members.collect())
            }
        }
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(value) => out.serialize_bool(*value),
            Self::Number(text) => serde_json::from_str::<&RawValue>(text)
                .map_err(S::Error::custom)?
                .serialize(out),
            Self::String(text) => out.serialize_str(text),
            Self::List(items) => out.collect_seq(items),
            Self::Object(fields) => {
                out.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

/// Compact JSON.
impl std::fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}
