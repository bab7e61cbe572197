//! A backend whose states and backups are objects under keys: s3, gcs, azurerm and consul.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::backend::backup::INFIX;
use crate::backend::layout::Others;
use crate::backend::{
    Backend, BackendError, Backup, BackupLabel, Layout, ListedState, Listing, Location,
    LockedState, REQUESTS_AT_A_TIME, Result, Url, Workspace, is_state_path,
};
use crate::diagnostics::{Code, Severity};
use crate::parallel::map_outside_pool;
use crate::printable::counted;
use crate::report::Finding;

/// What differs between those backends.
pub trait Store: Send + Sync + 'static {
    /// The scheme of its URLs.
    const SCHEME: &'static str;

    /// See [`Backend::server`].
    fn server(&self) -> String;

    /// Where its settings put each workspace.
    fn layout(&self) -> Result<Layout>;

    /// The objects whose keys start as this one's does.
    fn list(&self, prefix: &Url) -> Result<Vec<Url>>;

    fn exists(&self, object: &Url) -> Result<bool>;

    fn read(&self, state: &Url) -> Result<Option<Vec<u8>>>;

    fn read_backup(&self, backup: &Url) -> Result<Option<Backup>>;

    /// See [`Backend::try_lock_copy`], whose `original` this is too.
    fn try_lock(
        self: Arc<Self>,
        state: &Url,
        original: Option<&Url>,
    ) -> Result<Box<dyn LockedState>>;

    /// See [`Backend::check_settings_for_writing`].
    fn check_settings_for_writing(&self) -> Result<()> {
        Ok(())
    }

    /// See [`Backend::pending_repair`].
    fn pending_repair(&self, _state: &Url, _bytes: &[u8]) -> Result<Option<Finding>> {
        Ok(None)
    }

    /// What the keys of a state's backups start with. No release of Terraform may list them as
    /// workspaces.
    fn backup_stem(state: &Url) -> Url {
        state.clone()
    }

    /// The objects that a search of a prefix looks at, each with its path under that.
    fn objects_under(&self, prefix: &Url, _: &mut Vec<Finding>) -> Result<Vec<(Url, String)>> {
        Ok(relative_to(prefix, self.list(prefix)?))
    }

    /// Whether an object is a state, although its name does not end in `.tfstate`.
    fn is_state_by_another_name(&self, _object: &Url) -> bool {
        false
    }

    /// Whether an object is a lock, or a part of another object.
    fn is_bookkeeping(object: &Url) -> bool {
        object.path().ends_with(".tflock")
    }
}

pub fn relative_to(prefix: &Url, objects: Vec<Url>) -> Vec<(Url, String)> {
    let with_path = |object: Url| {
        let relative = object.after(prefix).unwrap_or_default().to_owned();
        (object, relative)
    };
    objects.into_iter().map(with_path).collect()
}

pub fn backup_of<S: Store>(state: &Url, label: BackupLabel) -> Url {
    S::backup_stem(state).with_suffix(&label.suffix())
}

pub fn backup_labels<S: Store>(store: &S, state: &Url) -> Result<Vec<BackupLabel>> {
    let stem = S::backup_stem(state);
    let listed = store.list(&stem.with_suffix(INFIX))?;
    let suffixes = listed.iter().filter_map(|backup| backup.after(&stem));
    Ok(suffixes.filter_map(BackupLabel::from_suffix).collect())
}

pub fn read_backup<S: Store>(store: &S, state: &Url, label: BackupLabel) -> Result<Option<Backup>> {
    store.read_backup(&backup_of::<S>(state, label))
}

/// The warning for workspaces that we may not list. Terraform takes it that there are none.
pub fn workspaces_not_listed(prefix: &Url, cause: &BackendError) -> Finding {
    let message = format!("any workspaces under {prefix} were passed over: {cause}");
    let mut finding = Finding::new(Code::PassedOver, message);
    finding.severity = Severity::Warning;
    finding
}

pub fn backend_of(store: impl Store) -> Arc<dyn Backend> {
    Arc::new(StoreBackend(Arc::new(store)))
}

struct StoreBackend<S>(Arc<S>);

impl<S: Store> StoreBackend<S> {
    fn url(location: &Location) -> Result<&Url> {
        match location {
            Location::Url(url) if url.scheme() == S::SCHEME => Ok(url),
            _ => Err(BackendError::Other(format!(
                "this backend takes only {}:// URLs",
                S::SCHEME
            ))),
        }
    }

    fn is_state(&self, object: &Url, relative: &str) -> bool {
        is_state_path(Path::new(relative)) || self.0.is_state_by_another_name(object)
    }
}

/// Whether an object is a backup of ours, or stands for a folder.
fn is_backup_or_folder(object: &Url) -> bool {
    let key = object.path();
    let suffix = key.rfind(INFIX).map(|start| &key[start..]);
    object.is_prefix() || suffix.and_then(BackupLabel::from_suffix).is_some()
}

/// A key can hold `..`, which must not lead out of the folder that `--out` names.
fn as_relative_path(key: &str) -> PathBuf {
    let parts = Path::new(key).components();
    parts
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect()
}

impl<S: Store> Backend for StoreBackend<S> {
    fn is_remote(&self) -> bool {
        true
    }

    fn server(&self) -> String {
        self.0.server()
    }

    fn workspaces(&self) -> Result<Vec<Workspace>> {
        let layout = self.0.layout()?;
        let mut workspaces = Vec::new();
        if self.0.exists(Self::url(&layout.default)?)? {
            workspaces.push(Workspace::new(Workspace::DEFAULT, layout.default.clone()));
        }
        let Others::Keys { before, .. } = &layout.others else {
            return Ok(workspaces);
        };
        let listed = match (self.0.list(before), workspaces.first_mut()) {
            (Err(cause @ BackendError::Denied(_)), Some(default)) => {
                default.findings.push(workspaces_not_listed(before, &cause));
                return Ok(workspaces);
            }
            (listed, _) => listed?,
        };
        for object in listed {
            if let Some(name) = layout.workspace_at(&object)
                && name != Workspace::DEFAULT
            {
                workspaces.push(Workspace::new(name, Location::Url(object.clone())));
            }
        }
        Ok(workspaces)
    }

    fn search(&self, folder: &Location) -> Result<Listing> {
        let prefix = Self::url(folder)?;
        let mut listing = Listing::default();
        let mut objects = self.0.objects_under(prefix, &mut listing.findings)?;
        objects.retain(|(object, _)| !is_backup_or_folder(object) && !S::is_bookkeeping(object));
        let verdicts = map_outside_pool(&objects, REQUESTS_AT_A_TIME, |(object, relative)| {
            self.is_state(object, relative)
        });

        let mut passed_over = Vec::new();
        for ((object, relative), is_state) in objects.into_iter().zip(verdicts) {
            if is_state {
                listing.states.push(ListedState {
                    location: Location::Url(object),
                    relative: as_relative_path(&relative),
                });
            } else {
                passed_over.push(object);
            }
        }
        if let Some(first) = passed_over.first() {
            let message = format!(
                "the search of {prefix} passed over {}, such as {first}; name any that is a state \
                 by its own URL",
                counted(passed_over.len(), "other object")
            );
            listing
                .findings
                .push(Finding::new(Code::PassedOver, message));
        }
        Ok(listing)
    }

    fn read(&self, state: &Location) -> Result<Option<Vec<u8>>> {
        self.0.read(Self::url(state)?)
    }

    fn check_settings_for_writing(&self) -> Result<()> {
        self.0.check_settings_for_writing()
    }

    fn pending_repair(&self, state: &Location, bytes: &[u8]) -> Result<Option<Finding>> {
        self.0.pending_repair(Self::url(state)?, bytes)
    }

    fn try_lock(&self, state: &Location) -> Result<Box<dyn LockedState>> {
        self.check_settings_for_writing()?;
        self.0.clone().try_lock(Self::url(state)?, None)
    }

    fn try_lock_copy(&self, copy: &Location, original: &Location) -> Result<Box<dyn LockedState>> {
        self.check_settings_for_writing()?;
        let original = Self::url(original).ok();
        self.0.clone().try_lock(Self::url(copy)?, original)
    }

    fn list_backups(&self, states: &[&Location]) -> Vec<Result<Vec<BackupLabel>>> {
        map_outside_pool(states, REQUESTS_AT_A_TIME, |state| {
            backup_labels(&*self.0, Self::url(state)?)
        })
    }

    fn read_backup(&self, state: &Location, label: BackupLabel) -> Result<Option<Backup>> {
        read_backup(&*self.0, Self::url(state)?, label)
    }

    fn backup_location(&self, state: &Location, label: BackupLabel) -> Location {
        match Self::url(state) {
            Ok(state) => Location::Url(backup_of::<S>(state, label)),
            Err(_) => state.clone(),
        }
    }
}
