//! The archive provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["archive"],
    namespace: Some("hashicorp"),
    releases: &["1.3.0", "2.8.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
