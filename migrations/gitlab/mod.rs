//! The gitlab provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["gitlab"],
    namespace: Some("gitlabhq"),
    releases: &["3.20.0", "16.4.1"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
