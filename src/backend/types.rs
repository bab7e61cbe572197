//! The types of backend that statemig speaks, by name and by URL scheme.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Backend, BackendError, Location, Place, Result, Settings, Url, local};

struct BackendType {
    /// The label of its `backend` block.
    name: &'static str,
    /// The schemes of its URLs.
    schemes: &'static [&'static str],
    /// It makes no request: a backend connects when it is first used.
    open: fn(&Settings) -> Result<Arc<dyn Backend>>,
}

const LOCAL: BackendType = BackendType {
    name: "local",
    schemes: &[],
    open: local::open,
};

const TYPES: &[BackendType] = &[
    LOCAL,
    BackendType {
        name: "s3",
        schemes: &["s3"],
        #[cfg(feature = "s3")]
        open: super::s3::open,
        #[cfg(not(feature = "s3"))]
        open: |_| Err(not_in_this_build("s3")),
    },
];

#[cfg(not(feature = "s3"))]
fn not_in_this_build(feature: &str) -> BackendError {
    BackendError::Other(format!(
        "this build has no {feature} backend; install one that has with \
         `cargo install --locked --features {feature} --path .` in statemig's source folder"
    ))
}

/// The backend that the block `backend "TYPE"` describes with these settings.
pub fn open(backend_type: &str, settings: &Settings) -> Result<Arc<dyn Backend>> {
    match TYPES.iter().find(|known| known.name == backend_type) {
        Some(known) => (known.open)(settings),
        None => Err(BackendError::Other(format!(
            "statemig has no backend of the type {backend_type}; fetch the state with that \
             backend's own client, and give the file"
        ))),
    }
}

fn type_of_url(url: &Url) -> Result<&'static BackendType> {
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

    /// A location with its backend. A URL whose scheme has none is an error.
    pub fn place(&mut self, location: Location) -> Result<Place> {
        let backend_type = match &location {
            Location::Stream | Location::Path(_) => &LOCAL,
            Location::Url(url) => type_of_url(url)?,
        };
        let backend = match self.opened.get(backend_type.name) {
            Some(backend) => backend.clone(),
            None => (backend_type.open)(&self.settings)?,
        };
        self.opened.insert(backend_type.name, backend.clone());
        Ok(Place { location, backend })
    }
}
