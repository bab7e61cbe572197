//! The time provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["time"],
    namespace: Some("hashicorp"),
    releases: &["0.4.0", "0.14.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
