//! The order in which Terraform writes the elements of a set.

use std::cmp::Ordering;

use super::Type;
use crate::json::Value;

/// Sorts a set and merges its equal elements.
pub(super) fn normalize(items: &mut Vec<Value>, element: &Type) {
    if items.len() < 2 {
        return;
    }
    match element {
        Type::String | Type::Bool | Type::Number => items.sort_by(compare_scalars),
        _ => items.sort_by_cached_key(|item| {
            let mut key = String::with_capacity(256);
            render(item, element, &mut key);
            key
        }),
    }
    items.dedup();
}

/// Nulls come last, and numbers go by their size.
fn compare_scalars(left: &Value, right: &Value) -> Ordering {
    left.is_null()
        .cmp(&right.is_null())
        .then_with(|| size(left).total_cmp(&size(right)))
        .then_with(|| left.scalar().cmp(&right.scalar()))
}

fn size(value: &Value) -> f64 {
    match value {
        Value::Number(text) => text.parse().unwrap_or(0.0),
        _ => 0.0,
    }
}

/// Other elements sort by this rendering.
fn render(value: &Value, ty: &Type, out: &mut String) {
    match value {
        Value::Null => out.push('~'),
        Value::Bool(value) => out.push(if *value { 'T' } else { 'F' }),
        Value::Number(text) => out.push_str(text),
        Value::String(text) => out.extend(["\"", text, "\""]),
        Value::List(items) => {
            out.push('[');
            for item in items {
                render(item, ty.element().unwrap_or(ty), out);
                out.push(';');
            }
            out.push(']');
        }
        Value::Object(fields) => {
            let mut known = ty.fields().iter().peekable();
            let is_object = matches!(ty, Type::Object(_));
            out.push(if is_object { '<' } else { '{' });
            for (name, value) in fields {
                match known.next_if(|field| is_object && field.name == *name) {
                    Some(field) => render(value, &field.ty, out),
                    None => {
                        out.extend(["\"", name, "\":"]);
                        render(value, ty.element().unwrap_or(&Type::Dynamic), out);
                    }
                }
                out.push(';');
            }
            out.push(if is_object { '>' } else { '}' });
        }
    }
}
