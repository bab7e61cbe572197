//! Puts back the exact bytes that an upgrade has replaced.

mod history;
mod job;
mod whole;

use self::job::Job;
use super::batch::{check_settings_for_writing, places_with_shared_settings};
use super::{Batch, BatchError, Found, FoundState, StateError};
use crate::backend::{BackendError, BackupLabel, Location, REQUESTS_AT_A_TIME};
use crate::parallel::map_outside_pool;
use crate::report::Finding;

/// The settings of [`Batch::restore`]. The default undoes the last upgrade of each state.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RestoreOptions {
    /// Restore a state even if it has changed since its upgrade.
    pub force: bool,
    /// Restore this backup of a single state, whatever has happened since. It is given by its
    /// location, or by its file name alone.
    pub backup: Option<Location>,
    /// Choose and check the backup, but take no lock and write nothing.
    pub dry_run: bool,
}

/// What a restore has done with one state.
#[derive(Debug)]
#[non_exhaustive]
pub struct RestoreReport {
    /// The state.
    pub location: Location,
    /// What became of it.
    pub result: Result<Restored, StateError>,
    /// What else there is to say, such as that its lock was not released.
    pub findings: Vec<Finding>,
}

/// What became of a state whose restore did not fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Restored {
    /// The backup is in its place again.
    Done {
        /// The backup.
        backup: Location,
        /// Where the state that it replaced is kept, if there was one.
        replaced: Option<Location>,
    },
    /// A dry run has found this backup to restore, and it is whole.
    Pending {
        /// The backup.
        backup: Location,
    },
    /// The state is the same as this backup already, and there is no earlier one to go back to.
    Already {
        /// The backup.
        backup: Location,
    },
    /// It was found in a folder and has no backup, as when it never needed an upgrade.
    NoBackup,
}

/// Why no backup was put back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// A state that was named has no backup of an upgrade.
    #[error("nothing to restore: there is no NAME.statemig-SERIAL.backup beside it")]
    NoBackup,
    /// The state has a change that the backup has not.
    #[error(
        "the state has changed since the upgrade, and {0} knows nothing of that change; --force \
         restores it all the same, and keeps the present state beside it"
    )]
    Changed(Location),
    /// Every backup is of a state that had this one's place before.
    #[error(
        "its backups are of another state, with another lineage: {}; to restore one all the same, \
         name it with --backup",
        list(.0)
    )]
    OtherLineage(Vec<Location>),
    /// The order of the upgrades is not known.
    #[error(
        "it is not certain which of its backups is that of the last upgrade: {}; name one with \
         --backup",
        list(.0)
    )]
    Uncertain(Vec<Location>),
    /// The backup is not what was written.
    #[error(
        "the backup {0} is cut short or damaged, so the state is left as it is; put a whole copy \
         of the backup in its place, or name another with --backup"
    )]
    Damaged(Location),
    /// The backup cannot be read.
    #[error("the backup {backup}: {error}")]
    Unreadable {
        /// The backup.
        backup: Location,
        /// Why not.
        error: Box<BackendError>,
    },
    /// The backup that was named is none of this state.
    #[error(
        "--backup {named} is no backup of this state, which has {}",
        list(backups)
    )]
    UnknownBackup {
        /// What was named.
        named: Location,
        /// The backups that there are.
        backups: Vec<Location>,
    },
}

fn list(backups: &[Location]) -> String {
    if backups.is_empty() {
        return "none".to_owned();
    }
    let names: Vec<_> = backups.iter().map(Location::to_string).collect();
    names.join(", ")
}

impl Batch {
    /// Undoes the last upgrade of each state, and keeps what that replaces. Called again, it undoes
    /// the upgrade before that one. It has no report for [`Found::unsearched`] and
    /// [`Found::stateless`].
    pub fn restore(
        &self,
        found: &Found,
        options: &RestoreOptions,
    ) -> Result<Vec<RestoreReport>, BatchError> {
        let states = &found.states;
        if options.backup.is_some() && states.len() > 1 {
            return Err(BatchError::NamedBackupOfSeveralStates);
        }
        if !options.dry_run {
            check_settings_for_writing(places_with_shared_settings(states))?;
        }
        let listings = list_backups(states);
        Ok(self.each(states, |index, state| match &listings[index] {
            Ok(labels) => Job::new(self, options, state, labels).run(),
            Err(error) => RestoreReport {
                location: state.place.location.clone(),
                result: Err(BackendError::other(error.to_string()).into()),
                findings: Vec::new(),
            },
        }))
    }
}

/// The backups of each state. Neighbours in one backend are listed together, so that a folder is
/// listed once and not once for each of its states.
fn list_backups(states: &[FoundState]) -> Vec<Result<Vec<BackupLabel>, BackendError>> {
    let share_backend =
        |a: &FoundState, b: &FoundState| std::sync::Arc::ptr_eq(&a.place.backend, &b.place.backend);
    let groups: Vec<_> = states.chunk_by(share_backend).collect();
    let listings = map_outside_pool(&groups, REQUESTS_AT_A_TIME, |neighbours| {
        let locations = neighbours.iter().map(|state| &state.place.location);
        let locations: Vec<_> = locations.collect();
        neighbours[0].place.backend.list_backups(&locations)
    });
    listings.into_iter().flatten().collect()
}
