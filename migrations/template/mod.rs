//! The template provider.

use crate::hash::Piece::{Bare, UntracedIf};
use crate::hash::{Element, HashRule};
use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["template"],
    namespace: Some("hashicorp"),
    releases: &["2.2.0"],
    tables: tables!(),
    hashes: HASHES,
    ..Provider::UNKNOWN
};

const HASHES: &[HashRule] = &[HashRule::id(
    &["template_cloudinit_config"],
    |_, _| String::new(),
    &[UntracedIf(is_raw_gzip), Bare("rendered")],
)];

/// JSON cannot hold compressed bytes, so what is stored is not what was hashed.
fn is_raw_gzip(config: Element) -> bool {
    config.bool("gzip") == Ok(true) && config.bool("base64_encode") != Ok(true)
}
