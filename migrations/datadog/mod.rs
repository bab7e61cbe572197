//! The datadog provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["datadog"],
    namespace: Some("datadog"),
    releases: &["2.12.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
