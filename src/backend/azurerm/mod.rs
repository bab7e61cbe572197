//! States in Azure Blob Storage, under the lease of Terraform's `azurerm` backend.

mod account;
mod credentials;
mod identity;
mod lease;
mod locked;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use self::account::Account;
use self::locked::LockedBlob;
use super::layout::{self, WORKSPACE_MARK};
use super::remote::{Lazy, Store, authority_without_credentials, backend_of};
use super::{Backend, Backup, Layout, LockedState, Result, Settings, Url};

struct Azurerm {
    settings: Settings,
    /// URLs can name several storage accounts, and each has its own key.
    accounts: Mutex<BTreeMap<String, Arc<Lazy<Arc<Account>>>>>,
}

pub(super) fn open(settings: &Settings) -> Result<Arc<dyn Backend>> {
    Ok(backend_of(Azurerm {
        settings: settings.clone(),
        accounts: Mutex::default(),
    }))
}

impl Azurerm {
    fn account_of(&self, blob: &Url) -> Result<Arc<Account>> {
        let name = authority_without_credentials(blob)?;
        let mut accounts = self.accounts.lock().unwrap_or_else(PoisonError::into_inner);
        let account = accounts.entry(name.to_owned()).or_default().clone();
        drop(accounts);
        let connect = || Account::new(name, &self.settings).map(Arc::new);
        account.get(connect).cloned()
    }
}

impl Store for Azurerm {
    const SCHEME: &str = "azurerm";

    fn server(&self) -> String {
        let cloud = credentials::Cloud::of(&self.settings);
        cloud.map_or("", |cloud| cloud.storage_domain).to_owned()
    }

    fn layout(&self) -> Result<Layout> {
        layout::azurerm(&self.settings)
    }

    fn list(&self, prefix: &Url) -> Result<Vec<Url>> {
        self.account_of(prefix)?.list(prefix)
    }

    fn exists(&self, blob: &Url) -> Result<bool> {
        Ok(self.account_of(blob)?.properties(blob)?.is_some())
    }

    fn read(&self, state: &Url) -> Result<Option<Vec<u8>>> {
        let blob = self.account_of(state)?.get(state)?;
        Ok(blob.map(|blob| blob.bytes))
    }

    fn read_backup(&self, backup: &Url) -> Result<Option<Backup>> {
        let blob = self.account_of(backup)?.get(backup)?;
        Ok(blob.map(account::Blob::into_backup))
    }

    fn try_lock(self: Arc<Self>, state: &Url, _: Option<&Url>) -> Result<Box<dyn LockedState>> {
        Ok(Box::new(LockedBlob::try_lock(&self, state)?))
    }

    /// Terraform lists `KEYenv:` and anything without a `/` as a workspace. A `/` after the state's
    /// name would not do, since a blob cannot also be a folder in a hierarchical namespace.
    fn backup_stem(state: &Url) -> Url {
        let name_start = state.path().rfind('/').map_or(0, |slash| slash + 1);
        let (folder, name) = state.path().split_at(name_start);
        state.with_path(&format!("{folder}{}", name.replace(WORKSPACE_MARK, "env.")))
    }

    fn is_state_by_another_name(&self, blob: &Url) -> bool {
        let name = blob.path().rsplit('/').next().unwrap_or_default();
        name.contains(&format!(".tfstate{WORKSPACE_MARK}"))
    }
}
