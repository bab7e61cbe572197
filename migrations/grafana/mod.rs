//! The grafana provider.

use super::shared::{StepResult, nothing, set_id};
use crate::provider::{Draft, Migration, Provider, StateIndex, Stop, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["grafana"],
    namespace: Some("grafana"),
    releases: &["4.26.0", "4.29.0"],
    tables: tables!(),
    migrations: &[
        Migration::new(
            &["grafana_dashboard", "grafana_data_source"],
            0,
            "make the uid the id",
            uid_as_id,
        ),
        Migration::new(
            &[
                "grafana_k6_load_test",
                "grafana_k6_project",
                "grafana_k6_project_limits",
            ],
            0,
            "raise the schema version, and change no value",
            nothing,
        ),
    ],
    ..Provider::UNKNOWN
};

/// Makes the uid the id, since today's provider looks both types up by nothing else. It has dropped its own step,
/// which asked the API for the uid of a dashboard.
///
/// - Before: `id = "SLUG"` or `id = "7"`, and `uid = "a1b2"`
/// - After: `id = "a1b2"`
/// - From: grafana 1.12.0
fn uid_as_id(object: &mut Draft, _: &StateIndex) -> StepResult {
    if object.is_blank("uid") {
        return Err(Stop::Stranded("reads the uid from the API"));
    }
    set_id(object, object.text("uid"))
}
