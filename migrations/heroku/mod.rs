//! The heroku provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["heroku"],
    namespace: Some("heroku"),
    releases: &["2.5.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
