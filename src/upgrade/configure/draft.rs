//! The edits of one module that depend on no stored value, while they are worked out.

use std::sync::Arc;

use crate::catalog::Additions;
use crate::config::{Item, Module, Obstacle, provider_name};
use crate::diagnostics::{Code, Diagnostic, Message, Name, Position, message};
use crate::patch::{CANNOT_EDIT, Structure};
use crate::path::AttributePath;
use crate::provider::Provider;
use crate::provider::arguments::Arguments;
use crate::provider::reviewed::Reviewed;
use crate::provider::rules::Rules;
use crate::registry;
use crate::state::{Mode, Source};
use crate::upgrade::Options;
use crate::upgrade::address::source_of;

/// What is known of a resource type in the release that will plan it.
pub(super) struct TypeFacts {
    pub arguments: Arc<Arguments>,
    pub rules: Option<Arc<Rules>>,
    pub reviewed: Reviewed,
    pub planned: u64,
}

impl TypeFacts {
    /// There are none for a type that the release does not have.
    pub fn of(resource_type: &str, source: &Source, additions: Additions) -> Option<Self> {
        let provider = registry::at(source);
        let facts = Self {
            arguments: provider.arguments(resource_type)?,
            rules: provider.rules(Mode::Managed, resource_type),
            reviewed: provider.reviewed(resource_type),
            planned: additions.release(source).planned,
        };
        (!is_gone(provider, resource_type, facts.planned)).then_some(facts)
    }

    /// What the release takes in place of this value, if that is another name or letter case.
    pub fn corrected(&self, path: &AttributePath, text: &str) -> Option<&'static str> {
        if let Some(retired) = self.reviewed.retired(path, text, self.planned) {
            return retired.new;
        }
        let spelling = self.rules.as_ref()?.block.spelling(path)?;
        if self.planned < spelling.strict_since {
            return None;
        }
        spelling.of(text).filter(|right| *right != text)
    }

    pub fn refuses(&self, path: &AttributePath) -> bool {
        self.arguments.refuses(path, self.planned)
    }
}

/// Whether a major release is known not to have a type any more.
pub(in crate::upgrade) fn is_gone(provider: &Provider, resource_type: &str, major: u64) -> bool {
    let rules = provider.rules(Mode::Managed, resource_type);
    rules
        .and_then(|rules| rules.gone_since)
        .is_some_and(|since| since <= major)
}

/// An edit that the configuration needs.
pub(super) struct Need {
    /// What to do, as a command. It holds names, and no value.
    pub summary: String,
    pub diagnostic: Diagnostic,
}

impl Need {
    /// `reason` is a sentence that the summary follows.
    pub fn new(code: Code, reason: impl Into<Message>, summary: String) -> Self {
        let message = message!("{}: {}", reason.into(), Name(&summary));
        Self {
            diagnostic: Diagnostic::new(code, message),
            summary,
        }
    }

    /// An argument that the planned release takes otherwise than it is written.
    pub fn of_argument(path: &AttributePath, summary: String) -> Self {
        let reason = "the provider no longer takes this as it is written";
        let mut need = Self::new(Code::ArgumentChanged, reason, summary);
        need.diagnostic = need.diagnostic.on(path.clone());
        need
    }

    pub fn at(mut self, position: Option<Position>) -> Self {
        self.diagnostic.position = position;
        self
    }

    /// The finding for an edit that is left to the user. `why` follows "because".
    pub fn by_hand(self, why: &'static str) -> Diagnostic {
        let mut diagnostic = self.diagnostic;
        diagnostic.message = message!("{}. {} {}", diagnostic.message, CANNOT_EDIT, why);
        diagnostic
    }
}

pub(super) struct ModuleDraft<'c> {
    pub module: &'c Module,
    /// It also has the blocks that a patch cannot edit, as they would be.
    pub structure: Structure,
    /// The edits that are made, each with the index of its top-level block if it has one.
    pub made: Vec<(Option<usize>, Need)>,
    /// What stays a finding even with a patch.
    pub findings: Vec<(Option<usize>, Diagnostic)>,
}

impl<'c> ModuleDraft<'c> {
    pub fn new(module: &'c Module) -> Self {
        Self {
            module,
            structure: Structure::default(),
            made: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// A top-level block, as the edits so far have left it.
    pub fn block(&self, index: usize) -> &Item {
        self.structure.block(self.module, index)
    }

    pub fn block_mut(&mut self, index: usize) -> &mut Item {
        self.structure.block_mut(self.module, index)
    }

    pub fn obstacle(&self, index: usize) -> Option<Obstacle> {
        self.module.blocks[index].obstacle()
    }

    /// Notes an edit of a block. If its file cannot be edited, that is a finding.
    pub fn note(&mut self, index: usize, need: Need) {
        match self.obstacle(index) {
            Some(obstacle) => self.leave(index, need, obstacle.in_words()),
            None => self.made.push((Some(index), need)),
        }
    }

    /// Leaves an edit to the user.
    pub fn leave(&mut self, index: usize, need: Need, why: &'static str) {
        self.findings.push((Some(index), need.by_hand(why)));
    }

    /// The source of the provider that a block uses.
    pub fn source_for(&self, block: &Item, options: &Options) -> Option<Source> {
        source_of(&provider_name(block)?, [self.module], options)
    }

    /// Adds a top-level block to a file of this name, or of another if the patch cannot edit that.
    pub fn append(&mut self, file_name: &str, lines: String) -> Position {
        let module = self.module;
        let name = [&module.file_prefix, file_name].concat();
        let is_in_file = |block: &Item| {
            block
                .place
                .as_ref()
                .is_some_and(|place| place.file.name == name)
        };
        let editable = || {
            module
                .blocks
                .iter()
                .enumerate()
                .filter(|(_, block)| block.obstacle().is_none())
        };
        let mut last = editable().rfind(|(_, block)| is_in_file(block));
        let file_exists = module.files.iter().any(|file| file.name == name);
        if last.is_none() && file_exists {
            last = editable().next_back();
        }
        if let Some((index, block)) = last
            && let Some(place) = &block.place
        {
            self.block_mut(index);
            self.structure
                .following
                .entry(index)
                .or_default()
                .push(lines);
            return place.file.position(place.span.end);
        }
        let file = if file_exists {
            format!("{}upgraded_{file_name}", module.file_prefix)
        } else {
            name
        };
        self.structure
            .new_files
            .entry(file.clone())
            .or_default()
            .push(lines);
        Position { file, line: 1 }
    }
}
