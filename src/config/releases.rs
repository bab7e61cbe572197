//! What the lock file and version constraints say of the providers in use.

use std::collections::BTreeMap;

use super::{Item, Module};
use crate::provider::ReleaseInUse;
use crate::state::Source;

/// The major releases that some constraints allow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Majors {
    lowest: u64,
    highest: u64,
}

impl Default for Majors {
    fn default() -> Self {
        Self {
            lowest: 0,
            highest: u64::MAX,
        }
    }
}

impl Majors {
    /// Narrows them by a text such as `>= 2.7, < 4.0`. A part that is no constraint says nothing.
    fn constrain(&mut self, text: &str) {
        for part in text.split(',') {
            let version = part.trim_start_matches(['=', '!', '<', '>', '~', ' ']);
            let operator = part[..part.len() - version.len()].trim();
            let mut numbers = version.trim().trim_start_matches('v').split('.');
            let Some(Ok(major)) = numbers.next().map(str::parse::<u64>) else {
                continue;
            };
            let (lowest, highest) = match operator {
                "" | "=" | "~>" => (major, major),
                ">" | ">=" => (major, u64::MAX),
                "<" if numbers.all(|number| number == "0") => (0, major.saturating_sub(1)),
                "<" | "<=" => (0, major),
                _ => continue,
            };
            self.lowest = self.lowest.max(lowest);
            self.highest = self.highest.min(highest);
        }
    }

    fn narrow(self, any: ReleaseInUse) -> ReleaseInUse {
        let lowest = any.lowest.max(self.lowest);
        ReleaseInUse {
            lowest,
            planned: any.planned.min(self.highest).max(lowest),
        }
    }
}

/// The release of each provider that `.terraform.lock.hcl` names.
pub(crate) type Locks = BTreeMap<Source, semver::Version>;

pub(super) fn locks(blocks: &[Item]) -> Locks {
    let lock = |block: &Item| {
        let source: Source = block.label(0).parse().ok()?;
        let version = block.find("version")?.expression()?.as_str()?;
        Some((source.on_default_host(), version.parse().ok()?))
    };
    blocks.iter().filter_map(lock).collect()
}

#[derive(Default)]
pub(crate) struct Releases {
    pub locks: Locks,
    /// The sources that any module gives, by the provider's name there. None where they differ.
    sources: BTreeMap<String, Option<Source>>,
    /// By the last part of the source, which is all that an entry with no source has.
    constraints: BTreeMap<String, Majors>,
}

impl Releases {
    pub(super) fn new(locks: Locks, modules: &[Module]) -> Self {
        let mut releases = Self {
            locks,
            ..Self::default()
        };
        for module in modules {
            releases.read(module);
        }
        releases
    }

    fn read(&mut self, module: &Module) {
        for requirement in module.requirements() {
            let local_name = &requirement.entry.name;
            let source = requirement.source();
            if let Some(text) = requirement.version().and_then(|version| version.as_str()) {
                self.constrain(source.as_ref().map_or(local_name, Source::name), text);
            }
            if source.is_some() {
                let agreed = self
                    .sources
                    .entry(local_name.clone())
                    .or_insert(source.clone());
                if *agreed != source {
                    *agreed = None;
                }
            }
        }
        for (_, block) in module.blocks_of("provider") {
            if let Some(version) = block.find("version")
                && let Some(text) = version.expression().and_then(|text| text.as_str())
            {
                self.constrain(block.label(0), text);
            }
        }
    }

    fn constrain(&mut self, name: &str, text: &str) {
        self.constraints
            .entry(name.to_owned())
            .or_default()
            .constrain(text);
    }

    /// The source that the modules, or else the lock file, agree on for a name.
    pub fn source(&self, name: &str) -> Option<Source> {
        if let Some(agreed) = self.sources.get(name) {
            return agreed.clone();
        }
        let mut locked = self.locks.keys().filter(|source| source.name() == name);
        match (locked.next(), locked.next()) {
            (Some(only), None) => Some(only.clone()),
            _ => None,
        }
    }

    /// Which of the releases that may be in use the configuration leaves.
    pub fn in_use(&self, source: &Source, any: ReleaseInUse) -> ReleaseInUse {
        if let Some(locked) = self.locks.get(&source.on_default_host()) {
            return ReleaseInUse::exactly(locked.major);
        }
        let majors = self.constraints.get(source.name()).copied();
        majors.unwrap_or_default().narrow(any)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_narrow_the_major_releases() {
        let any = ReleaseInUse {
            lowest: 2,
            planned: 6,
        };
        for (text, lowest, planned) in [
            ("~> 3.0", 3, 3),
            ("4.67.0", 4, 4),
            (">= 3.5", 3, 6),
            (">=2.7,<4.0.0", 2, 3),
            ("> 3.1, < 4.2, != 3.9", 3, 4),
            ("~> 1.60", 2, 2),
            (">= 7", 7, 7),
            ("latest", 2, 6),
        ] {
            let mut majors = Majors::default();
            majors.constrain(text);
            assert_eq!(
                majors.narrow(any),
                ReleaseInUse { lowest, planned },
                "{text}"
            );
        }
    }
}
