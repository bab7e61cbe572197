//! States in Consul's key-value store, under the lock of Terraform's `consul` backend.

mod agent;
mod lock;
mod locked;
mod stored;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;

use self::agent::Agent;
use self::locked::LockedKey;
use self::stored::Stored;
use super::remote::{Store, authority_without_credentials, backend_of};
use super::{Backend, Backup, Layout, LockedState, Result, Settings, Url, layout};

struct Consul {
    settings: Settings,
    /// By host, since URLs can name several.
    agents: Mutex<BTreeMap<String, Arc<Agent>>>,
}

pub(super) fn open(settings: &Settings) -> Result<Arc<dyn Backend>> {
    Ok(backend_of(Consul {
        settings: settings.clone(),
        agents: Mutex::default(),
    }))
}

/// The key with this name under another. Consul takes no `//` in a key.
fn key_under(key: &str, name: &str) -> String {
    format!("{}/{name}", key.trim_end_matches('/'))
}

impl Consul {
    fn agent_of(&self, key: &Url) -> Result<Arc<Agent>> {
        let host = authority_without_credentials(key)?;
        let mut agents = self.agents.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(agent) = agents.get(host) {
            return Ok(agent.clone());
        }
        let agent = Arc::new(Agent::new(host, &self.settings)?);
        agents.insert(host.to_owned(), agent.clone());
        Ok(agent)
    }
}

impl Store for Consul {
    const SCHEME: &str = "consul";

    fn server(&self) -> String {
        self.settings.get("datacenter").unwrap_or_default().into()
    }

    fn layout(&self) -> Result<Layout> {
        layout::consul(&self.settings)
    }

    fn list(&self, prefix: &Url) -> Result<Vec<Url>> {
        let keys = self.agent_of(prefix)?.keys(prefix.path())?;
        Ok(keys.iter().map(|key| prefix.with_path(key)).collect())
    }

    fn exists(&self, key: &Url) -> Result<bool> {
        Ok(self.agent_of(key)?.get(key.path())?.is_some())
    }

    fn read(&self, state: &Url) -> Result<Option<Vec<u8>>> {
        let stored = Stored::read(&*self.agent_of(state)?, state.path())?;
        Ok(stored.map(|(stored, _)| stored.state))
    }

    fn read_backup(&self, backup: &Url) -> Result<Option<Backup>> {
        locked::read_backup(&*self.agent_of(backup)?, backup.path())
    }

    fn try_lock(self: Arc<Self>, state: &Url, _: Option<&Url>) -> Result<Box<dyn LockedState>> {
        Ok(Box::new(LockedKey::try_lock(&self, state)?))
    }

    /// Terraform lists `PATH-env:` and anything without a `/` as a workspace. Under the state's key
    /// a backup lies beside the lock, where the same ACL applies.
    fn backup_stem(state: &Url) -> Url {
        state.with_path(&key_under(state.path(), ""))
    }

    /// States in Consul seldom have an extension, so the content decides.
    fn is_state_by_another_name(&self, key: &Url) -> bool {
        #[derive(Deserialize)]
        #[expect(dead_code, reason = "only their presence counts")]
        struct Marks {
            version: u64,
            serial: u64,
        }
        match self.read(key) {
            Ok(bytes) => serde_json::from_slice::<Marks>(&bytes.unwrap_or_default()).is_ok(),
            // It counts, so that the report names it.
            Err(_) => true,
        }
    }

    fn is_bookkeeping(key: &Url) -> bool {
        let name = key.path().rsplit('/').next().unwrap_or_default();
        [lock::LOCK, lock::RECORD, locked::NOTE].contains(&name) || stored::is_chunk(key.path())
    }
}
