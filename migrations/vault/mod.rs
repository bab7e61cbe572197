//! The vault provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["vault"],
    namespace: Some("hashicorp"),
    releases: &["3.0.1", "5.9.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
