//! The helm provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["helm"],
    namespace: Some("hashicorp"),
    releases: &["1.2.0", "1.3.2", "2.17.0", "3.1.2"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
