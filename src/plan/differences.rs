//! Where an object before a plan differs from the object after it.

use std::collections::BTreeSet;

use super::change::Change;
use crate::json::Value;
use crate::path::AttributePath;

/// One attribute that a plan changes.
pub(super) struct Difference<'p> {
    pub path: AttributePath<'static>,
    pub before: &'p Value<'p>,
    pub after: &'p Value<'p>,
    /// Whether the new value is known only after the apply.
    pub is_unknown: bool,
    pub is_sensitive: bool,
}

/// How much a difference says about why a plan does something, the most first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Real,
    NullAndZero,
    KindsOfEmpty,
    Unknown,
}

impl Difference<'_> {
    /// Whether it is more than a null that becomes empty, or a value that becomes unknown.
    pub fn is_real(&self) -> bool {
        self.weight() == Weight::Real
    }

    fn weight(&self) -> Weight {
        let has_null = self.before.is_null() || self.after.is_null();
        if self.is_unknown {
            Weight::Unknown
        } else if self.before.is_blank() && self.after.is_blank() {
            Weight::KindsOfEmpty
        } else if has_null && self.before.is_zero() && self.after.is_zero() {
            Weight::NullAndZero
        } else {
            Weight::Real
        }
    }
}

/// One place in an object and in its mirrors, which have `true` where a value is unknown or sensitive.
#[derive(Clone, Copy)]
struct Place<'p> {
    before: &'p Value<'p>,
    after: &'p Value<'p>,
    after_unknown: &'p Value<'p>,
    before_sensitive: &'p Value<'p>,
    after_sensitive: &'p Value<'p>,
}

/// Whether a mirror has `true` anywhere.
pub(super) fn marks_any(mirror: &Value) -> bool {
    *mirror == Value::Bool(true)
        || mirror.items().iter().any(marks_any)
        || mirror.fields().iter().any(|(_, inner)| marks_any(inner))
}

impl<'p> Place<'p> {
    fn of(change: &'p Change) -> Self {
        Self {
            before: &change.before,
            after: &change.after,
            after_unknown: &change.after_unknown,
            before_sensitive: &change.before_sensitive,
            after_sensitive: &change.after_sensitive,
        }
    }

    /// One step down. An element of a set can have another position after the plan than before.
    fn step(self, before: &str, after: &str) -> Self {
        Self {
            before: self.before.member(before),
            after: self.after.member(after),
            after_unknown: self.after_unknown.member(after),
            before_sensitive: self.before_sensitive.member(before),
            after_sensitive: self.after_sensitive.member(after),
        }
    }

    fn is_unchanged(self) -> bool {
        self.before == self.after && !marks_any(self.after_unknown)
    }

    /// Whether all of it is sensitive, and so are the keys in it.
    fn is_wholly_sensitive(self) -> bool {
        [self.before_sensitive, self.after_sensitive].contains(&&Value::Bool(true))
    }

    fn has_blocks_to_pair(self) -> bool {
        let is_block = |item: &Value| matches!(item, Value::Object(_));
        let before = self.before.items();
        let after = self.after.items();
        !before.is_empty()
            && before.len() == after.len()
            && before.iter().chain(after).all(is_block)
    }

    fn difference(self, path: AttributePath<'static>) -> Difference<'p> {
        Difference {
            path,
            before: self.before,
            after: self.after,
            is_unknown: *self.after_unknown == Value::Bool(true),
            is_sensitive: marks_any(self.before_sensitive) || marks_any(self.after_sensitive),
        }
    }

    fn compare_block(self, path: &AttributePath, found: &mut Vec<Difference<'p>>) {
        let sides = [self.before, self.after, self.after_unknown];
        let names: BTreeSet<_> = sides
            .iter()
            .flat_map(|side| side.fields())
            .map(|(name, _)| &**name)
            .collect();
        for name in names {
            let attribute = self.step(name, name);
            if attribute.is_unchanged() {
                continue;
            }
            if attribute.has_blocks_to_pair() && !attribute.is_wholly_sensitive() {
                attribute.compare_elements(&path.child(name), found);
            } else {
                found.push(attribute.difference(path.child(name)));
            }
        }
    }

    /// Pairs the blocks that are not on both sides, in order. Only in a list are those in one place.
    fn compare_elements(self, path: &AttributePath, found: &mut Vec<Difference<'p>>) {
        let mut old_positions = positions_not_in(self.before, self.after);
        let mut new_positions = positions_not_in(self.after, self.before);
        if old_positions.is_empty() || new_positions.is_empty() {
            old_positions = (0..self.before.items().len()).collect();
            new_positions = old_positions.clone();
        }
        for (old, new) in old_positions.into_iter().zip(new_positions) {
            let element = self.step(&old.to_string(), &new.to_string());
            if element.is_wholly_sensitive() {
                found.push(element.difference(path.element(old)));
            } else {
                element.compare_block(&path.element(old), found);
            }
        }
    }
}

/// The positions of the elements of a list that the other list lacks.
fn positions_not_in(list: &Value, other: &Value) -> Vec<usize> {
    let others: foldhash::HashSet<_> = other.items().iter().collect();
    let mut positions = Vec::new();
    for (position, item) in list.items().iter().enumerate() {
        if !others.contains(item) {
            positions.push(position);
        }
    }
    positions
}

/// All that a plan changes in one object.
pub(super) struct Differences<'p> {
    all: Vec<Difference<'p>>,
    change: &'p Change<'p>,
}

impl<'p> Differences<'p> {
    pub fn of(change: &'p Change) -> Self {
        let mut all = Vec::new();
        Place::of(change).compare_block(&AttributePath::ROOT, &mut all);
        Self { all, change }
    }

    pub fn all(&self) -> &[Difference<'p>] {
        &self.all
    }

    /// What makes the plan do something. Nulls that become empty only ride along with a real
    /// change, and unknown values follow from the others.
    pub fn causes(&self) -> Vec<&Difference<'p>> {
        most_telling(self.all.iter().collect())
    }

    /// The values that the state has now, and that are unknown until the apply.
    pub fn becoming_unknown(&self) -> impl Iterator<Item = &Difference<'p>> {
        self.all
            .iter()
            .filter(|difference| difference.is_unknown && !difference.before.is_blank())
    }

    /// The paths that the plan says force a replacement. Each ends where a sensitive value begins.
    pub fn forcing_paths(&self) -> Vec<AttributePath<'static>> {
        let mut paths = BTreeSet::new();
        for steps in self.change.replace_paths.items() {
            let mut place = Place::of(self.change);
            let mut path = AttributePath::ROOT;
            for step in steps.items().iter().map_while(Value::scalar) {
                if place.is_wholly_sensitive() {
                    break;
                }
                place = place.step(step, step);
                path = path.child(step);
            }
            paths.insert(path);
        }
        paths.remove(&AttributePath::ROOT);
        paths.into_iter().collect()
    }

    /// The differences at or under a path, or in the map that holds it.
    pub fn at(&self, path: &AttributePath) -> Vec<&Difference<'p>> {
        let overlaps = |difference: &&Difference| {
            difference.path.is_within(path) || path.is_within(&difference.path)
        };
        most_telling(self.all.iter().filter(overlaps).collect())
    }
}

fn most_telling<'d, 'p>(mut differences: Vec<&'d Difference<'p>>) -> Vec<&'d Difference<'p>> {
    let most = differences
        .iter()
        .map(|difference| difference.weight())
        .min();
    differences.retain(|difference| Some(difference.weight()) == most);
    differences
}
