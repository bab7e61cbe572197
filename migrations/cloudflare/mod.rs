//! The cloudflare provider.

use super::shared::StepResult;
use crate::provider::{Draft, Migration, Provider, StateIndex, Stop, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["cloudflare"],
    namespace: Some("cloudflare"),
    releases: &["2.8.0"],
    outdated_since: Some(2020),
    tables: tables!(),
    migrations: &[Migration::new(
        &["cloudflare_record"],
        0,
        "set id to the record's id in Cloudflare's current API",
        record_id,
    )],
    ..Provider::UNKNOWN
};

/// Takes the id that version 4 of Cloudflare's API has for a record. Only that API knows it, and release 3.0.1
/// dropped the step.
///
/// - Before: a number as the id
/// - After: 32 hexadecimal digits as the id
/// - From: Terraform 0.7.0
fn record_id(_: &mut Draft, _: &StateIndex) -> StepResult {
    Err(Stop::Stranded("reads the record's new id from the API"))
}
