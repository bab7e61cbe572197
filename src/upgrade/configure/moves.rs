//! Renames, moves and removes the arguments of one resource block, as `reviewed.txt` declares.

use super::draft::{ModuleDraft, Need, TypeFacts};
use super::shapes::{self, Uncertain};
use crate::config::{Change, Item, Route, constant};
use crate::diagnostics::{Code, Diagnostic, message};
use crate::path::AttributePath;
use crate::provider::arguments::{Argument, WhenUnset};
use crate::provider::reviewed::{Condition, Conversion, Move, Split};

pub(super) fn run(draft: &mut ModuleDraft, index: usize, facts: &TypeFacts) {
    let mut mover = Mover {
        draft,
        index,
        facts,
    };
    for step in &facts.reviewed.moves {
        match step {
            Move::Moved {
                old,
                new,
                conversion,
                when,
            } if mover.meets(*when) => mover.move_all(old, new, conversion),
            Move::Moved { .. } => {}
            Move::Dropped(path) => drop(mover.remove_all(path)),
            Move::Split(split) => mover.split(split),
            // Its new value comes from the state.
            Move::Made { .. } => {}
        }
    }
    if let Some(block) = mover.draft.structure.blocks.get_mut(&index) {
        remove_emptied(block, &AttributePath::ROOT, facts);
    }
}

struct Mover<'m, 'c> {
    draft: &'m mut ModuleDraft<'c>,
    index: usize,
    facts: &'m TypeFacts,
}

/// One move, inside one of the blocks that hold both its places.
struct Transfer<'t> {
    holder: Route,
    /// The names that lead from the holder to each place.
    old: &'t [&'t str],
    new: &'t [&'t str],
}

impl Mover<'_, '_> {
    fn top(&self) -> &Item {
        self.draft.block(self.index)
    }

    /// Only a value that is written out holds for every object of the block.
    fn meets(&self, condition: Option<Condition>) -> bool {
        condition.is_none_or(|condition| {
            let argument = self.top().find(condition.argument);
            let value = argument.and_then(Item::expression).and_then(constant);
            value.is_some_and(|value| value.as_str() == Some(condition.value))
        })
    }

    fn item_mut(&mut self, route: &Route) -> Option<&mut Item> {
        route.of_mut(self.draft.block_mut(self.index))
    }

    fn mark(&mut self, routes: &[Route], change: &Change) {
        for route in routes {
            if let Some(item) = self.item_mut(route) {
                item.change = change.clone();
            }
        }
    }

    /// The items at the end of some names, from one block down.
    fn items_under(&self, holder: Route, names: &[&str]) -> Vec<Route> {
        let Some((last, blocks)) = names.split_last() else {
            return Vec::new();
        };
        let top = self.top();
        let mut routes = vec![holder];
        for name in blocks {
            routes = routes
                .iter()
                .flat_map(|route| route.blocks(top, name))
                .collect();
        }
        let items = |route: &Route| {
            let found = route.of(top).find_all(last);
            found.map(|(at, _)| route.child(at)).collect::<Vec<_>>()
        };
        routes.iter().flat_map(items).collect()
    }

    fn move_all(&mut self, old: &AttributePath, new: &AttributePath, conversion: &Conversion) {
        let is_set = old
            .names()
            .next()
            .is_some_and(|first| self.top().find(first).is_some());
        let TypeFacts {
            arguments, planned, ..
        } = self.facts;
        let is_due = is_set
            && (old == new || self.facts.refuses(old) || self.is_block_now(old))
            && arguments.is_settable(new, *planned);
        if !is_due {
            return;
        }
        let Some(target) = arguments.in_release(new, *planned) else {
            return;
        };
        let former = arguments.at(old).and_then(|history| history.all().next());
        let old_names: Vec<_> = old.names().collect();
        let new_names: Vec<_> = new.names().collect();
        let shared = old.shared_blocks(new);
        let shared_path = AttributePath::of_steps(&old_names[..shared]);
        for holder in self.top().routes_to(&shared_path) {
            let transfer = Transfer {
                holder,
                old: &old_names[shared..],
                new: &new_names[shared..],
            };
            let found = self.items_under(transfer.holder.clone(), transfer.old);
            let items: Vec<_> = found
                .iter()
                .map(|route| route.of(self.top()).clone())
                .collect();
            if old == new && !target.is_block {
                self.write_as_value(old, &found, target);
                continue;
            }
            // Under one name, only a value is still in the old shape.
            let Some(first) = items
                .first()
                .filter(|first| old != new || !first.is_block())
            else {
                continue;
            };
            let summary = if old == new {
                format!("write `{old}` as blocks")
            } else {
                format!("change `{old}` to `{new}`")
            };
            let need = Need::of_argument(old, summary).at(first.position());
            let converted = self
                .check(&transfer)
                .and_then(|()| shapes::converted(items, conversion, former, target));
            match converted {
                Ok(mut items) => {
                    // An empty value is no reason to add a block, which a plan would then create.
                    if transfer.new.len() > 1 {
                        items.retain(|item| !is_written_blank(item));
                    }
                    self.transfer(&transfer, &found, items);
                    self.draft.note(self.index, need);
                }
                Err(why) => {
                    self.mark(&found, &Change::Stuck);
                    self.draft.leave(self.index, need, why);
                }
            }
        }
    }

    /// Whether a top-level argument is set whose name the provider has since given to a block.
    fn is_block_now(&self, path: &AttributePath) -> bool {
        let argument = self.facts.arguments.in_release(path, self.facts.planned);
        let item = self.top().find(path.as_str());
        argument.is_some_and(|argument| argument.is_block)
            && item.is_some_and(|item| !item.is_block())
    }

    /// Turns the blocks of one name into an argument: an object, or a list of them.
    fn write_as_value(
        &mut self,
        path: &AttributePath,
        found: &[Route],
        target: &Argument,
    ) -> Option<()> {
        let blocks: Vec<_> = found
            .iter()
            .map(|route| route.of(self.top()).clone())
            .collect();
        let first = blocks.first().filter(|first| first.is_block())?;
        let need = Need::of_argument(path, format!("write `{path}` as a value, not as a block"))
            .at(first.position());
        let is_plain = |block: &Item| {
            block.is_block() && !block.is_dynamic() && !block.items().iter().any(Item::is_block)
        };
        let is_list = target.ty.is_sequence();
        if !blocks.iter().all(is_plain) || !is_list && blocks.len() > 1 {
            self.mark(found, &Change::Stuck);
            self.draft.leave(
                self.index,
                need,
                "it is dynamic, repeated or has blocks in it",
            );
            return None;
        }
        if is_list {
            self.mark(found, &Change::Left);
            *self.item_mut(&found[0])? = Item {
                change: Change::AsList,
                ..Item::block(path.last(), blocks)
            };
        } else {
            self.mark(found, &Change::AsObject);
        }
        self.draft.note(self.index, need);
        Some(())
    }

    /// Each block on the way to either place must be the only one of its name, and the new place free.
    fn check(&self, transfer: &Transfer) -> Result<(), Uncertain> {
        for names in [transfer.old, transfer.new] {
            for depth in 1..names.len() {
                match &self.items_under(transfer.holder.clone(), &names[..depth])[..] {
                    [] => {}
                    [only]
                        if only.of(self.top()).is_block() && !only.of(self.top()).is_dynamic() => {}
                    _ => {
                        return Err("a block around it is repeated, dynamic or written as a value");
                    }
                }
            }
        }
        let is_taken = transfer.old != transfer.new
            && !self
                .items_under(transfer.holder.clone(), transfer.new)
                .is_empty();
        if is_taken {
            Err("the block sets both")
        } else {
            Ok(())
        }
    }

    fn transfer(
        &mut self,
        transfer: &Transfer,
        found: &[Route],
        mut items: Vec<Item>,
    ) -> Option<()> {
        let (name, blocks) = transfer.new.split_last()?;
        for item in items.iter_mut().filter(|item| !item.is_dynamic()) {
            item.name = (*name).to_owned();
        }
        let stays = blocks.is_empty() && transfer.old.len() == 1;
        let are_the_same_items = !items.is_empty() && items.iter().all(|item| item.place.is_some());
        if stays && are_the_same_items {
            for (route, item) in found.iter().zip(items) {
                *self.item_mut(route)? = item;
            }
            return Some(());
        }
        self.mark(
            found,
            if are_the_same_items {
                &Change::Left
            } else {
                &Change::Removed
            },
        );
        if items.is_empty() {
            return Some(());
        }
        let mut block = self.item_mut(&transfer.holder)?;
        for name in blocks {
            let at = block.index_of(name).unwrap_or(block.items().len());
            let items = &mut block.body_mut()?.items;
            if at == items.len() {
                items.push(Item::block(name, Vec::new()));
            }
            block = &mut items[at];
        }
        for item in items {
            insert(
                &mut block.body_mut()?.items,
                Item {
                    change: Change::Arrived,
                    ..item
                },
            );
        }
        Some(())
    }

    /// Returns what was there.
    fn remove_all(&mut self, path: &AttributePath) -> Vec<Item> {
        let is_set = path
            .names()
            .next()
            .is_some_and(|first| self.top().find(first).is_some());
        if !is_set || !self.facts.refuses(path) {
            return Vec::new();
        }
        let names: Vec<_> = path.names().collect();
        let mut removed = Vec::new();
        for route in self.items_under(Route::default(), &names) {
            let item = route.of(self.top()).clone();
            if !holds_stuck(&item) {
                self.mark(&[route], &Change::Removed);
                let need = Need::of_argument(path, format!("remove `{path}`")).at(item.position());
                self.draft.note(self.index, need);
                removed.push(item);
            }
        }
        removed
    }

    fn split(&mut self, split: &Split) {
        let removed = self.remove_all(&split.old);
        let is_empty = |item: &&Item| {
            item.expression()
                .and_then(constant)
                .is_some_and(|value| value.is_zero())
        };
        // Where the import is mechanical, each object says what to do.
        if split.import.is_some() {
            return;
        }
        let Some(item) = removed.iter().find(|item| !is_empty(item)) else {
            return;
        };
        let mut diagnostic = leaves_management(split);
        diagnostic.position = item.position();
        self.draft.findings.push((Some(self.index), diagnostic));
    }
}

pub(in crate::upgrade) fn leaves_management(split: &Split) -> Diagnostic {
    let message = message!(
        "what this argument set is a resource of its own now. It stays as it is in the cloud, but Terraform \
         no longer manages it until you declare it as {} and import it",
        split.resource_type
    );
    Diagnostic::new(Code::LeavesManagement, message).on(split.old.clone())
}

fn is_written_blank(item: &Item) -> bool {
    let value = item.expression().and_then(constant);
    value.is_some_and(|value| value.is_blank())
}

fn holds_stuck(item: &Item) -> bool {
    item.change == Change::Stuck || item.items().iter().any(holds_stuck)
}

/// An argument goes after the last argument, and a block at the end.
fn insert(items: &mut Vec<Item>, item: Item) {
    let after_arguments = items
        .iter()
        .rposition(|other| !other.is_block())
        .map_or(0, |last| last + 1);
    let at = if item.is_block() {
        items.len()
    } else {
        after_arguments
    };
    items.insert(at, item);
}

/// Removes each block that has lost all its items, unless the empty block means something.
fn remove_emptied(block: &mut Item, path: &AttributePath, facts: &TypeFacts) {
    let Some(body) = block.body_mut() else { return };
    for inner in &mut body.items {
        if !inner.is_block() || !inner.is_present() {
            continue;
        }
        let path = path.child(&inner.name);
        remove_emptied(inner, &path, facts);
        let is_emptied = !inner.items().is_empty() && !inner.items().iter().any(Item::is_present);
        let argument = facts.arguments.in_release(&path, facts.planned);
        let means_nothing = argument.is_some_and(|argument| argument.when_unset == WhenUnset::Kept);
        if is_emptied && (means_nothing || facts.refuses(&path)) {
            inner.change = Change::Removed;
        }
    }
}
