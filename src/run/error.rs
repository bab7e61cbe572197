//! What can go wrong with a whole batch, and with one of its states.

use super::RestoreError;
use crate::backend::{BackendError, Location, hide_password};
use crate::decisions::Rename;
use crate::state::ReadError;

/// Why a batch was not run. Nothing has been written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// The folders hold no state.
    #[error(
        "no state found in {}: folders are searched for *.tfstate, except under .terraform, and \
         for root modules with a backend{}",
        list(searched),
        passed_over.iter().map(|text| format!("; {text}")).collect::<String>()
    )]
    NoState {
        /// The folders.
        searched: Vec<Location>,
        /// What was there in place of a state.
        passed_over: Vec<String>,
    },
    /// A backend cannot be used as it is set up.
    #[error("{location}: {error}")]
    Backend {
        /// A state in it.
        location: Location,
        /// Why not.
        error: BackendError,
    },
    /// A `--backend-config` cannot be read.
    #[error("--backend-config {}: {cause}", hide_password(argument))]
    BackendConfig {
        /// The file, or the key. It is never the value, which can be a credential.
        argument: String,
        /// Why not.
        cause: String,
    },
    /// A `--backend-config` has a key that is of no use.
    #[error(
        "--backend-config: no backend of this run has the setting `{}`; check the spelling",
        hide_password(.0)
    )]
    UnknownSetting(String),
    /// No state has what a rename names.
    #[error(
        "--rename {0} matches nothing in any state that could be read, so nothing was written; \
         check the spelling"
    )]
    UnmatchedRename(Box<Rename>),
    /// Several states were to go to a stream.
    #[error("standard output, a pipe or a device can take only one state; give --out a folder")]
    SeveralStatesToStream,
    /// Standard input was to go into a folder.
    #[error("standard input has no name, so it must be the only input, and --out a file")]
    StreamToFolder,
    /// Several states were to go to one file.
    #[error("--out {0} is a file; several states, or a folder of them, need a folder")]
    SeveralStatesToFile(Location),
    /// A state was to go where errors go.
    #[error(
        "--out {0} is standard error, where messages would mix with the state; give a file, or - \
         for standard output"
    )]
    StateToStandardError(Location),
    /// A result would take the place of an input.
    #[error(
        "--out would replace the input {0}; omit --out to upgrade in place, or choose a \
         place outside the inputs"
    )]
    TargetIsInput(Location),
    /// Two states have one name under their folders.
    #[error("{} and {} would both go to {target}; give their common folder instead", states[0], states[1])]
    SameTarget {
        /// The inputs.
        states: Box<[Location; 2]>,
        /// Where they would go.
        target: Location,
    },
    /// A backup was named for more than one state.
    #[error("--backup names the backup of one state; give that state as the only PATH")]
    NamedBackupOfSeveralStates,
}

fn list(locations: &[Location]) -> String {
    let names: Vec<_> = locations.iter().map(Location::to_string).collect();
    names.join(", ")
}

/// Why one state was left as it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// It could not be read, locked or written.
    #[error(transparent)]
    Backend(#[from] BackendError),
    /// Its bytes are no state that can be upgraded.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// It has backups, but none that can be put back.
    #[error(transparent)]
    Restore(#[from] RestoreError),
    /// The batch was cancelled first.
    #[error("the run was interrupted, so this state is as it was; run the command again for it")]
    Cancelled,
}
