//! The random provider.

use super::shared::StepResult;
use crate::diagnostics::{Exposure, Origin};
use crate::provider::settling::{Rewrite, Settling};
use crate::provider::{Draft, Migration, Provider, StateIndex, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["random"],
    namespace: Some("hashicorp"),
    releases: &["2.3.0", "3.1.0", "3.9.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["random_string"],
        0,
        "set min_lower, min_numeric, min_special and min_upper to 0",
        minimum_counts,
    )],

    rewrites: &[Rewrite::new(
        &["random_password", "random_string"],
        "copy number to its new name",
        numeric,
    )],
    // People made passwords and keys with all of these.
    secrets: &[
        (
            "random_id",
            &["b64", "b64_std", "b64_url", "dec", "hex", "id"],
        ),
        ("random_integer", &["id", "result"]),
        ("random_password", &["result"]),
        ("random_pet", &["id"]),
        ("random_shuffle", &["result"]),
        ("random_string", &["id", "result"]),
        ("random_uuid", &["id", "result"]),
    ],
    ..Provider::UNKNOWN
};

fn minimum_counts(string: &mut Draft, _: &StateIndex) -> StepResult {
    for name in ["min_lower", "min_numeric", "min_special", "min_upper"] {
        string.set_default(name, "0");
    }
    Ok(())
}

/// The provider's own upgrade copies `number` too, but only after the default would be filled in.
fn numeric(string: &mut Settling) {
    let number = string.get("number").clone();
    let origin = Origin::CopiedFrom("number".into());
    string.fill("numeric", number, Exposure::Private, origin);
}
