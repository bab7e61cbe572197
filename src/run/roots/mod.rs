//! Root modules that have a backend, and the states that they keep there.

mod discover;
mod saved;
mod settings;

use std::path::{Path, PathBuf};

pub(super) use self::discover::{Discovered, is_terragrunt_unit_with_no_root, roots_under};
use self::saved::SavedBackend;
pub use self::settings::add_backend_config;
pub(super) use self::settings::settings_of;
use crate::backend::{BackendType, Layout, Settings};
use crate::config::{BackendBlock, DeclaredBackend};
use crate::diagnostics::Code;
use crate::report::Finding;

/// A root module that has a backend, or may have one.
pub(super) struct Root {
    pub folder: PathBuf,
    /// Its path under the folder that was searched.
    pub relative: PathBuf,
    /// The type of its backend, if statemig speaks that.
    pub backend_type: Option<&'static BackendType>,
    /// An error says why its states cannot be reached, and what to do.
    pub backend: Result<RootBackend, String>,
    /// Whether `terraform init` has run there.
    is_initialized: bool,
}

/// A backend of a type that statemig speaks, with enough settings to say where its states are.
pub(super) struct RootBackend {
    pub backend_type: &'static BackendType,
    pub settings: Settings,
    pub layout: Layout,
    /// What the report on each of its states should say.
    pub findings: Vec<Finding>,
}

impl Root {
    /// `None` if the folder has no backend. `overrides` come before its own settings.
    fn read(
        folder: &Path,
        relative: &Path,
        declared: &DeclaredBackend,
        overrides: &Settings,
    ) -> Option<Self> {
        let saved = saved::read(folder);
        let mut root = Self {
            folder: folder.to_owned(),
            relative: relative.to_owned(),
            backend_type: None,
            backend: Err(String::new()),
            is_initialized: !matches!(saved, Ok(None)),
        };
        root.backend = match saved {
            Ok(saved) => root.resolve(saved, declared, overrides).transpose()?,
            Err(reason) => Err(reason),
        };
        Some(root)
    }

    /// A folder whose backend only Terragrunt knows.
    pub fn of_terragrunt_unit(folder: &Path) -> Self {
        let reason = "Terragrunt gives this folder its backend, and has not run here; run \
            `terragrunt init` with the Terraform release that wrote the state";
        Self {
            folder: folder.to_owned(),
            relative: PathBuf::new(),
            backend_type: None,
            backend: Err(reason.to_owned()),
            is_initialized: false,
        }
    }

    fn resolve(
        &mut self,
        saved: Option<SavedBackend>,
        declared: &DeclaredBackend,
        overrides: &Settings,
    ) -> Result<Option<RootBackend>, String> {
        let type_name = match (&saved, &declared.block, declared.unread.first()) {
            (Some(saved), ..) => &saved.backend_type,
            (None, Some(block), _) => &block.backend_type,
            (None, None, None) => return Ok(None),
            (None, None, Some(position)) => {
                return Err(format!(
                    "{position} may declare a backend, but cannot be read; correct the file, or \
                     run `terraform init` there with the release that wrote the state"
                ));
            }
        };
        self.backend_type = BackendType::named(type_name);
        if let Some(block) = &declared.block {
            check_is_same_type(type_name, block)?;
        }
        let Some(backend_type) = self.backend_type else {
            return Err(way_by_hand(type_name));
        };
        let sources = Sources {
            backend_type,
            folder: &self.folder,
            overrides,
        };
        let backend = match (saved, &declared.block) {
            (Some(saved), Some(block)) => sources.saved_and_block(&saved.settings, block),
            (Some(saved), None) => sources.backend_with(&saved.settings),
            (None, Some(block)) => sources.block_alone(block),
            (None, None) => return Ok(None),
        };
        backend.map(Some)
    }
}

fn check_is_same_type(used: &str, block: &BackendBlock) -> Result<(), String> {
    let declared = &block.backend_type;
    let present_name = |name| BackendType::named(name).map(BackendType::name);
    let is_renamed = present_name(used).is_some() && present_name(used) == present_name(declared);
    if used == declared || is_renamed {
        return Ok(());
    }
    Err(format!(
        "Terraform last used a backend of the type {used} here, but {} declares {declared}, so it \
         is not known where the state is. If it has moved, delete the .terraform folder; if not, \
         put the old block back, or give the state's URL",
        block.position
    ))
}

/// What to do about a backend that statemig does not speak.
fn way_by_hand(backend_type: &str) -> String {
    const REMOVED: &str = "artifactory atlas etcd etcdv3 manta swift";
    let mut new_home = "";
    if REMOVED.split(' ').any(|removed| removed == backend_type) {
        new_home = "today's Terraform lacks that backend, so declare another; ";
    }
    format!(
        "statemig does not speak the {backend_type} backend. Do each workspace by hand, once, \
         while nothing else runs: `terraform state pull >old.json` with the release that wrote \
         the state; `statemig upgrade old.json --out new.json`; {new_home}and with today's \
         release, `terraform init -reconfigure` and `terraform state push new.json`. Keep \
         old.json as the backup. See \"Other backends\" in the manual, docs/backends.md"
    )
}

/// What the settings of one root module are made from.
struct Sources<'a> {
    backend_type: &'static BackendType,
    folder: &'a Path,
    overrides: &'a Settings,
}

impl Sources<'_> {
    fn backend_with(&self, own: &Settings) -> Result<RootBackend, String> {
        let settings = self.backend_type.overridden(own, self.overrides);
        let layout = self.backend_type.layout(&settings);
        Ok(RootBackend {
            backend_type: self.backend_type,
            layout: layout.map_err(|error| error.to_string())?,
            settings,
            findings: Vec::new(),
        })
    }

    fn settings_in(&self, block: &BackendBlock) -> Settings {
        settings_of(&block.settings, Settings::of_root_module(self.folder))
    }

    fn block_alone(&self, block: &BackendBlock) -> Result<RootBackend, String> {
        let is_overridden = |name: &&String| {
            let mut outer_names = self
                .overrides
                .iter()
                .map(|(name, _)| name.split('.').next());
            outer_names.any(|outer| outer == Some(name))
        };
        if let Some(name) = block.unknown.iter().find(|name| !is_overridden(name)) {
            return Err(format!(
                "the backend's setting `{name}` at {} is not a literal; run `terraform init` in \
                 the root module, or give it with --backend-config",
                block.position
            ));
        }
        self.backend_with(&self.settings_in(block))
    }

    /// `terraform init` can override the block, so the two may differ in a folder in good order.
    fn saved_and_block(
        &self,
        saved: &Settings,
        block: &BackendBlock,
    ) -> Result<RootBackend, String> {
        let declared = self.settings_in(block);
        let mut used = self.backend_with(saved)?;
        let Ok(by_block) = self.backend_with(&self.backend_type.overridden(saved, &declared))
        else {
            return Ok(used);
        };
        let difference = if by_block.layout == used.layout {
            // The block may have gained a setting since, such as a lock table that others now use.
            used = self.backend_with(&self.backend_type.overridden(&declared, saved))?;
            lock_difference(&used, &by_block)
        } else {
            Some((used.layout.to_string(), by_block.layout.to_string()))
        };
        if let Some((last_used, named)) = difference {
            let message = format!(
                "Terraform last used {last_used} here, and so does statemig, but the backend block \
                 names {named}. If the block is right, delete the .terraform folder, or run \
                 `terraform init -reconfigure`"
            );
            let mut finding = Finding::new(Code::BackendDiffers, message);
            finding.position = Some(block.position.clone());
            used.findings.push(finding);
        }
        Ok(used)
    }
}

fn lock_difference(used: &RootBackend, by_block: &RootBackend) -> Option<(String, String)> {
    let table = |backend: &RootBackend| match backend.settings.get("dynamodb_table") {
        Some(name) => format!("the lock table {name}"),
        None => "no lock table".to_owned(),
    };
    (table(used) != table(by_block)).then(|| (table(used), table(by_block)))
}
