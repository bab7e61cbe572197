//! Says what happened to a value without showing it.
//!
//! A description holds our own words, counts of elements and names of attributes. It holds no part
//! of a value, nor its length.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::json::Value;
use crate::printable::counted;
use crate::provider::is_sha1;
use crate::schema::is_same;

/// `a string`, `2 blocks`.
pub(super) fn kind(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(_) => "a boolean".to_owned(),
        Value::Number(_) => "a number".to_owned(),
        Value::String(_) => "a string".to_owned(),
        Value::List(items) if is_blocks(value) => counted(items.len(), "block"),
        Value::List(items) => format!("a list of {}", counted(items.len(), "element")),
        Value::Object(members) => format!("a map of {}", counted(members.len(), "key")),
    }
}

fn is_blocks(value: &Value) -> bool {
    matches!(value.items().first(), Some(Value::Object(_)))
}

/// `2 blocks made from tags`.
pub(super) fn made_from(value: &Value, source: &str) -> String {
    match value {
        Value::List(_) | Value::Object(_) => format!("{} made from {source}", kind(value)),
        _ => format!("made from {source}"),
    }
}

pub(super) fn removal(value: &Value) -> String {
    match value {
        _ if value.is_blank() => "removed, was empty".to_owned(),
        // In an old state every value is a string, so to say that would mislead.
        Value::String(_) => "removed".to_owned(),
        _ => format!("removed, was {}", kind(value)),
    }
}

/// How the second value follows from the first, where that can be seen.
pub(super) fn relation(before: &Value, after: &Value) -> Option<String> {
    let words = match (before, after) {
        _ if before.is_blank() => return None,
        (Value::String(before), Value::String(after)) => text_relation(before, after)?,
        _ if is_same(before, after) => "same value, in another type",
        (_, Value::List(items)) if items.len() == 1 && is_same(before, &items[0]) => {
            "wrapped in a list"
        }
        (Value::List(items), _) if items.len() == 1 && is_same(&items[0], after) => {
            "taken out of its list"
        }
        (Value::List(before), Value::List(after)) => return list_relation(before, after),
        _ => return None,
    };
    Some(words.to_owned())
}

/// What is said of two values that have no visible relation.
pub(super) fn replacement(before: &Value, after: &Value) -> String {
    match (before, after) {
        _ if before.is_blank() => format!("was empty, now {}", kind(after)),
        _ if after.is_blank() => "emptied".to_owned(),
        (Value::String(_), Value::String(_)) => "replaced by another string".to_owned(),
        _ => format!("was {}, now {}", kind(before), kind(after)),
    }
}

fn text_relation(before: &str, after: &str) -> Option<&'static str> {
    let without_space = |text: &str| text.split_whitespace().collect::<String>();
    let words = if after.is_empty() {
        "emptied"
    } else if before.strip_suffix('.') == Some(after) {
        "final dot removed"
    } else if after.strip_suffix('.') == Some(before) {
        "final dot added"
    } else if before.trim() == after {
        "white space trimmed"
    } else if before.to_lowercase() == after.to_lowercase() {
        "letter case changed"
    } else if is_same_json(before, after) {
        "same JSON, in another layout"
    } else if without_space(before) == without_space(after) {
        "white space changed"
    } else if STANDARD.encode(before) == after {
        "encoded as base64"
    } else if STANDARD.encode(after) == before {
        "decoded from base64"
    } else if is_sha1(before) && !is_sha1(after) {
        "a text in place of a digest"
    } else if is_sha1(after) && !is_sha1(before) {
        "a digest in place of a text"
    } else {
        return partial_relation(before, after);
    };
    Some(words)
}

fn partial_relation(before: &str, after: &str) -> Option<&'static str> {
    if after.starts_with(before) {
        Some("text added at the end")
    } else if after.ends_with(before) {
        Some("text added at the start")
    } else if after.contains(before) {
        Some("text added at both ends")
    } else if before.starts_with(after) {
        Some("text removed from the end")
    } else if before.ends_with(after) {
        Some("text removed from the start")
    } else if before.contains(after) {
        Some("text removed from both ends")
    } else {
        None
    }
}

fn is_same_json(before: &str, after: &str) -> bool {
    let parse = |text| serde_json::from_str::<serde_json::Value>(text).ok();
    if !before.trim_start().starts_with(['{', '[']) {
        return false;
    }
    parse(before).is_some_and(|before| Some(before) == parse(after))
}

fn list_relation(before: &[Value], after: &[Value]) -> Option<String> {
    let old: foldhash::HashSet<_> = before.iter().collect();
    let new: foldhash::HashSet<_> = after.iter().collect();
    let removed = old.difference(&new).count();
    let added = new.difference(&old).count();
    if removed == 0 && added == 0 {
        let words = if before.len() == after.len() {
            "same elements, in another order"
        } else {
            "repeated elements removed"
        };
        return Some(words.to_owned());
    }
    if before.len() != after.len() {
        return match (removed, added) {
            (0, _) => Some(format!("{} added", counted(added, "element"))),
            (_, 0) => Some(format!("{} removed", counted(removed, "element"))),
            _ => None,
        };
    }

    let mut relations = Vec::new();
    for (old, new) in before.iter().zip(after) {
        if old != new {
            relations.push(relation(old, new));
        }
    }
    let changed = counted(relations.len(), "element");
    relations.dedup();
    Some(match &relations[..] {
        [Some(shared)] => format!("in {changed}: {shared}"),
        _ => format!("{changed} of {} replaced", before.len()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(before: &str, after: &str) -> String {
        let before: Value = crate::json::read::document(before).unwrap();
        let after: Value = crate::json::read::document(after).unwrap();
        relation(&before, &after).unwrap_or_else(|| replacement(&before, &after))
    }

    #[test]
    fn two_values_are_described_by_how_they_differ() {
        let cases = [
            (r#""a.example.""#, r#""a.example""#, "final dot removed"),
            (r#"" key\n""#, r#""key""#, "white space trimmed"),
            (r#""static""#, r#""Static""#, "letter case changed"),
            (
                r#""{\"b\": 1, \"a\": 2}""#,
                r#""{\"a\":2,\"b\":1}""#,
                "same JSON, in another layout",
            ),
            (r#""abc""#, r#""YWJj""#, "encoded as base64"),
            (
                r#""a9993e364706816aba3e25717850c26c9cd0d89d""#,
                r#""abc""#,
                "a text in place of a digest",
            ),
            (r#""disk""#, r#""zones/a/disk""#, "text added at the start"),
            (
                r#""zones/a/disk""#,
                r#""disk""#,
                "text removed from the start",
            ),
            (r#""one""#, r#""two""#, "replaced by another string"),
            (r#""""#, r#""two""#, "was empty, now a string"),
            (r#""5""#, "5", "same value, in another type"),
            (r#""a""#, r#"["a"]"#, "wrapped in a list"),
            (
                r#"["a", "b"]"#,
                r#"["b", "a"]"#,
                "same elements, in another order",
            ),
            (r#"["a"]"#, r#"["a", "b"]"#, "1 element added"),
            (
                r#"["a", "b", "C"]"#,
                r#"["A", "B", "C"]"#,
                "in 2 elements: letter case changed",
            ),
            (r#"["a", "b"]"#, r#"["a", "c"]"#, "1 element of 2 replaced"),
            (
                r#"{"a": "b"}"#,
                r#"[{"k": 1}, {"k": 2}]"#,
                "was a map of 1 key, now 2 blocks",
            ),
        ];
        for (before, after, expected) in cases {
            assert_eq!(described(before, after), expected, "{before} -> {after}");
        }
    }
}
