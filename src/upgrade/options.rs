//! What a caller can ask of an upgrade.

use std::sync::Arc;

use crate::catalog::Additions;
use crate::config::Configuration;
use crate::decisions::{Forget, ProviderSource, Rename};
use crate::provider::{Migration, PluginSet};
use crate::redact::Policy;
use crate::report::Detail;

/// The settings of [`upgrade`](crate::upgrade). The default is what `statemig upgrade` does with no flags.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The format to write. Format 3 takes no renames, forgets, providers or plugins.
    pub to: Format,
    /// New addresses.
    pub renames: Vec<Rename>,
    /// Whether a rename may match nothing, as when it is meant for another state of a batch.
    pub allow_unmatched_renames: bool,
    /// What to leave out. `*` stands for any one name.
    pub forget: Vec<Forget>,
    /// The sources of providers that the state names by a bare name.
    pub providers: Vec<ProviderSource>,
    /// Migrations of the caller's own. One takes the place of a bundled step from the same version.
    pub migrations: Vec<Migration>,
    /// Provider binaries to finish with.
    pub plugins: Option<Arc<dyn PluginSet>>,
    /// The state's configuration. It is evidence for the upgrade, and the report names the edits
    /// that it needs. Format 3 takes none.
    pub configuration: Option<Arc<Configuration>>,
    /// Whether those edits will be made, with a [`Patch`](crate::Patch). The state is then upgraded
    /// for the edited configuration, and the report lists them as edits and not as findings.
    pub patch: bool,
    /// How much the report holds.
    pub detail: Detail,
    /// Whether the report holds values that it would otherwise mask.
    pub show_sensitive: bool,
}

/// A state format that can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Migrated but still flat, for Terraform 0.11.
    Three,
    /// For Terraform 0.13 and later, and OpenTofu.
    #[default]
    Four,
}

impl Options {
    pub(super) fn policy(&self) -> Policy {
        if self.show_sensitive {
            Policy::ShowSensitive
        } else {
            Policy::Hide
        }
    }

    pub(super) fn additions(&self) -> Additions<'_> {
        Additions {
            migrations: &self.migrations,
            plugins: self.plugins.as_deref(),
            configuration: match self.to {
                Format::Four => self.configuration.as_deref(),
                Format::Three => None,
            },
            has_patch: self.patch,
        }
    }
}
