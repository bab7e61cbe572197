//! The template provider.

use crate::hash::HashRule;
use crate::hash::Piece::{Bare, UntracedIf};
use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["template"],
    namespace: Some("hashicorp"),
    releases: &["2.2.0"],
    tables: tables!(),
    hashes: HASHES,
    ..Provider::UNKNOWN
};

#[rustfmt::skip]
const HASHES: &[HashRule] = &[HashRule::id(&["template_cloudinit_config"], |_, _| String::new(), &[
    // JSON cannot hold compressed bytes, so what is stored is not what was hashed.
    UntracedIf(|config| config.bool("gzip") == Ok(true) && config.bool("base64_encode") != Ok(true)),
    Bare("rendered"),
])];
