//! The repair stage: counters that agree with their elements, and no values that no provider can read.

use std::borrow::Cow;

use crate::finding::{Code, Finding};
use crate::flatmap::{Branch, Draft, FlatMap, Node, Shape, is_count, names};
use crate::json::joined;
use crate::record::{Cause, Record, Stage};
use crate::schema::Type;
use crate::schema::typing::{Layout, is_list_of_blocks, is_one_empty_block, layout};
use crate::state::{UNKNOWN, is_set};

/// Something wrong at one path of a flat map.
#[derive(Debug, PartialEq)]
pub(crate) enum Fault {
    /// The counter must be `sign` with this count. `stored` is what it said, if it disagrees.
    Counter {
        sign: &'static str,
        count: usize,
        stored: Stored,
        stray: bool,
    },
    /// The placeholder for a value that was not known yet. `key` is the path or one of its counters.
    Unknown { key: String },
    /// `""` for a number or boolean.
    Blank,
    /// A value under the key that a block's counter would have.
    Misplaced,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Stored {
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
        for sign in ["#", "%"] {
            let is_odd = |value: &str| !is_count(value) && !block.key("").is_empty();
            if block.counter(sign).is_some_and(is_odd) {
                self.faults.push((block.key(sign), Fault::Misplaced));
            }
        }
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
                .unwrap_or(crate::schema::infer_entries(branch).len());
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
                Ok(stored) if stored == count as u64 => Stored::Agrees,
                Ok(stored) => Stored::Count(stored),
                Err(_) => Stored::NotANumber,
            },
            None if sign == "%" && !self.maps_have_counters => Stored::Agrees,
            None => Stored::Missing,
        };
        // A second counter that says something else is dropped too, which must not go unsaid.
        let stored = match stray.map(str::parse::<u64>) {
            Some(Ok(other)) if stored == Stored::Agrees && other != count as u64 => {
                Stored::Count(other)
            }
            Some(Err(_)) if stored == Stored::Agrees => Stored::NotANumber,
            _ => stored,
        };
        if stored != Stored::Agrees || own.is_none() || stray.is_some() {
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

impl Fault {
    /// The finding for a fault that is more than a matter of spelling.
    pub fn finding(&self, path: &str) -> Option<Finding> {
        let finding = match self {
            Self::Counter { count, stored, .. } => {
                let says = match stored {
                    Stored::Agrees => return None,
                    Stored::Missing => "there is no counter".to_owned(),
                    Stored::Count(stored) => format!("the counter says {stored}"),
                    Stored::NotANumber => "the counter is not a count".to_owned(),
                };
                let elements = crate::report::counted(*count, "element");
                Finding::new(
                    Code::CounterMismatch,
                    format!(
                        "{says}, but the state holds {elements}; the upgrade goes by the elements"
                    ),
                )
            }
            Self::Unknown { .. } => unknown_value(),
            Self::Misplaced => Finding::new(
                Code::CounterMismatch,
                "this key is a counter, but its value is not a count; it is left out",
            ),
            Self::Blank => Finding::new(
                Code::BlankValue,
                "\"\" stands for a number or boolean; the upgrade makes it null",
            ),
        };
        Some(finding.on(path))
    }
}

pub(super) fn unknown_value() -> Finding {
    Finding::new(
        Code::UnknownValue,
        "the value was never stored, only the placeholder for \"not known yet\"; it is null until a refresh",
    )
}

/// What is repaired beside counters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Nothing: Terraform 0.11 reads the rest as it is.
    Counters,
    /// Placeholders too, which a step would take for values.
    Placeholders,
    Everything,
}

impl Scope {
    fn covers(self, fault: &Fault) -> bool {
        match fault {
            Fault::Counter { .. } => true,
            Fault::Unknown { .. } => self != Self::Counters,
            Fault::Blank | Fault::Misplaced => self == Self::Everything,
        }
    }
}

/// Returns whether there was anything to repair.
pub(super) fn repair(
    flat: &mut Cow<FlatMap>,
    body: Option<&Type>,
    format: u8,
    scope: Scope,
    record: &mut Record,
) -> bool {
    let mut faults = faults(flat, body, format);
    faults.retain(|(_, fault)| scope.covers(fault));
    if faults.is_empty() {
        return false;
    }
    // Counters first: removing a value then recounts its collection, with no second finding.
    let (mut counters, mut reported) = (Draft::new(flat), foldhash::HashSet::default());
    let mut removals = Vec::new();
    for (path, fault) in &faults {
        record.findings.extend(fault.finding(path));
        match fault {
            Fault::Counter {
                sign,
                count,
                stored,
                stray,
            } => {
                counters.set_public(&format!("{path}.{sign}"), count.to_string());
                if *stray {
                    counters
                        .remove_leaf(&format!("{path}.{}", if *sign == "#" { "%" } else { "#" }));
                }
                reported.extend((*stored != Stored::Agrees).then_some(&**path));
            }
            Fault::Unknown { key } => removals.push(key),
            Fault::Blank | Fault::Misplaced => removals.push(path),
        }
        if !matches!(fault, Fault::Counter { .. }) {
            record
                .unknown
                .push(names(path).collect::<Vec<_>>().join("."));
        }
    }
    record.unknown.sort();
    record.respelled = true;
    let (counted, mut edits) = counters.finish(flat, false);
    edits.retain(|edit| reported.contains(&edit.path[..edit.path.len() - ".#".len()]));
    *flat = Cow::Owned(counted);

    if !removals.is_empty() {
        let mut values = Draft::new(flat);
        removals.into_iter().for_each(|key| values.remove_leaf(key));
        let (cleaned, removed) = values.finish(flat, true);
        edits.extend(removed);
        *flat = Cow::Owned(cleaned);
    }
    edits.into_iter().for_each(|edit| {
        record.edit(
            Cause::new(Stage::Repair, "repair counters and placeholders"),
            edit,
        )
    });
    true
}

/// Moves the members of each list to the indexes 0, 1, 2. A provider that is given flat attributes
/// reads only those, so a set that became a list would lose every member. Returns whether any moved.
pub(super) fn renumber_lists(flat: &mut Cow<FlatMap>, body: &Type, record: &mut Record) -> bool {
    fn collect(block: Branch, target: &str, ty: &Type, moves: &mut Vec<(String, String)>) {
        // A list with a key that is no index has no known order, and is left as it is.
        let is_list = matches!(ty, Type::List(_)) && block.is_indexed();
        let members = if is_list {
            block.members()
        } else {
            block.children().collect()
        };
        // In damaged data one key can have both a value and keys under it. They move together.
        let mut positions = foldhash::HashMap::default();
        for (name, node) in members {
            let next = positions.len();
            let position = *positions.entry(name).or_insert(next);
            let (inner, to) = match ty {
                Type::List(element) if is_list => {
                    (Some(&**element), joined(target, &position.to_string()))
                }
                Type::Set(element) => (Some(&**element), joined(target, name)),
                Type::Object(_) => (ty.field(name).map(|field| &field.ty), joined(target, name)),
                _ => (None, joined(target, name)),
            };
            let from = block.key(name);
            if let (Node::Branch(branch), Some(inner)) = (node, inner) {
                collect(branch, &to, inner, moves);
            }
            // Inner moves come first, so this one takes only what is left.
            if from != to {
                moves.push((from, to));
            }
        }
    }
    let mut moves = Vec::new();
    collect(flat.root(), "", body, &mut moves);
    let any_moves = !moves.is_empty();
    if any_moves {
        let mut draft = Draft::new(flat);
        draft.rename_all(moves);
        let (renumbered, edits) = draft.finish(flat, false);
        *flat = Cow::Owned(renumbered);
        record.steps.push((
            Cause::new(
                Stage::Rewrite,
                "number the members of lists, so that the provider finds them",
            ),
            edits,
        ));
    }
    any_moves
}
