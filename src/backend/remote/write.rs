//! Conditional writes, and what to make of one that did not plainly succeed.
//!
//! If the answer to a write is lost, its retry meets the object that we have just written, and the
//! condition fails. So only the object itself can tell what happened.

use crate::backend::{BackendError, Result};

/// What must hold of the object at a key for a write to go ahead.
#[derive(Clone, Copy)]
pub enum Condition<'a> {
    None,
    Absent,
    /// It still has this ETag, generation or index.
    Unchanged(&'a str),
}

impl<'a> Condition<'a> {
    /// That the key holds what it held when it was read: this version, or nothing.
    pub fn as_read(version: Option<&'a str>) -> Self {
        version.map_or(Self::Absent, Self::Unchanged)
    }
}

/// The answer to a write that had a condition.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub enum Written {
    Yes,
    ConditionFailed,
}

/// Succeeds if the state is stored. `is_stored` reads it back, and is called only in doubt.
pub fn confirm_state(
    written: Result<Written>,
    is_stored: impl FnOnce() -> Result<bool>,
) -> Result<()> {
    let error = match written {
        Ok(Written::Yes) => return Ok(()),
        Ok(Written::ConditionFailed) => BackendError::other(
            "something that takes no lock has written the state meanwhile, and its write stands; \
             run again",
        ),
        Err(error @ BackendError::Unanswered(_)) => error,
        Err(error) => return Err(error),
    };
    match is_stored() {
        Ok(true) => Ok(()),
        Ok(false) => Err(error),
        Err(cause) => Err(BackendError::Unconfirmed(Box::new(cause))),
    }
}

/// The same for a backup. One that is in doubt does no harm: the next run uses it or makes it.
pub fn confirm_backup(
    written: Result<Written>,
    is_stored: impl FnOnce() -> Result<bool>,
) -> Result<()> {
    if written? == Written::Yes || is_stored()? {
        return Ok(());
    }
    Err(BackendError::other(
        "another run has just written a backup of that name; run again",
    ))
}
