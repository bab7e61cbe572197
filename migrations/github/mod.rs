//! The github provider.

use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["github"],
    namespace: Some("integrations"),
    releases: &["4.31.0", "5.45.0"],
    tables: tables!(),
    ..Provider::UNKNOWN
};
