//! The azurerm provider.

mod hashes;
mod ids;
mod rewrites;
mod steps;
mod storage;

use super::shared::set;
use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["azurerm"],
    namespace: Some("hashicorp"),
    releases: &[
        "1.44.0", "2.1.0", "2.20.0", "2.46.0", "2.65.0", "2.99.0", "3.0.1", "3.62.1", "4.74.0",
    ],
    tables: tables!(),
    migrations: MIGRATIONS,
    rewrites: rewrites::REWRITES,
    hashes: hashes::RULES,
    restarts: &[("azurerm_virtual_machine", &["vm_size"])],
    demands: &[("features", 2)],
    ..Provider::UNKNOWN
};

/// The provider for the classic Azure API, which is gone.
pub(super) static CLASSIC: Provider = Provider {
    names: &["azure"],
    hashes: hashes::RULES,
    ..Provider::UNKNOWN
};

const MIGRATIONS: &[Migration] = &[
    Migration::new(
        &["azurerm_container_registry"],
        0,
        "set sku",
        |object, _| set(object, "sku", "Basic"),
    ),
    Migration::new(
        &["azurerm_container_registry"],
        1,
        "set sku to Classic, and store storage_account_id",
        steps::registry,
    ),
    Migration::new(
        &["azurerm_data_lake_store_file"],
        0,
        "build id from account_name and remote_file_path",
        steps::data_lake_file,
    ),
    Migration::new(
        &["azurerm_key_vault"],
        0,
        "replace the permission \"all\" with the list that it stood for",
        steps::key_vault,
    ),
    Migration::new(
        &["azurerm_servicebus_namespace"],
        0,
        "drop capacity, unless the sku is premium",
        steps::service_bus,
    ),
    Migration::new(
        &["azurerm_storage_account"],
        0,
        "split account_type into account_tier and account_replication_type",
        storage::account_type,
    ),
    Migration::new(
        &["azurerm_storage_account"],
        1,
        "set account_encryption_source",
        |object, _| set(object, "account_encryption_source", "Microsoft.Storage"),
    ),
    Migration::new(
        &["azurerm_storage_blob"],
        0,
        "set id to the object's URL",
        storage::blob_url,
    ),
    Migration::new(
        &["azurerm_storage_container"],
        0,
        "set id to the object's URL",
        storage::container_url,
    ),
    Migration::new(
        &["azurerm_storage_queue"],
        0,
        "set id to the object's URL",
        storage::queue_url,
    ),
    Migration::new(
        &["azurerm_storage_share"],
        0,
        "add resource_group_name and storage_account_name to id",
        storage::share_id,
    ),
    Migration::new(
        &["azurerm_storage_share"],
        1,
        "set id to the object's URL",
        storage::share_url,
    ),
    Migration::new(
        &["azurerm_storage_table"],
        0,
        "set id to the object's URL",
        storage::table_url,
    ),
    Migration::new(
        &["azurerm_storage_table"],
        1,
        "set id to the URL of the table's entry",
        storage::table_entry_url,
    ),
    Migration::new(
        &["azurerm_virtual_machine_scale_set"],
        0,
        "check that the id names the scale set",
        steps::scale_set,
    ),
];
