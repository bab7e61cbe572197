//! The http provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["http"],
    namespace: Some("hashicorp"),
    releases: &["1.2.0", "3.6.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
