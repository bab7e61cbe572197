//! The local provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["local"],
    namespace: Some("hashicorp"),
    releases: &["1.4.0", "2.9.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
