//! The flat attribute map of old states: `tags.%`, `tags.Name`, `ingress.#`, `ingress.<hash>.port`.

mod read;
mod thin_cow;
mod tree;

pub(crate) use tree::{Branch, Node, Shape};

use self::thin_cow::ThinCow;
use crate::json::{Text, names};

/// What old releases wrote, by mistake, for a value that was not known yet.
pub(crate) const UNKNOWN: &str = "74D93920-ED26-11E3-AC10-0800200C9A66";

/// Whether a flat value says something: it is neither empty nor [`UNKNOWN`].
pub(crate) fn is_set(text: &str) -> bool {
    !matches!(text, "" | UNKNOWN)
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry<'a> {
    key: ThinCow<'a>,
    value: ThinCow<'a>,
}

impl<'a> Entry<'a> {
    fn new(key: impl Into<Text<'a>>, value: impl Into<Text<'a>>) -> Self {
        Self {
            key: ThinCow::from(key),
            value: ThinCow::from(value),
        }
    }
}

/// Keys and values, sorted bytewise by key, so that all keys under one path are adjacent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FlatMap<'a>(Vec<Entry<'a>>);

impl<'a> FlatMap<'a> {
    pub fn get(&self, key: &str) -> Option<&str> {
        let position = names::position(&self.0, key, |entry| &entry.key)?;
        Some(&self.0[position].value)
    }

    pub fn insert(&mut self, key: Text<'a>, value: Text<'a>) {
        match names::search(&self.0, &key, |entry| &entry.key) {
            Ok(position) => self.0[position].value = value.into(),
            Err(position) => self.0.insert(position, Entry::new(key, value)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|entry| (&*entry.key, &*entry.value))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A copy that borrows its strings from this map.
    pub fn borrowed(&self) -> FlatMap<'_> {
        let entries = self.iter().map(|(key, value)| Entry::new(key, value));
        FlatMap(entries.collect())
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> FlatMap<'static> {
        let entries = self
            .iter()
            .map(|(key, value)| Entry::new(key.to_owned(), value.to_owned()));
        FlatMap(entries.collect())
    }

    /// A copy with these keys set, or with `None` removed. The edits must be in key order.
    pub fn edited<'e>(
        &self,
        edits: impl ExactSizeIterator<Item = (&'e str, Option<&'e str>)>,
    ) -> Self {
        let mut entries = Vec::with_capacity(self.len() + edits.len());
        let mut old = self.0.iter().peekable();
        for (key, value) in edits {
            while let Some(earlier) = old.next_if(|entry| *entry.key < *key) {
                entries.push(earlier.clone());
            }
            // The old entry goes, whether or not a new one takes its place.
            old.next_if(|entry| *entry.key == *key);
            if let Some(value) = value {
                entries.push(Entry::new(key.to_owned(), value.to_owned()));
            }
        }
        entries.extend(old.cloned());
        Self(entries)
    }

    pub fn root(&self) -> Branch<'_> {
        Branch::root(&self.0)
    }
}

/// Whether a key counts the members of a collection.
pub(crate) fn is_counter(key: &str) -> bool {
    key.ends_with(".#") || key.ends_with(".%")
}

/// Whether a value is one that a counter can hold.
pub(crate) fn is_count(value: &str) -> bool {
    value == UNKNOWN || value.parse::<u32>().is_ok()
}
