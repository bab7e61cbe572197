//! The postgresql provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["postgresql"],
    namespace: Some("cyrilgdn"),
    releases: &["1.26.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
