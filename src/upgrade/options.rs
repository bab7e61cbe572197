//! What a caller can ask of an upgrade.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::PluginSet;
use crate::provider::Migration;
use crate::state::{AddressError, Source, Target, is_identifier, is_type_name};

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

/// How much a report holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Routine fill-ins are counted, and objects with no other change are not listed.
    #[default]
    Summary,
    /// Every object and every change.
    Changes,
    /// Also each object's values before and after, as far as they may be shown.
    Values,
}

/// `OLD=NEW`: a new address for a module, resource, instance or provider configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rename {
    pub(super) old: Target,
    pub(super) new: Target,
}

impl FromStr for Rename {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        // An instance key or an old alias can hold `=` too.
        let mut splits = text
            .match_indices('=')
            .map(|(at, _)| Ok((text[..at].parse()?, text[at + 1..].parse()?)));
        let first = splits.next().ok_or(AddressError(
            "expected OLD=NEW, such as module.3scale=module.threescale",
        ))?;
        let (old, new) = first
            .or_else(|error: AddressError| splits.find(Result::is_ok).unwrap_or(Err(error)))?;
        if !is_valid(&new) {
            return Err(AddressError(
                "in the new address, a name must start with a letter or _ and hold only letters, digits, _ and -",
            ));
        }
        use Target::{Instance, Module, Provider, Resource};
        let (old, new) = match (old, new) {
            (Resource(old) | Instance(old), Resource(new) | Instance(new))
                if old.mode != new.mode
                    || old.resource_type != new.resource_type
                        && is_type_name(&old.resource_type) =>
            {
                return Err(AddressError(
                    "a rename cannot change a resource's type, or make it a data source",
                ));
            }
            // Beside an instance, an address with no key is the instance that has none.
            (Resource(old), Instance(new)) | (Instance(old), Resource(new)) => {
                (Instance(old), Instance(new))
            }
            pair @ ((Module(_), Module(_))
            | (Resource(_), Resource(_))
            | (Instance(_), Instance(_))
            | (Provider { .. }, Provider { .. })) => pair,
            _ => {
                return Err(AddressError(
                    "both sides must be modules, resources or provider configurations alike",
                ));
            }
        };
        Ok(Self { old, new })
    }
}

fn is_valid(target: &Target) -> bool {
    match target {
        Target::Module(module) => module.is_valid(),
        Target::Resource(address) | Target::Instance(address) => address.is_valid(),
        Target::Provider { module, alias, .. } => {
            module.is_valid()
                && module.unkeyed() == *module
                && alias.as_deref().is_none_or(is_identifier)
        }
    }
}

impl fmt::Display for Rename {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}={}", self.old, self.new)
    }
}

/// The address of a module, resource or instance to leave out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forget(pub(super) Target);

impl FromStr for Forget {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        match text.parse()? {
            Target::Provider { .. } => Err(AddressError(
                "a provider cannot be forgotten; name its resources",
            )),
            target => Ok(Self(target)),
        }
    }
}

/// `NAME=SOURCE`, such as `orchard=acme/orchard`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderSource {
    pub(super) name: String,
    pub(super) source: Source,
}

impl FromStr for ProviderSource {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (name, source) = text.rsplit_once('=').ok_or(AddressError(
            "expected NAME=SOURCE, such as orchard=acme/orchard",
        ))?;
        Ok(Self {
            name: name.to_owned(),
            source: source.parse()?,
        })
    }
}
