//! The one comparison of values that may be spelled differently.
//!
//! A flat map, an old output and a configuration spell numbers and booleans as strings, and
//! Terraform converts them to the type that the provider wants.

use super::{parse_bool, plain_number};
use crate::json::{Text, Value};

/// One spelling for all the spellings of a scalar.
pub(crate) fn meaning(text: &str) -> Text<'_> {
    match parse_bool(text) {
        Some(true) => "1".into(),
        Some(false) => "0".into(),
        None => plain_number(text).unwrap_or(text.into()),
    }
}

/// Whether two values are the same once a string is converted to the other's type.
pub(crate) fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Null, Value::Null) => true,
        (Value::String(a), Value::String(b)) => a == b,
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .zip(b)
                    .all(|(a, b)| a.0 == b.0 && is_same(&a.1, &b.1))
        }
        _ => match (a.scalar(), b.scalar()) {
            (Some(a), Some(b)) => meaning(a) == meaning(b),
            _ => false,
        },
    }
}
