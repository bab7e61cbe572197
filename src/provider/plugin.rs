//! What the upgrade asks of real provider binaries. The `plugin` module answers.

use std::sync::Arc;

use crate::json::Value;
use crate::schema::Schema;
use crate::state::{Mode, Source};

/// A collection of provider releases.
pub trait PluginSet: Send + Sync {
    /// The sources that have this short name.
    fn sources(&self, name: &str) -> Vec<Source>;

    /// The release of a provider to take where no lock file names one.
    fn release(&self, source: &Source) -> Option<Arc<dyn ProviderPlugin>>;

    /// The release that a lock file names. No other may stand in for it.
    fn locked_release(
        &self,
        source: &Source,
        version: &semver::Version,
    ) -> Option<Arc<dyn ProviderPlugin>> {
        self.release(source)
            .filter(|release| release.version() == version)
    }
}

/// One release of one provider. It is never configured.
pub trait ProviderPlugin: Send + Sync {
    /// Its version.
    fn version(&self) -> &semver::Version;

    /// The older versions that were there too.
    fn passed_over(&self) -> &[semver::Version];

    /// The schema of a type, if the release has that type.
    fn schema(&self, mode: Mode, resource_type: &str) -> Result<Option<Arc<Schema>>, PluginError>;

    /// Runs the provider's own upgrade, from a stored schema version to its current one.
    fn upgrade(
        &self,
        resource_type: &str,
        version: u64,
        stored: RawState,
    ) -> Result<Value<'static>, PluginError>;
}

/// An object's attributes, as they are handed to a provider.
#[derive(Clone, Copy)]
pub enum RawState<'s> {
    /// Flat keys and values.
    Flat(&'s [(&'s str, &'s str)]),
    /// A typed value.
    Typed(&'s Value<'s>),
}

/// Why a provider gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PluginError {
    /// The provider reported an error. Its words may quote stored values.
    #[error("{0}")]
    Refused(String),
    /// It did not start, crashed, hung or spoke nonsense. The words are ours.
    #[error("{0}")]
    Broken(String),
}
