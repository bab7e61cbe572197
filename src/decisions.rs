//! What only the user can decide: new addresses, what to leave out, and the sources of providers.

use std::fmt;
use std::str::FromStr;

use crate::state::{AddressError, ModulePath, Source, Target, is_identifier};

/// What stands for any one name in an address.
pub(crate) const ANY_NAME: &str = "*";

/// `OLD=NEW`: a new address for a module, resource, instance or provider configuration.
///
/// A module named `*` stands for any, and keeps its name where the new address has `*` too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rename {
    pub(crate) old: Target,
    pub(crate) new: Target,
    is_optional: bool,
}

impl Rename {
    pub(crate) fn unchecked(old: Target, new: Target) -> Self {
        Self {
            old,
            new,
            is_optional: false,
        }
    }

    /// The same rename, for which it is only a note if it matches nothing.
    pub fn optional(self) -> Self {
        Self {
            is_optional: true,
            ..self
        }
    }

    /// Whether it may match nothing.
    pub fn is_optional(&self) -> bool {
        self.is_optional
    }

    pub(crate) fn has_any_module(&self) -> bool {
        self.old
            .module()
            .steps()
            .iter()
            .any(|step| step.name == ANY_NAME)
    }

    /// A rename, if the two are things of one kind and the new address is valid.
    pub fn new(old: Target, new: Target) -> Result<Self, AddressError> {
        use Target::{Instance, Module, Provider, Resource};
        if !is_valid(&with_stars_named(&new, &old)) {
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
            (Resource(old), Instance(new)) | (Instance(old), Resource(new)) => {
                Ok(Self::unchecked(Instance(old), Instance(new)))
            }
            (old @ Module(_), new @ Module(_))
            | (old @ Resource(_), new @ Resource(_))
            | (old @ Instance(_), new @ Instance(_))
            | (old @ Provider { .. }, new @ Provider { .. }) => Ok(Self::unchecked(old, new)),
            _ => Err(AddressError(
                "OLD and NEW must be of one kind: two modules, two resources or two provider configurations",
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

/// The new address, with a valid name for each `*` that the old one has in the same place.
fn with_stars_named(new: &Target, old: &Target) -> Target {
    let mut steps = new.module().steps().to_vec();
    for (step, counterpart) in steps.iter_mut().zip(old.module().steps()) {
        if step.name == ANY_NAME && counterpart.name == ANY_NAME {
            step.name = "any".to_owned();
        }
    }
    new.with_module(ModulePath::new(steps))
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
