//! A state behind a URL, under the lock of Terraform's `http` backend.

mod backups;
mod locked;
mod server;

use std::sync::{Arc, OnceLock};

use self::backups::Backups;
use self::locked::LockedAddress;
use self::server::Server;
use super::remote::Lazy;
use super::{
    Backend, BackendError, Backup, BackupLabel, Listing, Location, LockedState, Result, Settings,
    Url, Workspace, layout,
};

struct Http {
    settings: Settings,
    server: Lazy<Arc<Server>>,
    /// The state that the one lock address has been used for.
    state_of_lock: OnceLock<Url>,
}

pub(super) fn open(settings: &Settings) -> Result<Arc<dyn Backend>> {
    Ok(Arc::new(Http {
        settings: settings.clone(),
        server: Lazy::new(),
        state_of_lock: OnceLock::new(),
    }))
}

/// A setting, which can also be given as `TF_HTTP_` and its name in capitals.
fn setting(settings: &Settings, name: &str) -> Option<String> {
    let variable = format!("TF_HTTP_{}", name.to_ascii_uppercase());
    settings.get_or_variable(name, &[&variable])
}

fn address(location: &Location) -> Result<&Url> {
    match location {
        Location::Url(url) if url.is_web_address() => Ok(url),
        _ => Err(BackendError::other(
            "the http backend takes only http:// and https:// URLs",
        )),
    }
}

impl Http {
    fn connection(&self) -> Result<&Arc<Server>> {
        let connect = || Server::new(&self.settings).map(Arc::new);
        self.server.get(connect)
    }

    fn backups_of(&self, state: &Location) -> Result<Backups> {
        Ok(Backups::new(address(state)?, self.settings.root_module()))
    }
}

impl Backend for Http {
    fn is_remote(&self) -> bool {
        true
    }

    fn workspaces(&self) -> Result<Vec<Workspace>> {
        let state = layout::http(&self.settings)?.default;
        match self.read(&state)? {
            Some(_) => Ok(vec![Workspace::new(Workspace::DEFAULT, state)]),
            None => Ok(Vec::new()),
        }
    }

    fn search(&self, _: &Location) -> Result<Listing> {
        Err(BackendError::other(
            "the http backend cannot list its states; give the address of each",
        ))
    }

    fn read(&self, state: &Location) -> Result<Option<Vec<u8>>> {
        self.connection()?.read(address(state)?)
    }

    fn check_settings_for_writing(&self) -> Result<()> {
        let lock_address = setting(&self.settings, "lock_address");
        let unlock_address = setting(&self.settings, "unlock_address");
        let is_settled = match lock_address {
            Some(_) => unlock_address.is_some(),
            None => self.settings.is_known("lock_address"),
        };
        if is_settled {
            return Ok(());
        }
        Err(BackendError::other(
            "a write to an http backend needs --backend-config lock_address=URL and \
             --backend-config unlock_address=URL, as the backend has them, or \
             --backend-config lock_address= if it takes no lock",
        ))
    }

    fn try_lock(&self, state: &Location) -> Result<Box<dyn LockedState>> {
        self.check_settings_for_writing()?;
        let server = self.connection()?.clone();
        let url = address(state)?;
        if server.has_lock() && self.state_of_lock.get_or_init(|| url.clone()) != url {
            return Err(BackendError::other(
                "one lock_address cannot be that of several states; give one URL at a time, or \
                 give their root modules and --remote",
            ));
        }
        let backups = self.backups_of(state)?;
        Ok(Box::new(LockedAddress::try_lock(server, url, backups)?))
    }

    fn list_backups(&self, states: &[&Location]) -> Vec<Result<Vec<BackupLabel>>> {
        let labels = |state: &&Location| self.backups_of(state)?.labels();
        states.iter().map(labels).collect()
    }

    fn read_backup(&self, state: &Location, label: BackupLabel) -> Result<Option<Backup>> {
        self.backups_of(state)?.read(label)
    }

    fn backup_location(&self, state: &Location, label: BackupLabel) -> Location {
        match self.backups_of(state) {
            Ok(backups) => Location::Path(backups.path(label)),
            Err(_) => state.clone(),
        }
    }
}
