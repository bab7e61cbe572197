//! The azuread provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["azuread"],
    namespace: Some("hashicorp"),
    releases: &["0.11.0", "1.5.0", "2.53.1", "3.8.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
