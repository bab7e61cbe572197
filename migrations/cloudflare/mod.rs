//! cloudflare. The handover release is 2.8.0.

use crate::provider::{Migration, Provider, Stop, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["cloudflare"],
    tables: tables!("cloudflare"),
    migrations: &[Migration::new(
        &["cloudflare_record"],
        0,
        "take the record's id in the current API",
        |_, _| Err(Stop::Stranded("reads the record's new id from the API")),
    )],
    successors: &[("cloudflare_record", "cloudflare_dns_record")],
    ..Provider::UNKNOWN
};
