//! The edits that one state calls for, before they are agreed with those of other states.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use crate::config::{Change, Item, Module, Route, SourceFile};
use crate::report::{ConfigurationEdit, Finding};

/// The edits of a configuration that the upgrade of one state calls for. [`Patch`](super::Patch) makes a diff of them.
#[derive(Clone, Default)]
pub struct Edits {
    /// Every module that was read, since one that needs no edit has a say too.
    pub(crate) modules: Vec<ModuleEdits>,
    /// The edits of a state that is not upgraded are not made for its sake.
    pub(crate) is_refused: bool,
}

/// Gives only the count, because a configuration can hold secrets.
impl std::fmt::Debug for Edits {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let count = self
            .modules
            .iter()
            .flat_map(ModuleEdits::explanations)
            .count();
        write!(out, "Edits({count})")
    }
}

/// An edit as a report lists it, and the findings that stand for it if it is not made.
#[derive(Clone)]
pub(crate) struct Explanation {
    pub edit: ConfigurationEdit,
    pub findings: Vec<Finding>,
}

#[derive(Clone)]
pub(crate) struct ModuleEdits {
    pub folder: PathBuf,
    pub structure: Structure,
    /// One for each edit of the structure.
    pub explained: Vec<Explanation>,
    /// An entry for each block that has objects in the state, by its index.
    pub additions: BTreeMap<usize, Vec<(Addition, Explanation)>>,
}

impl ModuleEdits {
    pub fn explanations(&self) -> impl Iterator<Item = &Explanation> {
        let of_additions = self
            .additions
            .values()
            .flatten()
            .map(|(_, explanation)| explanation);
        self.explained.iter().chain(of_additions)
    }
}

/// The edits that depend on no stored value.
#[derive(Clone, Default)]
pub(crate) struct Structure {
    /// A copy of each top-level block that is edited or added to, by its index.
    pub blocks: BTreeMap<usize, Item>,
    /// New blocks, by the index of the one that they follow.
    pub following: BTreeMap<usize, Vec<String>>,
    /// The blocks of each new file.
    pub new_files: BTreeMap<String, Vec<String>>,
    /// By the name of their file and their start.
    pub splices: BTreeMap<String, BTreeMap<usize, Splice>>,
    /// The arguments that a schema marks as sensitive. Their lines are not shown as context.
    pub secret_names: BTreeSet<String>,
}

/// New text for a part of an expression.
#[derive(Clone)]
pub(crate) struct Splice {
    pub end: usize,
    pub text: String,
}

impl Structure {
    /// A top-level block, as the edits so far have left it.
    pub fn block<'s>(&'s self, module: &'s Module, index: usize) -> &'s Item {
        self.blocks.get(&index).unwrap_or(&module.blocks[index])
    }

    pub fn block_mut(&mut self, module: &Module, index: usize) -> &mut Item {
        self.blocks
            .entry(index)
            .or_insert_with(|| module.blocks[index].clone())
    }

    /// The block that holds the range must be among [`Self::blocks`].
    pub fn splice(&mut self, file: &SourceFile, range: Range<usize>, text: String) {
        let of_file = self.splices.entry(file.name.clone()).or_default();
        of_file.insert(
            range.start,
            Splice {
                end: range.end,
                text,
            },
        );
    }
}

/// An edit of one resource block that takes a value from the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Addition {
    /// Adds these lines to a block.
    Add { to: Route, lines: String },
    /// Puts these lines in the place of some items.
    Replace { items: Vec<Route>, lines: String },
    /// Puts these top-level blocks after the resource.
    Follow(String),
}

impl Addition {
    /// `index` is that of the resource block, which `structure` must have a copy of.
    pub fn apply(&self, structure: &mut Structure, index: usize) -> Option<()> {
        let block = structure.blocks.get_mut(&index)?;
        match self {
            Self::Add { to, lines } => to.of_mut(block)?.body_mut()?.added.push(lines.clone()),
            Self::Replace { items, lines } => {
                for route in items {
                    route.of_mut(block)?.change = Change::Removed;
                }
                if !lines.is_empty() {
                    items.first()?.of_mut(block)?.change = Change::Replaced(lines.clone());
                }
            }
            Self::Follow(blocks) => structure
                .following
                .entry(index)
                .or_default()
                .push(blocks.clone()),
        }
        Some(())
    }
}
