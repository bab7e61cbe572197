//! Parsing of addresses, as flags, dependencies and plans spell them.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::address::{Address, Key, Mode, ModulePath, ModuleStep};
use super::quoted::{Quoted, unquote};
use crate::limits::MAX_KEY_DEPTH;
use crate::printable::is_hidden;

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

impl Target {
    /// The module that it is, or that holds it.
    pub(crate) fn module(&self) -> &ModulePath {
        match self {
            Self::Module(module) | Self::Provider { module, .. } => module,
            Self::Resource(address) | Self::Instance(address) => &address.module,
        }
    }

    pub(crate) fn with_module(&self, module: ModulePath) -> Self {
        let mut target = self.clone();
        match &mut target {
            Self::Module(own) | Self::Provider { module: own, .. } => *own = module,
            Self::Resource(address) | Self::Instance(address) => address.module = module,
        }
        target
    }
}

/// Why text is no address, or not one that fits its use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct AddressError(pub(crate) &'static str);

const MALFORMED: AddressError = AddressError(
    "expected an address such as module.m, aws_instance.web, data.aws_ami.base, aws_instance.web[0] or provider.aws.west",
);

/// Reads the parts of an address, one after another. Each gives `None` if it is malformed.
pub(super) struct Cursor<'t> {
    /// The text that is still to be read.
    pub rest: &'t str,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Reads this text if it comes next, and says whether it did.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Reads up to the first of these characters, or to the end.
    pub fn until(&mut self, stops: &[char]) -> &'t str {
        let length = self.rest.find(stops).unwrap_or(self.rest.len());
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        text
    }

    fn quoted(&mut self) -> Option<String> {
        let (text, rest) = unquote(self.rest)?;
        self.rest = rest;
        Some(text)
    }

    fn name(&mut self) -> Option<String> {
        if self.rest.starts_with('"') {
            return self.quoted();
        }
        match self.until(&['.', '[']) {
            "" => None,
            name => Some(name.to_owned()),
        }
    }

    /// A key in brackets. No brackets, and empty ones, are [`Key::None`].
    pub fn key(&mut self) -> Option<Key> {
        if !self.eat("[") {
            return Some(Key::None);
        }
        let key = if self.rest.starts_with('"') {
            Key::Name(self.quoted()?.into())
        } else {
            match self.until(&[']']) {
                "" => Key::None,
                digits => Key::Index(digits.parse().ok()?),
            }
        };
        self.eat("]").then_some(key)
    }

    /// Leading module calls, with the dot after them.
    pub fn modules(&mut self) -> Option<ModulePath> {
        let mut steps = Vec::new();
        while self.eat("module.") {
            let name = self.name()?;
            let key = self.key()?;
            steps.push(ModuleStep { name, key });
            if steps.len() > MAX_KEY_DEPTH {
                return None;
            }
            if self.is_at_end() {
                break;
            }
            if !self.eat(".") || self.is_at_end() {
                return None;
            }
        }
        Some(ModulePath::new(steps))
    }

    fn target(&mut self) -> Option<Target> {
        let module = self.modules()?;
        if self.is_at_end() && !module.is_root() {
            Some(Target::Module(module))
        } else if self.eat("provider.") {
            self.provider(module)
        } else {
            self.resource(module)
        }
    }

    fn provider(&mut self, module: ModulePath) -> Option<Target> {
        let name = self.name()?;
        let alias = if !self.eat(".") {
            None
        } else if self.rest.starts_with('"') {
            Some(self.quoted()?)
        } else {
            // Old aliases hold dots, as in `${var.place}`, so an alias is all the rest.
            Some(std::mem::take(&mut self.rest).to_owned())
        };
        Some(Target::Provider {
            module,
            name,
            alias,
        })
    }

    fn resource(&mut self, module: ModulePath) -> Option<Target> {
        let mode = if self.eat("data.") {
            Mode::Data
        } else {
            Mode::Managed
        };
        let resource_type = self.name()?.into();
        if !self.eat(".") {
            return None;
        }
        let name = self.name()?.into();
        let has_brackets = self.rest.starts_with('[');
        let key = self.key()?;
        let address = Address {
            module,
            mode,
            resource_type,
            name,
            key,
        };
        if has_brackets {
            Some(Target::Instance(address))
        } else {
            Some(Target::Resource(address))
        }
    }
}

impl FromStr for Target {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let mut cursor = Cursor::new(text);
        match cursor.target() {
            Some(target) if cursor.is_at_end() => Ok(target),
            _ => Err(MALFORMED),
        }
    }
}

impl FromStr for ModulePath {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let mut cursor = Cursor::new(text);
        match cursor.modules() {
            Some(module) if cursor.is_at_end() => Ok(module),
            _ => Err(MALFORMED),
        }
    }
}

/// Whether a provider's name or alias would not read back from a flag as it is.
fn needs_quotes(text: &str) -> bool {
    text.is_empty() || text.contains(['"', '=']) || text.contains(is_hidden)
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
                out.write_str(&module.qualify("provider."))?;
                if needs_quotes(name) || name.contains(['.', '[']) {
                    Quoted(name).fmt(out)?;
                } else {
                    out.write_str(name)?;
                }
                match alias {
                    Some(alias) if needs_quotes(alias) => write!(out, ".{}", Quoted(alias)),
                    Some(alias) => write!(out, ".{alias}"),
                    None => Ok(()),
                }
            }
        }
    }
}
