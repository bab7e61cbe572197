//! The two locks of the `s3` backend: a `.tflock` object, and an item in a DynamoDB table.

use super::access::Access;
use super::bucket::{Bucket, Put};
use super::encryption::Encryption;
use super::table::LockTable;
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{Attempt, Condition, Lock, Written};
use crate::backend::{BackendError, BackupNote, Result, Url};

/// The attribute of a lock item that holds the record.
const INFO: &str = "Info";

pub(super) struct LockFile {
    pub bucket: Bucket,
    pub object: Url,
    /// A bucket's policy can refuse a lock file that is not written like the state.
    pub encryption: Encryption,
    pub access: Access,
}

impl LockFile {
    fn holder(&self) -> Result<Option<LockRecord>> {
        let file = self.bucket.get(self.object.path())?;
        Ok(file.map(|file| LockRecord::from_json(&file.content.bytes)))
    }

    /// For a backend that does not use the file. Someone may run with other settings all the same.
    pub fn check_is_free(&self) -> Result<()> {
        match self.holder() {
            Ok(Some(holder)) if !holder.is_abandoned() => Err(holder.to_error()),
            Ok(_) => Ok(()),
            // The policy that Terraform documents for a lock table lets us list the file, at most.
            Err(BackendError::Denied(_)) => {
                let key = self.object.path();
                let listed = self.bucket.list(key).unwrap_or_default();
                if listed.iter().any(|other| other == key) {
                    return Err(LockRecord::default().to_error());
                }
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
}

impl Lock for LockFile {
    fn try_take(&self, record: &LockRecord) -> Result<Attempt> {
        let json = record.to_json();
        let put = Put {
            bytes: json.as_bytes(),
            encryption: &self.encryption,
            access: &self.access,
            condition: Condition::Absent,
            note: &BackupNote::default(),
        };
        if self.bucket.put(self.object.path(), put)? == Written::Yes {
            return Ok(Attempt::Taken);
        }
        Ok(Attempt::against(self.holder()?.unwrap_or_default(), record))
    }

    fn release(&self, record: &LockRecord) -> Result<()> {
        match self.holder()? {
            Some(holder) if holder.id == record.id => self.bucket.delete(self.object.path()),
            _ => Ok(()),
        }
    }

    fn name(&self) -> String {
        format!("the lock file {}", self.object)
    }

    /// `terraform force-unlock` removes the file only if the backend has `use_lockfile`.
    fn cure(&self, _: &LockRecord) -> String {
        "delete that object, which takes s3:DeleteObject. If the backend has no use_lockfile, \
         --backend-config use_lockfile=false keeps statemig from making it"
            .to_owned()
    }
}

pub(super) struct LockItem {
    pub table: LockTable,
    pub item: String,
}

impl Lock for LockItem {
    fn try_take(&self, record: &LockRecord) -> Result<Attempt> {
        if self.table.create(&self.item, INFO, &record.to_json())? == Written::Yes {
            return Ok(Attempt::Taken);
        }
        let stored = self.table.get(&self.item, INFO)?.unwrap_or_default();
        let holder = LockRecord::from_json(stored.as_bytes());
        Ok(Attempt::against(holder, record))
    }

    fn release(&self, record: &LockRecord) -> Result<()> {
        self.table.delete_if_it_holds(&self.item, INFO, &record.id)
    }

    fn name(&self) -> String {
        format!("the lock {} in the table {}", self.item, self.table.name())
    }
}
