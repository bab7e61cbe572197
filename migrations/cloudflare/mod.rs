//! The cloudflare provider.

use crate::provider::{Migration, Provider, Stop, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["cloudflare"],
    namespace: Some("cloudflare"),
    releases: &["2.8.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["cloudflare_record"],
        0,
        "take the record's id in the current API",
        |_, _| Err(Stop::Stranded("reads the record's new id from the API")),
    )],
    ..Provider::UNKNOWN
};
