//! The `change` of an object or output in plan JSON.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::json::Value;

/// The values of a no-op are all null here. No verdict needs them, and they are most of a plan.
#[derive(Deserialize)]
#[serde(try_from = "UnreadChange<'a>", bound(deserialize = "'de: 'a, 'a: 'de"))]
pub(super) struct Change<'a> {
    pub actions: Vec<Cow<'a, str>>,
    pub before: Value<'a>,
    pub after: Value<'a>,
    pub after_unknown: Value<'a>,
    pub before_sensitive: Value<'a>,
    pub after_sensitive: Value<'a>,
    pub replace_paths: Value<'a>,
    pub importing: Option<IgnoredAny>,
}

/// A change whose values are still text, since its actions can come after them.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, 'a: 'de"))]
struct UnreadChange<'a> {
    actions: Vec<Cow<'a, str>>,
    before: Option<&'a RawValue>,
    after: Option<&'a RawValue>,
    after_unknown: Option<&'a RawValue>,
    before_sensitive: Option<&'a RawValue>,
    after_sensitive: Option<&'a RawValue>,
    replace_paths: Option<&'a RawValue>,
    importing: Option<IgnoredAny>,
}

impl<'a> TryFrom<UnreadChange<'a>> for Change<'a> {
    type Error = String;

    fn try_from(unread: UnreadChange<'a>) -> Result<Self, String> {
        let is_no_op = unread.actions == ["no-op"];
        let read = |text: Option<&'a RawValue>| match text {
            Some(text) if !is_no_op => Value::from_raw(text),
            _ => Ok(Value::Null),
        };
        Ok(Self {
            before: read(unread.before)?,
            after: read(unread.after)?,
            after_unknown: read(unread.after_unknown)?,
            before_sensitive: read(unread.before_sensitive)?,
            after_sensitive: read(unread.after_sensitive)?,
            replace_paths: read(unread.replace_paths)?,
            actions: unread.actions,
            importing: unread.importing,
        })
    }
}
