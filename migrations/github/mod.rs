//! The github provider.

use super::shared::{StepResult, nothing};
use crate::provider::{Draft, Migration, Provider, StateIndex, Stop, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["github"],
    namespace: Some("integrations"),
    releases: &["4.31.0", "5.45.0"],
    tables: tables!(),
    migrations: &[
        Migration::new(
            &["github_branch_protection"],
            0,
            "take the ids of the GraphQL API",
            branch_protection,
        ),
        Migration::new(
            &["github_organization_webhook", "github_repository_webhook"],
            0,
            "turn the map configuration into a block",
            webhook,
        ),
        Migration::new(
            &["github_repository_autolink_reference"],
            0,
            "raise the schema version, and change no value",
            nothing,
        ),
    ],
    ..Provider::UNKNOWN
};

/// Takes the ids that GitHub's GraphQL API has for the rule and its repository. Only that API knows them. The type
/// `github_branch_protection_v3` takes the object as it is.
///
/// - Before: `id = "site:master"`, `repository` and `branch`
/// - After: `id = "BPR_..."`, `repository_id` and `pattern`
/// - From: github 3.1.0
fn branch_protection(_: &mut Draft, _: &StateIndex) -> StepResult {
    Err(Stop::Deferred(
        "reads the ids of the repository and the rule from the API",
    ))
}

/// Turns a webhook's map of settings into a block.
///
/// - Before: `configuration = {url = "a"}`
/// - After: `configuration {url = "a"}`
/// - From: github 1.2.0
fn webhook(hook: &mut Draft, _: &StateIndex) -> StepResult {
    hook.remove_leaf("configuration.%");
    let keys = hook.keys("configuration");
    let to_block = |key: String| {
        (
            format!("configuration.{key}"),
            format!("configuration.0.{key}"),
        )
    };
    hook.rename_leaves(keys.into_iter().map(to_block));
    hook.set("configuration.#", "1");
    Ok(())
}
