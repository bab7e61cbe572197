//! Borrowing building blocks for serde, and errors that quote no value.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::{Fields, Text, Value, compare};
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
        struct Each<V>(PhantomData<V>);
        impl<'a, V: Deserialize<'a>> Visitor<'a> for Each<V> {
            type Value = Members<'a, V>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }
            fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((Str(name), value)) = map.next_entry()? {
                    if members.is_empty() {
                        members.reserve(2048 / size_of::<(Text, V)>());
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
    if members.is_sorted_by(|a, b| compare(&a.0, &b.0).is_lt()) {
        return Ok(());
    }
    members.sort_by(|a, b| a.0.cmp(&b.0));
    members.dedup();
    match members.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(format!(
            "the key {:?} is given twice, with different values",
            pair[0].0
        )),
        None => Ok(()),
    }
}

impl<'a> Value<'a> {
    /// Parses JSON text. The error quotes no value.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|error| cause(&error))
    }

    // Only a raw value keeps a number's digits, so each level is first split into raw members.
    fn from_raw(raw: &'a RawValue, depth: usize) -> Result<Self, String> {
        fn split<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
            serde_json::from_str(text).map_err(|error| cause(&error))
        }
        if depth > MAX_DEPTH {
            return Err(format!(
                "a value is nested deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        let text = raw.get();
        let inner = |raw| Self::from_raw(raw, depth + 1);
        Ok(match text.as_bytes() {
            [b'n', ..] => Self::Null,
            [b't' | b'f', ..] => Self::Bool(text == "true"),
            [b'"', ..] => Self::String(split::<Str>(text)?.0),
            b"{}" => Self::Object(Vec::new()),
            [b'[', ..] => Self::List(
                split::<Vec<_>>(text)?
                    .into_iter()
                    .map(inner)
                    .collect::<Result<_, _>>()?,
            ),
            [b'{', ..] => {
                let members = split::<Members<_>>(text)?.0;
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
        Self::from_raw(Deserialize::deserialize(input)?, 0).map_err(D::Error::custom)
    }
}

/// The one of `names` that Go's JSON decoder, and so Terraform, takes this key for. It ignores case.
pub fn field_named(key: &str, names: &[&'static str]) -> Option<&'static str> {
    // Unicode folds the Kelvin sign to `k`, and the long s to `s`.
    let fold = |char: char| match char {
        '\u{212a}' => 'k',
        '\u{17f}' => 's',
        _ => char.to_ascii_lowercase(),
    };
    let mut names = names.iter().copied();
    let exact = names.clone().find(|name| *name == key);
    exact.or_else(|| names.find(|name| key.chars().map(fold).eq(name.chars())))
}

/// Gives the members that have one of these names, in any case, that spelling.
pub fn respell_fields(fields: &mut Fields, names: &[&'static str]) -> Result<(), String> {
    for (key, _) in fields.iter_mut() {
        if let Some(name) = field_named(key, names) {
            *key = name.into();
        }
    }
    sort_members(fields)
}

/// Declares a struct that is read from a JSON object, whose names count in any case. Null and absent members take their default,
/// and members that it does not name are kept in `rest`. (`#[serde(flatten)]` would buffer the
/// whole object and round its numbers.)
macro_rules! record {
    ($(#[$doc:meta])* $vis:vis struct $name:ident<$a:lifetime> { $($key:literal => $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Default)]
        $vis struct $name<$a> {
            $(pub $field: $type,)*
            #[allow(dead_code, reason = "not every reader needs them")]
            pub rest: $crate::json::Fields<$a>,
        }

        impl<$a> serde::Deserialize<$a> for $name<$a> {
            fn deserialize<D: serde::Deserializer<$a>>(input: D) -> Result<Self, D::Error> {
                use serde::de::Error;
                struct Each;
                impl<$a> serde::de::Visitor<$a> for Each {
                    type Value = $name<$a>;

                    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                        out.write_str("an object")
                    }
                    fn visit_map<A: serde::de::MapAccess<$a>>(self, mut map: A) -> Result<$name<$a>, A::Error> {
                        $(let mut $field = None::<Option<$type>>;)*
                        let mut rest = Vec::new();
                        while let Some($crate::json::read::Str(key)) = map.next_key()? {
                            match $crate::json::read::field_named(&key, &[$($key),*]).unwrap_or_default() {
                                $($key if $field.is_some() => return Err(A::Error::duplicate_field($key)),
                                $key => $field = Some(map.next_value()?),)*
                                _ => rest.push((key, map.next_value()?)),
                            }
                        }
                        $crate::json::read::sort_members(&mut rest).map_err(A::Error::custom)?;
                        Ok($name { $($field: $field.flatten().unwrap_or_default(),)* rest })
                    }
                }
                input.deserialize_map(Each)
            }
        }
    };
}
pub(crate) use record;

/// Why a document could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JsonError {
    /// The text ends inside a value.
    #[error("the JSON is cut short at line {0}")]
    CutShort(usize),
    /// The text is not JSON.
    #[error("this is not JSON: {cause} at line {line}, column {column}")]
    #[allow(missing_docs)]
    Syntax {
        cause: String,
        line: usize,
        column: usize,
    },
    /// The text is JSON, of another shape.
    #[error("at {place} (line {line}): {cause}")]
    #[allow(missing_docs)]
    Shape {
        place: String,
        cause: String,
        line: usize,
    },
}

/// Reads a whole document.
pub fn document<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, JsonError> {
    serde_json::from_str(text).map_err(|error| {
        let (cause, line, column) = (cause(&error), error.line(), error.column());
        match error.classify() {
            Category::Eof => JsonError::CutShort(line),
            Category::Syntax | Category::Io => JsonError::Syntax {
                cause,
                line,
                column,
            },
            Category::Data => {
                // Tracking the path costs time, so only a failed read is repeated with it.
                let traced = serde_path_to_error::deserialize::<_, T>(
                    &mut serde_json::Deserializer::from_str(text),
                );
                let path = traced
                    .err()
                    .map(|error| error.path().to_string())
                    .filter(|path| path != ".");
                JsonError::Shape {
                    place: path.unwrap_or_else(|| "the top level".into()),
                    cause,
                    line,
                }
            }
        }
    })
}

/// serde's message without its position, and without the value that it quotes.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    let quotes_value = ["invalid type", "invalid value", "unknown variant"]
        .iter()
        .any(|s| message.starts_with(s));
    match message.rsplit_once(", expected ") {
        Some((_, "u64")) if quotes_value => "expected a whole number, 0 or more".into(),
        Some((_, expected)) if quotes_value => format!("expected {expected}"),
        _ => message.to_owned(),
    }
}
