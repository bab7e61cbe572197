//! What only the user can decide: new addresses, what to leave out, and the sources of providers.

use std::fmt;
use std::str::FromStr;

use crate::state::{AddressError, Source, Target, is_identifier};

/// `OLD=NEW`: a new address for a module, resource, instance or provider configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rename {
    pub(crate) old: Target,
    pub(crate) new: Target,
}

impl Rename {
    pub(crate) fn unchecked(old: Target, new: Target) -> Self {
        Self { old, new }
    }

    /// A rename, if the two are things of one kind and the new address is valid.
    pub fn new(old: Target, new: Target) -> Result<Self, AddressError> {
        use Target::{Instance, Module, Provider, Resource};
        if !is_valid(&new) {
            return Err(AddressError(
                "in the new address, a name must start with a letter or _ and hold only letters, digits, _ and -",
            ));
        }
        if let (Resource(old) | Instance(old), Resource(new) | Instance(new)) = (&old, &new)
            && old.mode != new.mode
        {
            return Err(AddressError(
                "a rename cannot make a resource a data source, or the other way round",
            ));
        }
        match (old, new) {
            // Beside an instance, an address with no key is the instance that has none.
            (Resource(old), Instance(new)) | (Instance(old), Resource(new)) => Ok(Self {
                old: Instance(old),
                new: Instance(new),
            }),
            (old @ Module(_), new @ Module(_))
            | (old @ Resource(_), new @ Resource(_))
            | (old @ Instance(_), new @ Instance(_))
            | (old @ Provider { .. }, new @ Provider { .. }) => Ok(Self { old, new }),
            _ => Err(AddressError(
                "both sides must be modules, resources or provider configurations alike",
            )),
        }
    }
}

impl FromStr for Rename {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let mut first_error = None;
        // An instance key or an old alias can hold `=` too, so each is tried.
        for (at, _) in text.match_indices('=') {
            match (text[..at].parse(), text[at + 1..].parse()) {
                (Ok(old), Ok(new)) => return Self::new(old, new),
                (Err(error), _) | (_, Err(error)) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(AddressError(
            "expected OLD=NEW, such as module.3scale=module.threescale",
        )))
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
pub struct Forget(pub(crate) Target);

impl Forget {
    /// Leaves out a module, resource or instance. The name `*` stands for any name.
    pub fn new(target: Target) -> Result<Self, AddressError> {
        match target {
            Target::Provider { .. } => Err(AddressError(
                "a provider cannot be forgotten; name its resources",
            )),
            target => Ok(Self(target)),
        }
    }
}

impl FromStr for Forget {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        Self::new(text.parse()?)
    }
}

/// `NAME=SOURCE`, such as `orchard=acme/orchard`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderSource {
    pub(crate) name: String,
    pub(crate) source: Source,
}

impl ProviderSource {
    /// Gives this source to the provider that a state names so.
    pub fn new(name: impl Into<String>, source: Source) -> Self {
        Self {
            name: name.into(),
            source,
        }
    }
}

impl FromStr for ProviderSource {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (name, source) = text.rsplit_once('=').ok_or(AddressError(
            "expected NAME=SOURCE, such as orchard=acme/orchard",
        ))?;
        Ok(Self::new(name, source.parse()?))
    }
}
