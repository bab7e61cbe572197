//! Provisional edits to a flat map.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use foldhash::HashSet;

use crate::diagnostics::{Edit, Exposure};
use crate::flatmap::{Branch, FlatMap, is_counter};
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
        match self.pending.get(key) {
            Some(pending) => pending.value.as_deref(),
            None => self.base.get(key),
        }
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
        let stored = self.base.root().branch(path);
        let mut keys: BTreeSet<&str> = stored.leaves().map(|(key, _)| key).collect();
        let from_prefix = (Bound::Included(prefix.as_str()), Bound::Unbounded);
        for (key, pending) in self.pending.range::<str, _>(from_prefix) {
            let Some(key) = key.strip_prefix(&prefix) else {
                break;
            };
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

    /// The path of each collection that holds an edited key. Each comes straight before those inside it.
    fn touched_collections(&self) -> Vec<&str> {
        let mut collections = Vec::new();
        let mut previous = "";
        for key in self.pending.keys() {
            for (dot, _) in key.match_indices('.') {
                // The keys are in order, so those of one collection are adjacent.
                if !previous.starts_with(&key[..=dot]) {
                    collections.push(&key[..dot]);
                }
            }
            previous = key;
        }
        collections
    }

    /// Returns whether a counter changed.
    fn recount(&mut self, result: &FlatMap) -> bool {
        let mut corrections = Vec::new();
        let mut last_map = None;
        for path in self.touched_collections() {
            // In a map, a dot is part of a key.
            let is_inside = |map| {
                path.strip_prefix(map)
                    .is_some_and(|rest: &str| rest.starts_with('.'))
            };
            if last_map.is_some_and(is_inside) {
                continue;
            }
            let branch = result.root().branch(path);
            let (sign, count) = if branch.counter("%").is_some() {
                last_map = Some(path);
                ("%", self.count_entries(path, branch))
            } else if is_sequence(branch) {
                ("#", branch.children().count())
            } else {
                continue;
            };
            let key = format!("{path}.{sign}");
            // A counter of 1 with no keys is how a flat map holds one empty block.
            let was_set_to_one = |pending: &Pending| pending.value.as_deref() == Some("1");
            let is_one_empty_block =
                count == 0 && self.pending.get(&key).is_some_and(was_set_to_one);
            if !is_one_empty_block && branch.counter(sign) != Some(&count.to_string()) {
                corrections.push((key, count));
            }
        }
        for (key, count) in &corrections {
            self.put(key, Some(count.to_string()), Exposure::Constant);
        }
        !corrections.is_empty()
    }

    /// An edit makes the counter wrong, so the map as it was tells whether `#` is a key.
    fn count_entries(&self, path: &str, map: Branch) -> usize {
        let hash_is_key = self.base.root().branch(path).hash_is_key();
        let keys = map.leaves().map(|(key, _)| key);
        keys.filter(|key| *key != "%" && (hash_is_key || *key != "#"))
            .count()
    }

    fn edits(&self) -> Vec<Edit> {
        let all = self.pending.values();
        let moved_away: HashSet<_> = all
            .filter_map(|pending| pending.moved_from.as_deref())
            .collect();
        let string = |text: &str| Value::string(text.to_owned());
        let mut edits = Vec::new();
        for (key, pending) in &self.pending {
            let is_moved_away = moved_away.contains(key.as_str());
            let after = pending.value.as_deref();
            let moved_from = pending.moved_from.clone().filter(|from| from != key);
            // What was here is accounted for by the edit that moved it away.
            if is_moved_away && moved_from.is_none() && after.is_none() {
                continue;
            }
            let before = self.base.get(key);
            if moved_from.is_none() && before == after {
                continue;
            }
            edits.push(Edit {
                path: key.clone().into(),
                moved_from: moved_from.map(AttributePath::from),
                origin: None,
                before: if is_moved_away {
                    None
                } else {
                    before.map(string)
                },
                after: after.map(string),
                exposure: if is_counter(key) {
                    Exposure::Public
                } else {
                    pending.exposure
                },
            });
        }
        edits
    }
}

fn is_sequence(branch: Branch) -> bool {
    let starts_with_index = || {
        branch
            .children()
            .next()
            .is_some_and(|(first, _)| is_index(first))
    };
    branch.counter("#").is_some() || starts_with_index()
}
