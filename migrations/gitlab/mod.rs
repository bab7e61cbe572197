//! The gitlab provider.

use super::shared::StepResult;
use crate::provider::{Draft, Migration, Provider, StateIndex, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["gitlab"],
    namespace: Some("gitlabhq"),
    releases: &["3.20.0", "16.4.1"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["gitlab_project_share_group"],
        0,
        "rename access_level to group_access",
        share_group,
    )],
    ..Provider::UNKNOWN
};

/// Gives a group's level of access its new name.
///
/// - Before: `access_level = "developer"`
/// - After: `group_access = "developer"`
/// - From: gitlab 3.9.0
fn share_group(share: &mut Draft, _: &StateIndex) -> StepResult {
    share.rename("access_level", "group_access");
    Ok(())
}
