//! The azuread steps.

use crate::migrations::shared::{StepResult, set_id};
use crate::provider::{Draft, StateIndex, Stop};

/// Puts the kind of credential into a password's id.
///
/// - Before: `id = "OBJECT/KEY"`
/// - After: `id = "OBJECT/password/KEY"`
/// - From: azuread 0.10.0
pub(super) fn password_id(password: &mut Draft, _: &StateIndex) -> StepResult {
    let id = password.text("id");
    let parts: Vec<_> = id.split('/').collect();
    match parts[..] {
        [owner, key] => set_id(password, format!("{owner}/password/{key}")),
        _ => Err(Stop::damaged("id", "is not OBJECT/KEY")),
    }
}
