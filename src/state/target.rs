//! Parsing of addresses, as flags, dependencies and plans spell them.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::address::{Address, Key, Mode, ModulePath, ModuleStep};
use super::quoted::{Quoted, unquote};
use crate::limits::MAX_KEY_DEPTH;

/// Something in a state that an address can name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// `module.m`, with all beneath it.
    Module(ModulePath),
    /// `aws_instance.web`, with all its instances.
    Resource(Address<'static>),
    /// `aws_instance.web[0]`, or `aws_instance.web[]` for the instance that has no key.
    Instance(Address<'static>),
    /// `provider.aws`, `module.m.provider.aws.west`.
    Provider {
        /// The module that configures it.
        module: ModulePath,
        /// The provider's short name.
        name: String,
        /// The configuration's alias.
        alias: Option<String>,
    },
}

/// Why text is no address, or not one that fits its use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct AddressError(pub(crate) &'static str);

const MALFORMED: AddressError = AddressError(
    "expected an address such as module.m, aws_instance.web, data.aws_ami.base, aws_instance.web[0] or provider.aws.west",
);

/// The text that is still to be read.
pub(super) struct Cursor<'t>(pub &'t str);

impl Cursor<'_> {
    pub fn eat(&mut self, prefix: &str) -> bool {
        self.0
            .strip_prefix(prefix)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    pub fn quoted(&mut self) -> Option<String> {
        let (text, rest) = unquote(self.0)?;
        self.0 = rest;
        Some(text)
    }

    fn name(&mut self) -> Option<String> {
        if self.0.starts_with('"') {
            return self.quoted();
        }
        let (name, rest) = self
            .0
            .split_at(self.0.find(['.', '[']).unwrap_or(self.0.len()));
        self.0 = rest;
        (!name.is_empty()).then(|| name.to_owned())
    }

    /// The outer `None` is a malformed key; the inner one means that there are no brackets.
    pub fn key(&mut self) -> Option<Option<Key>> {
        if !self.eat("[") {
            return Some(None);
        }
        let key = if self.0.starts_with('"') {
            Key::Name(self.quoted()?.into())
        } else {
            let (digits, rest) = self.0.split_at(self.0.find(']')?);
            self.0 = rest;
            if digits.is_empty() {
                Key::None
            } else {
                Key::Index(digits.parse().ok()?)
            }
        };
        self.eat("]").then_some(Some(key))
    }

    /// Leading module calls, with the dot after them.
    pub fn modules(&mut self) -> Option<ModulePath> {
        let mut steps = Vec::new();
        while self.eat("module.") {
            steps.push(ModuleStep {
                name: self.name()?,
                key: self.key()?.unwrap_or_default(),
            });
            let well_ended = self.0.is_empty() || self.eat(".") && !self.0.is_empty();
            if !well_ended || steps.len() > MAX_KEY_DEPTH {
                return None;
            }
        }
        Some(ModulePath::new(steps))
    }

    fn target(&mut self) -> Option<Target> {
        let module = self.modules()?;
        if self.0.is_empty() {
            return (!module.is_root()).then_some(Target::Module(module));
        }
        if self.eat("provider.") {
            let name = self.name()?;
            // Old aliases hold dots, as in `${var.place}`, so an alias is all the rest.
            let alias = match self.eat(".") {
                true if self.0.starts_with('"') => Some(self.quoted()?),
                true => Some(std::mem::take(&mut self.0).to_owned()),
                false => None,
            };
            return Some(Target::Provider {
                module,
                name,
                alias,
            });
        }
        let mode = if self.eat("data.") {
            Mode::Data
        } else {
            Mode::Managed
        };
        let resource_type = self.name()?.into();
        let name = self.eat(".").then(|| self.name())??.into();
        let address = Address {
            module,
            mode,
            resource_type,
            name,
            key: Key::None,
        };
        Some(match self.key()? {
            Some(key) => Target::Instance(Address { key, ..address }),
            None => Target::Resource(address),
        })
    }
}

impl FromStr for Target {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let mut cursor = Cursor(text);
        cursor
            .target()
            .filter(|_| cursor.0.is_empty())
            .ok_or(MALFORMED)
    }
}

impl FromStr for ModulePath {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let mut cursor = Cursor(text);
        cursor
            .modules()
            .filter(|_| cursor.0.is_empty())
            .ok_or(MALFORMED)
    }
}

impl Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Module(module) => out.write_str(module.as_str()),
            Self::Instance(address) if address.key == Key::None => write!(out, "{address}[]"),
            Self::Resource(address) | Self::Instance(address) => address.fmt(out),
            Self::Provider {
                module,
                name,
                alias,
            } => {
                let odd = |text: &str| {
                    text.is_empty()
                        || text.contains(|char| {
                            "\"=".contains(char) || crate::printable::is_hidden(char)
                        })
                };
                out.write_str(&module.qualify("provider."))?;
                if odd(name) || name.contains(['.', '[']) {
                    Quoted(name).fmt(out)
                } else {
                    out.write_str(name)
                }?;
                match alias {
                    Some(alias) if odd(alias) => write!(out, ".{}", Quoted(alias)),
                    Some(alias) => write!(out, ".{alias}"),
                    None => Ok(()),
                }
            }
        }
    }
}
