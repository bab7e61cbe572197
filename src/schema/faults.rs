//! What is wrong in a flat map: counters that disagree, and values that no provider can read.

use super::Type;
use super::finder::FieldFinder;
use super::typing::{Layout, is_list_of_blocks, is_one_empty_block, layout};
use crate::flatmap::{Branch, FlatMap, Node, Shape, UNKNOWN, is_set};

/// Something wrong at one path of a flat map.
#[derive(Debug, PartialEq)]
pub(crate) enum Fault {
    /// The counter must be `sign` with this count. `stored` is what it said, if it disagrees.
    Counter {
        sign: &'static str,
        count: usize,
        stored: StoredCount,
        stray: bool,
    },
    /// The placeholder for a value that was not known yet. `key` is the path or one of its counters.
    Unknown { key: String },
    /// `""` for a number or boolean.
    Blank,
}

#[derive(Debug, PartialEq)]
pub(crate) enum StoredCount {
    /// The count is right, or the format had no such counter yet.
    Agrees,
    Missing,
    Count(u64),
    NotANumber,
}

struct Survey {
    faults: Vec<(String, Fault)>,
    /// Maps gained counters in the course of format 1.
    maps_have_counters: bool,
}

/// Every fault, with its path. The schema decides between map, list and set where it names the path.
pub(crate) fn faults(flat: &FlatMap, body: Option<&Type>, format: u8) -> Vec<(String, Fault)> {
    let mut survey = Survey {
        faults: Vec::new(),
        maps_have_counters: format > 1,
    };
    survey.fields(flat.root(), body);
    survey.faults
}

impl Survey {
    fn fields(&mut self, block: Branch, ty: Option<&Type>) {
        let fields = ty.map_or_default(Type::fields);
        let mut finder = FieldFinder::new(fields);
        for (name, node) in block.children() {
            // Most values are sound strings, and need no look at the schema.
            if matches!(node, Node::Leaf(text) if is_set(text)) {
                finder.skip();
                continue;
            }
            let ty = finder.position(name).map(|position| &fields[position].ty);
            self.node(block, name, node, ty);
        }
    }

    fn node(&mut self, parent: Branch, name: &str, node: Node, ty: Option<&Type>) {
        match node {
            Node::Leaf(UNKNOWN) => {
                let key = parent.key(name);
                self.faults.push((key.clone(), Fault::Unknown { key }));
            }
            Node::Leaf("") if matches!(ty, Some(Type::Number | Type::Bool)) => {
                self.faults.push((parent.key(name), Fault::Blank));
            }
            Node::Leaf(_) => {}
            Node::Branch(branch) => self.branch(name, branch, ty),
        }
    }

    fn branch(&mut self, name: &str, branch: Branch, ty: Option<&Type>) {
        match ty {
            // Many collections are empty, and need no closer look.
            Some(Type::List(_) | Type::Set(_)) if branch.is_only_a_count_of_none("#") => {}
            Some(Type::Map(_)) if branch.is_only_a_count_of_none("%") => {}
            Some(Type::Object(_)) => self.fields(branch, ty),
            Some(Type::Map(element)) if !is_list_of_blocks(branch) => {
                self.map(branch, Some(element))
            }
            Some(sequence) if sequence.is_sequence() => match layout(branch, sequence) {
                Layout::Elements => self.sequence(branch, ty),
                Layout::OneBlock => self.fields(branch, ty),
                Layout::Foreign => self.map(branch, None),
            },
            _ if branch.shape() == Shape::Sequence => self.sequence(branch, None),
            None if self.may_be_single_block(name, branch) => self.fields(branch, None),
            _ => self.map(branch, None),
        }
    }

    /// Keys with no schema and no counter may be a block. At the top level, only `timeouts` is one.
    fn may_be_single_block(&self, name: &str, branch: Branch) -> bool {
        if !self.maps_have_counters || branch.has_counter() {
            return false;
        }
        let is_nested = branch.path() != name;
        is_nested || name == "timeouts"
    }

    fn sequence(&mut self, branch: Branch, ty: Option<&Type>) {
        let element = ty.and_then(Type::element);
        let mut count = 0;
        for (key, member) in branch.children() {
            count += 1;
            match member {
                Node::Branch(block) if element.is_none() && !block.has_counter() => {
                    self.fields(block, None)
                }
                _ => self.node(branch, key, member, element),
            }
        }
        let has_empty_block = || match ty {
            Some(ty) => is_one_empty_block(branch, ty),
            None => branch.counter("#") == Some("1"),
        };
        if count > 0 || !has_empty_block() {
            self.counter(branch, Shape::Sequence, count);
        }
    }

    fn map(&mut self, branch: Branch, element: Option<&Type>) {
        let mut count = 0;
        for (key, text) in branch.pairs() {
            count += 1;
            self.node(branch, key, Node::Leaf(text), element);
        }
        // Only a schema can say that a dot is part of a key. Without one, a collection in the map is one entry.
        let has_scalars = matches!(element, Some(Type::String | Type::Number | Type::Bool));
        if !has_scalars && branch.pairs().any(|(key, _)| key.contains('.')) {
            let possible = branch.children().count()..=count;
            let stored = branch.counter("%").or(branch.counter("#"));
            count = match stored.map(str::parse) {
                Some(Ok(stored)) if possible.contains(&stored) => stored,
                _ => super::infer_entries(branch).len(),
            };
        }
        self.counter(branch, Shape::Map, count);
    }

    /// Checks the counters of a collection that has `count` members.
    fn counter(&mut self, branch: Branch, shape: Shape, count: usize) {
        let counters = Counters::of(branch, shape);
        let first = counters.own.or(counters.stray);
        if first == Some(UNKNOWN) && count == 0 {
            for sign in counters.signs() {
                let key = branch.key(sign);
                self.faults
                    .push((branch.path().to_owned(), Fault::Unknown { key }));
            }
            return;
        }

        let mut stored = match first {
            Some(text) => StoredCount::of(text, count),
            None if shape == Shape::Map && !self.maps_have_counters => StoredCount::Agrees,
            None => StoredCount::Missing,
        };
        // A second counter that says something else is dropped too, which must not go unsaid.
        if stored == StoredCount::Agrees
            && let Some(text) = counters.stray
        {
            stored = StoredCount::of(text, count);
        }
        if stored != StoredCount::Agrees || counters.own.is_none() || counters.stray.is_some() {
            let fault = Fault::Counter {
                sign: counters.own_sign,
                count,
                stored,
                stray: counters.stray.is_some(),
            };
            self.faults.push((branch.path().to_owned(), fault));
        }
    }
}

impl StoredCount {
    fn of(text: &str, count: usize) -> Self {
        match text.parse::<u64>() {
            Ok(stored) if stored == count as u64 => Self::Agrees,
            Ok(stored) => Self::Count(stored),
            Err(_) => Self::NotANumber,
        }
    }
}

/// What the counters of one collection say.
struct Counters<'f> {
    own_sign: &'static str,
    own: Option<&'f str>,
    stray_sign: &'static str,
    /// The counter of the other shape, which the collection should not have.
    stray: Option<&'f str>,
}

impl<'f> Counters<'f> {
    fn of(branch: Branch<'f>, shape: Shape) -> Self {
        let (own_sign, stray_sign) = match shape {
            Shape::Sequence => ("#", "%"),
            Shape::Map => ("%", "#"),
        };
        let mut stray = branch.counter(stray_sign);
        if stray.is_some() && shape == Shape::Map && branch.hash_is_key() {
            stray = None;
        }
        Self {
            own_sign,
            own: branch.counter(own_sign),
            stray_sign,
            stray,
        }
    }

    /// The signs of those that are there.
    fn signs(&self) -> Vec<&'static str> {
        let mut signs = Vec::new();
        if self.own.is_some() {
            signs.push(self.own_sign);
        }
        if self.stray.is_some() {
            signs.push(self.stray_sign);
        }
        signs
    }
}
