//! A state in Consul under its lock, and its backups.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use super::agent::Agent;
use super::lock::{Session, SessionLock};
use super::stored::Stored;
use super::{Consul, key_under};
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{Condition, HeldLocks, backup_of, confirm_backup, confirm_state};
use crate::backend::{BackendError, Backup, BackupLabel, BackupNote, LockedState, Result, Url};
use crate::content::Content;

/// A key has no metadata and no time, so the note of a backup is a key of this name under it.
pub(super) const NOTE: &str = ".statemig-note";
const MODIFIED: &str = "modified";

pub(super) fn read_backup(agent: &Agent, key: &str) -> Result<Option<Backup>> {
    let stored = match Stored::read(agent, key) {
        Ok(Some((stored, _))) => stored,
        Ok(None) => return Ok(None),
        Err(error @ BackendError::Damaged(_)) => {
            return Err(BackendError::UnreadableBackup(Box::new(error)));
        }
        Err(error) => return Err(error),
    };
    let note = agent.get(&key_under(key, NOTE))?;
    let note = note.map_or_default(|entry| entry.value);
    let fields: BTreeMap<String, String> = serde_json::from_slice(&note).unwrap_or_default();
    let modified = fields.get(MODIFIED);
    Ok(Some(Backup {
        bytes: stored.state,
        note: BackupNote::from_fields(|name| fields.get(name).cloned()),
        modified: modified.and_then(|time| humantime::parse_rfc3339(time).ok()),
    }))
}

pub(super) struct LockedKey {
    agent: Arc<Agent>,
    state: Url,
    /// It comes before the session, so that it is dropped first.
    locks: HeldLocks,
    _session: Option<Session>,
    /// The setting `gzip`, if it is known.
    uses_gzip: Option<bool>,
    /// What was read, if anything, and the index that its key had.
    old: Option<(Stored, String)>,
}

impl LockedKey {
    pub fn try_lock(consul: &Consul, state: &Url) -> Result<Self> {
        let settings = &consul.settings;
        let uses_gzip = settings.is_on("gzip", &[])?;
        let agent = consul.agent_of(state)?;
        let mut locks = HeldLocks::default();
        let mut session = None;
        if settings.switch("lock", &[])? != Some(false) {
            let mut record = LockRecord::new(state.path().to_owned());
            record.id = session.insert(Session::create(&agent)?).id.clone();
            locks = locks.and(SessionLock::new(agent.clone(), state.path()), &record)?;
        }
        Ok(Self {
            agent,
            state: state.clone(),
            locks,
            _session: session,
            uses_gzip: settings.is_known("gzip").then_some(uses_gzip),
            old: None,
        })
    }

    fn old_state(&self) -> Option<&Stored> {
        self.old.as_ref().map(|(stored, _)| stored)
    }

    fn backup_key(&self, label: BackupLabel) -> String {
        backup_of::<Consul>(&self.state, label).path().to_owned()
    }

    fn put_note(&self, label: BackupLabel, note: &BackupNote) -> Result<()> {
        let now = humantime::format_rfc3339_nanos(SystemTime::now()).to_string();
        let mut fields = BTreeMap::from_iter(note.fields());
        fields.insert(MODIFIED, &now);
        let fields = serde_json::to_vec(&fields).unwrap_or_default();
        self.agent
            .set(&key_under(&self.backup_key(label), NOTE), &fields)
    }

    fn store(&self, new: &Stored) -> Result<()> {
        let key = self.state.path();
        let index = self.old.as_ref().map(|(_, index)| index.as_str());
        let written = new.write(&self.agent, key, Condition::as_read(index));
        confirm_state(written, || new.is_at(&self.agent, key))?;

        if let Some(folder) = self.old_state().and_then(|old| old.chunk_folder(key))
            && new.chunk_folder(key).as_ref() != Some(&folder)
        {
            // Nothing names the old chunks now, so a failure to delete them is no error.
            let request = self.agent.key_request("delete", "DELETE", &folder);
            let _ = self.agent.client.send(request.parameter("recurse", ""));
        }
        Ok(())
    }
}

impl LockedState for LockedKey {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        self.old = Stored::read(&self.agent, self.state.path())?;
        Ok(self.old_state().map(|old| old.state.clone()))
    }

    fn create_backup(&mut self, label: BackupLabel, _: &[u8], note: &BackupNote) -> Result<()> {
        let Some(old) = self.old_state() else {
            return Err(BackendError::other("there is no state to keep"));
        };
        // The note comes first, so that no backup is without one.
        self.put_note(label, note)?;
        let key = self.backup_key(label);
        let written = old.write(&self.agent, &key, Condition::Absent);
        confirm_backup(written, || old.is_at(&self.agent, &key))
    }

    fn renew_backup(&mut self, label: BackupLabel, _: &[u8], note: &BackupNote) -> Result<()> {
        self.put_note(label, note)
    }

    fn replace(&mut self, content: &Content) -> Result<()> {
        let was_compressed = self.old_state().is_some_and(Stored::is_compressed);
        if self.uses_gzip.unwrap_or(was_compressed) {
            self.store(&Stored::in_gzip(content.to_vec())?)
        } else {
            self.store(&Stored::plain(content.to_vec()))
        }
    }

    fn put_back(&mut self, label: BackupLabel, bytes: &[u8]) -> Result<()> {
        match Stored::read(&self.agent, &self.backup_key(label))? {
            Some((backup, _)) if backup.state == bytes => self.store(&backup),
            _ => self.replace(&Content::from(bytes)),
        }
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        self.locks.release()
    }
}
