//! A remote backend in memory, written as a user of the library would write one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use statemig::Content;
use statemig::backend::{
    Backend, BackendError, Backup, BackupLabel, BackupNote, ListedState, Listing, Location,
    LockedState, Place, Result, Url, Workspace,
};

#[derive(Default)]
pub struct Contents {
    pub states: BTreeMap<Location, Vec<u8>>,
    /// They lie under `mem://backups/`, and not beside their states.
    pub backups: BTreeMap<Location, BTreeMap<BackupLabel, Backup>>,
    pub locked: BTreeSet<Location>,
    pub unlock_fails: bool,
    /// What another writer stores, just before a state's lock is taken.
    pub written_before_lock: BTreeMap<Location, Vec<u8>>,
    /// A read does not return until this many have begun.
    pub reads_to_await: usize,
    pub reads: usize,
    pub backup_listings: usize,
}

#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Contents>>);

pub fn location(name: &str) -> Location {
    Location::Url(Url::new("mem", "states", name))
}

impl Memory {
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap()
    }

    pub fn put(&self, name: &str, bytes: Vec<u8>) {
        self.contents().states.insert(location(name), bytes);
    }

    pub fn get(&self, name: &str) -> Vec<u8> {
        self.contents().states[&location(name)].clone()
    }

    /// The prefix of all its states.
    pub fn place(&self) -> Place {
        Place {
            location: location(""),
            backend: Arc::new(self.clone()),
        }
    }
}

impl Backend for Memory {
    fn is_remote(&self) -> bool {
        true
    }

    fn workspaces(&self) -> Result<Vec<Workspace>> {
        Ok(Vec::new())
    }

    fn search(&self, _: &Location) -> Result<Listing> {
        let mut listing = Listing::default();
        for location in self.contents().states.keys() {
            listing.states.push(ListedState {
                location: location.clone(),
                relative: location.file_name().unwrap().to_owned(),
            });
        }
        Ok(listing)
    }

    fn read(&self, state: &Location) -> Result<Option<Vec<u8>>> {
        self.contents().reads += 1;
        crate::support::eventually(|| {
            let contents = self.contents();
            contents.reads >= contents.reads_to_await
        });
        Ok(self.contents().states.get(state).cloned())
    }

    fn try_lock(&self, state: &Location) -> Result<Box<dyn LockedState>> {
        let mut contents = self.contents();
        if let Some(bytes) = contents.written_before_lock.remove(state) {
            contents.states.insert(state.clone(), bytes);
        }
        if !contents.locked.insert(state.clone()) {
            let holder = "someone".to_owned();
            return Err(BackendError::Locked { holder });
        }
        Ok(Box::new(LockedInMemory {
            memory: self.clone(),
            state: state.clone(),
        }))
    }

    fn list_backups(&self, states: &[&Location]) -> Vec<Result<Vec<BackupLabel>>> {
        let mut contents = self.contents();
        contents.backup_listings += 1;
        let mut listings = Vec::new();
        for &state in states {
            let backups = contents.backups.entry(state.clone()).or_default();
            listings.push(Ok(backups.keys().copied().collect()));
        }
        listings
    }

    fn read_backup(&self, state: &Location, label: BackupLabel) -> Result<Option<Backup>> {
        let contents = self.contents();
        let backups = contents.backups.get(state);
        Ok(backups.and_then(|backups| backups.get(&label)).cloned())
    }

    fn backup_location(&self, state: &Location, label: BackupLabel) -> Location {
        let name = state.file_name().unwrap().display();
        Location::Url(Url::new("mem", "backups", &format!("{name}/{label}")))
    }
}

struct LockedInMemory {
    memory: Memory,
    state: Location,
}

impl LockedState for LockedInMemory {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        self.memory.read(&self.state)
    }

    fn create_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        let backup = Backup {
            bytes: bytes.to_vec(),
            note: note.clone(),
            modified: Some(std::time::SystemTime::now()),
        };
        let mut contents = self.memory.contents();
        let backups = contents.backups.entry(self.state.clone()).or_default();
        backups.insert(label, backup);
        Ok(())
    }

    fn renew_backup(&mut self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        self.create_backup(label, bytes, note)
    }

    fn replace(&mut self, content: &Content) -> Result<()> {
        let mut contents = self.memory.contents();
        contents.states.insert(self.state.clone(), content.to_vec());
        Ok(())
    }

    fn unlock(self: Box<Self>) -> Result<()> {
        let mut contents = self.memory.contents();
        if contents.unlock_fails {
            return Err(BackendError::Other("the lock is still there".into()));
        }
        contents.locked.remove(&self.state);
        Ok(())
    }
}
