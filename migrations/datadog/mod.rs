//! The datadog provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["datadog"],
    namespace: Some("datadog"),
    releases: &["2.12.0"],
    outdated_since: Some(2020),
    tables: tables!(),
    ..Provider::UNKNOWN
};
