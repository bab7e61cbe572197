//! The helm provider.

mod release;

use crate::provider::settling::Rewrite;
use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["helm"],
    namespace: Some("hashicorp"),
    releases: &["1.2.0", "1.3.2", "2.17.0", "3.1.2"],
    tables: tables!(),
    rewrites: &[
        Rewrite::new(
            &["helm_release"],
            "point out a release that Tiller holds",
            release::check_tiller,
        ),
        Rewrite::new(
            &["helm_release"],
            "give the release the shape of 3.0, which cannot read version 0",
            release::reshape,
        ),
    ],
    ..Provider::UNKNOWN
};
