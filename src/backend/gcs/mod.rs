//! States in Google Cloud Storage, under the lock of Terraform's `gcs` backend.

mod credentials;
mod locked;
mod objects;

use std::sync::Arc;

use self::locked::LockedObject;
use self::objects::Objects;
use super::remote::{Lazy, Store, backend_of};
use super::{Backend, Backup, Layout, LockedState, Result, Settings, Url, layout};

struct Gcs {
    settings: Settings,
    objects: Lazy<Arc<Objects>>,
}

pub(super) fn open(settings: &Settings) -> Result<Arc<dyn Backend>> {
    Ok(backend_of(Gcs {
        settings: settings.clone(),
        objects: Lazy::new(),
    }))
}

impl Gcs {
    fn objects(&self) -> Result<&Arc<Objects>> {
        let connect = || Objects::new(&self.settings).map(Arc::new);
        self.objects.get(connect)
    }
}

impl Store for Gcs {
    const SCHEME: &str = "gs";

    fn server(&self) -> String {
        objects::endpoint(&self.settings)
    }

    fn layout(&self) -> Result<Layout> {
        layout::gcs(&self.settings)
    }

    fn list(&self, prefix: &Url) -> Result<Vec<Url>> {
        self.objects()?.list(prefix)
    }

    fn exists(&self, object: &Url) -> Result<bool> {
        Ok(self.objects()?.describe(object)?.is_some())
    }

    fn read(&self, state: &Url) -> Result<Option<Vec<u8>>> {
        self.objects()?.download(state)
    }

    fn read_backup(&self, backup: &Url) -> Result<Option<Backup>> {
        let found = self.objects()?.get(backup)?;
        Ok(found.map(|(description, bytes)| description.into_backup(bytes)))
    }

    fn try_lock(
        self: Arc<Self>,
        state: &Url,
        original: Option<&Url>,
    ) -> Result<Box<dyn LockedState>> {
        Ok(Box::new(LockedObject::try_lock(&self, state, original)?))
    }
}
