//! The consul provider.

use super::shared::rehash;
use crate::hash::Era::{self, Tf};
use crate::hash::Piece::{Before, Default, Since, Text};
use crate::hash::{HashRule, SdkType};
use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["consul"],
    namespace: Some("hashicorp"),
    releases: &["2.23.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["consul_keys"],
        0,
        "key each entry by all its fields",
        |keys, _| rehash(keys, "key", KEY),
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

#[rustfmt::skip]
const HASHES: &[HashRule] = &[HashRule::sets(&["consul_keys"], &["key"], &[
    Before(Tf(0, 6, 10), &[Text("name"), Text("path")]),
    Since(Tf(0, 6, 10), &[Before(Era::SEPARATE, &[Default(&SdkType::Object(KEY_WITHOUT_FLAGS))])]),
    Since(Era::SEPARATE, &[Default(&SdkType::Object(KEY))]),
])];
