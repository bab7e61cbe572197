//! What can go wrong in a backend.

use std::io;

use super::Location;
use crate::limits::MAX_BYTES;

/// Why a state could not be found, read, locked or written. No message shows a credential.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BackendError {
    /// The system refused something.
    #[error("cannot {action}: {cause}{}", remedy(cause))]
    Io {
        /// What was tried, such as `write the backup`.
        action: &'static str,
        /// The system's answer.
        cause: io::Error,
    },
    /// Someone else holds the lock.
    #[error("the state is locked by {holder}; wait for that run to end, or pass --lock-timeout")]
    Locked {
        /// Who, as far as the lock says.
        holder: String,
    },
    /// Past [`MAX_BYTES`].
    #[error(
        "the file is larger than the limit of {} GiB; split the state with the Terraform release \
         that wrote it",
        MAX_BYTES >> 30
    )]
    TooLarge,
    /// Something has the name of a backup, and cannot be read as one.
    #[error("{0}")]
    UnreadableBackup(Box<BackendError>),
    /// Anything else. The text gives the cause and what to do.
    #[error("{0}")]
    Other(String),
}

impl BackendError {
    pub(crate) fn other(message: impl Into<String>) -> Self {
        Self::Other(message.into())
    }

    /// The error for a state that has to be there, and is not.
    pub(crate) fn missing(location: &Location) -> Self {
        Self::other(match location {
            Location::Url(_) => "there is no such object; end the URL with / to search a prefix",
            Location::Path(_) | Location::Stream => "there is no such file; check the path",
        })
    }

    /// This error, with that of a clean-up which has failed as well.
    pub(crate) fn and(self, cleanup: super::Result<()>) -> Self {
        match cleanup {
            Ok(()) => self,
            Err(second) => Self::Other(format!("{self}. Also, {second}")),
        }
    }
}

/// For `map_err`.
pub(super) fn cannot(action: &'static str) -> impl Fn(io::Error) -> BackendError {
    move |cause| BackendError::Io { action, cause }
}

fn remedy(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        PermissionDenied => "; change the permissions, or run as a user who has them",
        StorageFull | QuotaExceeded => "; free some space and run again",
        ReadOnlyFilesystem => "; mount it for writing, or use --out to write elsewhere",
        NotFound | NotADirectory => "; check the path",
        _ => "",
    }
}
