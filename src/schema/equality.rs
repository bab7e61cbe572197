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
pub(crate) fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Null, Value::Null) => true,
        (Value::String(left), Value::String(right)) => left == right,
        (Value::List(left), Value::List(right)) => {
            let mut pairs = left.iter().zip(right);
            left.len() == right.len() && pairs.all(|(left, right)| is_same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            let mut pairs = left.iter().zip(right);
            left.len() == right.len() && pairs.all(|(left, right)| is_same_member(left, right))
        }
        _ => match (left.scalar(), right.scalar()) {
            (Some(left), Some(right)) => meaning(left) == meaning(right),
            _ => false,
        },
    }
}

/// Whether what is known of a configured value leaves it open that this stored one came from it.
/// Providers often store another letter case, and the first releases stored less.
pub(crate) fn may_stand_for(known: &Value, stored: &Value) -> bool {
    match (known, stored) {
        (_, Value::Null) => true,
        (Value::Object(fields), _) => fields
            .iter()
            .all(|(name, value)| may_stand_for(value, stored.get(name))),
        (Value::String(known), Value::String(stored)) => known.eq_ignore_ascii_case(stored),
        _ => is_same(known, stored),
    }
}

fn is_same_member((name, value): &(Text, Value), (other_name, other): &(Text, Value)) -> bool {
    name == other_name && is_same(value, other)
}
