//! Provisional edits to a flat map.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use crate::diagnostics::{Edit, Exposure};
use crate::flatmap::{FlatMap, is_counter};
use crate::json::Value;
use crate::path::{AttributePath, is_index};

/// Whether the end of a draft puts the counters of the collections that it touched right.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Counters {
    Recount,
    Leave,
}

/// One object's flat attributes, as a migration edits them.
///
/// The edits count only if the migration succeeds. Each is then recorded for the report, and the
/// `.#` and `.%` counters of the collections that it touched are put right.
pub struct Draft<'d> {
    base: &'d FlatMap<'d>,
    pending: BTreeMap<String, Pending>,
}

struct Pending {
    /// `None` removes the key.
    value: Option<String>,
    moved_from: Option<String>,
    exposure: Exposure,
}

impl<'d> Draft<'d> {
    pub(crate) fn new(base: &'d FlatMap<'d>) -> Self {
        Self {
            base,
            pending: BTreeMap::new(),
        }
    }

    /// Whether no edit has been made.
    pub(crate) fn is_unchanged(&self) -> bool {
        self.pending.is_empty()
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.pending
            .get(key)
            .map_or_else(|| self.base.get(key), |pending| pending.value.as_deref())
    }

    /// The value of a key, or `""`, which is how providers read an absent one.
    pub fn text(&self, key: &str) -> String {
        self.get(key).unwrap_or_default().to_owned()
    }

    /// Whether a key is absent or `""`.
    pub fn is_blank(&self, key: &str) -> bool {
        self.get(key).is_none_or(str::is_empty)
    }

    /// Every key under `path.`, relative to it, in byte order.
    pub fn keys(&self, path: &str) -> Vec<String> {
        let prefix = format!("{path}.");
        let mut keys: BTreeSet<&str> = self
            .base
            .root()
            .branch(path)
            .leaves()
            .map(|(key, _)| key)
            .collect();
        let later = self
            .pending
            .range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        for (key, pending) in
            later.map_while(|(key, pending)| Some((key.strip_prefix(&prefix)?, pending)))
        {
            if pending.value.is_some() {
                keys.insert(key);
            } else {
                keys.remove(key);
            }
        }
        keys.into_iter().map(str::to_owned).collect()
    }

    /// The full path of each member of a list or set, in the byte order of their keys.
    pub fn members(&self, path: &str) -> Vec<String> {
        let keys = self.keys(path);
        let firsts: BTreeSet<_> = keys
            .iter()
            .map(|key| key.split_once('.').map_or(&**key, |(first, _)| first))
            .collect();
        firsts
            .into_iter()
            .filter(|first| !["#", "%"].contains(first))
            .map(|first| format!("{path}.{first}"))
            .collect()
    }

    fn put(&mut self, key: &str, value: Option<String>, exposure: Exposure) {
        self.pending.insert(
            key.to_owned(),
            Pending {
                value,
                moved_from: None,
                exposure,
            },
        );
    }

    /// Sets a key to a constant, which reports may show.
    pub fn set(&mut self, key: &str, constant: &'static str) {
        self.put(key, Some(constant.into()), Exposure::Constant);
    }

    /// Sets a key to a constant if it is absent or `""`.
    pub fn set_default(&mut self, key: &str, constant: &'static str) {
        if self.is_blank(key) {
            self.set(key, constant);
        }
    }

    /// Sets a key to a value made from stored ones, which reports hide.
    pub fn set_private(&mut self, key: &str, value: impl Into<String>) {
        self.put(key, Some(value.into()), Exposure::Private);
    }

    /// Sets a key whose old and new values reports may show, such as an id.
    pub fn set_public(&mut self, key: &str, value: impl Into<String>) {
        self.put(key, Some(value.into()), Exposure::Public);
    }

    /// Lets reports show the value that an earlier edit put at this key, such as a device name.
    pub fn declare_public(&mut self, key: &str) {
        if let Some(pending) = self.pending.get_mut(key) {
            pending.exposure = Exposure::Public;
        }
    }

    /// Removes a key and all under it.
    pub fn remove(&mut self, path: &str) {
        for key in self.keys(path) {
            self.remove_leaf(&format!("{path}.{key}"));
        }
        self.remove_leaf(path);
    }

    /// Moves a key and all under it.
    pub fn rename(&mut self, from: &str, to: &str) {
        self.rename_all([(from.to_owned(), to.to_owned())]);
    }

    /// Makes several moves at once, so that one can land where another started.
    pub fn rename_all(&mut self, moves: impl IntoIterator<Item = (String, String)>) {
        let mut leaves = Vec::new();
        for (from, to) in moves {
            leaves.extend(
                self.keys(&from)
                    .iter()
                    .map(|key| (format!("{from}.{key}"), format!("{to}.{key}"))),
            );
            leaves.push((from, to));
        }
        self.rename_leaves(leaves);
    }

    /// As [`Self::rename_all`], for single keys and none under them. A key moves by the first move that names it.
    pub(crate) fn rename_leaves(&mut self, moves: impl IntoIterator<Item = (String, String)>) {
        let mut lifted = Vec::new();
        for (from, to) in moves {
            let Some(value) = self.get(&from).map(str::to_owned) else {
                continue;
            };
            let earlier = self.pending.remove(&from);
            self.remove_leaf(&from);
            lifted.push((
                to,
                earlier.unwrap_or(Pending {
                    value: Some(value),
                    moved_from: Some(from),
                    exposure: Exposure::Private,
                }),
            ));
        }
        self.pending.extend(lifted);
    }

    /// A copy of the keys under `path.`, relative to it.
    pub(crate) fn extract(&self, path: &str) -> FlatMap<'static> {
        let keys = self.keys(path);
        let entries = keys
            .iter()
            .map(|key| (&**key, self.get(&format!("{path}.{key}"))));
        FlatMap::default().edited(entries)
    }

    /// Removes one key, and none under it.
    pub(crate) fn remove_leaf(&mut self, key: &str) {
        self.put(key, None, Exposure::Private);
    }

    /// `base` with the edits made, and what they came to. `base` is the map that this draft was
    /// made from, passed again so that the result can outlive the draft's borrow.
    pub(crate) fn finish<'a>(
        mut self,
        base: &FlatMap<'a>,
        counters: Counters,
    ) -> (FlatMap<'a>, Vec<Edit>) {
        let mut result = self.applied(base);
        if counters == Counters::Recount && self.recount(&result) {
            result = self.applied(base);
        }
        (result, self.edits())
    }

    fn applied<'a>(&self, base: &FlatMap<'a>) -> FlatMap<'a> {
        let edits = self.pending.iter();
        base.edited(edits.map(|(key, pending)| (&**key, pending.value.as_deref())))
    }

    /// Returns whether a counter changed.
    fn recount(&mut self, result: &FlatMap) -> bool {
        let collections: BTreeSet<_> = self
            .pending
            .keys()
            .flat_map(|key| key.match_indices('.').map(|(at, _)| &key[..at]))
            .collect();
        let (mut counts, mut maps) = (Vec::new(), BTreeSet::new());
        for path in collections {
            let branch = result.root().branch(path);
            if path
                .match_indices('.')
                .any(|(at, _)| maps.contains(&path[..at]))
            {
                continue;
            }
            let (sign, count) = if branch.counter("%").is_some() {
                maps.insert(path);
                // An edit makes the counter wrong, so the map as it was tells whether `#` is a key.
                let keeps_hash = self.base.root().branch(path).hash_is_key();
                let keys = branch
                    .leaves()
                    .filter(|(key, _)| *key != "%" && (keeps_hash || *key != "#"));
                ("%", keys.count())
            } else if branch.counter("#").is_some()
                || branch
                    .children()
                    .next()
                    .is_some_and(|(first, _)| is_index(first))
            {
                ("#", branch.children().count())
            } else {
                continue;
            };
            let key = format!("{path}.{sign}");
            // A counter of 1 with no keys is how a flat map holds one empty block.
            let one_empty_block = count == 0
                && self
                    .pending
                    .get(&key)
                    .is_some_and(|set| set.value.as_deref() == Some("1"));
            if !one_empty_block && branch.counter(sign) != Some(&count.to_string()) {
                counts.push((key, count));
            }
        }
        for (key, count) in &counts {
            self.put(key, Some(count.to_string()), Exposure::Constant);
        }
        !counts.is_empty()
    }

    fn edits(&self) -> Vec<Edit> {
        let sources: BTreeSet<_> = self
            .pending
            .values()
            .filter_map(|pending| pending.moved_from.as_deref())
            .collect();
        let string = |text: &str| Value::string(text.to_owned());
        let edit = |(key, pending): (&String, &Pending)| {
            let (before, after) = (self.base.get(key), pending.value.as_deref());
            let moved_from = pending.moved_from.clone().filter(|from| from != key);
            // What was here is accounted for by the edit that moved it away.
            let lost = if sources.contains(&**key) {
                None
            } else {
                before
            };
            let exposure = if is_counter(key) {
                Exposure::Public
            } else {
                pending.exposure
            };
            let changed =
                moved_from.is_some() || before != after && (lost.is_some() || after.is_some());
            changed.then(|| Edit {
                path: key.clone().into(),
                moved_from: moved_from.map(AttributePath::from),
                origin: None,
                before: lost.map(string),
                after: after.map(string),
                exposure,
            })
        };
        self.pending.iter().filter_map(edit).collect()
    }
}
