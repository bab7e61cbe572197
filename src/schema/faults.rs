//! What is wrong in a flat map: counters that disagree, and values that no provider can read.

use super::Type;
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
        for (name, node) in block.children() {
            // Most values are sound strings, and need no look at the schema.
            if !matches!(node, Node::Leaf(text) if is_set(text)) {
                self.node(
                    block,
                    name,
                    node,
                    ty.and_then(|ty| ty.field(name)).map(|field| &field.ty),
                );
            }
        }
    }

    fn node(&mut self, parent: Branch, name: &str, node: Node, ty: Option<&Type>) {
        let path = || parent.key(name);
        match (node, ty) {
            (Node::Leaf(UNKNOWN), _) => self.faults.push((path(), Fault::Unknown { key: path() })),
            (Node::Leaf(""), Some(Type::Number | Type::Bool)) => {
                self.faults.push((path(), Fault::Blank))
            }
            (Node::Leaf(_), _) => {}
            (Node::Branch(branch), Some(Type::Object(_))) => self.fields(branch, ty),
            (Node::Branch(branch), Some(Type::Map(element))) if !is_list_of_blocks(branch) => {
                self.map(branch, Some(element))
            }
            (Node::Branch(branch), Some(sequence @ (Type::List(_) | Type::Set(_)))) => {
                match layout(branch, sequence) {
                    Layout::Elements => self.sequence(branch, ty),
                    Layout::OneBlock => self.fields(branch, ty),
                    Layout::Foreign => self.map(branch, None),
                }
            }
            (Node::Branch(branch), _) if branch.shape() == Shape::Sequence => {
                self.sequence(branch, None)
            }
            // With no counter either, this may well be a single block.
            (Node::Branch(branch), None)
                if self.maps_have_counters
                    && !branch.has_counter()
                    && (name == "timeouts" || branch.path() != name) =>
            {
                self.fields(branch, None);
            }
            (Node::Branch(branch), _) => self.map(branch, None),
        }
    }

    fn sequence(&mut self, branch: Branch, ty: Option<&Type>) {
        let mut count = 0;
        for (key, member) in branch.children() {
            count += 1;
            match (member, ty.and_then(Type::element)) {
                (Node::Branch(block), None) if !block.has_counter() => self.fields(block, None),
                (_, element) => self.node(branch, key, member, element),
            }
        }
        let one_empty_block = count == 0
            && ty.map_or(branch.counter("#") == Some("1"), |ty| {
                is_one_empty_block(branch, ty)
            });
        if !one_empty_block {
            self.counter(branch, ["#", "%"], count);
        }
    }

    fn map(&mut self, branch: Branch, element: Option<&Type>) {
        let mut count = 0;
        for (key, text) in branch.pairs() {
            count += 1;
            self.node(branch, key, Node::Leaf(text), element);
        }
        // Only a schema can say that a dot is part of a key. Without one, a collection in the map is one entry.
        if !matches!(element, Some(Type::String | Type::Number | Type::Bool))
            && branch.pairs().any(|(key, _)| key.contains('.'))
        {
            let stored = branch
                .counter("%")
                .or(branch.counter("#"))
                .and_then(|count| count.parse().ok());
            let fewest = branch.children().count();
            count = stored
                .filter(|stored| (fewest..=count).contains(stored))
                .unwrap_or(super::infer_entries(branch).len());
        }
        self.counter(branch, ["%", "#"], count);
    }

    fn counter(&mut self, branch: Branch, [sign, other]: [&'static str; 2], count: usize) {
        let own = branch.counter(sign);
        let stray = branch
            .counter(other)
            .filter(|_| sign == "#" || branch.pairs().all(|(key, _)| key != other));
        let stored = match own.or(stray) {
            Some(UNKNOWN) if count == 0 => {
                let keys = [own.and(Some(sign)), stray.and(Some(other))]
                    .into_iter()
                    .flatten();
                let fault = |sign| {
                    (
                        branch.path().to_owned(),
                        Fault::Unknown {
                            key: branch.key(sign),
                        },
                    )
                };
                return self.faults.extend(keys.map(fault));
            }
            Some(text) => match text.parse::<u64>() {
                Ok(stored) if stored == count as u64 => StoredCount::Agrees,
                Ok(stored) => StoredCount::Count(stored),
                Err(_) => StoredCount::NotANumber,
            },
            None if sign == "%" && !self.maps_have_counters => StoredCount::Agrees,
            None => StoredCount::Missing,
        };
        // A second counter that says something else is dropped too, which must not go unsaid.
        let stored = match stray.map(str::parse::<u64>) {
            Some(Ok(other)) if stored == StoredCount::Agrees && other != count as u64 => {
                StoredCount::Count(other)
            }
            Some(Err(_)) if stored == StoredCount::Agrees => StoredCount::NotANumber,
            _ => stored,
        };
        if stored != StoredCount::Agrees || own.is_none() || stray.is_some() {
            self.faults.push((
                branch.path().to_owned(),
                Fault::Counter {
                    sign,
                    count,
                    stored,
                    stray: stray.is_some(),
                },
            ));
        }
    }
}
