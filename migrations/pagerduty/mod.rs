//! The pagerduty provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["pagerduty"],
    namespace: Some("pagerduty"),
    releases: &["1.7.4"],
    outdated_since: Some(2020),
    tables: tables!(),
    ..Provider::UNKNOWN
};
