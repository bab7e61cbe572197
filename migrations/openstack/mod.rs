//! openstack. The handover release is 1.31.0.

use crate::hash::Piece::{Before, Default, Text};
use crate::hash::{Kind, Release, Rule};
use crate::provider::{Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["openstack"],
    tables: tables!("openstack"),
    hashes: HASHES,
    ..Provider::UNKNOWN
};

const HASHES: &[Rule] = &[
    Rule::sets(
        &[
            "openstack_blockstorage_volume_v1",
            "openstack_blockstorage_volume_v2",
        ],
        &["attachment"],
        &[Text("instance_id")],
    ),
    Rule::sets(
        &["openstack_compute_instance_v2"],
        &["personality"],
        &[Text("file")],
    ),
    Rule::sets(
        &["openstack_compute_instance_v2"],
        &["volume"],
        &[
            Text("volume_id"),
            Before(Release::Tf(0, 5, 1), &[Text("device")]),
        ],
    ),
    Rule::sets(
        &["openstack_dns_zone_v2"],
        &["masters"],
        &[Default(&Kind::String)],
    ),
];
