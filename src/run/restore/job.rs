//! Restores one state.

use std::collections::BTreeSet;
use std::path::Path;

use super::history::{History, LastUpgrade};
use super::whole::is_whole;
use super::{RestoreError, RestoreOptions, RestoreReport, Restored};
use crate::backend::{Backup, BackupLabel, Location, Place, ReplacedBy};
use crate::run::{Batch, FoundState, Locked, StateError};
use crate::state::identify;

pub(super) struct Job<'a> {
    batch: &'a Batch,
    options: &'a RestoreOptions,
    state: &'a FoundState,
    /// The state's backups when the batch began.
    listed: BTreeSet<BackupLabel>,
}

/// What a restore has to do.
enum Plan {
    Restore { label: BackupLabel, bytes: Vec<u8> },
    Leave(Restored),
}

impl<'a> Job<'a> {
    pub fn new(
        batch: &'a Batch,
        options: &'a RestoreOptions,
        state: &'a FoundState,
        listed: &[BackupLabel],
    ) -> Self {
        Self {
            batch,
            options,
            state,
            listed: listed.iter().copied().collect(),
        }
    }

    pub fn run(self) -> RestoreReport {
        let mut findings = self.state.findings.clone();
        let result = if self.options.dry_run {
            self.dry_run()
        } else {
            self.batch.lock(&self.state.place).and_then(|mut locked| {
                let result = self.restore(&mut locked);
                findings.extend(locked.unlock());
                result
            })
        };
        RestoreReport {
            location: self.state.place.location.clone(),
            result,
            findings,
        }
    }

    fn dry_run(&self) -> Result<Restored, StateError> {
        self.batch.cancel.check()?;
        let Place { location, backend } = &self.state.place;
        let present = backend.read(location)?.unwrap_or_default();
        match self.plan(&present)? {
            Plan::Restore { label, .. } => Ok(Restored::Pending {
                backup: self.location_of(label),
            }),
            Plan::Leave(outcome) => Ok(outcome),
        }
    }

    fn restore(&self, locked: &mut Locked) -> Result<Restored, StateError> {
        let present = locked.bytes().unwrap_or_default();
        match self.plan(present)? {
            Plan::Restore { label, bytes } => {
                let (serial, _) = identify(present);
                let replaced = locked.put_back(label, &bytes, serial)?;
                let backup = self.location_of(label);
                Ok(Restored::Done { backup, replaced })
            }
            Plan::Leave(outcome) => Ok(outcome),
        }
    }

    fn plan(&self, present: &[u8]) -> Result<Plan, RestoreError> {
        if let Some(named) = &self.options.backup {
            return self.plan_to_restore(self.label_of(named)?, present);
        }
        // A state that is missing or empty has no change to lose.
        let may_drop_changes = self.options.force || present.is_empty();
        match self.history(present)?.last_upgrade() {
            LastUpgrade::Unchanged(label) => self.plan_to_restore(label, present),
            LastUpgrade::Changed(label) if may_drop_changes => self.plan_to_restore(label, present),
            LastUpgrade::Changed(label) => Err(RestoreError::Changed(self.location_of(label))),
            LastUpgrade::Undone(label) => Ok(Plan::Leave(Restored::Already {
                backup: self.location_of(label),
            })),
            LastUpgrade::Uncertain(labels) => {
                Err(RestoreError::Uncertain(self.locations_of(&labels)))
            }
            LastUpgrade::OtherLineage(labels) => {
                Err(RestoreError::OtherLineage(self.locations_of(&labels)))
            }
            LastUpgrade::None if self.state.is_named => Err(RestoreError::NoBackup),
            LastUpgrade::None => Ok(Plan::Leave(Restored::NoBackup)),
        }
    }

    fn plan_to_restore(&self, label: BackupLabel, present: &[u8]) -> Result<Plan, RestoreError> {
        let location = self.location_of(label);
        let Some(backup) = self.read(label)?.filter(is_whole) else {
            return Err(RestoreError::Damaged(location));
        };
        if backup.bytes == present {
            return Ok(Plan::Leave(Restored::Already { backup: location }));
        }
        Ok(Plan::Restore {
            label,
            bytes: backup.bytes,
        })
    }

    fn history<'s>(&self, present: &'s [u8]) -> Result<History<'s>, RestoreError> {
        let mut history = History::of(present);
        for &label in &self.listed {
            if label.replaced_by == ReplacedBy::Upgrade
                && let Some(backup) = self.read(label)?
            {
                history.add(label, backup);
            }
        }
        // An upgrade may have ended since the listing, such as one whose lock we waited for.
        let previous_serial = history.serial().saturating_sub(1);
        let labels = BackupLabel::sequence(ReplacedBy::Upgrade, previous_serial);
        for label in labels.filter(|label| !self.listed.contains(label)) {
            match self.read(label)? {
                Some(backup) => history.add(label, backup),
                None => break,
            }
        }
        Ok(history)
    }

    fn label_of(&self, named: &Location) -> Result<BackupLabel, RestoreError> {
        for &label in &self.listed {
            if names_backup(named, &self.location_of(label)) {
                return Ok(label);
            }
        }
        Err(RestoreError::UnknownBackup {
            named: named.clone(),
            backups: self.locations_of(&self.listed),
        })
    }

    fn read(&self, label: BackupLabel) -> Result<Option<Backup>, RestoreError> {
        let Place { location, backend } = &self.state.place;
        backend
            .read_backup(location, label)
            .map_err(|error| RestoreError::Unreadable {
                backup: self.location_of(label),
                error: Box::new(error),
            })
    }

    fn location_of(&self, label: BackupLabel) -> Location {
        let Place { location, backend } = &self.state.place;
        backend.backup_location(location, label)
    }

    fn locations_of<'l>(&self, labels: impl IntoIterator<Item = &'l BackupLabel>) -> Vec<Location> {
        let labels = labels.into_iter();
        labels.map(|&label| self.location_of(label)).collect()
    }
}

fn names_backup(named: &Location, backup: &Location) -> bool {
    let is_its_file_name = match named {
        Location::Path(path) => backup.file_name() == Some(Path::new(path)),
        Location::Stream | Location::Url(_) => false,
    };
    is_its_file_name || named.resolved() == backup.resolved()
}
