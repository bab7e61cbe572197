//! Finds what `migrations/` knows of a provider. Nothing else imports that folder.

#[cfg(test)]
mod manual;

use crate::migrations::{PROVIDERS, sources};
use crate::provider::{Migration, Provider, entry_for};
use crate::state::{ProviderConfig, Source};

/// Namespaces in which the public registries have, or had, the providers of Terraform 0.12's index.
const FORMER_NAMESPACES: [&str; 3] = ["hashicorp", "opentofu", "terraform-providers"];

/// The provider that has this short name, whatever its source.
pub(crate) fn named(name: &str) -> &'static Provider {
    let found = PROVIDERS
        .iter()
        .find(|provider| provider.names.contains(&name));
    found.copied().unwrap_or(&Provider::UNKNOWN)
}

/// The provider at a source address. Another publisher's provider of the same name is unknown.
pub(crate) fn at(source: &Source) -> &'static Provider {
    let provider = named(source.name());
    let is_same = match provider.namespace {
        Some(namespace) if source.is_public() => {
            namespace == source.namespace() || FORMER_NAMESPACES.contains(&source.namespace())
        }
        Some(_) => provider.source(source.name()).as_ref() == Some(source),
        None => false,
    };
    if is_same {
        provider
    } else {
        &Provider::UNKNOWN
    }
}

/// The provider of a configuration: by its source, or by its name as long as it has none.
pub(crate) fn of(config: &ProviderConfig) -> &'static Provider {
    match config.source() {
        Some(source) => at(source),
        None => named(&config.name),
    }
}

/// Every provider of which anything is known.
pub(crate) fn all() -> impl Iterator<Item = &'static Provider> {
    PROVIDERS.iter().copied()
}

/// The source that the provider of this name is known to have today.
pub(crate) fn known_source(name: &str) -> Option<Source> {
    let listed = || entry_for(sources::KNOWN, name)?.parse().ok();
    named(name).source(name).or_else(listed)
}

/// A source that is only worth suggesting.
pub(crate) fn likely_source(name: &str) -> Option<&'static str> {
    entry_for(sources::LIKELY, name)
}

/// Whether a provider is gone, with no successor.
pub(crate) fn is_discontinued(name: &str) -> bool {
    sources::DISCONTINUED.contains(&name)
}

impl Migration {
    /// Every step that statemig has built in.
    pub fn bundled() -> impl Iterator<Item = &'static Self> {
        all().flat_map(|provider| provider.migrations)
    }
}
