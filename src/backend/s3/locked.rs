//! A state in S3 under its locks.

use super::bucket::{Condition, Encryption, Put, Written};
use super::locks::HeldLocks;
use super::table::LockTable;
use super::{ObjectPath, digest};
use crate::backend::{BackendError, BackupLabel, BackupNote, LockedState, Result};

pub(super) struct LockedObject {
    state: ObjectPath,
    table: Option<LockTable>,
    locks: HeldLocks,
    /// That of the object that was read, if there was one.
    etag: Option<String>,
    /// That of the object that was read. The backup and the new state get the same.
    encryption: Encryption,
    /// Why the digest of the new state is not stored.
    digest_failure: Option<BackendError>,
}

pub(super) fn try_lock(state: ObjectPath, table: Option<LockTable>) -> Result<LockedObject> {
    // A bucket's policy can refuse a lock file that is not encrypted like the state.
    let encryption = state.bucket.head(&state.key)?.unwrap_or_default();
    let locks = HeldLocks::take(&state, table.as_ref(), encryption)?;
    Ok(LockedObject {
        state,
        table,
        locks,
        etag: None,
        encryption: Encryption::default(),
        digest_failure: None,
    })
}

impl LockedObject {
    fn put_backup(
        &self,
        label: BackupLabel,
        bytes: &[u8],
        note: &BackupNote,
        condition: Condition,
    ) -> Result<()> {
        let backup = self.state.with_suffix(&label.suffix());
        let put = Put {
            bytes: bytes.to_vec(),
            encryption: &self.encryption,
            condition,
            note,
        };
        match backup.bucket.put(&backup.key, put)? {
            Written::Yes => Ok(()),
            Written::ConditionFailed => Err(BackendError::other(
                "another run has just written a backup of that name; run again",
            )),
        }
    }
}

impl LockedState for LockedObject {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(object) = self.state.bucket.get(&self.state.key)? else {
            return Ok(None);
        };
        if let Some(table) = &self.table {
            digest::check_or_heal(table, &self.state, &object.bytes)?;
        }
        self.etag = Some(object.etag);
        self.encryption = object.encryption;
        Ok(Some(object.bytes))
    }

    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.put_backup(label, bytes, note, Condition::Absent)
    }

    fn renew_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        // Metadata can be changed only by putting the same bytes again.
        self.put_backup(label, bytes, note, Condition::None)
    }

    fn replace(&mut self, parts: &[&[u8]]) -> Result<()> {
        let bytes = parts.concat();
        let new_digest = digest::of(&bytes);
        let condition = match &self.etag {
            Some(etag) => Condition::Unchanged { etag },
            None => Condition::Absent,
        };
        let put = Put {
            bytes,
            encryption: &self.encryption,
            condition,
            note: &BackupNote::default(),
        };
        if self.state.bucket.put(&self.state.key, put)? == Written::ConditionFailed {
            return Err(BackendError::other(
                "something that takes no lock has written the object meanwhile, and its write \
                 stands; run again",
            ));
        }
        if let Some(table) = &self.table {
            self.digest_failure = digest::store(table, &self.state, &new_digest).err();
        }
        Ok(())
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        let released = self.locks.release();
        let Some(cause) = self.digest_failure else {
            return released;
        };
        let error = BackendError::Other(format!(
            "the new state is stored but its digest is not, so Terraform refuses it until you run \
             this command again: {cause}"
        ));
        Err(error.and(released))
    }
}
