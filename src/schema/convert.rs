//! Typed values against the schema of another release.

use super::{Type, parse_bool, plain_number};
use crate::json::Value;

/// Whether a provider reads this value as this type. It coerces scalars, and passes over unknown fields.
pub(crate) fn fits(value: &Value, ty: &Type) -> bool {
    match (value, ty) {
        (Value::Null, _) => true,
        (_, Type::Dynamic) => value.has("type"),
        (Value::List(items), Type::List(element) | Type::Set(element)) => {
            items.iter().all(|item| fits(item, element))
        }
        (Value::Object(entries), Type::Map(element)) => {
            entries.iter().all(|(_, value)| fits(value, element))
        }
        (Value::Object(_), Type::Object(fields)) => fields
            .iter()
            .all(|field| fits(value.get(&field.name), &field.ty)),
        _ => scalar(value, ty).is_some(),
    }
}

/// As [`fits`], for the outermost level of a type that is given in words.
pub(crate) fn is_shaped_like(value: &Value, words: &str) -> bool {
    let (outer, inner) = words.split_once(' ').unwrap_or((words, ""));
    match (value, outer) {
        (Value::List(items), "list" | "set") => {
            items.iter().all(|item| is_shaped_like(item, inner))
        }
        (Value::Object(entries), "map") => entries
            .iter()
            .all(|(_, value)| is_shaped_like(value, inner)),
        (Value::Object(_), "object") | (Value::Null, _) => true,
        _ => Type::named(outer, None).is_some_and(|ty| fits(value, &ty)),
    }
}

fn scalar<'v>(value: &Value<'v>, ty: &Type) -> Option<Value<'v>> {
    let text = value.scalar()?;
    match ty {
        Type::String => Some(Value::string(text.to_owned())),
        Type::Number => plain_number(text).map(|number| Value::Number(number.into_owned().into())),
        Type::Bool if ["true", "false", "0", "1"].contains(&text) => {
            parse_bool(text).map(Value::Bool)
        }
        _ => None,
    }
}

/// The same information in another type, if there is only one way to put it there.
pub(crate) fn convert<'v>(value: &Value<'v>, ty: &Type) -> Option<Value<'v>> {
    if value.is_null() || value.is_blank() && !fits(value, ty) {
        return Some(Value::Null);
    }
    match (value, ty) {
        (Value::List(items), Type::List(element) | Type::Set(element)) => {
            let items: Option<_> = items.iter().map(|item| convert(item, element)).collect();
            Some(Value::List(items?))
        }
        (_, Type::List(element) | Type::Set(element)) => {
            // A map is one block only if the block has a field for each of its keys.
            let mut members = value.fields().iter();
            if members.any(|(name, _)| ty.field(name).is_none()) {
                return None;
            }
            Some(Value::List(vec![convert(value, element)?]))
        }
        (Value::List(items), _) if items.len() == 1 => convert(&items[0], ty),
        (Value::Object(members), Type::Map(_) | Type::Object(_)) => {
            let mut converted = Vec::with_capacity(members.len());
            for (name, member) in members {
                let member = match ty.member(name) {
                    Some(member_type) => convert(member, member_type)?,
                    None => member.clone(),
                };
                converted.push((name.clone(), member));
            }
            Some(Value::Object(converted))
        }
        _ => scalar(value, ty),
    }
}

/// Exactly the fields of a type: what it lacks or cannot hold is dropped, what it adds is absent.
pub(crate) fn trim<'v>(value: &Value<'v>, ty: &Type) -> Value<'v> {
    match (value, ty) {
        (Value::Object(_), Type::Object(fields)) => {
            let mut members = Vec::with_capacity(fields.len());
            for field in fields {
                let member = match trim(value.get(&field.name), &field.ty) {
                    Value::Null => field.absent(),
                    trimmed => trimmed,
                };
                members.push((field.name.clone(), member));
            }
            Value::Object(members)
        }
        (Value::List(items), Type::List(element) | Type::Set(element)) => {
            Value::List(items.iter().map(|item| trim(item, element)).collect())
        }
        (Value::Object(entries), Type::Map(element)) => Value::Object(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), trim(value, element)))
                .collect(),
        ),
        (_, Type::Dynamic) if fits(value, ty) => value.clone(),
        _ => scalar(value, ty).unwrap_or_default(),
    }
}
