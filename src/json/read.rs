//! Building blocks for serde that borrow from the input.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

pub use super::error::JsonError;

use super::error::cause;
use super::{Text, Value, compare};
use crate::limits::MAX_DEPTH;

/// A string that stays borrowed inside maps and lists, where a bare `Cow` would allocate.
#[derive(Debug, Default, PartialEq)]
pub struct Str<'a>(pub Text<'a>);

impl<'a> From<Str<'a>> for Text<'a> {
    fn from(text: Str<'a>) -> Self {
        text.0
    }
}

struct StrVisitor;

impl<'a> Visitor<'a> for StrVisitor {
    type Value = Str<'a>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string")
    }
    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Str<'a>, E> {
        Ok(Str(Cow::Borrowed(text)))
    }
    fn visit_str<E>(self, text: &str) -> Result<Str<'a>, E> {
        Ok(Str(Cow::Owned(text.to_owned())))
    }
    // Generators and editors leave these unquoted. Each has one spelling, which a fraction has not.
    fn visit_u64<E>(self, number: u64) -> Result<Str<'a>, E> {
        Ok(Str(number.to_string().into()))
    }
    fn visit_i64<E>(self, number: i64) -> Result<Str<'a>, E> {
        Ok(Str(number.to_string().into()))
    }
    fn visit_bool<E>(self, value: bool) -> Result<Str<'a>, E> {
        Ok(Str(value.to_string().into()))
    }
    // Terraform reads null as the empty string.
    fn visit_unit<E>(self) -> Result<Str<'a>, E> {
        Ok(Str::default())
    }
}

impl<'a> Deserialize<'a> for Str<'a> {
    #[inline]
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(StrVisitor)
    }
}

/// The members of an object in the order written, repeated names included.
pub struct Members<'a, V>(pub Vec<(Text<'a>, V)>);

impl<V> Default for Members<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'a, V: Deserialize<'a>> Deserialize<'a> for Members<'a, V> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        /// Most objects have no more members than this, or else dozens.
        const FEW: usize = 4;
        const BYTES_FOR_DOZENS: usize = 2048;
        struct Each<V>(PhantomData<V>);
        impl<'a, V: Deserialize<'a>> Visitor<'a> for Each<V> {
            type Value = Members<'a, V>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }
            fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((Str(name), value)) = map.next_entry()? {
                    if members.len() == FEW {
                        members.reserve(BYTES_FOR_DOZENS / size_of::<(Text, V)>());
                    }
                    members.push((name, value));
                }
                Ok(Members(members))
            }
        }
        input.deserialize_map(Each(PhantomData))
    }
}

/// Sorts members by name. A name given twice must have one value: taking either would be a guess.
pub fn sort_members<V: PartialEq>(members: &mut Vec<(Text, V)>) -> Result<(), String> {
    sort_by_name(members, |(name, _)| name)
}

/// The same for members of any type.
#[inline]
pub(crate) fn sort_by_name<T: PartialEq>(
    members: &mut Vec<T>,
    name_of: impl Fn(&T) -> &str,
) -> Result<(), String> {
    if members.is_sorted_by(|first, next| compare(name_of(first), name_of(next)).is_lt()) {
        return Ok(());
    }
    members.sort_by(|first, next| name_of(first).cmp(name_of(next)));
    members.dedup();
    for [first, next] in members.array_windows() {
        let name = name_of(first);
        if name == name_of(next) {
            return Err(format!(
                "the key {name:?} is given twice, with different values"
            ));
        }
    }
    Ok(())
}

/// Parses one level of a value.
fn split<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| cause(&error))
}

impl<'a> Value<'a> {
    /// Parses JSON text. The error quotes no value.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|error| cause(&error))
    }

    /// The same for text that is known to be JSON.
    pub(crate) fn from_raw(raw: &'a RawValue) -> Result<Self, String> {
        Self::at_depth(raw, 0)
    }

    // Only a raw value keeps a number's digits, so each level is first split into raw members.
    fn at_depth(raw: &'a RawValue, depth: usize) -> Result<Self, String> {
        if depth > MAX_DEPTH {
            return Err(format!(
                "a value is nested deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        let text = raw.get();
        let inner = |raw| Self::at_depth(raw, depth + 1);
        Ok(match text.as_bytes() {
            [b'n', ..] => Self::Null,
            [b't' | b'f', ..] => Self::Bool(text == "true"),
            [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => {
                Self::string(&text[1..text.len() - 1])
            }
            [b'"', ..] => Self::String(split::<Str>(text)?.0),
            b"{}" => Self::Object(Vec::new()),
            [b'[', ..] => {
                let items: Vec<&RawValue> = split(text)?;
                let items: Result<_, _> = items.into_iter().map(inner).collect();
                Self::List(items?)
            }
            [b'{', ..] => {
                let Members(members) = split(text)?;
                let mut fields = Vec::with_capacity(members.len());
                for (name, raw) in members {
                    fields.push((name, inner(raw)?));
                }
                sort_members(&mut fields)?;
                Self::Object(fields)
            }
            _ => Self::Number(text.into()),
        })
    }
}

impl<'a> Deserialize<'a> for Value<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        Self::from_raw(Deserialize::deserialize(input)?).map_err(D::Error::custom)
    }
}

/// Reads a whole document.
pub fn document<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, JsonError> {
    serde_json::from_str(text).map_err(|error| JsonError::of::<T>(&error, text))
}
