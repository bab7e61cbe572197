//! The cloudinit provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["cloudinit"],
    namespace: Some("hashicorp"),
    releases: &["2.3.2", "2.4.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
