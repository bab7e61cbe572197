//! The random provider.

use crate::diagnostics::{Exposure, Origin};
use crate::provider::settling::Rewrite;
use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["random"],
    namespace: Some("hashicorp"),
    releases: &["2.3.0", "3.1.0", "3.9.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["random_string"],
        0,
        "give the minimum counts their default",
        |string, _| {
            ["min_lower", "min_numeric", "min_special", "min_upper"]
                .iter()
                .for_each(|name| string.set_default(name, "0"));
            Ok(())
        },
    )],
    // The provider's own upgrade does the same, but it would come after the default is filled in.
    rewrites: &[Rewrite::new(
        &["random_password", "random_string"],
        "copy number to its new name",
        |string| {
            string.fill(
                "numeric",
                string.get("number").clone(),
                Exposure::Private,
                Origin::CopiedFrom("number".into()),
            );
        },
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
