//! The other azurerm steps that take more than a line.

use crate::hash::SdkType;
use crate::migrations::shared::{StepResult, id_parts, refill, set, set_id};
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};

/// The provider looks only at index 0, and so misses the block that version 1 stored under a hash.
pub(super) fn registry(registry: &mut Draft, index: &StateIndex) -> StepResult {
    if let Some(block) = registry
        .members("storage_account")
        .first()
        .filter(|_| registry.is_blank("storage_account_id"))
    {
        let id = index.find(
            "azurerm_storage_account",
            "name",
            &registry.text(&format!("{block}.name")),
            "id",
        );
        registry.set_public(
            "storage_account_id",
            id.ok_or(Stop::Stranded(
                "reads the id of the storage account from the API",
            ))?,
        );
    }
    set(registry, "sku", "Classic")
}

pub(super) fn data_lake_file(file: &mut Draft, _: &StateIndex) -> StepResult {
    let [account, path] = id_parts(file, ["account_name", "remote_file_path"])?;
    set_id(file, format!("{account}.azuredatalakestore.net{path}"))
}

pub(super) fn key_vault(vault: &mut Draft, _: &StateIndex) -> StepResult {
    const LIST: SdkType = SdkType::List(&SdkType::String);
    const POLICY: &[(&str, SdkType)] = &[
        ("application_id", SdkType::String),
        ("certificate_permissions", LIST),
        ("key_permissions", LIST),
        ("object_id", SdkType::String),
        ("secret_permissions", LIST),
        ("storage_permissions", LIST),
        ("tenant_id", SdkType::String),
    ];
    const ALL: [(&str, &str); 3] = [
        (
            "certificate_permissions",
            "create delete deleteissuers get getissuers import list listissuers managecontacts manageissuers setissuers update",
        ),
        (
            "key_permissions",
            "backup create decrypt delete encrypt get import list purge recover restore sign unwrapKey update verify wrapKey",
        ),
        (
            "secret_permissions",
            "backup delete get list purge recover restore set",
        ),
    ];
    for policy in vault.members("access_policy") {
        for (list, permissions) in
            ALL.map(|(name, permissions)| (format!("{policy}.{name}"), permissions))
        {
            if vault
                .members(&list)
                .iter()
                .any(|member| vault.text(member).eq_ignore_ascii_case("all"))
            {
                vault.remove(&list);
                permissions
                    .split(' ')
                    .enumerate()
                    .for_each(|(index, permission)| {
                        vault.set(&format!("{list}.{index}"), permission)
                    });
            }
        }
        refill(vault, &policy, POLICY)?;
    }
    Ok(())
}

pub(super) fn service_bus(namespace: &mut Draft, _: &StateIndex) -> StepResult {
    if !namespace.text("sku").eq_ignore_ascii_case("premium") {
        namespace.remove("capacity");
    }
    Ok(())
}
