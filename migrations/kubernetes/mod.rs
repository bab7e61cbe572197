//! The kubernetes provider.

mod rewrites;

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["kubernetes"],
    namespace: Some("hashicorp"),
    releases: &["1.11.4", "2.38.0", "3.1.0"],
    tables: tables!(),
    rewrites: rewrites::REWRITES,
    ..Provider::UNKNOWN
};
