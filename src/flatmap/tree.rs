//! A flat map seen as a tree, with no copying.

use super::{Entry, is_count};
use crate::path::is_index;

/// What lies at one path. A damaged map can have both a leaf and a branch there.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node<'f> {
    Leaf(&'f str),
    Branch(Branch<'f>),
}

/// All the keys under one path.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Branch<'f> {
    entries: &'f [Entry<'f>],
    /// The length of the path, with its final dot.
    offset: usize,
}

/// What the keys of a branch show it to be, where no schema says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Sequence,
    Map,
}

impl<'f> Branch<'f> {
    pub(super) fn root(entries: &'f [Entry<'f>]) -> Self {
        Self { entries, offset: 0 }
    }

    pub fn path(&self) -> &'f str {
        self.entries
            .first()
            .map_or("", |entry| &entry.0[..self.offset.saturating_sub(1)])
    }

    /// The whole key of a child.
    pub fn key(&self, name: &str) -> String {
        [
            self.entries
                .first()
                .map_or("", |entry| &entry.0[..self.offset]),
            name,
        ]
        .concat()
    }

    /// Each key, relative to this branch, with its value.
    pub fn leaves(&self) -> impl Iterator<Item = (&'f str, &'f str)> + use<'f> {
        let offset = self.offset;
        self.entries
            .iter()
            .map(move |(key, value)| (&key[offset..], &**value))
    }

    /// As [`Self::leaves`], less this branch's own counters: the entries of a map.
    pub fn pairs(&self) -> impl Iterator<Item = (&'f str, &'f str)> + use<'f> {
        let hash_is_key = self.hash_is_key();
        self.leaves()
            .filter(move |(key, _)| *key != "%" && (hash_is_key || *key != "#"))
    }

    /// Whether `#` is a key of this map, and no counter. The `%` counter then counts it too.
    pub fn hash_is_key(&self) -> bool {
        let (Some(value), Some(count)) = (self.counter("#"), self.counter("%")) else {
            return false;
        };
        count.parse() == Ok(self.entries.len() - 1) || !is_count(value)
    }

    pub fn get(&self, key: &str) -> Option<&'f str> {
        let at = self
            .entries
            .binary_search_by(|entry| entry.0[self.offset..].cmp(key))
            .ok()?;
        Some(&self.entries[at].1)
    }

    /// The value of `#` or `%`. They sort before digits and letters, so they are found at once.
    pub fn counter(&self, sign: &str) -> Option<&'f str> {
        self.leaves()
            .take_while(|(key, _)| key.as_bytes().first() <= Some(&b'%'))
            .find(|(key, _)| *key == sign)
            .map(|e| e.1)
    }

    /// The keys under a relative path; empty if there are none.
    pub fn branch(&self, path: &str) -> Self {
        let prefix = [path, "."].concat();
        let entries = &self.entries[self
            .entries
            .partition_point(|entry| entry.0[self.offset..] < *prefix)..];
        let length = entries.partition_point(|entry| entry.0[self.offset..].starts_with(&prefix));
        Self {
            entries: &entries[..length],
            offset: self.offset + prefix.len(),
        }
    }

    /// What lies one level down, by name. Counters are left out, except at the top, which has none.
    pub fn children(&self) -> impl Iterator<Item = (&'f str, Node<'f>)> + use<'f> {
        let Self {
            mut entries,
            offset,
        } = *self;
        std::iter::from_fn(move || {
            loop {
                let (key, value) = entries.first()?;
                let rest = &key[offset..];
                let Some(dot) = rest.bytes().position(|byte| byte == b'.') else {
                    entries = &entries[1..];
                    if offset > 0 && matches!(rest, "#" | "%") {
                        continue;
                    }
                    return Some((rest, Node::Leaf(value)));
                };
                let prefix = &rest.as_bytes()[..=dot];
                let length = entries
                    .iter()
                    .take_while(|entry| entry.0.as_bytes()[offset..].starts_with(prefix))
                    .count();
                let inner = Branch {
                    entries: entries.split_off(..length)?,
                    offset: offset + dot + 1,
                };
                return Some((&rest[..dot], Node::Branch(inner)));
            }
        })
    }

    /// The members of a list or set, in the numeric order of their keys, as Terraform 0.11 gave them.
    pub fn members(&self) -> Vec<(&'f str, Node<'f>)> {
        let mut members: Vec<_> = self.children().collect();
        members.sort_by_key(|(key, _)| key.parse::<i64>().unwrap_or(i64::MAX));
        members
    }

    pub fn is_empty(&self) -> bool {
        self.children().next().is_none()
    }

    pub fn has_counter(&self) -> bool {
        self.counter("#").or(self.counter("%")).is_some()
    }

    pub fn is_indexed(&self) -> bool {
        self.children().all(|(name, _)| is_index(name))
    }

    pub fn shape(&self) -> Shape {
        // `x.10.0.0.1` is a key of a map: no attribute of a block is named by a number.
        let is_member = |node| match node {
            Node::Leaf(_) => true,
            Node::Branch(inner) => {
                inner.has_counter()
                    || inner
                        .children()
                        .all(|(name, _)| !name.is_empty() && !is_index(name))
            }
        };
        let sequence = match self.counter("%") {
            Some(_) if self.counter("#").is_some_and(|value| !is_count(value)) => false,
            // Terraform's upgrade to format 3 took sets with a `~` key for maps.
            Some(_) if self.counter("#").is_none() => {
                self.children().any(|(name, _)| name.starts_with('~'))
            }
            _ => true,
        };
        if sequence
            && self
                .children()
                .all(|(name, node)| is_index(name) && is_member(node))
        {
            Shape::Sequence
        } else {
            Shape::Map
        }
    }
}
