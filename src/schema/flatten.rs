//! Turns a typed value back into a flat map.

use super::Type;
use crate::flatmap::FlatMap;
use crate::json::Value;
use crate::path::AttributePath;

/// The flat map of an object. The members of a set get their positions as keys, which providers accept.
pub(crate) fn flatten(object: &Value, body: &Type) -> FlatMap<'static> {
    let mut entries = Vec::new();
    collect(object, Some(body), &AttributePath::ROOT, &mut entries);
    entries.sort();
    entries.dedup_by(|(next, _), (first, _)| next == first);
    let edits = entries
        .iter()
        .map(|(key, text)| (key.as_str(), Some(&**text)));
    FlatMap::default().edited(edits)
}

fn collect(
    value: &Value,
    ty: Option<&Type>,
    path: &AttributePath,
    entries: &mut Vec<(AttributePath<'static>, String)>,
) {
    match value {
        Value::List(items) => {
            entries.push((path.child("#"), items.len().to_string()));
            for (index, item) in items.iter().enumerate() {
                collect(
                    item,
                    ty.and_then(Type::element),
                    &path.element(index),
                    entries,
                );
            }
        }
        Value::Object(members) => {
            if matches!(ty, Some(Type::Map(_))) {
                entries.push((path.child("%"), members.len().to_string()));
            }
            for (name, member) in members {
                let inner = ty.and_then(|ty| ty.member(name));
                collect(member, inner, &path.child(name), entries);
            }
        }
        _ => {
            if let Some(text) = value.scalar() {
                entries.push((path.owned(), text.to_owned()));
            }
        }
    }
}
