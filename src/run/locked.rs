//! The write of one state: lock it, read it, keep a backup, replace it, and unlock it.

use std::time::{Duration, Instant};

use super::{Batch, StateError};
use crate::backend::{
    BackendError, BackupLabel, BackupNote, Location, LockedState, Place, ReplacedBy, checksum,
};
use crate::content::Content;
use crate::diagnostics::Code;
use crate::interrupt::uninterrupted;
use crate::report::Finding;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// A state that has been read under Terraform's lock.
///
/// Dropping it releases the lock too, but only [`unlock`](Self::unlock) tells of a failure.
pub struct Locked {
    batch: Batch,
    place: Place,
    state: Box<dyn LockedState>,
    bytes: Option<Vec<u8>>,
    is_replaced: bool,
}

impl Batch {
    /// Takes the lock of a state, which need not exist yet, and reads it.
    pub fn lock(&self, place: &Place) -> Result<Locked, StateError> {
        let state = self.wait_for_lock(|| place.backend.try_lock(&place.location))?;
        self.read_locked(place, state)
    }

    /// The same for a state that is to become a copy of another, and be encrypted like it.
    pub fn lock_copy(&self, copy: &Place, original: &Location) -> Result<Locked, StateError> {
        let state = self.wait_for_lock(|| copy.backend.try_lock_copy(&copy.location, original))?;
        self.read_locked(copy, state)
    }

    fn read_locked(
        &self,
        place: &Place,
        mut state: Box<dyn LockedState>,
    ) -> Result<Locked, StateError> {
        match state.read() {
            Ok(bytes) => Ok(Locked {
                batch: self.clone(),
                place: place.clone(),
                state,
                bytes,
                is_replaced: false,
            }),
            Err(error) => Err(error.and(state.unlock()).into()),
        }
    }

    fn wait_for_lock(
        &self,
        try_lock: impl Fn() -> Result<Box<dyn LockedState>, BackendError>,
    ) -> Result<Box<dyn LockedState>, StateError> {
        let start = Instant::now();
        let mut pause = FIRST_PAUSE;
        loop {
            self.cancel.check()?;
            let attempt = try_lock();
            let time_left = self.lock_timeout.saturating_sub(start.elapsed());
            let is_held = matches!(attempt, Err(BackendError::Locked { .. }));
            if !is_held || time_left.is_zero() {
                return Ok(attempt?);
            }
            std::thread::sleep(pause.min(time_left));
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

impl Locked {
    /// The state as it was read, if there was one.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// Keeps the state as a backup that is named for its `serial`, and replaces it with this
    /// content. Returns the backup, unless there was nothing to keep. It works once for each lock.
    pub fn replace(
        &mut self,
        content: &Content,
        serial: u64,
    ) -> Result<Option<Location>, StateError> {
        self.write(ReplacedBy::Upgrade, content, serial, |state| {
            state.replace(content)
        })
    }

    /// Releases the lock. Returns what a report should say of the read, the write and the release,
    /// such as what was left behind and how to clear it.
    #[must_use]
    pub fn unlock(self) -> Vec<Finding> {
        let mut findings = self.state.findings();
        if let Err(failure) = self.state.unlock() {
            findings.push(Finding::new(Code::LockNotReleased, failure.to_string()));
        }
        findings
    }

    /// As [`replace`](Self::replace), with the backup that has this label and these bytes.
    pub(super) fn put_back(
        &mut self,
        label: BackupLabel,
        bytes: &[u8],
        serial: u64,
    ) -> Result<Option<Location>, StateError> {
        self.write(
            ReplacedBy::Restore,
            &Content::from(bytes),
            serial,
            |state| state.put_back(label, bytes),
        )
    }

    fn write(
        &mut self,
        replaced_by: ReplacedBy,
        content: &Content,
        serial: u64,
        store: impl FnOnce(&mut dyn LockedState) -> Result<(), BackendError>,
    ) -> Result<Option<Location>, StateError> {
        if self.is_replaced {
            let message = "the state has been replaced under this lock already; lock it again";
            return Err(BackendError::other(message).into());
        }
        self.state.check_replaceable()?;
        uninterrupted(|| {
            self.batch.cancel.check()?;
            let backup = self.keep_backup(replaced_by, serial, content)?;
            store(&mut *self.state)?;
            self.is_replaced = true;
            if let Some(observer) = &self.batch.observer {
                observer.state_written(&self.place.location, backup.as_ref());
            }
            Ok(backup)
        })
    }

    /// Takes the first label that is free, or whose backup has the same bytes. It lists no folder,
    /// so the time does not grow with the number of states there.
    fn keep_backup(
        &mut self,
        replaced_by: ReplacedBy,
        serial: u64,
        successor: &Content,
    ) -> Result<Option<Location>, BackendError> {
        let bytes = self.bytes.as_deref().unwrap_or_default();
        if bytes.is_empty() {
            return Ok(None);
        }
        let note = BackupNote {
            checksum: Some(checksum(&Content::from(bytes))),
            successor: Some(checksum(successor)),
        };
        let Place { location, backend } = &self.place;
        for label in BackupLabel::sequence(replaced_by, serial) {
            match backend.read_backup(location, label) {
                Ok(None) => self.state.create_backup(label, bytes, &note)?,
                Ok(Some(earlier)) if earlier.bytes == bytes => {
                    self.state.renew_backup(label, bytes, &note)?;
                }
                Ok(Some(_)) | Err(BackendError::UnreadableBackup(_)) => continue,
                Err(error) => return Err(error),
            }
            return Ok(Some(backend.backup_location(location, label)));
        }
        Err(BackendError::other(
            "every name for a backup is taken; remove some old backups",
        ))
    }
}
