//! The terms in which `migrations/` says what it knows of a provider.

pub(crate) mod rules;
pub(crate) mod settling;
mod state_index;

use std::sync::Arc;

pub use state_index::StateIndex;
pub(crate) use state_index::is_sha1;

use self::rules::Rules;
use self::settling::Rewrite;
use crate::flatmap::{Draft, FlatMap};
use crate::hash::HashRule;
use crate::json::Value;
use crate::record::Record;
use crate::schema::Schema;
use crate::schema::table::Table;
use crate::state::Mode;

/// A versioned step on the flat attributes of some resource types.
#[derive(Clone, Copy, Debug)]
pub struct Migration {
    /// The resource types that it applies to.
    pub types: &'static [&'static str],
    /// The schema version that it starts from.
    pub from: u64,
    /// The schema version that it leads to.
    pub to: u64,
    /// What it does, in one line, for reports and the manual.
    pub summary: &'static str,
    /// The step. If it stops, none of its edits count.
    pub run: fn(&mut Draft, &StateIndex) -> Result<(), Stop>,
}

impl Migration {
    /// A step from one version to the next.
    pub const fn new(
        types: &'static [&'static str],
        from: u64,
        summary: &'static str,
        run: fn(&mut Draft, &StateIndex) -> Result<(), Stop>,
    ) -> Self {
        Self {
            types,
            from,
            to: from + 1,
            summary,
            run,
        }
    }

    /// Every step that statemig has built in.
    pub fn bundled() -> impl Iterator<Item = &'static Self> {
        crate::migrations::PROVIDERS
            .iter()
            .flat_map(|provider| provider.migrations)
    }
}

/// Why a migration did not finish. The texts go into findings, so they must hold no stored value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The state lacks what the step needs, but today's provider can run it. The text follows
    /// "step 0 -> 1", as in "reads the disks from the API".
    Deferred(&'static str),
    /// As `Deferred`, but today's provider cannot run the step either.
    Stranded(&'static str),
    /// This attribute, a part of the new id, is missing. The version goes up and the id stays.
    IdPartMissing(&'static str),
    /// The data makes no sense, so the file is refused.
    Damaged {
        /// The attribute at fault.
        attribute: String,
        /// What is wrong with it, as in "is not a number".
        problem: &'static str,
    },
}

impl Stop {
    /// Shorthand for [`Stop::Damaged`].
    pub fn damaged(attribute: impl Into<String>, problem: &'static str) -> Self {
        Self::Damaged {
            attribute: attribute.into(),
            problem,
        }
    }
}

/// Types an object that no schema can describe.
pub(crate) type Shaper = for<'f> fn(&'f FlatMap, &mut Record) -> Value<'f>;

/// All that is known of one provider.
pub(crate) struct Provider {
    /// Its short names.
    pub names: &'static [&'static str],
    pub tables: Option<&'static Tables>,
    pub migrations: &'static [Migration],
    pub rewrites: &'static [Rewrite],
    pub hashes: &'static [HashRule],
    /// Secrets that no schema marks: a type and its attributes.
    pub secrets: &'static [(&'static str, &'static [&'static str])],
    /// Types that were resources and exist only as data sources now.
    pub became_data: &'static [&'static str],
    /// Types that are gone, each with the one that took its place.
    pub successors: &'static [(&'static str, &'static str)],
    pub shapers: &'static [(&'static str, Shaper)],
}

/// The generated tables of one provider.
pub(crate) struct Tables {
    /// The schemas of the handover release.
    pub schemas: Table<Schema>,
    /// What today's release expects beyond them.
    pub rules: Table<Rules>,
}

/// The [`Tables`] in the folder of this name under `migrations/`.
macro_rules! tables {
    ($name:literal) => {{
        static TABLES: $crate::provider::Tables = $crate::provider::Tables {
            schemas: $crate::schema::table::Table::new(include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/migrations/",
                $name,
                "/schema.txt"
            ))),
            rules: $crate::schema::table::Table::new(include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/migrations/",
                $name,
                "/settle.txt"
            ))),
        };
        Some(&TABLES)
    }};
}
pub(crate) use tables;

impl Provider {
    /// A provider of which nothing is known, to fill the fields that another has no use for.
    pub const UNKNOWN: Self = Self {
        names: &[],
        tables: None,
        migrations: &[],
        rewrites: &[],
        hashes: &[],
        secrets: &[],
        became_data: &[],
        successors: &[],
        shapers: &[],
    };

    pub fn named(name: &str) -> &'static Self {
        crate::migrations::PROVIDERS
            .iter()
            .find(|provider| provider.names.contains(&name))
            .copied()
            .unwrap_or(&Self::UNKNOWN)
    }

    pub fn schema(&self, mode: Mode, resource_type: &str) -> Option<Arc<Schema>> {
        self.tables?.schemas.get(mode, resource_type)
    }

    pub fn rules(&self, mode: Mode, resource_type: &str) -> Option<Arc<Rules>> {
        self.tables?.rules.get(mode, resource_type)
    }
}

/// The entry for a type in one of a provider's short lists.
pub(crate) fn entry_for<T: Copy>(list: &[(&str, T)], resource_type: &str) -> Option<T> {
    list.iter()
        .find(|(name, _)| *name == resource_type)
        .map(|(_, entry)| *entry)
}
