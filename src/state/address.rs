//! Addresses of modules and resource instances.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Quoted;
use crate::json::{Text, Value};

/// Whether a resource is managed or only read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// A data source.
    Data,
    /// A managed resource.
    Managed,
}

/// What tells the instances of a resource or module apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// Neither `count` nor `for_each`.
    #[default]
    None,
    /// A `count` index.
    Index(u64),
    /// A `for_each` key.
    Name(Box<str>),
}

impl Key {
    /// The key as JSON holds it.
    pub fn to_value(&self) -> Value<'_> {
        match self {
            Self::None => Value::Null,
            Self::Index(index) => Value::Number(index.to_string().into()),
            Self::Name(name) => Value::string(&**name),
        }
    }

    pub(crate) fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Null => Some(Self::None),
            Value::Number(index) => index.parse().ok().map(Self::Index),
            Value::String(name) => Some(Self::Name((**name).into())),
            _ => None,
        }
    }
}

impl Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(out, "[{index}]"),
            Self::Name(name) => write!(out, "[{}]", Quoted(name)),
        }
    }
}

/// One module call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleStep {
    /// The name of the call.
    pub name: String,
    /// Its instance.
    pub key: Key,
}

/// A module, from the root down. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct ModulePath(Option<Arc<ChildModule>>);

#[derive(Debug)]
struct ChildModule {
    address: String,
    steps: Vec<ModuleStep>,
}

impl ModulePath {
    /// The module reached by these calls.
    pub fn new(steps: Vec<ModuleStep>) -> Self {
        if steps.is_empty() {
            return Self(None);
        }
        let mut calls = Vec::with_capacity(steps.len());
        for step in &steps {
            calls.push(format!("module.{}{}", Name(&step.name), step.key));
        }
        let address = calls.join(".");
        Self(Some(Arc::new(ChildModule { address, steps })))
    }

    /// The calls; none for the root.
    pub fn steps(&self) -> &[ModuleStep] {
        self.0.as_ref().map_or(&[], |module| &module.steps)
    }

    /// `module.a.module.b`, or `""` for the root.
    pub fn as_str(&self) -> &str {
        self.0.as_ref().map_or("", |module| &module.address)
    }

    /// Whether this is the root module.
    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    /// Whether today's configuration language accepts every name.
    pub(crate) fn is_valid(&self) -> bool {
        self.steps().iter().all(|step| is_identifier(&step.name))
    }

    /// The module as the configuration sees it, with no instance keys.
    pub(crate) fn unkeyed(&self) -> Self {
        if self.steps().iter().all(|step| step.key == Key::None) {
            return self.clone();
        }
        let mut steps = self.steps().to_vec();
        for step in &mut steps {
            step.key = Key::None;
        }
        Self::new(steps)
    }

    /// The ancestor that is `depth` calls from the root.
    pub(crate) fn ancestor(&self, depth: usize) -> Self {
        Self::new(self.steps()[..depth].to_vec())
    }

    /// `rest`, inside this module.
    pub(crate) fn qualify(&self, rest: &str) -> String {
        if self.is_root() {
            rest.to_owned()
        } else {
            [self.as_str(), ".", rest].concat()
        }
    }
}

impl Ord for ModulePath {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            // The objects of one module share its text, which spares comparing it.
            (Some(own), Some(other)) if Arc::ptr_eq(own, other) => Ordering::Equal,
            (Some(own), Some(other)) => own.address.cmp(&other.address),
            (own, other) => own.is_some().cmp(&other.is_some()),
        }
    }
}

impl PartialOrd for ModulePath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ModulePath {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ModulePath {}

impl Hash for ModulePath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

/// The address of a resource instance. Addresses sort as Terraform writes them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address<'a> {
    /// The module that holds it.
    pub module: ModulePath,
    /// Managed or data.
    pub mode: Mode,
    /// The resource type.
    pub resource_type: Text<'a>,
    /// The resource name.
    pub name: Text<'a>,
    /// The instance.
    pub key: Key,
}

impl Address<'_> {
    /// Whether both are instances of one resource.
    pub fn same_resource(&self, other: &Address) -> bool {
        // Most neighbours differ in a length, which is known without fetching their text.
        self.resource_type.len() == other.resource_type.len()
            && self.name == other.name
            && self.resource_type == other.resource_type
            && self.mode == other.mode
            && self.module == other.module
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.module.is_valid() && is_type_name(&self.resource_type) && is_identifier(&self.name)
    }

    /// The resource, with no instance key.
    pub fn resource(&self) -> Self {
        Self {
            key: Key::None,
            ..self.clone()
        }
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> Address<'static> {
        Address {
            module: self.module.clone(),
            mode: self.mode,
            resource_type: self.resource_type.to_string().into(),
            name: self.name.to_string().into(),
            key: self.key.clone(),
        }
    }

    /// The address of the current object, or of a deposed one.
    pub fn label(&self, deposed: Option<&str>) -> String {
        match deposed {
            Some(key) => format!("{self} (deposed {key})"),
            None => self.to_string(),
        }
    }
}

impl Display for Address<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.module.is_root() {
            out.write_str(self.module.as_str())?;
            out.write_str(".")?;
        }
        if self.mode == Mode::Data {
            out.write_str("data.")?;
        }
        if RESERVED.contains(&&*self.resource_type) {
            Quoted(&self.resource_type).fmt(out)?;
        } else {
            Name(&self.resource_type).fmt(out)?;
        }
        out.write_str(".")?;
        Name(&self.name).fmt(out)?;
        self.key.fmt(out)
    }
}

/// Words that start another kind of reference, so that no resource type can be one.
const RESERVED: [&str; 10] = [
    "count",
    "data",
    "each",
    "local",
    "module",
    "path",
    "provider",
    "self",
    "terraform",
    "var",
];

/// Whether today's configuration language accepts this name.
pub fn is_identifier(name: &str) -> bool {
    let mut chars = name.chars();
    let Some(first) = chars.next() else {
        return false;
    };
    let can_start = first == '_' || unicode_ident::is_xid_start(first);
    can_start && is_word(chars.as_str())
}

fn is_word(text: &str) -> bool {
    is_ascii_word(text)
        || text
            .chars()
            .all(|char| char == '-' || unicode_ident::is_xid_continue(char))
}

/// The usual case. With no branch in the loop, the compiler checks many bytes at once.
fn is_ascii_word(text: &str) -> bool {
    let mut is_word = true;
    for byte in text.bytes() {
        is_word &= byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'-');
    }
    is_word
}

/// Whether a resource type can have this name.
pub fn is_type_name(name: &str) -> bool {
    is_identifier(name) && !RESERVED.contains(&name)
}

/// A name, quoted where it would not read back as one part of an address.
struct Name<'a>(&'a str);

impl Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.0.is_empty() && is_word(self.0) {
            out.write_str(self.0)
        } else {
            Quoted(self.0).fmt(out)
        }
    }
}
