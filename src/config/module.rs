//! The files of one folder, as one module.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use hcl_edit::expr::Expression;

use super::expressions::{dotted_name, member};
use super::{Item, Obstacle, SourceFile};
use crate::state::{Mode, Source, implied};

/// The position of a module among those of a configuration. The root is first.
pub(crate) type ModuleId = usize;

/// What a module calls one of its blocks: its type and labels. A provider's alias counts as a label.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockName<'n> {
    pub block_type: &'n str,
    pub first: &'n str,
    pub second: &'n str,
}

impl<'n> BlockName<'n> {
    pub fn new(block_type: &'n str, first: &'n str, second: &'n str) -> Self {
        Self {
            block_type,
            first,
            second,
        }
    }

    pub fn resource(mode: Mode, resource_type: &'n str, name: &'n str) -> Self {
        match mode {
            Mode::Managed => Self::new("resource", resource_type, name),
            Mode::Data => Self::new("data", resource_type, name),
        }
    }

    pub fn of(block: &'n Item) -> Self {
        let second = match &*block.name {
            "provider" => block
                .find("alias")
                .and_then(|alias| alias.expression()?.as_str()),
            _ => Some(block.label(1)),
        };
        Self::new(&block.name, block.label(0), second.unwrap_or_default())
    }

    /// As a reference spells it: `aws_vpc.main`, `data.aws_ami.base`, `module.network`.
    pub fn dotted(self) -> String {
        let block_type = if self.block_type == "resource" {
            ""
        } else {
            self.block_type
        };
        let parts = [block_type, self.first, self.second].into_iter();
        parts
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(".")
    }
}

#[derive(Default)]
pub(crate) struct Module {
    /// With links resolved, so that it is the same for every root that uses it.
    pub folder: PathBuf,
    /// The start of the names of its files.
    pub file_prefix: String,
    /// Whether all its files could be read. If not, it has no blocks.
    pub is_known: bool,
    /// Why a patch cannot add a file to it.
    pub obstacle: Option<Obstacle>,
    pub files: Vec<Arc<SourceFile>>,
    /// Its top-level blocks, with override files merged in.
    pub blocks: Vec<Item>,
    /// The module that each call leads to, if that was found.
    pub calls: HashMap<String, ModuleId>,
    /// How many calls lead here.
    pub callers: usize,
    /// Its other files, if one of them may have a digest that the state stores.
    pub texts: Vec<String>,
    by_name: HashMap<String, usize>,
    /// The block that has each local, and its place there.
    locals: HashMap<String, (usize, usize)>,
}

impl Module {
    pub(super) fn add(&mut self, block: Item) {
        let index = self.blocks.len();
        if block.name == "locals" {
            for (at, local) in block.items().iter().enumerate() {
                self.locals.insert(local.name.clone(), (index, at));
            }
        }
        self.by_name
            .entry(BlockName::of(&block).dotted())
            .or_insert(index);
        self.blocks.push(block);
    }

    /// Merges a block of an override file. What it sets takes the place of all of that name.
    pub(super) fn merge(&mut self, mut block: Item) {
        // The settings and locals of all blocks count, and the last one wins.
        if block.labels.is_empty() {
            return self.add(block);
        }
        let Some(base) = self.index_of(BlockName::of(&block)) else {
            return self.add(block);
        };
        let (Some(base), Some(overrides)) = (self.blocks[base].body_mut(), block.body_mut()) else {
            return;
        };
        let names: foldhash::HashSet<_> = overrides.items.iter().map(Item::argument_name).collect();
        base.items
            .retain(|item| !names.contains(item.argument_name()));
        base.items.append(&mut overrides.items);
    }

    pub fn index_of(&self, name: BlockName) -> Option<usize> {
        self.by_name.get(&name.dotted()).copied()
    }

    pub fn block(&self, name: BlockName) -> Option<&Item> {
        Some(&self.blocks[self.index_of(name)?])
    }

    pub fn provider(&self, name: &str, alias: Option<&str>) -> Option<&Item> {
        self.block(BlockName::new("provider", name, alias.unwrap_or_default()))
    }

    pub(super) fn local(&self, name: &str) -> Option<&Item> {
        let (block, at) = self.locals.get(name)?;
        self.blocks[*block].items().get(*at)
    }

    /// The top-level blocks of one type, with their indexes.
    pub fn blocks_of<'m>(
        &'m self,
        block_type: &'m str,
    ) -> impl DoubleEndedIterator<Item = (usize, &'m Item)> {
        let blocks = self.blocks.iter().enumerate();
        blocks.filter(move |(_, block)| block.name == block_type && block.is_block())
    }

    /// The names by which its blocks use providers.
    pub fn provider_names(&self) -> BTreeSet<String> {
        let mut names: BTreeSet<_> = self.blocks.iter().filter_map(provider_name).collect();
        for (_, call) in self.blocks_of("module") {
            let passed = call
                .find("providers")
                .and_then(|map| map.expression()?.as_object());
            for (_, provider) in passed.into_iter().flat_map(|map| map.iter()) {
                names.extend(first_name(provider.expr()));
            }
        }
        names
    }

    /// The `terraform` block that has, or would get, the `required_providers` entry of a name.
    pub fn requirements_block(&self, name: &str) -> Option<usize> {
        let own = self
            .requirements()
            .filter(|requirement| requirement.entry.name == name)
            .last();
        let mut blocks = self.blocks_of("terraform");
        let with_list = || {
            self.blocks_of("terraform")
                .find(|(_, block)| block.find("required_providers").is_some())
        };
        let other = with_list().or_else(|| blocks.find(|(_, block)| block.obstacle().is_none()));
        own.map(|own| own.block).or(other.map(|(index, _)| index))
    }

    /// Whether a patch can add or change the `required_providers` entry of a name.
    pub fn can_require(&self, name: &str) -> bool {
        self.is_known && self.obstacle_to_requiring(name).is_none()
    }

    pub fn obstacle_to_requiring(&self, name: &str) -> Option<Obstacle> {
        match self.requirements_block(name) {
            Some(index) => self.blocks[index].obstacle(),
            None => self.obstacle,
        }
    }

    /// The entries of `required_providers`.
    pub fn requirements(&self) -> impl Iterator<Item = Requirement<'_>> {
        self.blocks_of("terraform").flat_map(|(block, settings)| {
            let lists = settings.find_all("required_providers");
            lists.flat_map(move |(_, list)| {
                list.items()
                    .iter()
                    .map(move |entry| Requirement { block, entry })
            })
        })
    }
}

/// One entry of `required_providers`.
#[derive(Clone, Copy)]
pub(crate) struct Requirement<'m> {
    /// The index of its `terraform` block.
    pub block: usize,
    pub entry: &'m Item,
}

impl<'m> Requirement<'m> {
    pub fn source(self) -> Option<Source> {
        let text = member(self.entry.expression()?, "source")?.as_str()?;
        let namespace = if text.contains('/') { "" } else { "hashicorp/" };
        let source: Source = [namespace, text].concat().parse().ok()?;
        Some(source.on_default_host())
    }

    /// Its version constraint. Up to 0.12.25 that was the whole entry.
    pub fn version(self) -> Option<&'m Expression> {
        let entry = self.entry.expression()?;
        let version = member(entry, "version").unwrap_or(entry);
        version.is_str().then_some(version)
    }
}

/// `aws` of `aws.west`.
fn first_name(provider: &Expression) -> Option<String> {
    Some(dotted_name(provider)?.split('.').next()?.to_owned())
}

/// The name by which a module knows the provider of a `resource`, `data` or `provider` block.
pub(crate) fn provider_name(block: &Item) -> Option<String> {
    match &*block.name {
        "provider" => Some(block.label(0).to_owned()),
        "resource" | "data" => {
            let given = block
                .find("provider")
                .and_then(|provider| first_name(provider.expression()?));
            Some(given.unwrap_or_else(|| implied(block.label(0)).to_owned()))
        }
        _ => None,
    }
}
