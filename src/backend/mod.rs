//! Where states are kept. A backend moves bytes, under Terraform's locks, and knows nothing of
//! what they mean.
//!
//! A kind of backend implements [`Backend`] and [`LockedState`] in a folder of its own, and has a
//! row in the table in `types.rs`. [`run`](crate::run) is written in those two traits alone.

#[cfg(feature = "azurerm")]
mod azurerm;
mod backup;
#[cfg(feature = "consul")]
mod consul;
mod error;
#[cfg(feature = "gcs")]
mod gcs;
#[cfg(feature = "http")]
mod http;
mod layout;
mod local;
mod location;
mod lock_record;
#[cfg(feature = "_remote")]
mod remote;
#[cfg(feature = "s3")]
mod s3;
mod setting_names;
mod settings;
mod stream;
mod types;
mod url;
#[cfg(feature = "_web")]
mod web;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use backup::{Backup, BackupLabel, BackupNote, ReplacedBy, checksum};
pub use error::BackendError;
pub use layout::Layout;
pub use location::Location;
pub use settings::Settings;
pub use stream::StandardStream;
pub use types::{BackendType, Backends, open};
pub use url::{Url, hide_password};

pub(crate) use stream::write_to_stream;

use crate::content::Content;
use crate::report::Finding;

/// A remote state spends its time waiting, so more of them are worked on at a time than there are
/// cores.
pub(crate) const REQUESTS_AT_A_TIME: usize = 16;

/// The folder into which Terragrunt copies a root module, to run Terraform there.
pub(crate) const TERRAGRUNT_CACHE: &str = ".terragrunt-cache";

/// The result of a call to a backend.
pub type Result<T> = std::result::Result<T, BackendError>;

/// A backend with its settings, as one `backend` block describes it. Many threads use it at once.
pub trait Backend: Send + Sync {
    /// Whether its calls spend their time waiting for a network, so that many should overlap.
    fn is_remote(&self) -> bool;

    /// What tells two states with one URL apart, such as the endpoint of a stand-in for S3. It is
    /// only compared, and never shown.
    fn server(&self) -> String {
        String::new()
    }

    /// The workspaces that have a state, at the places that the settings give.
    fn workspaces(&self) -> Result<Vec<Workspace>>;

    /// The states under a folder or prefix, at any depth.
    fn search(&self, folder: &Location) -> Result<Listing>;

    /// The bytes of a state, if there is one. It takes no lock.
    fn read(&self, state: &Location) -> Result<Option<Vec<u8>>>;

    /// For a dry run on a state with these bytes: what [`LockedState::read`] would repair, or the
    /// error that it would stop at. It takes no lock.
    fn pending_repair(&self, _state: &Location, _bytes: &[u8]) -> Result<Option<Finding>> {
        Ok(None)
    }

    /// Fails if the settings do not say enough to write any state safely. It makes no request.
    fn check_settings_for_writing(&self) -> Result<()> {
        Ok(())
    }

    /// Takes the lock that Terraform takes, on a state that need not exist yet.
    /// It does not wait: a lock that is held gives [`BackendError::Locked`].
    fn try_lock(&self, state: &Location) -> Result<Box<dyn LockedState>>;

    /// The same for a state that is to become a copy of another. If it does not exist yet, it gets
    /// the encryption and the access rules of that one, where this backend has both.
    fn try_lock_copy(&self, copy: &Location, _original: &Location) -> Result<Box<dyn LockedState>> {
        self.try_lock(copy)
    }

    /// The backups of each of these states, in their order. One listing can serve many states.
    fn list_backups(&self, states: &[&Location]) -> Vec<Result<Vec<BackupLabel>>>;

    /// The backup of a state that has this label, if there is one.
    fn read_backup(&self, state: &Location, label: BackupLabel) -> Result<Option<Backup>>;

    /// Where that backup lies or would lie, which need not be beside the state or in this backend.
    fn backup_location(&self, state: &Location, label: BackupLabel) -> Location;
}

/// A state whose lock is held. Dropping it releases the lock too, but hides a failure to do so.
pub trait LockedState: Send {
    /// The bytes of the state, if there is one. It is called once, before anything is written.
    fn read(&mut self) -> Result<Option<Vec<u8>>>;

    /// Fails if [`replace`](Self::replace) is bound to, so that no backup is made in vain.
    fn check_replaceable(&self) -> Result<()> {
        Ok(())
    }

    /// Stores a whole and durable backup, or nothing. It fails if the label is taken.
    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()>;

    /// Gives a new note and time to a backup that has these bytes already.
    fn renew_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()>;

    /// Replaces the state with this content.
    ///
    /// `Ok` means that the new state is stored. What goes wrong after that point is among the
    /// [`findings`](Self::findings).
    fn replace(&mut self, content: &Content) -> Result<()>;

    /// Replaces the state with the backup that has this label and these bytes. A backend that
    /// encodes its states puts back the very encoding.
    fn put_back(&mut self, _label: BackupLabel, bytes: &[u8]) -> Result<()> {
        self.replace(&Content::from(bytes))
    }

    /// What the reader of a report should know of the read and the write, such as a healed digest.
    fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// Releases the lock. An error says what was left behind, and how to clear it.
    fn unlock(self: Box<Self>) -> Result<()>;
}

/// A location, with the backend that reaches it. Two states can differ in both.
#[derive(Clone)]
pub struct Place {
    /// The state, folder or prefix.
    pub location: Location,
    /// Its backend.
    pub backend: Arc<dyn Backend>,
}

impl Place {
    /// The place at a relative path under this one.
    pub fn join(&self, relative: &Path) -> Self {
        Self {
            location: self.location.join(relative),
            backend: self.backend.clone(),
        }
    }

    /// The bytes at this place, which must exist. It takes no lock.
    pub fn read(&self) -> Result<Vec<u8>> {
        match self.backend.read(&self.location)? {
            Some(bytes) => Ok(bytes),
            None => Err(BackendError::missing(&self.location)),
        }
    }
}

/// A workspace that has a state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Workspace {
    /// Its name, such as `default`.
    pub name: String,
    /// Its state.
    pub location: Location,
    /// What its report should say of the listing, such as that it may lack other workspaces.
    pub findings: Vec<Finding>,
}

impl Workspace {
    /// The name of the workspace that every root module has.
    pub const DEFAULT: &str = "default";

    /// The workspace of this name, whose state is there.
    pub fn new(name: impl Into<String>, location: Location) -> Self {
        Self {
            name: name.into(),
            location,
            findings: Vec::new(),
        }
    }
}

/// What the search of a folder or prefix has found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// The states.
    pub states: Vec<ListedState>,
    /// The folders under it that may hold more.
    pub unsearched: Vec<Unsearched>,
    /// What was passed over.
    pub findings: Vec<Finding>,
}

/// A state in a [`Listing`].
#[derive(Debug)]
pub struct ListedState {
    /// Where it is.
    pub location: Location,
    /// Its path under the folder that was searched.
    pub relative: PathBuf,
}

/// A folder or prefix that could not be searched.
#[derive(Debug)]
pub struct Unsearched {
    /// Where it is.
    pub location: Location,
    /// Why not.
    pub error: BackendError,
}

/// Whether a path under a folder or prefix is that of a state.
fn is_state_path(relative: &Path) -> bool {
    let text = relative.as_os_str().as_encoded_bytes();
    // `.terraform/terraform.tfstate` holds a backend's settings.
    let is_cached = relative.iter().any(|part| part == ".terraform");
    text.ends_with(b".tfstate") && !is_cached
}
