//! Keeps the names of blocks in step with the state: after flags, converted types and invalid output names.

use std::cell::OnceCell;

use foldhash::HashSet;
use hcl_edit::Span;

use super::draft::{ModuleDraft, Need, is_gone};
use super::references::Renamed;
use super::{Scopes, successors};
use crate::checks::names::{resources, valid_name};
use crate::config::expressions::{bare, each_result};
use crate::config::{BlockName, Change, Configuration, Content, Expr, Item, ModuleId};
use crate::decisions::{ANY_NAME, Forget};
use crate::diagnostics::Code;
use crate::json::Value;
use crate::provider::reviewed::ForEach;
use crate::registry;
use crate::state::{Address, ModulePath, Object, Quoted, Target, is_identifier};
use crate::upgrade::Options;

const FOLLOW_THE_STATE: &str =
    "the state has another name for this now, so a plan would replace it";

pub(super) struct Labeller<'l, 'c> {
    pub configuration: &'c Configuration,
    pub drafts: &'l mut [ModuleDraft<'c>],
    pub scopes: &'l Scopes<'c>,
    pub objects: &'l [Object<'l>],
    pub options: &'l Options,
    /// What the state has objects of, by module and name.
    pub in_use: OnceCell<HashSet<(ModuleId, String)>>,
    /// For each module, what references must follow.
    pub renamed: Vec<Vec<Renamed>>,
}

fn name_of<'a>(address: &'a Address) -> BlockName<'a> {
    BlockName::resource(address.mode, &address.resource_type, &address.name)
}

/// The block that a target is all of, and the module that holds it.
fn block_of(target: &Target) -> Option<(ModulePath, BlockName<'_>)> {
    match target {
        Target::Resource(address) => Some((address.module.clone(), name_of(address))),
        Target::Module(module) => {
            let (last, outer) = module.steps().split_last()?;
            Some((
                module.ancestor(outer.len()),
                BlockName::new("module", &last.name, ""),
            ))
        }
        Target::Provider {
            module,
            name,
            alias,
        } => Some((
            module.clone(),
            BlockName::new("provider", name, alias.as_ref()?),
        )),
        Target::Instance(_) => None,
    }
}

impl Labeller<'_, '_> {
    pub fn run(&mut self) {
        let options = self.options;
        for rename in &options.renames {
            self.follow_rename(&rename.old, &rename.new);
        }
        for Forget(target) in &options.forget {
            self.follow_forget(target);
        }
        for id in 0..self.drafts.len() {
            let module = self.drafts[id].module;
            for (index, _) in module.blocks_of("resource") {
                self.convert_type(id, index);
            }
            for (index, _) in module.blocks_of("output") {
                self.mend_output(id, index);
            }
        }
    }

    fn is_in_use(&self, id: ModuleId, name: BlockName) -> bool {
        let collect = || {
            let mut in_use = HashSet::default();
            for resource in resources(self.objects) {
                let Some(scope) = self.scopes.of(&resource[0]) else {
                    continue;
                };
                let address = &resource[0].address;
                in_use.insert((scope.module_id(), name_of(address).dotted()));
                for (caller, step) in scope.module_ids().zip(address.module.steps()) {
                    in_use.insert((caller, format!("module.{}", step.name)));
                }
            }
            in_use
        };
        self.in_use
            .get_or_init(collect)
            .contains(&(id, name.dotted()))
    }

    /// The module that both paths lead to. Only one does if a call on the way is renamed too.
    fn modules_of(&self, old: &ModulePath, new: &ModulePath) -> Vec<ModuleId> {
        if old.steps().iter().any(|step| step.name == ANY_NAME) {
            return if old == new {
                self.modules_at(old)
            } else {
                Vec::new()
            };
        }
        let id = |path| Some(self.configuration.scope(path)?.module_id());
        let id = match (id(old), id(new)) {
            (Some(old), Some(new)) => (old == new).then_some(old),
            (old_id, new_id) if old.steps().len() == new.steps().len() => old_id.or(new_id),
            _ => None,
        };
        id.into_iter().collect()
    }

    fn follow_rename(&mut self, old: &Target, new: &Target) -> Option<()> {
        let (old_module, old) = block_of(old)?;
        let (new_module, new) = block_of(new)?;
        if old.block_type == "provider" && old.first != new.first {
            return None;
        }
        for id in self.modules_of(&old_module, &new_module) {
            self.relabel(id, old, new);
        }
        Some(())
    }

    fn relabel(&mut self, id: ModuleId, old: BlockName, new: BlockName) -> Option<()> {
        let module = self.drafts[id].module;
        if module.index_of(new).is_some() {
            return None;
        }
        let index = module.index_of(old)?;
        let code = if old.first == new.first || old.block_type != "resource" {
            Code::ArgumentChanged
        } else {
            Code::TypeGone
        };
        let summary = format!("rename `{}` to `{}`", old.dotted(), new.dotted());
        let need = Need::new(code, FOLLOW_THE_STATE, summary).at(module.blocks[index].position());
        let is_shared = self.is_in_use(id, old);
        let draft = &mut self.drafts[id];
        if is_shared {
            draft.leave(index, need, "other objects of this block keep the old name");
            return None;
        }
        let for_each = match successors::declared(old.first) {
            Some(successor) if old.first != new.first => successor.for_each,
            _ => None,
        };
        let block = draft.block_mut(index);
        if block.name == "provider" {
            let alias = block.index_of("alias")?;
            block.body_mut()?.items[alias].content =
                Content::Value(Expr::Literal(Value::string(new.second.to_owned())));
        } else {
            block.labels = [new.first, new.second]
                .into_iter()
                .take(block.labels.len())
                .map(str::to_owned)
                .collect();
            block.change = Change::Relabelled;
        }
        if let Some(for_each) = &for_each {
            repeat_for_each(block, for_each);
            rename_members(draft, index, for_each);
        }
        draft.note(index, need);
        if draft.obstacle(index).is_none() {
            self.renamed[id].push(match for_each {
                Some(_) => Renamed::repeated(old, new),
                None => Renamed::new(old, new),
            });
        }
        Some(())
    }

    /// Gives a block the successor of its type, if the state's objects have it or there are none.
    fn convert_type(&mut self, id: ModuleId, index: usize) -> Option<()> {
        let draft = &self.drafts[id];
        if draft.block(index).change != Change::None {
            return None;
        }
        let block = &draft.module.blocks[index];
        let successor = successors::declared(block.label(0))?;
        let old = BlockName::of(block);
        let new = BlockName {
            first: successor.resource_type,
            ..old
        };
        let source = draft.source_for(block, self.options)?;
        let planned = self.options.additions().release(&source).planned;
        let is_due = self.options.patch
            && is_gone(registry::at(&source), old.first, planned)
            && successors::can_relabel(block, &successor);
        if self.is_in_use(id, old) || !is_due && !self.is_in_use(id, new) {
            return None;
        }
        self.relabel(id, old, new)
    }

    fn mend_output(&mut self, id: ModuleId, index: usize) -> Option<()> {
        let draft = &mut self.drafts[id];
        let name = draft.module.blocks[index].label(0);
        if is_identifier(name) {
            return None;
        }
        let valid = valid_name(name);
        let summary = format!("rename the output `{name}` to `{valid}`");
        let reason = "this name is not valid since Terraform 0.12";
        let need =
            Need::new(Code::ArgumentChanged, reason, summary).at(draft.block(index).position());
        let is_taken = |block: &Item| block.name == "output" && block.label(0) == valid;
        let written = draft.module.index_of(BlockName::new("output", &valid, ""));
        if written.is_some() || draft.structure.blocks.values().any(is_taken) {
            draft.leave(index, need, "another output has that name");
            return None;
        }
        let block = draft.block_mut(index);
        block.labels = vec![valid];
        block.change = Change::Relabelled;
        draft.note(index, need);
        Some(())
    }

    /// The modules at a path in which `*` is any call. A module that other calls use too is not among them.
    fn modules_at(&self, pattern: &ModulePath) -> Vec<ModuleId> {
        let mut ids = vec![0];
        for step in pattern.steps() {
            let calls = ids.iter().flat_map(|id| &self.drafts[*id].module.calls);
            let named = calls.filter(|(name, _)| step.name == ANY_NAME || **name == step.name);
            ids = named.map(|(_, id)| *id).collect();
            ids.sort_unstable();
            let has_no_other_caller =
                |run: &&[ModuleId]| run.len() == self.drafts[run[0]].module.callers;
            ids = ids
                .chunk_by(|a, b| a == b)
                .filter(has_no_other_caller)
                .map(|run| run[0])
                .collect();
        }
        ids
    }

    fn follow_forget(&mut self, target: &Target) -> Option<()> {
        // A plan only reads a data source again.
        let (module, pattern) = block_of(target).filter(|(_, name)| name.block_type != "data")?;
        let fits = |pattern: &str, name: &str| pattern == ANY_NAME || pattern == name;
        for id in self.modules_at(&module) {
            let module = self.drafts[id].module;
            let indexes: Vec<_> = if [pattern.first, pattern.second].contains(&ANY_NAME) {
                let blocks = module.blocks_of(pattern.block_type);
                let named = blocks.filter(|(_, block)| {
                    fits(pattern.first, block.label(0)) && fits(pattern.second, block.label(1))
                });
                named.map(|(index, _)| index).collect()
            } else {
                module.index_of(pattern).into_iter().collect()
            };
            for index in indexes {
                if !self.is_in_use(id, BlockName::of(&module.blocks[index])) {
                    self.renamed[id].push(Renamed::forgotten(
                        index,
                        BlockName::of(&module.blocks[index]),
                    ));
                }
            }
        }
        Some(())
    }
}

/// `services = X` becomes `for_each = toset(X)` and `service = each.value`.
fn repeat_for_each(block: &mut Item, for_each: &ForEach) -> Option<()> {
    let at = block.index_of(for_each.set)?;
    let items = &mut block.body_mut()?.items;
    let set = items[at].value()?.source()?.clone();
    let is_set = matches!(bare(&set), hcl_edit::expr::Expression::FuncCall(call) if call.name.name.as_str() == "toset");
    items[at].name = "for_each".to_owned();
    if !is_set {
        items[at].content = Content::Value(Expr::wrapped("toset(", &set, ")"));
    }
    items.insert(
        at + 1,
        Item::argument(for_each.argument, Expr::Text("each.value".to_owned())),
    );
    Some(())
}

/// Gives the members that are written out the names that the state's instances have.
fn rename_members(draft: &mut ModuleDraft, index: usize, for_each: &ForEach) -> Option<()> {
    let block = &draft.module.blocks[index];
    if block.obstacle().is_some() {
        return None;
    }
    let file = &block.place.as_ref()?.file;
    let successor = draft.block(index).label(0).to_owned();
    each_result(block.find(for_each.set)?.expression()?, &mut |member| {
        let old = member.as_str().unwrap_or_default();
        let new = successors::member_name(&successor, for_each, old);
        if new != old
            && let Some(span) = member.span()
        {
            draft.structure.splice(file, span, Quoted(new).to_string());
        }
    });
    Some(())
}
