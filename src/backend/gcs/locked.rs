//! A state in Cloud Storage under its lock, which is an object beside it.

use std::sync::Arc;

use super::Gcs;
use super::objects::{Objects, Put, lock_of};
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{
    Attempt, Condition, HeldLocks, Lock, Written, backup_of, confirm_backup, confirm_state,
};
use crate::backend::{BackupLabel, BackupNote, LockedState, Result, Url};
use crate::content::Content;

struct LockFile {
    objects: Arc<Objects>,
    object: Url,
}

impl LockFile {
    fn holder(&self) -> Result<LockRecord> {
        let Some((description, bytes)) = self.objects.get(&self.object)? else {
            return Ok(LockRecord::default());
        };
        let mut holder = LockRecord::from_json(&bytes);
        holder.unlock_id = Some(description.generation);
        Ok(holder)
    }
}

impl Lock for LockFile {
    fn try_take(&self, record: &LockRecord) -> Result<Attempt> {
        let json = record.to_json();
        let put = Put {
            bytes: json.as_bytes(),
            kms_key: None,
            condition: Condition::Absent,
            note: &BackupNote::default(),
        };
        if self.objects.put(&self.object, &put)? == Written::Yes {
            return Ok(Attempt::Taken);
        }
        Ok(Attempt::against(self.holder()?, record))
    }

    fn release(&self, record: &LockRecord) -> Result<()> {
        let holder = self.holder()?;
        match holder.unlock_id {
            Some(generation) if holder.id == record.id => {
                self.objects.delete(&self.object, &generation)
            }
            _ => Ok(()),
        }
    }

    fn name(&self) -> String {
        format!("the lock file {}", self.object)
    }

    fn cure(&self, _: &LockRecord) -> String {
        "delete that object".to_owned()
    }
}

pub(super) struct LockedObject {
    objects: Arc<Objects>,
    state: Url,
    locks: HeldLocks,
    /// That of the object that was read, if there was one.
    generation: Option<String>,
    /// From the settings, or else that of the state, or else that of its original.
    kms_key: Option<String>,
    original: Option<Url>,
}

impl LockedObject {
    pub fn try_lock(gcs: &Gcs, state: &Url, original: Option<&Url>) -> Result<Self> {
        let objects = gcs.objects()?.clone();
        let lock = LockFile {
            objects: objects.clone(),
            object: lock_of(state),
        };
        let record = LockRecord::new(lock.object.to_string());
        let settings = &gcs.settings;
        Ok(Self {
            objects,
            state: state.clone(),
            locks: HeldLocks::default().and(lock, &record)?,
            generation: None,
            kms_key: settings.get_or_variable("kms_encryption_key", &["GOOGLE_KMS_ENCRYPTION_KEY"]),
            original: original.cloned(),
        })
    }

    fn put(
        &self,
        object: &Url,
        bytes: &[u8],
        note: &BackupNote,
        condition: Condition,
    ) -> Result<Written> {
        let mut kms_key = self.kms_key.as_deref();
        // An object can have only one of the two.
        if self.objects.has_customer_key() {
            kms_key = None;
        }
        let put = Put {
            bytes,
            kms_key,
            condition,
            note,
        };
        self.objects.put(object, &put)
    }

    fn put_backup(
        &self,
        label: BackupLabel,
        bytes: &[u8],
        note: &BackupNote,
        condition: Condition,
    ) -> Result<()> {
        let backup = backup_of::<Gcs>(&self.state, label);
        let written = self.put(&backup, bytes, note, condition);
        confirm_backup(written, || self.objects.holds(&backup, bytes))
    }
}

impl LockedState for LockedObject {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        let Some((description, bytes)) = self.objects.get(&self.state)? else {
            if let Some(original) = &self.original
                && self.kms_key.is_none()
                && let Some(description) = self.objects.describe(original)?
            {
                self.kms_key = description.kms_key();
            }
            return Ok(None);
        };
        if self.kms_key.is_none() {
            self.kms_key = description.kms_key();
        }
        self.generation = Some(description.generation);
        Ok(Some(bytes))
    }

    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.put_backup(label, bytes, note, Condition::Absent)
    }

    fn renew_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.put_backup(label, bytes, note, Condition::None)
    }

    fn replace(&mut self, content: &Content) -> Result<()> {
        let bytes = content.to_vec();
        let condition = Condition::as_read(self.generation.as_deref());
        let written = self.put(&self.state, &bytes, &BackupNote::default(), condition);
        confirm_state(written, || self.objects.holds(&self.state, &bytes))
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        self.locks.release()
    }
}
