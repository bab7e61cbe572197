//! The two locks of the `s3` backend: a `.tflock` object, and an item in a DynamoDB table.

use super::ObjectPath;
use super::bucket::{Condition, Encryption, Put, Written};
use super::table::LockTable;
use crate::backend::lock_record::LockRecord;
use crate::backend::{BackendError, BackupNote, Result};
use crate::interrupt::{Cleanup, uninterrupted};

/// The attribute of a lock item that holds the record.
const INFO: &str = "Info";

/// The locks that are held on one state. Dropping this releases them too.
#[derive(Default)]
pub(super) struct HeldLocks(Vec<Cleanup>);

impl HeldLocks {
    /// Takes the file and then the item, as Terraform does.
    pub fn take(
        state: &ObjectPath,
        table: Option<&LockTable>,
        encryption: Encryption,
    ) -> Result<Self> {
        let mut locks = vec![Lock::File {
            object: state.with_suffix(".tflock"),
            encryption,
        }];
        if let Some(table) = table {
            locks.push(Lock::Item {
                table: table.clone(),
                item: state.lock_path(),
            });
        }
        let record = LockRecord::new(state.lock_path());
        let mut held = Self::default();
        for lock in locks {
            match uninterrupted(|| lock.take(&record)) {
                Ok(release) => held.0.push(release),
                Err(error) => return Err(error.and(held.release())),
            }
        }
        Ok(held)
    }

    /// Tries to release each, whatever becomes of the other.
    pub fn release(self) -> Result<()> {
        let mut failures = Vec::new();
        for release in self.0.iter().rev() {
            if let Err(failure) = release.run() {
                failures.push(failure);
            }
        }
        if failures.is_empty() {
            Ok(())
        } else {
            Err(BackendError::Other(failures.join(". Also, ")))
        }
    }
}

#[derive(Clone)]
enum Lock {
    File {
        object: ObjectPath,
        encryption: Encryption,
    },
    Item {
        table: LockTable,
        item: String,
    },
}

impl Lock {
    /// Returns what releases it.
    fn take(&self, record: &LockRecord) -> Result<Cleanup> {
        // A request that fails may still have arrived, so the release is arranged first.
        let release = self.arrange_release(&record.id);
        if self.create(record)? == Written::Yes {
            return Ok(release);
        }
        let holder = self.holder()?;
        // The answer to a first try was lost, and the retry has met our own lock.
        if holder.id == record.id {
            return Ok(release);
        }
        if holder.is_abandoned() {
            self.release(&holder.id)?;
            if self.create(record)? == Written::Yes {
                return Ok(release);
            }
        }
        Err(holder.to_error())
    }

    fn arrange_release(&self, lock_id: &str) -> Cleanup {
        let lock = self.clone();
        let lock_id = lock_id.to_owned();
        Cleanup::new(move || {
            lock.release(&lock_id)
                .map_err(|cause| lock.describe_failed_release(&lock_id, &cause))
        })
    }

    fn create(&self, record: &LockRecord) -> Result<Written> {
        match self {
            Self::File { object, encryption } => {
                let put = Put {
                    bytes: record.to_json().into_bytes(),
                    encryption,
                    condition: Condition::Absent,
                    note: &BackupNote::default(),
                };
                object.bucket.put(&object.key, put)
            }
            Self::Item { table, item } => table.create(item, INFO, &record.to_json()),
        }
    }

    fn holder(&self) -> Result<LockRecord> {
        let stored = match self {
            Self::File { object, .. } => object.bucket.get(&object.key)?.map(|file| file.bytes),
            Self::Item { table, item } => table.get(item, INFO)?.map(String::into_bytes),
        };
        Ok(LockRecord::from_json(&stored.unwrap_or_default()))
    }

    /// Removes the lock, if it is still the one with this id.
    fn release(&self, lock_id: &str) -> Result<()> {
        if self.holder()?.id != lock_id {
            return Ok(());
        }
        match self {
            Self::File { object, .. } => object.bucket.delete(&object.key),
            Self::Item { table, item } => table.delete(item),
        }
    }

    fn describe_failed_release(&self, lock_id: &str, cause: &BackendError) -> String {
        match self {
            // `terraform force-unlock` removes the file only if the backend has `use_lockfile`.
            Self::File { object, .. } => format!(
                "the lock file {} was not removed, and keeps other runs out ({cause}); delete \
                 that object",
                object.bucket.location(&object.key)
            ),
            Self::Item { table, item } => format!(
                "the lock {item} in the table {} was not released, and keeps other runs out \
                 ({cause}); run `terraform force-unlock {lock_id}`",
                table.name()
            ),
        }
    }
}
