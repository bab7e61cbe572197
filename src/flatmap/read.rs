//! Makes a flat map of keys and values in any order.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};

use super::{Entry, FlatMap};
use crate::json::Text;
use crate::json::read::{Str, sort_by_name};
use crate::limits::MAX_KEY_DEPTH;

impl<'a> FlatMap<'a> {
    pub fn new<V: Into<Text<'a>>>(members: Vec<(Text<'a>, V)>) -> Result<Self, String> {
        let entry = |(key, value)| Entry::new(key, value);
        Self::of_entries(members.into_iter().map(entry).collect())
    }

    fn of_entries(mut entries: Vec<Entry<'a>>) -> Result<Self, String> {
        if entries.iter().any(|entry| is_too_deep(&entry.key)) {
            return Err(format!(
                "a key has more than the limit of {MAX_KEY_DEPTH} dot-separated parts"
            ));
        }
        sort_by_name(&mut entries, |entry| &entry.key)?;
        // Maps are most of a state's memory, so each gets a place of its exact size.
        let mut exact = Vec::with_capacity(entries.len());
        exact.append(&mut entries);
        Ok(Self(exact))
    }
}

fn is_too_deep(key: &str) -> bool {
    key.len() >= MAX_KEY_DEPTH && key.matches('.').count() >= MAX_KEY_DEPTH
}

struct EachEntry;

impl<'a> Visitor<'a> for EachEntry {
    type Value = Vec<Entry<'a>>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        /// Most objects have no more keys than this.
        const USUAL: usize = 32;
        let mut entries = Vec::with_capacity(USUAL);
        while let Some((Str(key), Str(value))) = map.next_entry()? {
            entries.push(Entry::new(key, value));
        }
        Ok(entries)
    }
}

impl<'a> Deserialize<'a> for FlatMap<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        Self::of_entries(input.deserialize_map(EachEntry)?).map_err(D::Error::custom)
    }
}
