//! Texts that are made from the values of an object.

use crate::json::Value;
use crate::path::AttributePath;

/// A text with `{PATH}` for a value of the object, and `{PATH:N}` for the first N parts of an id
/// such as `/a/b/c`, or with a negative N for all but the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Template(&'static str);

impl Template {
    pub fn new(text: &'static str) -> Self {
        Self(text)
    }

    /// The text, unless a value is missing.
    pub fn fill(self, value_at: impl Fn(&str) -> Option<String>) -> Option<String> {
        let mut pieces = self.0.split('{');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (hole, after) = piece.split_once('}')?;
            let (path, parts) = hole.split_once(':').unwrap_or((hole, "0"));
            let value = value_at(path).filter(|value| !value.is_empty())?;
            text.push_str(leading_parts(&value, parts.parse().ok()?)?);
            text.push_str(after);
        }
        Some(text)
    }

    /// The first value that it takes.
    pub fn first_path(self) -> Option<&'static str> {
        self.0.split(['{', '}', ':']).nth(1)
    }

    /// The text for a typed object.
    pub fn of(self, object: &Value) -> Option<String> {
        self.fill(|path| Some(AttributePath::from(path).find(object).scalar()?.to_owned()))
    }
}

fn leading_parts(id: &str, parts: isize) -> Option<&str> {
    let end = match parts {
        0 => return Some(id),
        1.. => id.match_indices('/').nth(parts.unsigned_abs())?.0,
        _ => id.rmatch_indices('/').nth(parts.unsigned_abs() - 1)?.0,
    };
    (id.starts_with('/') && end > 0).then(|| &id[..end])
}
