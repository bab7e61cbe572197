//! google and google-beta. The handover release is google 2.18.1.

mod instance;
mod location;
mod rewrites;
mod steps;

use super::shared::{nothing, set};
use crate::hash::Piece::{Float, Int, Since, Text, Untraced};
use crate::hash::{Era, HashRule};
use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["google", "google-beta"],
    namespace: Some("hashicorp"),
    releases: &[
        "2.18.1", "3.0.0", "3.51.0", "3.90.0", "4.84.0", "5.42.0", "6.49.2", "7.33.0",
    ],
    tables: tables!(),
    migrations: MIGRATIONS,
    rewrites: rewrites::REWRITES,
    hashes: HASHES,
    restarts: &[(
        "google_compute_instance",
        &[
            "enable_display",
            "machine_type",
            "min_cpu_platform",
            "service_account",
            "shielded_instance_config",
        ],
    )],
    ..Provider::UNKNOWN
};

const INSTANCE: &[&str] = &["google_compute_instance"];

const MIGRATIONS: &[Migration] = &[
    Migration::new(
        &[
            "google_cloudbuild_trigger",
            "google_compute_backend_service",
            "google_compute_region_backend_service",
            "google_sql_ssl_cert",
        ],
        0,
        "raise the schema version, and change no value",
        nothing,
    ),
    Migration {
        types: &["google_compute_address"],
        from: 1,
        to: 0,
        summary: "lower the schema version to the one that provider 1.15 and later use",
        run: nothing,
    },
    Migration::new(
        &["google_compute_firewall"],
        0,
        "turn each rule's set of ports into a list",
        steps::firewall,
    ),
    Migration::new(
        INSTANCE,
        0,
        "merge the list of metadata maps into one",
        instance::merge_metadata,
    ),
    Migration::new(
        INSTANCE,
        1,
        "turn service_account.scopes from a list into a set",
        instance::scopes_to_set,
    ),
    Migration::new(INSTANCE, 2, "set create_timeout", |object, _| {
        set(object, "create_timeout", "4")
    }),
    Migration::new(
        INSTANCE,
        3,
        "split disk into boot_disk, scratch_disk and attached_disk",
        instance::split_disks,
    ),
    Migration::new(
        INSTANCE,
        4,
        "split the disk blocks that provider 1.0.0 left behind",
        instance::split_disks,
    ),
    Migration::new(
        INSTANCE,
        5,
        "drop empty initialize_params",
        instance::drop_empty_parameters,
    ),
    Migration::new(
        &["google_compute_instance_group"],
        0,
        "turn the list of instances into a set",
        steps::group_instances,
    ),
    Migration::new(
        &["google_compute_instance_group"],
        1,
        "put the zone into the id",
        steps::group_id,
    ),
    Migration::new(
        &["google_compute_instance_template"],
        0,
        "move automatic_restart into scheduling",
        steps::instance_template,
    ),
    Migration::new(
        &["google_container_cluster"],
        0,
        "turn the list of additional_zones into a set",
        steps::cluster_zones,
    ),
    Migration::new(
        &["google_container_node_pool"],
        0,
        "put the zone and cluster into the id",
        steps::node_pool_id,
    ),
    Migration::new(
        &["google_endpoints_service"],
        0,
        "store protoc_output as base64",
        steps::endpoints_service,
    ),
    Migration::new(
        &["google_kms_crypto_key"],
        0,
        "give key_ring its full path",
        steps::crypto_key,
    ),
    Migration::new(
        &["google_project"],
        0,
        "set project_id and skip_delete",
        steps::project,
    ),
    Migration::new(
        &["google_sql_user"],
        0,
        "put the instance into the id",
        steps::sql_user_id,
    ),
];

// `max_rate_per_instance` is hashed twice, and `max_utilization` not at all.
const HASHES: &[HashRule] = &[HashRule::sets(
    &["google_compute_backend_service"],
    &["backend"],
    &[
        Since(Era::SEPARATE, &[Untraced]),
        Text("group"),
        Text("balancing_mode"),
        Float("capacity_scaler"),
        Text("description"),
        Int("max_rate"),
        Float("max_rate_per_instance"),
        Float("max_rate_per_instance"),
    ],
)];
