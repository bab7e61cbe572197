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

    /// The path with its final dot, or `""` at the top.
    fn prefix(&self) -> &'f str {
        match self.entries.first() {
            Some(entry) => &entry.key[..self.offset],
            None => "",
        }
    }

    pub fn path(&self) -> &'f str {
        self.prefix().strip_suffix('.').unwrap_or_default()
    }

    /// The whole key of a child.
    pub fn key(&self, name: &str) -> String {
        [self.prefix(), name].concat()
    }

    /// Each key, relative to this branch, with its value.
    pub fn leaves(&self) -> impl Iterator<Item = (&'f str, &'f str)> + use<'f> {
        let offset = self.offset;
        self.entries
            .iter()
            .map(move |entry| (&entry.key[offset..], &*entry.value))
    }

    /// As [`Self::leaves`], less this branch's own counters: the entries of a map.
    pub fn pairs(&self) -> impl Iterator<Item = (&'f str, &'f str)> + use<'f> {
        let hash_is_key = self.hash_is_key();
        self.leaves()
            .filter(move |(key, _)| *key != "%" && (hash_is_key || *key != "#"))
    }

    /// Whether `#` is a key of this map, and no counter. The `%` counter then counts it too.
    pub fn hash_is_key(&self) -> bool {
        let Some(value) = self.counter("#") else {
            return false;
        };
        let Some(count) = self.counter("%") else {
            return false;
        };
        count.parse() == Ok(self.entries.len() - 1) || !is_count(value)
    }

    pub fn get(&self, key: &str) -> Option<&'f str> {
        let compare = |entry: &Entry| entry.key[self.offset..].cmp(key);
        let position = self.entries.binary_search_by(compare).ok()?;
        Some(&self.entries[position].value)
    }

    /// The value of `#` or `%`. They sort before digits and letters, so they are found at once.
    pub fn counter(&self, sign: &str) -> Option<&'f str> {
        for entry in self.entries {
            match &entry.key.as_bytes()[self.offset..] {
                [first, ..] if *first > b'%' => break,
                [only] if sign.as_bytes() == [*only] => return Some(&entry.value),
                _ => {}
            }
        }
        None
    }

    /// The keys under a relative path; empty if there are none.
    pub fn branch(&self, path: &str) -> Self {
        let prefix = [path, "."].concat();
        let start = self
            .entries
            .partition_point(|entry| entry.key[self.offset..] < *prefix);
        let entries = &self.entries[start..];
        let is_inside = |entry: &Entry| entry.key[self.offset..].starts_with(&prefix);
        // Most branches have a few keys, in a map that can have very many.
        const FEW: usize = 8;
        let length = match entries.iter().take(FEW).position(|entry| !is_inside(entry)) {
            Some(length) => length,
            None => entries.partition_point(is_inside),
        };
        Self {
            entries: &entries[..length],
            offset: self.offset + prefix.len(),
        }
    }

    /// What lies one level down, by name. Counters are left out, except at the top, which has none.
    pub fn children(&self) -> impl Iterator<Item = (&'f str, Node<'f>)> + use<'f> {
        let mut remaining = *self;
        std::iter::from_fn(move || remaining.take_child())
    }

    /// Takes the keys of the first child out of this branch.
    #[inline]
    fn take_child(&mut self) -> Option<(&'f str, Node<'f>)> {
        let offset = self.offset;
        loop {
            let first = self.entries.first()?;
            let key = &first.key[offset..];
            if let Some(dot) = key.bytes().position(|byte| byte == b'.') {
                let prefix = &key.as_bytes()[..=dot];
                let is_inside = |entry: &&Entry| {
                    let other = &entry.key.as_bytes()[offset..];
                    other.get(dot) == Some(&b'.') && other.starts_with(prefix)
                };
                let length = 1 + self.entries[1..].iter().take_while(is_inside).count();
                let inner = Branch {
                    entries: self.entries.split_off(..length)?,
                    offset: offset + prefix.len(),
                };
                return Some((&key[..dot], Node::Branch(inner)));
            }
            self.entries = &self.entries[1..];
            let is_counter = offset > 0 && matches!(key, "#" | "%");
            if !is_counter {
                return Some((key, Node::Leaf(&first.value)));
            }
        }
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

    /// Whether its one key is this counter, and that says 0.
    #[inline]
    pub fn is_only_a_count_of_none(&self, sign: &str) -> bool {
        matches!(self.entries, [only] if *only.value == *"0" && only.key[self.offset..] == *sign)
    }

    pub fn has_counter(&self) -> bool {
        self.counter("#").or(self.counter("%")).is_some()
    }

    pub fn is_indexed(&self) -> bool {
        self.children().all(|(name, _)| is_index(name))
    }

    pub fn shape(&self) -> Shape {
        let is_member = |(name, node): (&str, Node)| is_index(name) && node.can_be_member();
        if self.counters_allow_sequence() && self.children().all(is_member) {
            Shape::Sequence
        } else {
            Shape::Map
        }
    }

    fn counters_allow_sequence(&self) -> bool {
        if self.counter("%").is_none() {
            return true;
        }
        match self.counter("#") {
            Some(value) => is_count(value),
            // Terraform's upgrade to format 3 took sets with a `~` key for maps.
            None => self.children().any(|(name, _)| name.starts_with('~')),
        }
    }
}

impl Node<'_> {
    /// `x.10.0.0.1` is a key of a map: no attribute of a block is named by a number.
    fn can_be_member(self) -> bool {
        let Self::Branch(branch) = self else {
            return true;
        };
        let is_attribute = |name: &str| !name.is_empty() && !is_index(name);
        branch.has_counter() || branch.children().all(|(name, _)| is_attribute(name))
    }
}
