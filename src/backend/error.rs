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
    /// What is stored cannot be decoded into the bytes of a state.
    #[error("{0}")]
    Damaged(String),
    /// The credentials are wrong, or do not allow a request.
    #[error("{0}")]
    Denied(String),
    /// The server was not reached, or kept asking us to wait.
    #[error("{0}")]
    Unreachable(String),
    /// A request got no clear answer, so it may or may not have had its effect.
    #[error("{0}")]
    Unanswered(String),
    /// The write of the state got no clear answer, and the state could not be read back.
    #[error(
        "it is not known whether the new state was stored; either it or the old one is there, \
         whole, and the same command finishes the job ({0})"
    )]
    Unconfirmed(Box<BackendError>),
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
            Location::Url(url) if url.is_web_address() => "there is no state at this address",
            Location::Url(_) => {
                "there is no such object; check the URL, or end it with / to search a prefix"
            }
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
