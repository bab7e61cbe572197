//! The heroku provider.

use super::shared::{StepResult, merge_maps};
use crate::provider::{Draft, Migration, Provider, StateIndex, Stop, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["heroku"],
    namespace: Some("heroku"),
    releases: &["2.5.0"],
    outdated_since: Some(2020),
    tables: tables!(),
    migrations: &[
        Migration::new(
            &["heroku_addon"],
            0,
            "make the add-on's UUID the id",
            addon_uuid,
        ),
        Migration::new(
            &["heroku_addon"],
            1,
            "merge the list of config maps into one",
            merge_config,
        ),
        Migration::new(
            &["heroku_addon_attachment"],
            0,
            "store the add-on's UUID as addon_id",
            addon_uuid,
        ),
    ],
    ..Provider::UNKNOWN
};

/// Stores an add-on's UUID in place of its name. Only the API knows that.
///
/// - Before: `"redis-shaped-12345"`
/// - After: `"01234567-89ab-..."`
/// - From: heroku 1.1.1
fn addon_uuid(_: &mut Draft, _: &StateIndex) -> StepResult {
    Err(Stop::Deferred("reads the add-on's UUID from the API"))
}

/// Merges the list of an add-on's config maps into one map.
///
/// - Before: `config = [{a = "1"}, {b = "2"}]`
/// - After: `config = {a = "1", b = "2"}`
/// - From: heroku 2.1.0
fn merge_config(addon: &mut Draft, _: &StateIndex) -> StepResult {
    merge_maps(addon, "config")
}
