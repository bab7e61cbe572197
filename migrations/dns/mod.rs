//! The dns provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["dns"],
    namespace: Some("hashicorp"),
    releases: &["2.2.0", "3.5.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
