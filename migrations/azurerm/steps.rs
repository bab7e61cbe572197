//! The azurerm steps that do more than set a default, apart from those of storage.

use crate::hash::SdkType;
use crate::migrations::shared::{StepResult, id_parts, refill, set, set_id};
use crate::provider::{Draft, StateIndex, Stop};

/// Gives the one kind of registry that there was its later name, and stores the id of its storage account. The
/// provider looks only at index 0, and so misses the block that version 1 stored under a hash.
///
/// - Before: `sku = "Basic"` and `storage_account {name = "a"}`
/// - After: `sku = "Classic"` and `storage_account_id = ".../storageAccounts/a"`
/// - From: azurerm 0.3.0
pub(super) fn registry(registry: &mut Draft, index: &StateIndex) -> StepResult {
    let blocks = registry.members("storage_account");
    if let Some(block) = blocks.first()
        && registry.is_blank("storage_account_id")
    {
        let name = registry.text(&format!("{block}.name"));
        let Some(id) = index.find("azurerm_storage_account", "name", &name, "id") else {
            return Err(Stop::Stranded(
                "reads the id of the storage account from the API",
            ));
        };
        registry.set_public("storage_account_id", id);
    }
    set(registry, "sku", "Classic")
}

/// Puts the account's host into a file's id.
///
/// - Before: `id = "/a.txt"`
/// - After: `id = "ACCOUNT.azuredatalakestore.net/a.txt"`
/// - From: azurerm 1.14.0
pub(super) fn data_lake_file(file: &mut Draft, _: &StateIndex) -> StepResult {
    let [account, path] = id_parts(file, ["account_name", "remote_file_path"])?;
    set_id(file, format!("{account}.azuredatalakestore.net{path}"))
}

const STRINGS: SdkType = SdkType::List(&SdkType::String);

const ACCESS_POLICY: &[(&str, SdkType)] = &[
    ("application_id", SdkType::String),
    ("certificate_permissions", STRINGS),
    ("key_permissions", STRINGS),
    ("object_id", SdkType::String),
    ("secret_permissions", STRINGS),
    ("storage_permissions", STRINGS),
    ("tenant_id", SdkType::String),
];

/// What `all` stood for in each list.
const ALL_PERMISSIONS: [(&str, &str); 3] = [
    (
        "certificate_permissions",
        "create delete deleteissuers get getissuers import list listissuers managecontacts \
         manageissuers setissuers update",
    ),
    (
        "key_permissions",
        "backup create decrypt delete encrypt get import list purge recover restore sign \
         unwrapKey update verify wrapKey",
    ),
    (
        "secret_permissions",
        "backup delete get list purge recover restore set",
    ),
];

/// Spells out the permission `all`, which Azure dropped.
///
/// - Before: `secret_permissions = ["all"]`
/// - After: `secret_permissions = ["backup", "delete", "get", ...]`
/// - From: azurerm 0.3.0
pub(super) fn key_vault(vault: &mut Draft, _: &StateIndex) -> StepResult {
    for policy in vault.members("access_policy") {
        for (name, all) in ALL_PERMISSIONS {
            spell_out(vault, &format!("{policy}.{name}"), all);
        }
        refill(vault, &policy, ACCESS_POLICY)?;
    }
    Ok(())
}

fn spell_out(vault: &mut Draft, list: &str, all: &'static str) {
    let is_all = |member: &String| vault.text(member).eq_ignore_ascii_case("all");
    if !vault.members(list).iter().any(is_all) {
        return;
    }
    vault.remove(list);
    for (index, permission) in all.split(' ').enumerate() {
        vault.set(&format!("{list}.{index}"), permission);
    }
}

/// Drops a namespace's capacity, which only the premium tier has.
///
/// - Before: `sku = "basic"` and `capacity = 1`
/// - After: `sku = "basic"`
/// - From: azurerm 0.3.0
pub(super) fn service_bus(namespace: &mut Draft, _: &StateIndex) -> StepResult {
    if !namespace.text("sku").eq_ignore_ascii_case("premium") {
        namespace.remove("capacity");
    }
    Ok(())
}

/// Checks that a scale set's id names it. The provider's own step asks the API for the id, and today's
/// release fails in that call. The answer could differ only in letter case, which a rewrite sees to.
///
/// - Before and after: the id that its creation gave
/// - From: azurerm 1.28.0
pub(super) fn scale_set(scale_set: &mut Draft, _: &StateIndex) -> StepResult {
    let ending = format!(
        "/resourceGroups/{}/providers/Microsoft.Compute/virtualMachineScaleSets/{}",
        scale_set.text("resource_group_name"),
        scale_set.text("name")
    );
    let id = scale_set.text("id").to_lowercase();
    if id.ends_with(&ending.to_lowercase()) {
        Ok(())
    } else {
        Err(Stop::Stranded("reads the id from the API"))
    }
}
