//! The types of backend that statemig speaks, by name and by URL scheme.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::setting_names::{self, SettingNames};
use super::{Backend, BackendError, Layout, Location, Place, Result, Settings, Url, layout, local};

/// It makes no request: a backend connects when it is first used.
type Open = fn(&Settings) -> Result<Arc<dyn Backend>>;

/// A type of backend, such as `s3`. This build need not have it.
pub struct BackendType {
    /// The label of its `backend` block, and the name of its cargo feature.
    name: &'static str,
    /// The schemes of its URLs.
    schemes: &'static [&'static str],
    setting_names: SettingNames,
    layout: fn(&Settings) -> Result<Layout>,
    open: Option<Open>,
}

/// The function that opens a backend, if its feature is on.
macro_rules! if_built {
    ($feature:literal, $open:path) => {{
        #[cfg(feature = $feature)]
        let open: Option<Open> = Some($open);
        #[cfg(not(feature = $feature))]
        let open = None;
        open
    }};
}

static LOCAL: BackendType = BackendType {
    name: "local",
    schemes: &[],
    setting_names: setting_names::LOCAL,
    layout: layout::local,
    open: Some(local::open),
};

static TYPES: &[&BackendType] = &[
    &LOCAL,
    &BackendType {
        name: "s3",
        schemes: &["s3"],
        setting_names: setting_names::S3,
        layout: layout::s3,
        open: if_built!("s3", super::s3::open),
    },
    &BackendType {
        name: "gcs",
        schemes: &["gs"],
        setting_names: setting_names::GCS,
        layout: layout::gcs,
        open: if_built!("gcs", super::gcs::open),
    },
    &BackendType {
        name: "azurerm",
        schemes: &["azurerm"],
        setting_names: setting_names::AZURERM,
        layout: layout::azurerm,
        open: if_built!("azurerm", super::azurerm::open),
    },
    &BackendType {
        name: "consul",
        schemes: &["consul"],
        setting_names: setting_names::CONSUL,
        layout: layout::consul,
        open: if_built!("consul", super::consul::open),
    },
    &BackendType {
        name: "http",
        schemes: &["http", "https"],
        setting_names: setting_names::HTTP,
        layout: layout::http,
        open: if_built!("http", super::http::open),
    },
];

impl BackendType {
    /// The type that the block `backend "NAME"` has, if statemig speaks it.
    pub fn named(name: &str) -> Option<&'static Self> {
        // Terraform 0.10 gave `azure` its present name.
        let name = if name == "azure" { "azurerm" } else { name };
        TYPES.iter().copied().find(|known| known.name == name)
    }

    /// The type that reaches a location. A URL whose scheme has none is an error.
    pub fn of(location: &Location) -> Result<&'static Self> {
        match location {
            Location::Stream | Location::Path(_) => Ok(&LOCAL),
            Location::Url(url) => Self::of_url(url),
        }
    }

    fn of_url(url: &Url) -> Result<&'static Self> {
        let scheme = url.scheme();
        if let Some(known) = TYPES.iter().find(|known| known.schemes.contains(&scheme)) {
            return Ok(known);
        }
        let schemes = TYPES.iter().flat_map(|known| known.schemes);
        let schemes: Vec<_> = schemes.map(|scheme| format!("{scheme}://")).collect();
        Err(BackendError::Other(format!(
            "statemig cannot read or write {scheme}:// URLs, only files and {}; give a file, and \
             copy it with that backend's own client",
            schemes.join(", ")
        )))
    }

    /// The label of its `backend` block.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether its states are files.
    pub fn is_local(&self) -> bool {
        self.name == LOCAL.name
    }

    /// Whether any release of Terraform has this setting for it.
    pub fn has_setting(&self, name: &str) -> bool {
        self.setting_names.has(name)
    }

    /// `settings`, with those of `overrides` that this type has in their place. An old name and a
    /// new one are the same setting.
    pub fn overridden(&self, settings: &Settings, overrides: &Settings) -> Settings {
        let mut overrides = self.with_new_names(overrides);
        overrides.retain(|name| self.has_setting(name));
        let mut settings = self.with_new_names(settings);
        settings.override_with(&overrides);
        settings
    }

    fn storage_settings(&self, settings: &Settings) -> Settings {
        let mut storage = self.with_new_names(settings);
        storage.retain(|name| self.setting_names.storage.contains(&name));
        storage.detach_from_root_module(self.setting_names.storage);
        storage
    }

    /// Where these settings put each workspace.
    pub fn layout(&self, settings: &Settings) -> Result<Layout> {
        (self.layout)(&self.with_new_names(settings))
    }

    /// The backend that these settings describe. It makes no request.
    pub fn open(&self, settings: &Settings) -> Result<Arc<dyn Backend>> {
        let Some(open) = self.open else {
            return Err(BackendError::Other(format!(
                "this build has no {} backend; install one that has with `cargo install --locked \
                 --features backends --path .` in statemig's source folder",
                self.name
            )));
        };
        open(&self.with_new_names(settings))
    }

    fn with_new_names(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        settings.rename(self.setting_names.renamed);
        settings
    }
}

/// The backend that the block `backend "TYPE"` describes with these settings.
pub fn open(backend_type: &str, settings: &Settings) -> Result<Arc<dyn Backend>> {
    match BackendType::named(backend_type) {
        Some(known) => known.open(settings),
        None => Err(BackendError::Other(format!(
            "statemig has no backend of the type {backend_type}; fetch the state with that \
             backend's own client, and give the file"
        ))),
    }
}

/// The backends of paths and URLs that share their settings. Each is opened once.
#[derive(Default)]
pub struct Backends {
    settings: Settings,
    opened: BTreeMap<&'static str, Arc<dyn Backend>>,
}

impl Backends {
    /// Each backend takes those of the settings that it has.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            opened: BTreeMap::new(),
        }
    }

    /// The settings that they share.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The backend of a place, with those of a root module's settings that say how its states are
    /// locked and stored. Those name no server and no credential. A backend that is not one of these
    /// is returned as it is.
    pub fn with_storage_of(
        &self,
        place: &Place,
        root_module: &Settings,
    ) -> Result<Arc<dyn Backend>> {
        let mut opened = self.opened.values();
        if !opened.any(|backend| Arc::ptr_eq(backend, &place.backend)) {
            return Ok(place.backend.clone());
        }
        let backend_type = BackendType::of(&place.location)?;
        let storage = backend_type.storage_settings(root_module);
        backend_type.open(&backend_type.overridden(&storage, &self.settings))
    }

    /// A location with its backend. A URL whose scheme has none is an error.
    pub fn place(&mut self, location: Location) -> Result<Place> {
        let backend_type = BackendType::of(&location)?;
        let backend = match self.opened.get(backend_type.name) {
            Some(backend) => backend.clone(),
            None => backend_type.open(&self.settings)?,
        };
        self.opened.insert(backend_type.name, backend.clone());
        Ok(Place { location, backend })
    }
}
