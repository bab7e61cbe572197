//! The terms in which `migrations/` says what it knows of a provider.

pub(crate) mod arguments;
mod draft;
mod migration;
mod plugin;
mod release;
pub(crate) mod reviewed;
pub(crate) mod rules;
pub(crate) mod settling;
mod state_index;

use std::sync::Arc;

pub use draft::Draft;
pub use migration::{Migration, Stop};
pub use plugin::{PluginError, PluginSet, ProviderPlugin, RawState};
pub use state_index::StateIndex;

pub(crate) use draft::Counters;
pub(crate) use release::{Readiness, ReleaseInUse};
pub(crate) use state_index::{Answers, Question, is_sha1, sha1};

use self::arguments::Arguments;
use self::reviewed::{Reviewed, ReviewedTable};
use self::rules::Rules;
use self::settling::Rewrite;
use crate::diagnostics::InstanceLog;
use crate::flatmap::FlatMap;
use crate::hash::HashRule;
use crate::json::Value;
use crate::schema::Schema;
use crate::schema::table::Table;
use crate::state::{Mode, Source};

/// Types an object that no schema can describe.
pub(crate) type Shaper = for<'f> fn(&'f FlatMap, &mut InstanceLog) -> Value<'f>;

/// Edits that a deferred object needs, so that its provider can go on from the deferred step.
pub(crate) type Preparation = fn(&mut Draft);

/// Some attributes of each of some resource types.
pub(crate) type AttributesByType = &'static [(&'static str, &'static [&'static str])];

/// All that is known of one provider.
pub(crate) struct Provider {
    /// Its short names.
    pub names: &'static [&'static str],
    /// Its source address up to the name. A provider that is discontinued has none.
    pub namespace: Option<&'static str>,
    /// The releases that its tables are made from: first the handover release, and last today's.
    pub releases: &'static [&'static str],
    /// The year of the last of those releases, if the provider has since had many that the tables do not know.
    pub outdated_since: Option<u16>,
    pub tables: Option<&'static Tables>,
    pub migrations: &'static [Migration],
    pub preparations: &'static [(&'static str, Preparation)],
    pub rewrites: &'static [Rewrite],
    pub hashes: &'static [HashRule],
    /// Secrets that no schema marks.
    pub secrets: AttributesByType,
    /// Attributes that the provider's own upgrade empties on purpose.
    pub emptied: AttributesByType,
    /// Attributes whose update in place stops and starts a machine.
    pub restarts: AttributesByType,
    /// Attributes of which old releases stored a digest, and whose text may be a file of the module.
    pub digests: AttributesByType,
    /// The blocks that its `provider` block must have, each from a major release on.
    pub demands: &'static [(&'static str, u64)],
    /// Types that were resources and exist only as data sources now.
    pub became_data: &'static [&'static str],
    pub shapers: &'static [(&'static str, Shaper)],
}

/// The tables of one provider.
pub(crate) struct Tables {
    /// The schemas of the handover release.
    pub schemas: Table<Schema>,
    pub arguments: Table<Arguments>,
    pub rules: Table<Rules>,
    pub reviewed: ReviewedTable,
}

/// The [`Tables`] in the folder of the file that calls this.
macro_rules! tables {
    () => {{
        use $crate::provider::Tables;
        use $crate::provider::reviewed::ReviewedTable;
        use $crate::schema::table::Table;
        static TABLES: Tables = Tables {
            schemas: Table::new(include_str!("schema.txt")),
            arguments: Table::new(include_str!("arguments.txt")),
            rules: Table::new(include_str!("settle.txt")),
            reviewed: ReviewedTable::new(include_str!("reviewed.txt")),
        };
        Some(&TABLES)
    }};
}
pub(crate) use tables;

impl Provider {
    /// A provider of which nothing is known, to fill the fields that another has no use for.
    pub const UNKNOWN: Self = Self {
        names: &[],
        namespace: None,
        releases: &[],
        outdated_since: None,
        tables: None,
        migrations: &[],
        preparations: &[],
        rewrites: &[],
        hashes: &[],
        secrets: &[],
        emptied: &[],
        restarts: &[],
        digests: &[],
        demands: &[],
        became_data: &[],
        shapers: &[],
    };

    /// The handover release, if it has tables.
    pub fn handover(&self) -> Option<semver::Version> {
        self.releases.first()?.parse().ok()
    }

    /// The latest release that its tables know.
    pub fn today(&self) -> Option<semver::Version> {
        self.releases.last()?.parse().ok()
    }

    /// The releases that may be in use where nothing says which is.
    pub fn any_release(&self) -> ReleaseInUse {
        let major = |version: Option<semver::Version>| version.map_or(0, |version| version.major);
        ReleaseInUse {
            lowest: major(self.handover()),
            planned: major(self.today()),
        }
    }

    /// Its source address under one of its names.
    pub fn source(&self, name: &str) -> Option<Source> {
        format!("{}/{name}", self.namespace?).parse().ok()
    }

    pub fn schema(&self, mode: Mode, resource_type: &str) -> Option<Arc<Schema>> {
        self.tables?.schemas.get(mode, resource_type)
    }

    pub fn arguments(&self, resource_type: &str) -> Option<Arc<Arguments>> {
        self.tables?.arguments.get(Mode::Managed, resource_type)
    }

    pub fn reviewed(&self, resource_type: &str) -> Reviewed {
        self.tables
            .and_then(|tables| tables.reviewed.get(resource_type))
            .unwrap_or_default()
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
