//! An object's values before and after, with holes where a report may not look.

use foldhash::HashSet;

use super::{Change, Shown};
use crate::flatmap::names;
use crate::json::{Value, joined};

/// Both sides in one typed form, so that flat and typed spellings of a value compare as equal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// The input.
    pub before: Part,
    /// The result.
    pub after: Part,
}

/// A value, or a part of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Part {
    /// Nothing, or nothing that changed.
    #[default]
    Absent,
    /// A value that is masked.
    Hidden,
    /// A scalar, a null or an empty collection.
    Value(Value<'static>),
    /// A scalar that is shown although it is sensitive.
    Sensitive(Value<'static>),
    /// The elements of a list or set.
    List(Vec<Part>),
    /// The members of a map or object.
    Object(Vec<(String, Part)>),
}

/// The values that masking has let through, by their paths without indexes.
type Allowed = HashSet<(String, String)>;

fn key(path: &str, text: &str) -> (String, String) {
    (names(path).collect::<Vec<_>>().join("."), text.to_owned())
}

impl View {
    /// Only what differs, and of that only the values that the changes show.
    pub(super) fn of_changes<'c>(
        before: &Value,
        after: &Value,
        changes: impl Iterator<Item = &'c Change>,
    ) -> Self {
        let mut allowed = Allowed::default();
        for change in changes {
            for shown in change.before.iter().chain(&change.after) {
                if let Shown::Value(value) = shown {
                    value.each_scalar(&change.path, &mut |path, text| {
                        allowed.extend([key(path, text)])
                    });
                }
            }
        }
        Self {
            before: Part::differing(before, after, "", &allowed),
            after: Part::differing(after, before, "", &allowed),
        }
    }
}

impl Part {
    pub(super) fn whole(
        value: &Value,
        path: &str,
        is_sensitive: &dyn Fn(&str, &str) -> bool,
    ) -> Self {
        let inner = |name: &str, value| Self::whole(value, &joined(path, name), is_sensitive);
        match value {
            Value::List(items) if !items.is_empty() => Self::List(
                items
                    .iter()
                    .enumerate()
                    .map(|(at, item)| inner(&at.to_string(), item))
                    .collect(),
            ),
            Value::Object(fields) if !fields.is_empty() => Self::Object(
                fields
                    .iter()
                    .map(|(name, value)| (name.to_string(), inner(name, value)))
                    .collect(),
            ),
            _ if value.scalar().is_some_and(|text| is_sensitive(path, text)) => {
                Self::Sensitive(value.owned())
            }
            _ => Self::Value(value.owned()),
        }
    }

    fn differing(value: &Value, other: &Value, path: &str, allowed: &Allowed) -> Self {
        let inner = |name: &str, value: &Value, other: &Value| match value {
            _ if value == other => Self::Absent,
            _ => Self::differing(value, other, &joined(path, name), allowed),
        };
        match value {
            _ if value.is_null()
                || value == other
                || value
                    .scalar()
                    .is_some_and(|text| Some(text) == other.scalar()) =>
            {
                Self::Absent
            }
            Value::List(items) if !items.is_empty() => {
                let item = |(at, item): (usize, &Value)| {
                    inner(
                        &at.to_string(),
                        item,
                        other.items().get(at).unwrap_or(&Value::Null),
                    )
                };
                let parts: Vec<_> = items.iter().enumerate().map(item).collect();
                if parts.iter().all(|part| *part == Self::Absent) {
                    Self::Absent
                } else {
                    Self::List(parts)
                }
            }
            Value::Object(fields) if !fields.is_empty() => {
                let parts = fields
                    .iter()
                    .map(|(name, value)| (name, inner(name, value, other.get(name))));
                let parts: Vec<_> = parts
                    .filter(|(_, part)| *part != Self::Absent)
                    .map(|(name, part)| (name.to_string(), part))
                    .collect();
                if parts.is_empty() {
                    Self::Absent
                } else {
                    Self::Object(parts)
                }
            }
            // An empty collection that has gained members is no change of its own.
            _ if value.scalar().is_none() && other.items().len() + other.fields().len() > 0 => {
                Self::Absent
            }
            _ if value
                .scalar()
                .is_none_or(|text| text.is_empty() || allowed.contains(&key(path, text))) =>
            {
                Self::Value(value.owned())
            }
            _ => Self::Hidden,
        }
    }
}
