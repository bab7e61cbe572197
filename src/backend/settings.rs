//! A backend's settings.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// Settings by the names that they have in a `backend` block, such as `dynamodb_table`.
/// A nested one has a dotted name, such as `endpoints.s3`.
///
/// The default is for a state that is named by its URL. Its backend may then have settings that
/// are not known here, and an empty value says that it has not.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings {
    values: BTreeMap<String, String>,
    root_module: Option<PathBuf>,
}

impl Settings {
    /// The start of the settings of the root module in this folder. What is not set has
    /// Terraform's default, and paths are relative to the folder.
    pub fn of_root_module(folder: impl Into<PathBuf>) -> Self {
        Self {
            values: BTreeMap::new(),
            root_module: Some(folder.into()),
        }
    }

    /// Sets one, in place of any earlier value.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.values.insert(name.into(), value.into());
    }

    /// The value of a setting, unless it is absent or empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.values.get(name)?;
        if value.is_empty() { None } else { Some(value) }
    }

    /// Whether [`get`](Self::get) gives what Terraform would use, be it a value or none.
    pub fn is_known(&self, name: &str) -> bool {
        self.root_module.is_some() || self.values.contains_key(name)
    }

    /// The folder of the root module that these settings are from.
    pub fn root_module(&self) -> Option<&Path> {
        self.root_module.as_deref()
    }
}

/// Gives only the names, because values can be credentials.
impl fmt::Debug for Settings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_set().entries(self.values.keys()).finish()
    }
}
