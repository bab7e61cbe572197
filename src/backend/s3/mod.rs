//! States in S3, under the locks and the digest of Terraform's `s3` backend.

mod bucket;
mod connection;
mod digest;
mod locked;
mod locks;
mod table;

use std::path::{Component, Path};
use std::sync::{Arc, OnceLock};

use self::bucket::Bucket;
use self::connection::Connection;
use self::table::LockTable;
use super::backup::INFIX;
use super::{
    Backend, BackendError, Backup, BackupLabel, ListedState, Listing, Location, LockedState,
    Result, Settings, Url, Workspace, is_state_path,
};

const SCHEME: &str = "s3";

/// How many listings of backups run at a time.
const LISTINGS_AT_A_TIME: usize = 16;

struct S3 {
    settings: Settings,
    /// A failure to connect is kept too, so that a batch does not wait for it once for each state.
    connection: OnceLock<std::result::Result<Arc<Connection>, String>>,
}

pub(super) fn open(settings: &Settings) -> Result<Arc<dyn Backend>> {
    Ok(Arc::new(S3 {
        settings: settings.clone(),
        connection: OnceLock::new(),
    }))
}

/// An object, or a prefix.
#[derive(Clone)]
struct ObjectPath {
    bucket: Bucket,
    key: String,
}

impl ObjectPath {
    /// The object whose key is this one's with a suffix.
    fn with_suffix(&self, suffix: &str) -> Self {
        Self {
            bucket: self.bucket.clone(),
            key: format!("{}{suffix}", self.key),
        }
    }

    /// `BUCKET/KEY`, by which Terraform names a state in its locks.
    fn lock_path(&self) -> String {
        format!("{}/{}", self.bucket.name(), self.key)
    }

    fn backup_labels(&self) -> Result<Vec<BackupLabel>> {
        let mut labels = Vec::new();
        for key in self.bucket.list(&format!("{}{INFIX}", self.key))? {
            let suffix = key.strip_prefix(&self.key).unwrap_or_default();
            labels.extend(BackupLabel::from_suffix(suffix));
        }
        Ok(labels)
    }

    fn read_backup(&self, label: BackupLabel) -> Result<Option<Backup>> {
        let backup = self.with_suffix(&label.suffix());
        let Some(object) = backup.bucket.get(&backup.key)? else {
            return Ok(None);
        };
        Ok(Some(Backup {
            bytes: object.bytes,
            note: object.note,
            modified: object.modified,
        }))
    }
}

impl S3 {
    fn connection(&self) -> Result<Arc<Connection>> {
        let connection = self
            .connection
            .get_or_init(|| Connection::new().map(Arc::new));
        connection.clone().map_err(BackendError::Other)
    }

    fn bucket(&self, name: &str) -> Result<Bucket> {
        // A request would carry them to a host of that name, and an error would quote them.
        if name.contains([':', '@']) {
            return Err(BackendError::other(
                "an S3 URL takes no credentials; give s3://BUCKET/KEY, and set AWS_ACCESS_KEY_ID \
                 and AWS_SECRET_ACCESS_KEY or AWS_PROFILE",
            ));
        }
        Ok(Bucket::new(self.connection()?, name))
    }

    fn object(&self, location: &Location) -> Result<ObjectPath> {
        match location {
            Location::Url(url) if url.scheme() == SCHEME => Ok(ObjectPath {
                bucket: self.bucket(url.authority())?,
                key: url.path().to_owned(),
            }),
            _ => Err(BackendError::other(
                "the s3 backend takes only s3://BUCKET/KEY",
            )),
        }
    }

    fn required_setting(&self, name: &str) -> Result<&str> {
        self.settings.get(name).ok_or_else(|| {
            BackendError::Other(format!("the s3 backend needs the setting `{name}`"))
        })
    }
}

impl Backend for S3 {
    fn is_remote(&self) -> bool {
        true
    }

    fn workspaces(&self) -> Result<Vec<Workspace>> {
        let bucket = self.bucket(self.required_setting("bucket")?)?;
        let key = self.required_setting("key")?;
        let prefix = self.settings.get("workspace_key_prefix").unwrap_or("env:");
        let prefix = format!("{prefix}/");

        let mut workspaces = Vec::new();
        if bucket.head(key)?.is_some() {
            workspaces.push(Workspace {
                name: Workspace::DEFAULT.to_owned(),
                location: bucket.location(key),
            });
        }
        for listed in bucket.list(&prefix)? {
            let under_prefix = listed.strip_prefix(&prefix).unwrap_or_default();
            if let Some((name, rest)) = under_prefix.split_once('/')
                && rest == key
            {
                workspaces.push(Workspace {
                    name: name.to_owned(),
                    location: bucket.location(&listed),
                });
            }
        }
        Ok(workspaces)
    }

    fn search(&self, folder: &Location) -> Result<Listing> {
        let prefix = self.object(folder)?;
        let mut listing = Listing::default();
        for key in prefix.bucket.list(&prefix.key)? {
            let relative = Path::new(key.strip_prefix(&prefix.key).unwrap_or_default());
            if !is_state_path(relative) {
                continue;
            }
            // A key can hold `..`, which must not lead out of the folder that `--out` names.
            let names = relative
                .components()
                .filter(|part| matches!(part, Component::Normal(_)));
            listing.states.push(ListedState {
                location: prefix.bucket.location(&key),
                relative: names.collect(),
            });
        }
        Ok(listing)
    }

    fn read(&self, state: &Location) -> Result<Option<Vec<u8>>> {
        let state = self.object(state)?;
        let object = state.bucket.get(&state.key)?;
        Ok(object.map(|object| object.bytes))
    }

    fn check_settings_for_writing(&self) -> Result<()> {
        if self.settings.is_known("dynamodb_table") {
            return Ok(());
        }
        Err(BackendError::other(
            "a write to S3 needs --lock-table NAME, with the backend's dynamodb_table, or \
             --no-lock-table if it has none",
        ))
    }

    fn try_lock(&self, state: &Location) -> Result<Box<dyn LockedState>> {
        self.check_settings_for_writing()?;
        let state = self.object(state)?;
        let table = match self.settings.get("dynamodb_table") {
            Some(name) => Some(LockTable::new(self.connection()?, name)),
            None => None,
        };
        Ok(Box::new(locked::try_lock(state, table)?))
    }

    fn list_backups(&self, states: &[&Location]) -> Vec<Result<Vec<BackupLabel>>> {
        crate::parallel::map_outside_pool(states, LISTINGS_AT_A_TIME, |state| {
            self.object(state)?.backup_labels()
        })
    }

    fn read_backup(&self, state: &Location, label: BackupLabel) -> Result<Option<Backup>> {
        let state = self.object(state)?;
        // Under a policy that limits listing to a prefix, to get a missing key is "access denied".
        if !state.backup_labels()?.contains(&label) {
            return Ok(None);
        }
        state.read_backup(label)
    }

    fn backup_location(&self, state: &Location, label: BackupLabel) -> Location {
        let Location::Url(url) = state else {
            return state.clone();
        };
        let key = format!("{}{}", url.path(), label.suffix());
        Location::Url(Url::new(SCHEME, url.authority(), &key))
    }
}
