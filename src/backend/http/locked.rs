//! A state of the `http` backend under its lock.

use std::sync::Arc;

use super::backups::Backups;
use super::server::Server;
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{Attempt, HeldLocks, Lock, Written, confirm_state};
use crate::backend::{BackupLabel, BackupNote, LockedState, Result, Url, checksum};
use crate::content::Content;

struct ServerLock {
    server: Arc<Server>,
    address: Url,
}

impl Lock for ServerLock {
    fn try_take(&self, record: &LockRecord) -> Result<Attempt> {
        self.server.lock(record)
    }

    fn release(&self, record: &LockRecord) -> Result<()> {
        self.server.unlock(record)
    }

    /// Many servers unlock for whoever asks, so we ask only once we know that the lock is ours.
    fn withdraw(&self, record: &LockRecord) -> Result<()> {
        match self.try_take(record)? {
            Attempt::Taken => self.release(record),
            Attempt::HeldBy(_) => Ok(()),
        }
    }

    fn name(&self) -> String {
        format!("the lock at {}", self.address)
    }
}

pub(super) struct LockedAddress {
    server: Arc<Server>,
    state: Url,
    backups: Backups,
    locks: HeldLocks,
    /// There is none if the backend takes no lock.
    lock_id: Option<String>,
    /// That of the state that was read, if there was one.
    checksum: Option<String>,
}

impl LockedAddress {
    pub fn try_lock(server: Arc<Server>, state: &Url, backups: Backups) -> Result<Self> {
        let mut locks = HeldLocks::default();
        let mut lock_id = None;
        if server.has_lock() {
            let record = LockRecord::new(String::new());
            let lock = ServerLock {
                server: server.clone(),
                address: server.address("lock_address")?,
            };
            locks = locks.and(lock, &record)?;
            lock_id = Some(record.id);
        }
        Ok(Self {
            server,
            state: state.clone(),
            backups,
            locks,
            lock_id,
            checksum: None,
        })
    }

    /// The protocol has no conditional write. With no lock, a last look is the most that we can do.
    fn write_if_unchanged(&self, bytes: &[u8]) -> Result<Written> {
        if self.lock_id.is_none() {
            let present = self.server.read(&self.state)?;
            if present.map(|present| checksum(&Content::from(&present))) != self.checksum {
                return Ok(Written::ConditionFailed);
            }
        }
        let lock_id = self.lock_id.as_deref();
        self.server.write(&self.state, bytes, lock_id)?;
        Ok(Written::Yes)
    }
}

impl LockedState for LockedAddress {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        let bytes = self.server.read(&self.state)?;
        self.checksum = bytes.as_ref().map(|bytes| checksum(&Content::from(bytes)));
        Ok(bytes)
    }

    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.backups.create(label, bytes, note)
    }

    fn renew_backup(&mut self, label: BackupLabel, _: &[u8], note: &BackupNote) -> Result<()> {
        self.backups.renew(label, note)
    }

    fn replace(&mut self, content: &Content) -> Result<()> {
        let bytes = content.to_vec();
        confirm_state(self.write_if_unchanged(&bytes), || {
            Ok(self.server.read(&self.state)?.as_ref() == Some(&bytes))
        })
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        self.locks.release()
    }
}
