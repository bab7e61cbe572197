//! A state in Blob Storage under its lease.

use std::sync::Arc;

use super::Azurerm;
use super::account::{Account, LEASE_ID, Metadata, Put, metadata_of};
use super::lease::Lease;
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{Condition, HeldLocks, backup_of, confirm_backup, confirm_state};
use crate::backend::{BackupLabel, BackupNote, LockedState, Result, Url};
use crate::content::Content;

pub(super) struct LockedBlob {
    account: Arc<Account>,
    state: Url,
    locks: HeldLocks,
    /// A blob that does not exist has no lease. Terraform makes the blob in order to lock it, so
    /// our write, on condition that there is none, fails if Terraform has come in between.
    lease_id: Option<String>,
    /// That of the blob that was read, if there was one.
    etag: Option<String>,
    /// A write drops the metadata, and the lock's record with it, unless it is sent again.
    metadata: Metadata,
    takes_snapshot: bool,
}

impl LockedBlob {
    pub fn try_lock(azurerm: &Azurerm, state: &Url) -> Result<Self> {
        let mut blob = Self {
            account: azurerm.account_of(state)?,
            state: state.clone(),
            locks: HeldLocks::default(),
            lease_id: None,
            etag: None,
            metadata: Metadata::new(),
            takes_snapshot: azurerm.settings.is_on("snapshot", &["ARM_SNAPSHOT"])?,
        };
        if blob.account.properties(state)?.is_some() {
            let record = LockRecord::new(state.path().to_owned());
            let lease = Lease {
                account: blob.account.clone(),
                blob: state.clone(),
            };
            blob.locks = HeldLocks::default().and(lease, &record)?;
            blob.lease_id = Some(record.id);
        }
        Ok(blob)
    }

    fn put_backup(
        &self,
        label: BackupLabel,
        bytes: &[u8],
        note: &BackupNote,
        condition: Condition,
    ) -> Result<()> {
        let backup = backup_of::<Azurerm>(&self.state, label);
        let put = Put {
            bytes,
            metadata: &metadata_of(note),
            condition,
            lease_id: None,
        };
        let written = self.account.put(&backup, &put);
        confirm_backup(written, || self.account.holds(&backup, bytes))
    }

    fn take_snapshot(&self, lease_id: &str) -> Result<()> {
        let request = self
            .account
            .request("take a snapshot of the blob", "PUT", &self.state)
            .parameter("comp", "snapshot")
            .header(LEASE_ID, lease_id);
        self.account.send(request).map(drop)
    }
}

impl LockedState for LockedBlob {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        if self.lease_id.is_none() {
            return Ok(None);
        }
        let Some(blob) = self.account.get(&self.state)? else {
            return Ok(None);
        };
        self.etag = Some(blob.properties.etag);
        self.metadata = blob.properties.metadata;
        Ok(Some(blob.bytes))
    }

    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.put_backup(label, bytes, note, Condition::Absent)
    }

    fn renew_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.put_backup(label, bytes, note, Condition::None)
    }

    fn replace(&mut self, content: &Content) -> Result<()> {
        if let Some(lease_id) = &self.lease_id
            && self.takes_snapshot
        {
            self.take_snapshot(lease_id)?;
        }
        let bytes = content.to_vec();
        let put = Put {
            bytes: &bytes,
            metadata: &self.metadata,
            condition: Condition::as_read(self.etag.as_deref()),
            lease_id: self.lease_id.as_deref(),
        };
        let written = self.account.put(&self.state, &put);
        confirm_state(written, || self.account.holds(&self.state, &bytes))
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        self.locks.release()
    }
}
