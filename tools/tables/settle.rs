//! Derives the settling table of one provider, by comparing what its releases plan.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use statemig::schema::{Field, Role, Type, fits};
use statemig::{Mode, Value};

use crate::invent::{self, Filler, is_zero, put, split};
use crate::release::{Defaults, Effect, Release, Resource};
use crate::reviewed::RENAMES;

/// These steer where a provider looks for an object, so no default may stand in for them.
const STEERING: [&str; 6] = ["account_id", "id", "location", "project", "region", "zone"];

/// Attributes that providers derive from a sibling.
const DERIVED: [(&str, &str); 4] = [
    ("effective_annotations", "annotations"),
    ("effective_labels", "labels"),
    ("tags_all", "tags"),
    ("terraform_labels", "labels"),
];

/// A few types nest the same blocks in each other thousands of times over, and take seconds to plan.
/// Past this many fields, only the outermost blocks are tried.
const HUGE: usize = 3000;

pub fn table(binaries: &[String]) -> Result<String> {
    let mut table = crate::heading(
        &binaries
            .iter()
            .filter_map(|binary| binary.rsplit('/').next())
            .collect::<Vec<_>>()
            .join(", "),
    );
    ensure!(
        std::env::var_os("STATEMIG_OFFLINE").is_some(),
        "this configures providers, so run it under tools/offline"
    );
    let releases: Vec<_> = binaries
        .iter()
        .map(|binary| Release::start(binary))
        .collect::<Result<_>>()?;
    let (handover, today) = (&releases[0], &releases[releases.len() - 1]);
    let mut section = |word, name, lines: Vec<String>| {
        if !lines.is_empty() {
            table += &format!("{word} {name}\n {}\n", lines.join("\n "));
        }
    };
    let sensitive = |body: &Type| {
        body.sensitive_paths()
            .into_iter()
            .map(|path| format!("sensitive {path}"))
            .collect::<Vec<_>>()
    };
    for name in handover.schemas.names(Mode::Data) {
        section(
            "data",
            name,
            today
                .schemas
                .get(Mode::Data, name)?
                .map(|schema| sensitive(&schema.body))
                .unwrap_or_default(),
        );
    }
    let mut unplanned = Vec::new();
    for name in handover.schemas.names(Mode::Managed) {
        let Some((old, new)) = handover.resource(name).zip(today.resource(name)) else {
            section("resource", name, vec!["gone".into()]);
            continue;
        };
        let earlier = releases[..releases.len() - 1]
            .iter()
            .filter_map(|release| release.resource(name))
            .collect();
        let comparison = Comparison { old, new, earlier };
        let blocks = comparison.blocks();
        let today_defaults = comparison.new.defaults(&blocks);
        unplanned.extend(today_defaults.is_none().then_some(name));
        let mut lines = comparison.lines(&blocks, &today_defaults.unwrap_or_default());
        lines.extend(sensitive(&comparison.new.schema.body));
        section("resource", name, lines);
    }
    eprintln!(
        "{}: {} types could not be planned: {}",
        today.label,
        unplanned.len(),
        unplanned.join(" ")
    );
    Ok(table)
}

enum Source {
    Derived,
    Renamed,
}

struct Comparison<'r> {
    old: Resource<'r>,
    new: Resource<'r>,
    /// The handover release and those in between.
    earlier: Vec<Resource<'r>>,
}

impl Comparison<'_> {
    fn was(&self, path: &str) -> Option<&Field> {
        self.old.schema.body.field_at(path)
    }

    fn is(&self, path: &str) -> Option<&Field> {
        self.new.schema.body.field_at(path)
    }

    /// The blocks that an old state can hold and a configuration can set, the top level first.
    fn blocks(&self) -> Vec<String> {
        let is_block = |path: &str, field: &Field| {
            !field.ty.fields().is_empty() && field.role != Role::Computed && path != "timeouts"
        };
        let mut blocks = vec![String::new()];
        for (path, field) in self.old.schema.body.paths() {
            if is_block(&path, field) && blocks.iter().any(|block| block == split(&path).0) {
                blocks.push(path);
            }
        }
        if self.new.schema.body.paths().len() > HUGE {
            blocks.retain(|path| !path.contains('.'));
        }
        blocks
    }

    /// Today's attributes, in the blocks that the handover release has too.
    fn attributes(&self) -> Vec<(String, &Field)> {
        let mut paths = self.new.schema.body.paths();
        paths.retain(|(path, field)| {
            !field.block
                && (split(path).0.is_empty()
                    || self
                        .was(split(path).0)
                        .is_some_and(|block| !block.ty.fields().is_empty()))
        });
        paths
    }

    fn lines(&self, blocks: &[String], today: &Defaults) -> Vec<String> {
        let mut lines = self.retyped();
        if self.new.release.label.starts_with("aws-")
            && self
                .is("region")
                .is_some_and(|field| field.role == Role::Either)
        {
            lines.push("regional".into());
        }
        let handover = self.old.defaults(blocks).unwrap_or_default();
        let (mut fills, changed) = self.fills(&handover, today);
        for (path, field) in self.attributes() {
            match self.source(&path, field) {
                Some((Source::Derived, from)) => lines.push(format!("copy {path} {from}")),
                Some((Source::Renamed, from)) => {
                    let mut sample = fills.clone();
                    let value = invent::value(&field.ty, Filler::Words);
                    sample.insert(path.clone(), value.clone());
                    let since = self.safe_since(&path, &value, &sample, &beside(&path, &from));
                    // A default must not take the place of a stored value whose copy has to wait.
                    since.inspect(|_| drop(fills.remove(&path)));
                    lines.push(format!("renamed {path} {from} {}", since.unwrap_or(0)));
                }
                None => {}
            }
        }
        for (path, value) in &fills {
            // A default that the first release and the last share is taken to hold in between.
            let is_constant = handover.get(path) == Some(value) && today.get(path) == Some(value);
            lines.push(
                match (!is_constant)
                    .then(|| self.safe_since(path, value, &fills, path))
                    .flatten()
                {
                    Some(major) => format!("since {path} {major} {value}"),
                    None => format!("default {path} {value}"),
                },
            );
        }
        lines.extend(changed);
        lines
    }

    /// The sibling that an attribute is derived from, or was renamed from.
    fn source(&self, path: &str, field: &Field) -> Option<(Source, String)> {
        let (block, name) = split(path);
        let siblings = if block.is_empty() {
            self.old.schema.body.fields()
        } else {
            self.was(block)?.ty.fields()
        };
        let mut alike = siblings.iter().filter(|sibling| {
            sibling.name != name && !sibling.block && shape(&sibling.ty) == shape(&field.ty)
        });
        if let Some((_, from)) = DERIVED.iter().find(|(derived, _)| *derived == name) {
            return alike
                .any(|sibling| sibling.name == *from)
                .then(|| (Source::Derived, from.to_string()));
        }
        if let Some((_, from, _)) = RENAMES
            .iter()
            .find(|(kind, _, new)| (*kind, *new) == (self.new.name, name))
        {
            return alike
                .any(|sibling| sibling.name == *from)
                .then(|| (Source::Renamed, from.to_string()));
        }
        // Most renames only moved a word such as "enabled". Read each new line that this makes.
        let words = |name: &str| {
            name.split('_')
                .filter(|word| !["enable", "enabled", "is"].contains(word))
                .map(str::to_owned)
                .collect::<BTreeSet<_>>()
        };
        let old = alike.find(|sibling| {
            words(&sibling.name) == words(name)
                && (self.is(&beside(path, &sibling.name)).is_none() || self.was(path).is_none())
        })?;
        (field.role != Role::Computed).then(|| (Source::Renamed, old.name.to_string()))
    }

    /// The values for nulls, and the lines for defaults that changed.
    fn fills(&self, handover: &Defaults, today: &Defaults) -> (Defaults, Vec<String>) {
        let mut fills = handover.clone();
        for (path, value) in today {
            // What the handover release knows keeps that release's meaning: unset is zero there.
            let was_unset = self.was(path).is_some_and(|field| {
                field.role == Role::Optional && (is_zero(value) || field.ty == Type::Bool)
            });
            match self.was(path) {
                None => drop(fills.insert(path.clone(), value.clone())),
                Some(_) if was_unset => drop(fills.entry(path.clone()).or_insert_with(|| {
                    if is_zero(value) {
                        value.clone()
                    } else {
                        Value::Bool(false)
                    }
                })),
                Some(_) => {}
            }
        }
        let mut empty = self.new.empty_collections();
        for (path, value) in self
            .attributes()
            .iter()
            .filter_map(|(path, _)| empty.remove_entry(path))
        {
            fills.entry(path).or_insert(value);
        }
        fills.retain(|path, value| {
            !STEERING.contains(&split(path).1)
                && self.is(path).is_none_or(|field| fits(value, &field.ty))
        });

        let mut changed = Vec::new();
        let all = fills.clone();
        fills.retain(|path, value| {
            let differs = match (self.is(path).map(|field| field.role), today.get(path)) {
                (None | Some(Role::Required | Role::Computed), _) => false,
                (_, Some(default)) => default.scalar() != value.scalar(),
                (role, None) => role == Some(Role::Optional),
            };
            let unplanned = if today.contains_key(path) {
                Effect::Update
            } else {
                Effect::None
            };
            let effect = if differs {
                self.new.effect(path, &all).unwrap_or(unplanned)
            } else {
                Effect::None
            };
            // Today's default is gone, and its plan would take the old one out again. Zero to null is no change.
            let has_effect = effect > Effect::None
                && (today.contains_key(path) || !is_zero(value) || effect == Effect::Replace);
            if has_effect {
                changed.push(format!(
                    "{} {path} {value}",
                    if effect == Effect::Replace {
                        "replaces"
                    } else {
                        "updates"
                    }
                ));
            }
            effect == Effect::None || today.contains_key(path)
        });
        // These stay null, since the real object may have another value than today's default.
        let unfilled = today.keys().filter(|path| {
            !all.contains_key(*path)
                && self.was(path).is_some()
                && !STEERING.contains(&split(path).1)
        });
        changed.extend(
            unfilled
                .filter(|path| self.new.effect(path, &fills) == Some(Effect::Replace))
                .map(|path| format!("replaces {path} null")),
        );
        (fills, changed)
    }

    /// The first major release from which on a fill is safe, if an earlier one would refuse the
    /// value, or replace the object over it and not over a null. Only releases that have `known` count.
    fn safe_since(&self, path: &str, value: &Value, fills: &Defaults, known: &str) -> Option<u64> {
        let mut unfilled = fills.clone();
        unfilled.remove(path);
        let is_unsafe = |earlier: &&Resource| {
            earlier.schema.body.field_at(path).is_some_and(|field| {
                let can_differ = field.role == Role::Optional && !is_zero(value);
                !fits(value, &field.ty)
                    || can_differ
                        && earlier.effect(path, fills) == Some(Effect::Replace)
                        && earlier.effect(path, &unfilled) != Some(Effect::Replace)
            })
        };
        self.earlier
            .iter()
            .filter(|earlier| earlier.schema.body.field_at(known).is_some())
            .rfind(is_unsafe)
            .map(|earlier| earlier.release.major + 1)
    }

    /// Attributes whose type changed, with no step of the provider's to convert them.
    fn retyped(&self) -> Vec<String> {
        let old = &self.old.schema;
        let mut lines = Vec::new();
        for (path, was) in old.body.paths() {
            let Some(is) = self.is(&path).filter(|is| shape(&is.ty) != shape(&was.ty)) else {
                continue;
            };
            let sample = invent::value(&was.ty, Filler::Words);
            let mut stored = invent::configuration(&old.body, split(&path).0, Filler::Words);
            stored.insert("id", Value::string(invent::MARK));
            let without = stored.clone();
            put(&mut stored, &path, sample.clone());
            // Where there is a step, it gets the benefit of the doubt unless this value alone makes it fail.
            let has_step = old.version < self.new.schema.version;
            let is_refused = || {
                !has_step
                    || self.new.reads(old.version, &without)
                        && !self.new.reads(old.version, &stored)
            };
            if !fits(&sample, &is.ty) && is_refused() {
                lines.push(format!("retyped {path} {}", is.ty));
            }
        }
        lines
    }
}

/// The path of another attribute of the same block.
fn beside(path: &str, name: &str) -> String {
    format!("{}{name}", &path[..path.len() - split(path).1.len()])
}

/// Lists and sets are the same in JSON.
fn shape(kind: &Type) -> String {
    kind.to_string().replace("set", "list")
}
