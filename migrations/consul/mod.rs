//! The consul provider.

use super::shared::{StepResult, rehash};
use crate::hash::Era::{self, Tf};
use crate::hash::Piece::{Before, Default, Since, Text};
use crate::hash::{HashRule, SdkType};
use crate::provider::{Draft, Migration, Provider, StateIndex, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["consul"],
    namespace: Some("hashicorp"),
    releases: &["2.23.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["consul_keys"],
        0,
        "recompute the set keys of the key blocks",
        rehash_keys,
    )],
    hashes: HASHES,
    secrets: &[
        ("consul_keys", &["key.value", "key.default", "var"]),
        ("consul_key_prefix", &["subkeys"]),
    ],
    ..Provider::UNKNOWN
};

const KEY: &[(&str, SdkType)] = &[
    ("default", SdkType::String),
    ("delete", SdkType::Bool),
    ("flags", SdkType::Int),
    ("name", SdkType::String),
    ("path", SdkType::String),
    ("value", SdkType::String),
];

const KEY_WITHOUT_FLAGS: &[(&str, SdkType)] = &[KEY[0], KEY[1], KEY[3], KEY[4], KEY[5]];

const HASHES: &[HashRule] = &[HashRule::sets(
    &["consul_keys"],
    &["key"],
    &[
        Before(Tf(0, 6, 10), &[Text("name"), Text("path")]),
        Since(
            Tf(0, 6, 10),
            &[Before(
                Era::SEPARATE,
                &[Default(&SdkType::Object(KEY_WITHOUT_FLAGS))],
            )],
        ),
        Since(Era::SEPARATE, &[Default(&SdkType::Object(KEY))]),
    ],
)];

/// Keys each entry by all its fields, and gives the absent ones their zero value.
///
/// - Before: `key.KEY`, where the key hashes the name and the path
/// - After: the same entry under the hash of all its fields
/// - From: Terraform 0.6.10
fn rehash_keys(keys: &mut Draft, _: &StateIndex) -> StepResult {
    rehash(keys, "key", KEY)
}
