//! Reads a configuration: the `.tf` files of a root module, and of the modules that it calls.
//!
//! It concludes only what is written out. It runs no function, fetches nothing and writes nothing.

mod backend;
pub(crate) mod expressions;
mod file;
mod folder;
mod item;
mod json;
pub(crate) mod literal;
mod load;
mod module;
mod native;
mod releases;
mod scope;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use backend::{
    BackendBlock, DeclaredBackend, declared_backend, local_modules, settings_file,
};
pub(crate) use file::{Obstacle, SourceFile};
pub(crate) use item::{Body, Change, Content, Expr, Item, Place, Route};
pub(crate) use module::{BlockName, Module, ModuleId, Requirement, provider_name};
pub(crate) use scope::{Scope, constant};
#[cfg(feature = "plugins")]
pub(crate) use {load::locks_in, releases::Locks};

use self::releases::Releases;
use crate::diagnostics::Diagnostic;

/// A root module and the modules that it calls, as [`Options::configuration`](crate::Options) takes them.
pub struct Configuration {
    folder: PathBuf,
    /// The root is first.
    pub(crate) modules: Vec<Module>,
    pub(crate) releases: Releases,
    /// The providers that any module uses.
    pub(crate) provider_names: BTreeSet<String>,
    /// The values of the root's variables, unless a file of them could not be read.
    variables: Option<foldhash::HashMap<String, Item>>,
    /// A warning for each part that could not be read.
    pub(crate) problems: Vec<Diagnostic>,
}

impl Configuration {
    /// The folder of the root module, as it was given.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn root(&self) -> &Module {
        &self.modules[0]
    }

    /// Whether a patch can give the root module a version constraint for a provider that is used.
    pub(crate) fn can_constrain(&self, name: &str) -> bool {
        self.root().can_require(name) && self.provider_names.contains(name)
    }
}

/// Gives only the folder, because a configuration can hold secrets.
impl std::fmt::Debug for Configuration {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Configuration({:?})", self.folder)
    }
}

/// Whether a module's source is a folder, and not something that `init` installs.
fn is_local_source(source: &str) -> bool {
    source.starts_with("./") || source.starts_with("../") || source == "." || source == ".."
}
