//! Makes references follow the blocks and attributes that are renamed.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use hcl_edit::Span;
use hcl_edit::expr::{Expression, Traversal, TraversalOperator};

use super::draft::{ModuleDraft, Need, TypeFacts};
use crate::config::expressions::{dotted_name, each_reference, each_result, leading_names};
use crate::config::{BlockName, Change, Item};
use crate::diagnostics::Code;
use crate::path::AttributePath;
use crate::provider::arguments::History;
use crate::provider::reviewed::{Conversion, Move};
use crate::schema::Type;

/// A block that no longer has the name by which references know it.
pub(super) struct Renamed {
    old: String,
    fate: Fate,
}

enum Fate {
    Name(String),
    /// It has this name, and an instance for each member of a set.
    Repeated(String),
    /// The state has forgotten it. This is its index.
    Forgotten(usize),
}

/// A provider configuration is referred to with no word before its name.
fn as_reference(name: BlockName) -> String {
    name.dotted().trim_prefix("provider.").to_owned()
}

impl Renamed {
    pub fn new(old: BlockName, new: BlockName) -> Self {
        Self {
            old: as_reference(old),
            fate: Fate::Name(as_reference(new)),
        }
    }

    pub fn repeated(old: BlockName, new: BlockName) -> Self {
        Self {
            old: as_reference(old),
            fate: Fate::Repeated(as_reference(new)),
        }
    }

    pub fn forgotten(index: usize, name: BlockName) -> Self {
        Self {
            old: name.dotted(),
            fate: Fate::Forgotten(index),
        }
    }
}

/// One reference that must change.
struct Found {
    /// The top-level block that holds it.
    block: usize,
    position: Option<crate::diagnostics::Position>,
    summary: String,
    /// Its new text, if there is no doubt of it.
    splice: Option<(Range<usize>, String)>,
}

struct Search<'s> {
    renamed: HashMap<&'s str, &'s Fate>,
    /// By the name that each resource has in the file.
    facts: HashMap<(&'s str, &'s str), &'s TypeFacts>,
    found: Vec<Found>,
    /// The forgotten blocks that others refer to, and those that `import` blocks do.
    still_used: HashSet<usize>,
    imported: HashSet<usize>,
    block: usize,
    top: &'s Item,
}

/// `facts` has an entry for each top-level block.
pub(super) fn run(
    draft: &mut ModuleDraft,
    renamed: &[Renamed],
    facts: &[Option<std::rc::Rc<TypeFacts>>],
) {
    let module = draft.module;
    let Some(first) = module.blocks.first() else {
        return;
    };
    let labels = module
        .blocks
        .iter()
        .map(|block| (block.label(0), block.label(1)));
    let mut search = Search {
        renamed: renamed
            .iter()
            .map(|renamed| (&*renamed.old, &renamed.fate))
            .collect(),
        facts: labels
            .zip(facts)
            .filter_map(|(labels, facts)| Some((labels, facts.as_deref()?)))
            .collect(),
        found: Vec::new(),
        still_used: HashSet::default(),
        imported: HashSet::default(),
        block: 0,
        top: first,
    };
    let forgotten: Vec<_> = renamed
        .iter()
        .filter_map(|renamed| match renamed.fate {
            Fate::Forgotten(index) => Some(index),
            _ => None,
        })
        .collect();
    for (index, top) in module.blocks.iter().enumerate() {
        // `moved` and `removed` blocks speak of the past.
        if !["moved", "removed"].contains(&&*top.name) {
            search.block = index;
            search.top = top;
            draft
                .block(index)
                .each_argument(&mut |argument| search.argument(argument));
        }
    }
    for found in search.found {
        let need = Need::new(
            Code::ArgumentChanged,
            "what this refers to has changed",
            found.summary,
        )
        .at(found.position);
        match (found.splice, &module.blocks[found.block].place) {
            (Some((range, text)), Some(place)) => {
                draft.block_mut(found.block);
                draft.structure.splice(&place.file, range, text);
                draft.note(found.block, need);
            }
            _ => draft.leave(found.block, need, "nothing takes its place just as it is"),
        }
    }
    for index in forgotten {
        if search.imported.contains(&index) {
            continue;
        }
        let block = &module.blocks[index];
        let summary = format!("remove `{}`", BlockName::of(block).dotted());
        let reason = "the state no longer has this, so a plan would create it again";
        let need = Need::new(Code::ArgumentChanged, reason, summary).at(block.position());
        if search.still_used.contains(&index) {
            draft.leave(index, need, "other blocks refer to it");
        } else if draft.block(index).change != Change::Removed {
            draft.block_mut(index).change = Change::Removed;
            draft.note(index, need);
        }
    }
}

/// The part of a reference that its first names take.
fn span_of_names(traversal: &Traversal, count: usize) -> Option<Range<usize>> {
    Some(traversal.expr.span()?.start..traversal.operators.get(count - 2)?.span()?.end)
}

impl Search<'_> {
    fn push(&mut self, argument: &Item, summary: String, splice: Option<(Range<usize>, String)>) {
        let position = argument.position().or_else(|| self.top.position());
        self.found.push(Found {
            block: self.block,
            position,
            summary,
            splice,
        });
    }

    fn argument(&mut self, argument: &Item) {
        let Some(expression) = argument.value().and_then(|value| value.inner()) else {
            return;
        };
        match &*argument.name {
            "ignore_changes" => {
                self.ignored(argument, expression);
                return;
            }
            "depends_on" | "provider" => each_result(expression, &mut |quoted| {
                self.block_name(argument, quoted.as_str().unwrap_or_default(), quoted.span());
            }),
            _ => {}
        }
        each_reference(expression, &mut |reference| {
            self.reference(argument, reference)
        });
    }

    fn reference(&mut self, argument: &Item, reference: &Traversal) {
        let mut names = leading_names(reference);
        let (Some(first), Some(second)) = (names.next(), names.next()) else {
            return;
        };
        if !self.renamed.is_empty() {
            let count = if first == "data" { 3 } else { 2 };
            let name = leading_names(reference)
                .take(count)
                .collect::<Vec<_>>()
                .join(".");
            self.block_name(argument, &name, span_of_names(reference, count));
        }
        let (resource, after_name) = match first {
            "self" => ((self.top.label(0), self.top.label(1)), 0),
            _ => ((first, second), 1),
        };
        let attribute =
            reference.operators[after_name..]
                .iter()
                .find_map(|operator| match operator.value() {
                    TraversalOperator::GetAttr(name) => Some(name),
                    _ => None,
                });
        if let (Some(facts), Some(attribute)) = (self.facts.get(&resource).copied(), attribute) {
            self.attribute(argument, facts, attribute.as_str(), attribute.span());
        }
    }

    fn block_name(&mut self, argument: &Item, name: &str, span: Option<Range<usize>>) {
        match self.renamed.get(name).copied() {
            Some(Fate::Forgotten(index)) if self.top.name == "import" => {
                self.imported.insert(*index);
            }
            Some(Fate::Forgotten(index)) => {
                let own_name = BlockName::of(self.top).dotted();
                if !matches!(self.renamed.get(&*own_name), Some(Fate::Forgotten(_))) {
                    self.still_used.insert(*index);
                }
            }
            Some(Fate::Repeated(new)) if argument.name != "depends_on" => {
                self.push(
                    argument,
                    format!("refer to one instance of `{new}` in place of `{name}`"),
                    None,
                );
            }
            Some(Fate::Name(new) | Fate::Repeated(new)) => {
                let splice = span.map(|span| (span, new.clone()));
                self.push(
                    argument,
                    format!("refer to `{new}` in place of `{name}`"),
                    splice,
                );
            }
            None => {}
        }
    }

    fn attribute(
        &mut self,
        argument: &Item,
        facts: &TypeFacts,
        name: &str,
        span: Option<Range<usize>>,
    ) {
        let Some(history) = facts
            .arguments
            .get(name)
            .filter(|history| history.in_release(facts.planned).is_none())
        else {
            return;
        };
        match new_place(facts, name) {
            Some((new, conversion)) => {
                let text = match conversion {
                    Conversion::None | Conversion::OnlyOne => spelled(facts, history, new),
                    _ => None,
                };
                self.push(
                    argument,
                    format!("refer to `{new}` in place of `{name}`"),
                    span.zip(text),
                );
            }
            None => self.push(
                argument,
                format!("do without `{name}`, which the provider no longer has"),
                None,
            ),
        }
    }

    /// `ignore_changes` names the block's own arguments.
    fn ignored(&mut self, argument: &Item, list: &Expression) -> Option<()> {
        let facts = *self.facts.get(&(self.top.label(0), self.top.label(1)))?;
        for entry in list.as_array()? {
            let Some(name) = dotted_name(entry) else {
                continue;
            };
            let first = name.split('.').next()?;
            let history = facts.arguments.get(first);
            if history.is_none_or(|history| history.in_release(facts.planned).is_some()) {
                continue;
            }
            match new_place(facts, first) {
                Some((new, _)) => {
                    let is_whole = matches!(entry, Expression::Variable(_) | Expression::String(_))
                        && first == name;
                    let text = new.names().collect::<Vec<_>>().join("[0].");
                    let splice = match entry.span() {
                        Some(span) if is_whole => Some((span, text)),
                        _ => None,
                    };
                    self.push(
                        argument,
                        format!("ignore `{new}` in place of `{first}`"),
                        splice,
                    );
                }
                None => self.push(
                    argument,
                    format!("take `{first}` out of ignore_changes"),
                    None,
                ),
            }
        }
        Some(())
    }
}

fn new_place<'f>(
    facts: &'f TypeFacts,
    name: &str,
) -> Option<(&'f AttributePath<'static>, &'f Conversion)> {
    facts.reviewed.moves.iter().find_map(|step| match step {
        Move::Moved {
            old,
            new,
            conversion,
            ..
        } if old.as_str() == name => Some((new, conversion)),
        _ => None,
    })
}

/// The new place as a reference spells it, if that gives the value that the old one did.
fn spelled(facts: &TypeFacts, old: &History, new: &AttributePath) -> Option<String> {
    let was_list = old
        .all()
        .next()
        .is_some_and(|former| former.ty.is_sequence());
    let mut path = AttributePath::ROOT;
    let mut text = String::new();
    for name in new.names() {
        path = path.child(name);
        text.push_str(name);
        let ty = &facts.arguments.in_release(&path, facts.planned)?.ty;
        let is_last = path == *new;
        match ty {
            _ if is_last && ty.is_sequence() == was_list => {}
            Type::List(_) if is_last => text.push_str("[0]"),
            Type::List(_) => text.push_str("[0]."),
            _ => return None,
        }
    }
    Some(text)
}
