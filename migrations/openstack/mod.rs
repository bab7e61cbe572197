//! The openstack provider.

use crate::hash::Piece::{Before, Default, Text};
use crate::hash::{Era, HashRule, SdkType};
use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["openstack"],
    namespace: Some("terraform-provider-openstack"),
    releases: &["1.31.0"],
    outdated_since: Some(2020),
    tables: tables!(),
    hashes: HASHES,
    ..Provider::UNKNOWN
};

const HASHES: &[HashRule] = &[
    HashRule::sets(
        &[
            "openstack_blockstorage_volume_v1",
            "openstack_blockstorage_volume_v2",
        ],
        &["attachment"],
        &[Text("instance_id")],
    ),
    HashRule::sets(
        &["openstack_compute_instance_v2"],
        &["personality"],
        &[Text("file")],
    ),
    HashRule::sets(
        &["openstack_compute_instance_v2"],
        &["volume"],
        &[
            Text("volume_id"),
            Before(Era::Tf(0, 5, 1), &[Text("device")]),
        ],
    ),
    HashRule::sets(
        &["openstack_dns_zone_v2"],
        &["masters"],
        &[Default(&SdkType::String)],
    ),
];
