//! States in S3, under the locks and the digest of Terraform's `s3` backend.

mod access;
mod bucket;
mod connection;
mod credentials;
mod digest;
mod encryption;
mod failure;
mod locked;
mod locks;
mod table;

use std::sync::Arc;

use self::bucket::Bucket;
use self::connection::Connection;
use self::locked::LockedObject;
use self::table::LockTable;
use super::remote::{
    Lazy, Store, authority_without_credentials, backend_of, relative_to, workspaces_not_listed,
};
use super::{Backend, BackendError, Backup, Layout, LockedState, Result, Settings, Url, layout};
use crate::report::Finding;

/// The setting that names the lock table.
const TABLE: &str = "dynamodb_table";

struct S3 {
    settings: Settings,
    connection: Lazy<Arc<Connection>>,
}

pub(super) fn open(settings: &Settings) -> Result<Arc<dyn Backend>> {
    Ok(backend_of(S3 {
        settings: settings.clone(),
        connection: Lazy::new(),
    }))
}

/// `BUCKET/KEY`, by which Terraform names a state in its locks.
fn lock_path(state: &Url) -> String {
    format!("{}/{}", state.authority(), state.path())
}

impl S3 {
    fn connection(&self) -> Result<Arc<Connection>> {
        let connect = || Connection::new(&self.settings).map(Arc::new);
        self.connection.get(connect).cloned()
    }

    fn bucket_of(&self, object: &Url) -> Result<Bucket> {
        let name = authority_without_credentials(object)?;
        Ok(Bucket::new(self.connection()?, name))
    }

    fn table(&self) -> Result<Option<LockTable>> {
        match self.settings.get(TABLE) {
            Some(name) => Ok(Some(LockTable::new(self.connection()?, name))),
            None => Ok(None),
        }
    }

    /// Whether Terraform takes `KEY.tflock`, or may do so for all that we know.
    fn may_use_lock_file(&self) -> Result<bool> {
        const SETTING: &str = "use_lockfile";
        Ok(self.settings.is_on(SETTING, &[])? || !self.settings.is_known(SETTING))
    }

    /// The objects of the other workspaces of the states under a prefix.
    fn workspace_objects(&self, prefix: &Url, workspaces: &Url) -> Result<Vec<(Url, String)>> {
        let mut objects = Vec::new();
        for (object, path) in relative_to(workspaces, self.list(workspaces)?) {
            if let Some((name, key)) = path.split_once('/')
                && let Some(rest) = key.strip_prefix(prefix.path())
                && object.after(prefix).is_none()
            {
                objects.push((object, format!("{}{name}/{rest}", workspaces.path())));
            }
        }
        Ok(objects)
    }
}

impl Store for S3 {
    const SCHEME: &str = "s3";

    fn server(&self) -> String {
        connection::s3_endpoint(&self.settings).unwrap_or_default()
    }

    fn layout(&self) -> Result<Layout> {
        layout::s3(&self.settings)
    }

    fn list(&self, prefix: &Url) -> Result<Vec<Url>> {
        let keys = self.bucket_of(prefix)?.list(prefix.path())?;
        Ok(keys.iter().map(|key| prefix.with_path(key)).collect())
    }

    fn exists(&self, object: &Url) -> Result<bool> {
        Ok(self.bucket_of(object)?.head(object.path())?.is_some())
    }

    fn read(&self, state: &Url) -> Result<Option<Vec<u8>>> {
        let object = self.bucket_of(state)?.get(state.path())?;
        Ok(object.map(|object| object.content.bytes))
    }

    fn read_backup(&self, backup: &Url) -> Result<Option<Backup>> {
        let object = self.bucket_of(backup)?.get(backup.path())?;
        Ok(object.map(|object| object.content))
    }

    fn try_lock(
        self: Arc<Self>,
        state: &Url,
        original: Option<&Url>,
    ) -> Result<Box<dyn LockedState>> {
        Ok(Box::new(LockedObject::try_lock(self, state, original)?))
    }

    fn check_settings_for_writing(&self) -> Result<()> {
        if self.settings.is_known(TABLE) {
            return Ok(());
        }
        Err(BackendError::other(
            "a write to S3 needs --lock-table NAME, with the backend's dynamodb_table, or \
             --no-lock-table if it has none",
        ))
    }

    fn pending_repair(&self, state: &Url, bytes: &[u8]) -> Result<Option<Finding>> {
        match self.table()? {
            Some(table) => digest::check(self, &table, state, bytes),
            None => Ok(None),
        }
    }

    /// The other workspaces of a state lie outside its prefix, under `env:/NAME/`.
    fn objects_under(
        &self,
        prefix: &Url,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<(Url, String)>> {
        let mut objects = relative_to(prefix, self.list(prefix)?);
        let workspaces = prefix.with_path(&layout::s3_workspace_prefix(&self.settings));
        if workspaces.after(prefix).is_some() {
            return Ok(objects);
        }
        match self.workspace_objects(prefix, &workspaces) {
            Ok(more) => objects.extend(more),
            Err(cause @ BackendError::Denied(_)) => {
                findings.push(workspaces_not_listed(&workspaces, &cause));
            }
            Err(error) => return Err(error),
        }
        Ok(objects)
    }
}
