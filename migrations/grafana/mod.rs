//! The grafana provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["grafana"],
    namespace: Some("grafana"),
    releases: &["4.26.0", "4.29.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
