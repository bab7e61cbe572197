//! One resource type through all the releases that have it.

use std::collections::{BTreeMap, BTreeSet};

use super::defaults;
use super::invent::{self, Blocks, Filler};
use super::release::{Effect, Release, Resource, Values, reviewed_values};
use super::validation;
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::Provider;
use crate::provider::reviewed::{Move, Reviewed};
use crate::schema::{Field, Role, Schema};

pub type Path = AttributePath<'static>;

/// A few types nest the same blocks in each other thousands of times over, and take seconds to plan.
/// Past this many fields, only the outermost blocks are tried.
const HUGE: usize = 3000;

/// A type in one release.
pub struct Stage<'r> {
    pub resource: Resource<'r>,
    /// `None` if it could not be planned.
    pub defaults: Option<Values>,
}

impl Stage<'_> {
    pub fn major(&self) -> u64 {
        self.resource.release.major
    }

    pub fn default(&self, path: &AttributePath) -> Option<&Value<'static>> {
        self.defaults.as_ref()?.get(&path.owned())
    }

    /// Whether a plan drops the stored value of an attribute that the provider may compute. It does
    /// where the attribute is a part of a set's key, since the configured block then matches no stored one.
    fn loses_in_set(&self, path: &AttributePath) -> bool {
        let resource = &self.resource;
        let Some(field) = resource
            .field(path)
            .filter(|field| field.role == Role::Either && field.ty.element().is_none())
        else {
            return false;
        };
        if !resource.is_in_set(path) || self.defaults.is_none() || self.default(path).is_some() {
            return false;
        }
        let at_rest = self.at_rest();
        let sample = invent::value(&field.ty, Filler::Words);
        let changes = |value| resource.effect_of(path, value, &at_rest) > Some(Effect::None);
        let zero = invent::zero(&field.ty);
        changes(&sample) && !changes(&zero)
    }

    /// What an object that is left alone has stored.
    pub fn at_rest(&self) -> Values {
        let mut values = self.resource.empty_collections();
        values.extend(self.defaults.clone().unwrap_or_default());
        values
    }
}

pub struct TypeHistory<'r> {
    pub name: &'r str,
    pub provider: &'static Provider,
    pub reviewed: Reviewed,
    /// The schema that statemig types objects by.
    pub stored: Schema,
    /// The handover release, whose type has another name if this one is a successor.
    pub handover: Stage<'r>,
    /// The later releases that have the type, oldest first.
    pub later: Vec<Stage<'r>>,
    /// The first major release that does not have the type, if today's does not.
    pub gone_since: Option<u64>,
    /// The blocks that an upgraded object can hold and a configuration can set, the top level first.
    pub blocks: Vec<Path>,
}

impl<'r> TypeHistory<'r> {
    pub fn gather(
        name: &'r str,
        stored_as: &'r str,
        provider: &'static Provider,
        releases: &'r [Release],
    ) -> Option<Self> {
        let handover = releases.first()?.resource(stored_as)?;
        let later: Vec<_> = releases[1..]
            .iter()
            .filter_map(|release| release.resource(name))
            .collect();
        // The successor of a type may belong to another provider.
        if name != stored_as && later.is_empty() {
            return None;
        }
        let last_major = later.last().unwrap_or(&handover).release.major;
        let mut lacking = releases
            .iter()
            .filter(|release| release.major >= last_major && release.resource(name).is_none());
        let gone_since = match releases[releases.len() - 1].resource(name) {
            Some(_) => None,
            None => lacking.next().map(|release| release.major),
        };

        let mut stored = (*handover.schema).clone();
        if name != stored_as {
            stored.version = later[0].schema.version;
        }
        let reviewed = provider.reviewed(name);
        let blocks = blocks(&handover, later.last().unwrap_or(&handover), &reviewed);
        let stage = |resource: Resource<'r>| Stage {
            defaults: defaults::find(&resource, &blocks),
            resource,
        };
        let handover = stage(handover);
        let later = later.into_iter().map(stage).collect();
        Some(Self {
            name,
            provider,
            reviewed,
            stored,
            handover,
            later,
            gone_since,
            blocks,
        })
    }

    pub fn stages(&self) -> impl DoubleEndedIterator<Item = &Stage<'r>> {
        std::iter::once(&self.handover).chain(&self.later)
    }

    /// The last release that has the type.
    pub fn today(&self) -> &Stage<'r> {
        self.later.last().unwrap_or(&self.handover)
    }

    /// The releases before [`Self::today`] that have the type under its own name.
    pub fn earlier(&self) -> impl DoubleEndedIterator<Item = &Stage<'r>> {
        self.stages()
            .filter(|stage| stage.resource.name == self.name && !std::ptr::eq(*stage, self.today()))
    }

    /// The fields that a release has directly in the blocks that count.
    pub fn fields<'s>(&self, stage: &'s Stage) -> BTreeMap<Path, &'s Field> {
        let blocks: BTreeSet<_> = self.blocks.iter().map(Path::as_str).collect();
        let paths = stage.resource.schema.body.paths().into_iter();
        paths
            .filter(|(path, _)| {
                blocks.contains(path.parent().as_str()) && path.as_str() != "timeouts"
            })
            .collect()
    }

    /// Whether today's release drops a stored value in a set that the handover release kept or gave.
    pub fn is_lost_in_set(&self, path: &AttributePath) -> bool {
        self.handover.resource.field(path).is_some()
            && self.today().loses_in_set(path)
            && !self.handover.loses_in_set(path)
    }

    pub fn reviewed_values(&self, word: &str) -> Vec<(Path, Value<'static>)> {
        reviewed_values(self.provider, self.name, word)
    }

    /// What a maintainer should look at, and perhaps answer in `reviewed.txt`.
    pub fn problems(&self) -> Vec<String> {
        let today = self.today();
        let mut problems = Vec::new();
        if today.defaults.is_none() {
            problems.push("cannot be planned, so it gets no gained defaults".to_owned());
        }
        if self.gone_since.is_none() && self.stored.version < today.resource.schema.version {
            problems.extend(self.upgrade_failure());
        }
        problems
    }

    /// An id that today's release can parse.
    pub fn sample_id(&self) -> String {
        const UUID: &str = "00000000-0000-4000-8000-000000000001";
        match self.id_pattern() {
            Some(pattern) => pattern.replace('*', UUID),
            None => UUID.to_owned(),
        }
    }

    pub fn id_pattern(&self) -> Option<String> {
        let today = &self.today().resource;
        let has_patterns = *today.release.hints.get("has_id_patterns") == Value::Bool(true);
        has_patterns.then(|| validation::id_pattern(today))?
    }

    /// Gives today's upgrade an object whose optional attributes are all null, with and without its blocks.
    fn upgrade_failure(&self) -> Option<String> {
        let id = self.sample_id();
        [Blocks::Along(&[]), Blocks::All]
            .into_iter()
            .find_map(|blocks| {
                let mut stored = invent::configuration(&self.stored.body, blocks, Filler::Words);
                stored.insert("id", Value::string(id.clone()));
                let error = self
                    .today()
                    .resource
                    .read(self.stored.version, &stored)
                    .err()?
                    .to_string();
                Some(format!(
                    "today's upgrade fails on nulls: {}",
                    error.lines().next()?
                ))
            })
    }
}

fn blocks(handover: &Resource, today: &Resource, reviewed: &Reviewed) -> Vec<Path> {
    let targets: Vec<_> = reviewed
        .moves
        .iter()
        .filter_map(|step| match step {
            Move::Moved { new, .. } | Move::Made { new, .. } => Some(new),
            _ => None,
        })
        .collect();
    let is_target = |path: &Path| {
        targets
            .iter()
            .any(|new| new.is_within(path) || path.is_within(new))
    };
    let mut candidates = handover.schema.body.paths();
    candidates.extend(
        today
            .schema
            .body
            .paths()
            .into_iter()
            .filter(|(path, _)| is_target(path)),
    );

    let mut blocks = BTreeSet::from([Path::ROOT]);
    for (path, field) in candidates {
        let is_block = !field.ty.fields().is_empty()
            && field.role != Role::Computed
            && path.as_str() != "timeouts";
        if is_block && blocks.contains(&path.parent().owned()) {
            blocks.insert(path);
        }
    }
    if today.schema.body.paths().len() > HUGE {
        blocks.retain(|path| path.steps().count() <= 1);
    }
    blocks.into_iter().collect()
}
