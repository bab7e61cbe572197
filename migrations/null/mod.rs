//! The null provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["null"],
    namespace: Some("hashicorp"),
    releases: &["2.1.2", "3.3.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
