//! An object's values before and after, with holes where a report may not look.

use foldhash::HashSet;

use crate::json::Value;
use crate::path::{AttributePath, each_scalar};
use crate::report::{Change, Part, Shown, View};
use crate::schema::is_same;

/// The values that the redaction has let through, by their paths without indexes.
struct Allowed(HashSet<(AttributePath<'static>, String)>);

impl Allowed {
    fn by<'c>(changes: impl Iterator<Item = &'c Change>) -> Self {
        let mut allowed = HashSet::default();
        for change in changes {
            for shown in change.before.iter().chain(&change.after) {
                let Shown::Value(value) = shown else { continue };
                each_scalar(value, &(&*change.path).into(), &mut |path, text| {
                    allowed.insert((path.without_indexes(), text.to_owned()));
                });
            }
        }
        Self(allowed)
    }

    fn has(&self, path: &AttributePath, text: &str) -> bool {
        text.is_empty() || self.0.contains(&(path.without_indexes(), text.to_owned()))
    }
}

/// Only what differs, and of that only the values that the changes show.
pub(super) fn of_changes<'c>(
    before: &Value,
    after: &Value,
    changes: impl Iterator<Item = &'c Change>,
) -> View {
    let allowed = Allowed::by(changes);
    View {
        before: differing(before, after, &AttributePath::ROOT, &allowed),
        after: differing(after, before, &AttributePath::ROOT, &allowed),
    }
}

/// A whole value, with a mark on each scalar that is sensitive.
pub(super) fn whole(
    value: &Value,
    path: &AttributePath,
    is_sensitive: &dyn Fn(&AttributePath, &str) -> bool,
) -> Part {
    match value {
        Value::List(items) if !items.is_empty() => {
            let item = |(index, item)| whole(item, &path.element(index), is_sensitive);
            Part::List(items.iter().enumerate().map(item).collect())
        }
        Value::Object(fields) if !fields.is_empty() => {
            let members = fields.iter().map(|(name, member)| {
                (
                    name.to_string(),
                    whole(member, &path.child(name), is_sensitive),
                )
            });
            Part::Object(members.collect())
        }
        _ if value.scalar().is_some_and(|text| is_sensitive(path, text)) => {
            Part::Sensitive(value.owned())
        }
        _ => Part::Value(value.owned()),
    }
}

/// What `value` has and `other` has not.
fn differing(value: &Value, other: &Value, path: &AttributePath, allowed: &Allowed) -> Part {
    let is_unchanged = |value: &Value, other: &Value| value.is_null() || is_same(value, other);
    match value {
        _ if is_unchanged(value, other) => Part::Absent,
        Value::List(items) if !items.is_empty() => {
            let mut parts = Vec::with_capacity(items.len());
            for (index, item) in items.iter().enumerate() {
                let counterpart = other.items().get(index).unwrap_or(&Value::Null);
                parts.push(differing(item, counterpart, &path.element(index), allowed));
            }
            if parts.iter().all(|part| *part == Part::Absent) {
                Part::Absent
            } else {
                Part::List(parts)
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            let mut parts = Vec::new();
            for (name, member) in fields {
                if is_unchanged(member, other.get(name)) {
                    continue;
                }
                match differing(member, other.get(name), &path.child(name), allowed) {
                    Part::Absent => {}
                    part => parts.push((name.to_string(), part)),
                }
            }
            if parts.is_empty() {
                Part::Absent
            } else {
                Part::Object(parts)
            }
        }
        _ => match value.scalar() {
            Some(text) if !allowed.has(path, text) => Part::Hidden,
            // An empty collection that has gained members is no change of its own.
            None if !other.items().is_empty() || !other.fields().is_empty() => Part::Absent,
            _ => Part::Value(value.owned()),
        },
    }
}
