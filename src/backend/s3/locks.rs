//! The two locks of the `s3` backend: a `.tflock` object and an item in a DynamoDB table.

use std::sync::Arc;

use super::client::{Clients, Condition, Encryption};
use crate::backend::lock_record::LockRecord;
use crate::backend::{Result, StoreError};
use crate::interrupt::{Cleanup, uninterrupted};

#[derive(Clone)]
enum Lock {
    File {
        bucket: String,
        key: String,
        encryption: Encryption,
    },
    Item {
        table: String,
        id: String,
    },
}

impl Lock {
    /// Returns whether the lock was free.
    fn create(&self, clients: &Clients, record: &LockRecord) -> Result<bool> {
        match self {
            Self::File {
                bucket,
                key,
                encryption,
            } => clients.put(
                bucket,
                key,
                record.to_json().into(),
                encryption,
                Condition::Absent,
                None,
            ),
            Self::Item { table, id } => {
                clients.put_item(table, id, ("Info", &record.to_json()), true)
            }
        }
    }

    fn holder(&self, clients: &Clients) -> Result<LockRecord> {
        let stored = match self {
            Self::File { bucket, key, .. } => clients.get(bucket, key)?.map(|object| object.bytes),
            Self::Item { table, id } => clients.item(table, id, "Info")?.map(String::into_bytes),
        };
        Ok(LockRecord::read(&stored.unwrap_or_default()))
    }

    /// Removes the lock if it is still the one with this id.
    fn release(&self, clients: &Clients, lock_id: &str) -> Result<()> {
        match self {
            _ if self.holder(clients)?.id != lock_id => Ok(()),
            Self::File { bucket, key, .. } => clients.delete(bucket, key),
            Self::Item { table, id } => clients.delete_item(table, id),
        }
    }

    fn take(self, clients: &Arc<Clients>, record: &LockRecord) -> Result<Cleanup> {
        // A request that fails may still have arrived, so the release is arranged first.
        let (lock, owner, id) = (self.clone(), clients.clone(), record.id.clone());
        let release = Cleanup::new(move || drop(lock.release(&owner, &id)));
        if self.create(clients, record)? {
            return Ok(release);
        }
        let holder = self.holder(clients)?;
        let is_ours = holder.id == record.id
            || holder.is_abandoned()
                && self
                    .release(clients, &holder.id)
                    .and_then(|()| self.create(clients, record))?;
        if is_ours {
            Ok(release)
        } else {
            Err(StoreError::Held(holder.holder()))
        }
    }
}

/// Takes the file, then the table, as Terraform does. Dropping the result releases both.
pub(super) fn take(
    clients: &Arc<Clients>,
    bucket: &str,
    key: &str,
    table: Option<&str>,
    encryption: &Encryption,
) -> Result<Vec<Cleanup>> {
    let path = format!("{bucket}/{key}");
    let record = LockRecord::new(path.clone());
    let file = Lock::File {
        bucket: bucket.into(),
        key: format!("{key}.tflock"),
        encryption: encryption.clone(),
    };
    let item = table.map(|table| Lock::Item {
        table: table.into(),
        id: path,
    });
    uninterrupted(|| {
        std::iter::once(file)
            .chain(item)
            .map(|lock| lock.take(clients, &record))
            .collect()
    })
}
