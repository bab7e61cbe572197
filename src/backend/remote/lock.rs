//! Takes and releases locks that outlive the process which holds them.

use std::sync::Arc;

use crate::backend::lock_record::LockRecord;
use crate::backend::{BackendError, Result};
use crate::interrupt::{Cleanup, uninterrupted};

/// What became of a try for a lock.
pub enum Attempt {
    Taken,
    HeldBy(Box<LockRecord>),
}

impl Attempt {
    /// For a lock that was there already. It is our own if the answer to an earlier try was lost.
    pub fn against(holder: LockRecord, ours: &LockRecord) -> Self {
        if holder.id == ours.id {
            Self::Taken
        } else {
            Self::HeldBy(Box::new(holder))
        }
    }
}

/// One lock of one state.
pub trait Lock: Send + Sync + 'static {
    /// Takes it if it is free, and does not wait.
    fn try_take(&self, record: &LockRecord) -> Result<Attempt>;

    /// Removes it, if it is still the one with this record.
    fn release(&self, record: &LockRecord) -> Result<()>;

    /// Undoes a try that may or may not have taken it.
    fn withdraw(&self, record: &LockRecord) -> Result<()> {
        self.release(record)
    }

    /// Its name, as in `the lock file s3://bucket/key.tflock`.
    fn name(&self) -> String;

    /// How a person removes it.
    fn cure(&self, record: &LockRecord) -> String {
        format!("run `terraform force-unlock {}`", record.id)
    }
}

/// The locks that are held on one state. Dropping this releases them too.
#[derive(Default)]
pub struct HeldLocks(Vec<Cleanup>);

impl HeldLocks {
    /// Takes one lock more. If it cannot, it releases the others.
    pub fn and(mut self, lock: impl Lock, record: &LockRecord) -> Result<Self> {
        match uninterrupted(|| take(Arc::new(lock), record)) {
            Ok(release) => {
                self.0.push(release);
                Ok(self)
            }
            Err(error) => Err(error.and(self.release())),
        }
    }

    /// Tries to release each, whatever becomes of the others.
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

/// Returns what releases it.
fn take(lock: Arc<dyn Lock>, record: &LockRecord) -> Result<Cleanup> {
    let mut attempt = try_take(&*lock, record)?;
    if let Attempt::HeldBy(holder) = &attempt
        && holder.is_abandoned()
    {
        release(&*lock, holder).map_err(BackendError::Other)?;
        attempt = try_take(&*lock, record)?;
    }
    if let Attempt::HeldBy(holder) = attempt {
        return Err(holder.to_error());
    }
    let record = record.clone();
    Ok(Cleanup::new(move || release(&*lock, &record)))
}

fn try_take(lock: &dyn Lock, record: &LockRecord) -> Result<Attempt> {
    let attempt = lock.try_take(record);
    if let Err(BackendError::Unanswered(message)) = &attempt
        && lock.withdraw(record).is_err()
    {
        return Err(BackendError::Unanswered(format!(
            "{message}. If {} was taken all the same, {}",
            lock.name(),
            lock.cure(record)
        )));
    }
    attempt
}

fn release(lock: &dyn Lock, record: &LockRecord) -> std::result::Result<(), String> {
    lock.release(record).map_err(|cause| {
        format!(
            "{} was not released, and keeps other runs out ({cause}); {}",
            lock.name(),
            lock.cure(record)
        )
    })
}
