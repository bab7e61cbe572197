//! A backend's settings.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// Settings by the names that they have in a `backend` block, such as `dynamodb_table`.
/// A nested one has a dotted name, such as `endpoints.s3` or `shared_config_files.0`.
///
/// The default is for a state that is named by its URL. Its backend may then have settings that
/// are not known here, and an empty value says that it has not.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings {
    values: BTreeMap<String, String>,
    presumed: BTreeMap<String, String>,
    root_module: Option<PathBuf>,
}

impl Settings {
    /// The start of the settings of the root module in this folder. What is not set has
    /// Terraform's default, and paths are relative to the folder.
    pub fn of_root_module(folder: impl Into<PathBuf>) -> Self {
        Self {
            root_module: Some(folder.into()),
            ..Self::default()
        }
    }

    /// Sets one, in place of any earlier value.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.values.insert(name.into(), value.into());
    }

    /// Gives a value that may be wrong. It counts only where none is [set](Self::set), and a
    /// backend checks it as far as it can before it writes.
    pub fn presume(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.presumed.insert(name.into(), value.into());
    }

    /// The value of a setting, unless it is absent or empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        let values = [self.values.get(name), self.presumed.get(name)];
        let mut values = values.into_iter().flatten().map(String::as_str);
        values.find(|value| !value.is_empty())
    }

    /// Whether [`get`](Self::get) gives what Terraform would use, be it a value or none.
    pub fn is_known(&self, name: &str) -> bool {
        self.root_module.is_some()
            || self.values.contains_key(name)
            || self.presumed.contains_key(name)
    }

    /// Whether the value is only [presumed](Self::presume).
    pub fn is_presumed(&self, name: &str) -> bool {
        self.presumed.contains_key(name) && self.values.get(name).is_none_or(String::is_empty)
    }

    /// The folder of the root module that these settings are from.
    pub fn root_module(&self) -> Option<&Path> {
        self.root_module.as_deref()
    }

    /// The names and values that are set, empty ones too.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let values = self.values.iter();
        values.map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The value of a setting for which an empty one is not the default.
    pub(super) fn get_even_if_empty(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// The value of a setting, or else of the first of these environment variables that has one.
    pub(super) fn get_or_variable(&self, name: &str, variables: &[&str]) -> Option<String> {
        match self.get(name) {
            Some(value) => Some(value.to_owned()),
            None => variables.iter().find_map(|name| variable(name)),
        }
    }

    /// Gives each setting that has an old name its new one, unless that is set too.
    pub(super) fn rename(&mut self, old_and_new: &[(&str, &str)]) {
        let mut renamed = Vec::new();
        self.values.retain(|name, value| {
            let outer = name.split('.').next().unwrap_or_default();
            let Some((old, new)) = old_and_new.iter().find(|(old, _)| *old == outer) else {
                return true;
            };
            renamed.push((name.replacen(old, new, 1), value.clone()));
            false
        });
        for (name, value) in renamed {
            if self.values.get(&name).is_none_or(String::is_empty) {
                self.set(name, value);
            }
        }
    }

    /// Takes over what `other` sets, and what it presumes.
    pub(super) fn override_with(&mut self, other: &Self) {
        self.values.extend(other.values.clone());
        self.presumed.extend(other.presumed.clone());
    }

    /// Makes these the settings of a URL, of which only those with these names are known.
    pub(super) fn detach_from_root_module(&mut self, known: &[&str]) {
        self.root_module = None;
        for name in known {
            if !self.is_known(name) {
                self.set(*name, "");
            }
        }
    }

    /// Keeps only the settings whose names pass.
    pub(super) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.values.retain(|name, _| is_kept(name));
        self.presumed.retain(|name, _| is_kept(name));
    }
}

#[cfg(feature = "_remote")]
#[cfg_attr(
    not(feature = "backends"),
    allow(dead_code, reason = "each backend uses a part")
)]
impl Settings {
    /// A setting that is true or false, in any of the spellings that Terraform has taken.
    pub(super) fn switch(&self, name: &str, variables: &[&str]) -> super::Result<Option<bool>> {
        let Some(value) = self.get_or_variable(name, variables) else {
            return Ok(None);
        };
        match value.to_ascii_lowercase().as_str() {
            "true" | "t" | "1" => Ok(Some(true)),
            "false" | "f" | "0" => Ok(Some(false)),
            _ => Err(super::BackendError::Other(format!(
                "the backend's setting `{name}` must be true or false"
            ))),
        }
    }

    /// Whether a [`switch`](Self::switch) that is off by default is on.
    pub(super) fn is_on(&self, name: &str, variables: &[&str]) -> super::Result<bool> {
        Ok(self.switch(name, variables)? == Some(true))
    }

    /// The elements of a list, in order.
    pub(super) fn list(&self, name: &str) -> Vec<&str> {
        let elements = (0..).map(|index| self.get(&format!("{name}.{index}")));
        elements.map_while(|element| element).collect()
    }

    /// The file that a value names, as Terraform would find it from the root module.
    pub(super) fn file(&self, value: &str) -> PathBuf {
        if let Some(under_home) = value.strip_prefix("~/")
            && let Some(home) = std::env::home_dir()
        {
            return home.join(under_home);
        }
        self.root_module().unwrap_or(Path::new("")).join(value)
    }

    /// The content of the file that a setting names. An error does not quote the value, which may
    /// be a key that was given in place of its file.
    pub(super) fn read_file(
        &self,
        name: &str,
        variables: &[&str],
    ) -> super::Result<Option<Vec<u8>>> {
        let Some(value) = self.get_or_variable(name, variables) else {
            return Ok(None);
        };
        match std::fs::read(self.file(&value)) {
            Ok(content) => Ok(Some(content)),
            Err(cause) => Err(super::BackendError::Other(format!(
                "cannot read the file that the backend's setting `{name}` names: {cause}"
            ))),
        }
    }
}

/// An environment variable, unless it is absent or empty.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Gives only the names, because values can be credentials.
impl fmt::Debug for Settings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_set().entries(self.values.keys()).finish()
    }
}
