//! The external provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["external"],
    namespace: Some("hashicorp"),
    releases: &["1.2.0", "2.4.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
