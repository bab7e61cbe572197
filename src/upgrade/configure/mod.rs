//! What the upgrade of a state asks of its configuration.
//!
//! [`Setup`] first works out the edits that depend on no stored value, once for each module. Each
//! object then adds its [`Wish`]es for its own block, and `tally` keeps those that all share.

mod arguments;
mod conflicts;
mod draft;
mod labels;
mod located;
mod made;
mod moves;
mod pins;
mod references;
mod refusals;
mod requirements;
mod shapes;
pub(super) mod splits;
pub(super) mod successors;
mod tally;
pub(super) mod values;
mod written;

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;

pub(super) use draft::is_gone;
pub(super) use located::{Located, Scopes};
pub(super) use moves::leaves_management;
pub(super) use tally::RedactedWish;
pub(super) use values::Wish;

use self::draft::{ModuleDraft, TypeFacts};
use self::labels::Labeller;
use self::located::Declaration;
use super::Options;
use crate::config::{BlockName, Change, Configuration, ModuleId, provider_name};
use crate::state::{Object, Source};

/// A configuration, matched with one state.
pub(super) struct Setup<'c> {
    configuration: &'c Configuration,
    scopes: Scopes<'c>,
    /// One for each module.
    drafts: Vec<ModuleDraft<'c>>,
    /// The blocks that get another name, by that name.
    relabelled: HashMap<(ModuleId, String), usize>,
}

/// The facts of each resource type, looked up once.
#[derive(Default)]
struct FactsByType(HashMap<(String, Source), Option<Rc<TypeFacts>>>);

impl FactsByType {
    /// The facts for each top-level block of a module.
    fn of_blocks(&mut self, draft: &ModuleDraft, options: &Options) -> Vec<Option<Rc<TypeFacts>>> {
        let mut sources = HashMap::default();
        let of_block = |index| {
            let block = draft.block(index);
            if block.name != "resource" {
                return None;
            }
            let source = sources
                .entry(provider_name(block)?)
                .or_insert_with(|| draft.source_for(block, options));
            let key = (block.label(0).to_owned(), source.clone()?);
            let look_up = |(resource_type, source): &(String, Source)| {
                TypeFacts::of(resource_type, source, options.additions()).map(Rc::new)
            };
            self.0.entry(key).or_insert_with_key(look_up).clone()
        };
        (0..draft.module.blocks.len()).map(of_block).collect()
    }
}

impl<'c> Setup<'c> {
    /// The objects must have their new addresses.
    pub fn new(configuration: &'c Configuration, objects: &[Object], options: &Options) -> Self {
        let scopes = Scopes::new(configuration, objects);
        let mut drafts: Vec<_> = configuration.modules.iter().map(ModuleDraft::new).collect();
        let mut labeller = Labeller {
            configuration,
            renamed: drafts.iter().map(|_| Vec::new()).collect(),
            drafts: &mut drafts,
            scopes: &scopes,
            objects,
            options,
            in_use: OnceCell::new(),
        };
        labeller.run();
        let renamed = labeller.renamed;

        let mut facts_by_type = FactsByType::default();
        let mut relabelled = HashMap::default();
        for (id, draft) in drafts.iter_mut().enumerate() {
            if !draft.module.is_known {
                continue;
            }
            for (index, block) in &draft.structure.blocks {
                if block.change == Change::Relabelled {
                    relabelled.insert((id, BlockName::of(block).dotted()), *index);
                }
            }
            let facts = facts_by_type.of_blocks(draft, options);
            for (index, facts) in facts.iter().enumerate() {
                if let Some(facts) = facts {
                    moves::run(draft, index, facts);
                    arguments::run(draft, index, facts);
                }
            }
            references::run(draft, &renamed[id], &facts);
            requirements::require_providers(draft, configuration, options);
            requirements::add_demands(draft, configuration, options);
        }
        Self {
            configuration,
            scopes,
            drafts,
            relabelled,
        }
    }

    /// There is nothing for an object whose module is not known.
    pub fn locate<'l>(&'l self, object: &'l Object) -> Option<Located<'l>> {
        let scope = self.scopes.of(object)?;
        let address = &object.address;
        let name = BlockName::resource(address.mode, &address.resource_type, &address.name);
        let id = scope.module_id();
        let index = scope
            .module()
            .index_of(name)
            .or_else(|| self.relabelled.get(&(id, name.dotted())).copied());
        let provider = self.scopes.at(&object.provider.module).and_then(|scope| {
            let block = scope
                .module()
                .provider(&object.provider.name, object.provider.alias.as_deref())?;
            Some((scope, block))
        });
        Some(Located {
            scope,
            key: &address.key,
            declaration: index.map(|index| Declaration {
                index,
                written: &scope.module().blocks[index],
                edited: self.drafts[id].block(index),
            }),
            provider,
        })
    }

    /// Whether the root module has an output of this name, or will once it is patched.
    pub fn has_output(&self, name: &str, options: &Options) -> bool {
        let name = BlockName::new("output", name, "");
        let relabelled = self.relabelled.get(&(0, name.dotted()));
        let is_patched = relabelled
            .is_some_and(|index| options.patch && self.drafts[0].obstacle(*index).is_none());
        is_patched || self.configuration.root().index_of(name).is_some()
    }
}
