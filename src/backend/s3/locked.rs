//! A state in S3 under its locks.

use std::sync::Arc;

use super::access::Access;
use super::bucket::{Bucket, Put};
use super::encryption::Encryption;
use super::locks::{LockFile, LockItem};
use super::table::LockTable;
use super::{S3, digest, lock_path};
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{
    Condition, HeldLocks, Written, backup_of, confirm_backup, confirm_state,
};
use crate::backend::{BackendError, BackupLabel, BackupNote, LockedState, Result, Url};
use crate::content::Content;
use crate::diagnostics::Code;
use crate::report::Finding;

pub(super) struct LockedObject {
    s3: Arc<S3>,
    bucket: Bucket,
    state: Url,
    table: Option<LockTable>,
    locks: HeldLocks,
    /// That of the object that was read, if there was one.
    etag: Option<String>,
    /// The object whose encryption, ACL and tags the backup and the new state get.
    model: Option<Url>,
    encryption: Encryption,
    /// It is read before the first write, so that a state which needs none takes no permission.
    access: Option<Access>,
    findings: Vec<Finding>,
}

fn not_kept(what: &str, cause: &BackendError) -> Finding {
    let message = format!("the new object is written without the {what} of the old one: {cause}");
    Finding::new(Code::SettingsNotKept, message)
}

impl LockedObject {
    pub fn try_lock(s3: Arc<S3>, state: &Url, original: Option<&Url>) -> Result<Self> {
        let mut object = Self {
            bucket: s3.bucket_of(state)?,
            state: state.clone(),
            table: s3.table()?,
            locks: HeldLocks::default(),
            etag: None,
            model: None,
            encryption: Encryption::default().under(&s3.settings)?,
            access: None,
            findings: Vec::new(),
            s3,
        };
        object.take_after(state)?;
        if let Some(original) = original
            && object.model.is_none()
        {
            match object.take_after(original) {
                Err(cause @ BackendError::Denied(_)) => {
                    object
                        .findings
                        .push(not_kept("encryption, ACL and tags", &cause));
                }
                taken => taken?,
            }
        }
        object.locks = object.take_locks()?;
        Ok(object)
    }

    /// Makes an object the model, if it exists.
    fn take_after(&mut self, model: &Url) -> Result<()> {
        if let Some(encryption) = self.s3.bucket_of(model)?.head(model.path())? {
            self.encryption = encryption.under(&self.s3.settings)?;
            self.model = Some(model.clone());
        }
        Ok(())
    }

    /// The file and then the item, as Terraform takes them.
    fn take_locks(&self) -> Result<HeldLocks> {
        let record = LockRecord::new(lock_path(&self.state));
        let file = LockFile {
            bucket: self.bucket.clone(),
            object: self.state.with_suffix(".tflock"),
            encryption: self.encryption.clone(),
            access: Access::of_settings(&self.s3.settings),
        };
        let mut locks = HeldLocks::default();
        if self.s3.may_use_lock_file()? {
            locks = locks.and(file, &record)?;
        } else {
            file.check_is_free()?;
        }
        if let Some(table) = self.table.clone() {
            let item = lock_path(&self.state);
            locks = locks.and(LockItem { table, item }, &record)?;
        }
        Ok(locks)
    }

    fn read_access(&mut self) -> Result<Access> {
        let mut access = Access::of_settings(&self.s3.settings);
        let Some(model) = self.model.clone() else {
            return Ok(access);
        };
        let bucket = self.s3.bucket_of(&model)?;
        if access.canned_acl.is_none() {
            access.grants = self.or_go_without("ACL", bucket.grants(model.path()))?;
        }
        access.tags = self.or_go_without("tags", bucket.tags(model.path()))?;
        Ok(access)
    }

    fn or_go_without<T>(&mut self, what: &str, read: Result<Vec<T>>) -> Result<Vec<T>> {
        if let Err(cause @ BackendError::Denied(_)) = &read {
            self.findings.push(not_kept(what, cause));
            return Ok(Vec::new());
        }
        read
    }

    /// Writes an object like the model. If we may not set its ACL or tags, it goes without them.
    fn put(
        &mut self,
        key: &str,
        bytes: &[u8],
        note: &BackupNote,
        condition: Condition,
    ) -> Result<Written> {
        let access = match self.access.take() {
            Some(access) => access,
            None => self.read_access()?,
        };
        let put = Put {
            bytes,
            encryption: &self.encryption,
            access: self.access.insert(access),
            condition,
            note,
        };
        let refusal = match self.bucket.put(key, put) {
            Err(refusal @ BackendError::Denied(_)) => refusal,
            written => return written,
        };
        for (access, lacking) in put.access.fallbacks() {
            let lesser = Put {
                access: &access,
                ..put
            };
            let written = self.bucket.put(key, lesser);
            if !matches!(written, Err(BackendError::Denied(_))) {
                self.findings.push(not_kept(lacking, &refusal));
                self.access = Some(access);
                return written;
            }
        }
        Err(refusal)
    }

    fn put_backup(
        &mut self,
        label: BackupLabel,
        bytes: &[u8],
        note: &BackupNote,
        condition: Condition,
    ) -> Result<()> {
        let backup = backup_of::<S3>(&self.state, label);
        let written = self.put(backup.path(), bytes, note, condition);
        confirm_backup(written, || self.bucket.holds(backup.path(), bytes))
    }
}

impl LockedState for LockedObject {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(object) = self.bucket.get(self.state.path())? else {
            return Ok(None);
        };
        let bytes = object.content.bytes;
        if let Some(table) = &self.table {
            let healed = digest::check_or_heal(&self.s3, table, &self.state, &bytes)?;
            self.findings.extend(healed);
        }
        self.etag = Some(object.etag);
        self.model = Some(self.state.clone());
        self.encryption = object.encryption.under(&self.s3.settings)?;
        Ok(Some(bytes))
    }

    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.put_backup(label, bytes, note, Condition::Absent)
    }

    fn renew_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        // Metadata can be changed only by putting the same bytes again.
        self.put_backup(label, bytes, note, Condition::None)
    }

    fn replace(&mut self, content: &Content) -> Result<()> {
        let bytes = content.to_vec();
        let key = self.state.path().to_owned();
        let etag = self.etag.clone();
        let condition = Condition::as_read(etag.as_deref());
        let written = self.put(&key, &bytes, &BackupNote::default(), condition);
        confirm_state(written, || self.bucket.holds(&key, &bytes))?;

        if let Some(table) = &self.table
            && let Err(cause) = digest::store(table, &self.state, &bytes)
        {
            let message = format!(
                "the new state is stored but its digest is not, so Terraform refuses it until you \
                 run this command again: {cause}"
            );
            self.findings.push(Finding::new(Code::NotWritten, message));
        }
        Ok(())
    }

    fn findings(&self) -> Vec<Finding> {
        self.findings.clone()
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        self.locks.release()
    }
}
