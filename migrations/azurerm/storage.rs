//! Storage objects, whose ids became URLs. The host's suffix depends on the Azure environment,
//! which only the provider's settings name, so it is taken from a URL in the state.

use crate::migrations::shared::{StepResult, id_parts, join_id, set_id};
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};

/// `https://ACCOUNT.SERVICE.SUFFIX`.
fn endpoint(
    object: &Draft,
    index: &StateIndex,
    account: &str,
    service: &str,
) -> Result<String, Stop> {
    let suffix_in = |url: String| {
        let host = url.split_once("://")?.1.split('/').next()?;
        let [owner, kind, suffix] = host.splitn(3, '.').collect::<Vec<_>>()[..] else {
            return None;
        };
        (owner.eq_ignore_ascii_case(account) && ["blob", "file", "queue", "table"].contains(&kind))
            .then(|| suffix.to_owned())
    };
    let suffix = suffix_in(object.text("url"))
        .or_else(|| suffix_in(object.text("id")))
        .or_else(|| {
            suffix_in(index.find(
                "azurerm_storage_account",
                "name",
                account,
                "primary_blob_endpoint",
            )?)
        })
        .ok_or(Stop::Deferred(
            "takes the storage domain from the provider's settings",
        ))?;
    Ok(format!("https://{account}.{service}.{suffix}"))
}

fn url_id<const N: usize>(
    object: &mut Draft,
    index: &StateIndex,
    service: &str,
    path: [&'static str; N],
) -> StepResult {
    let [account] = id_parts(object, ["storage_account_name"])?;
    let path = id_parts(object, path)?.join("/");
    let endpoint = endpoint(object, index, &account, service)?;
    set_id(object, format!("{endpoint}/{path}"))
}

/// Makes a blob's URL its id.
///
/// - Before: `id = "b"`
/// - After: `id = "https://ACCOUNT.blob.core.windows.net/CONTAINER/b"`
/// - From: azurerm 1.14.0
pub(super) fn blob_url(blob: &mut Draft, index: &StateIndex) -> StepResult {
    url_id(blob, index, "blob", ["storage_container_name", "name"])
}

/// Makes a container's URL its id.
///
/// - Before: `id = "c"`
/// - After: `id = "https://ACCOUNT.blob.core.windows.net/c"`
/// - From: azurerm 1.14.0
pub(super) fn container_url(container: &mut Draft, index: &StateIndex) -> StepResult {
    url_id(container, index, "blob", ["name"])
}

/// Makes a queue's URL its id.
///
/// - Before: `id = "q"`
/// - After: `id = "https://ACCOUNT.queue.core.windows.net/q"`
/// - From: azurerm 1.14.0
pub(super) fn queue_url(queue: &mut Draft, index: &StateIndex) -> StepResult {
    url_id(queue, index, "queue", ["name"])
}

/// Makes a table's URL its id.
///
/// - Before: `id = "t"`
/// - After: `id = "https://ACCOUNT.table.core.windows.net/t"`
/// - From: azurerm 1.14.0
pub(super) fn table_url(table: &mut Draft, index: &StateIndex) -> StepResult {
    url_id(table, index, "table", ["name"])
}

/// Puts a share's resource group and account into its id.
///
/// - Before: `id = "s"`
/// - After: `id = "s/GROUP/ACCOUNT"`
/// - From: azurerm 1.12.0
pub(super) fn share_id(share: &mut Draft, _: &StateIndex) -> StepResult {
    join_id(
        share,
        ["name", "resource_group_name", "storage_account_name"],
    )
}

/// Makes a share's URL its id.
///
/// - Before: `id = "s/GROUP/ACCOUNT"`
/// - After: `id = "https://ACCOUNT.file.core.windows.net/s"`
/// - From: azurerm 1.32.0
pub(super) fn share_url(share: &mut Draft, index: &StateIndex) -> StepResult {
    let id = share.text("id");
    let [name, account] = match id.split('/').collect::<Vec<_>>()[..] {
        [name, _, account] => [name, account].map(str::to_owned),
        // The step before had no resource group to put into the id, and this one needs none.
        [_] => id_parts(share, ["name", "storage_account_name"])?,
        _ => return Err(Stop::damaged("id", "is not NAME/GROUP/ACCOUNT")),
    };
    let endpoint = endpoint(share, index, &account, "file")?;
    set_id(share, format!("{endpoint}/{name}"))
}

/// Makes the URL of a table's entry in its account the id.
///
/// - Before: `id = "https://ACCOUNT.table.core.windows.net/t"`
/// - After: `id = "https://ACCOUNT.table.core.windows.net/Tables('t')"`
/// - From: azurerm 1.32.1
pub(super) fn table_entry_url(table: &mut Draft, index: &StateIndex) -> StepResult {
    let [account, name] = id_parts(table, ["storage_account_name", "name"])?;
    let endpoint = endpoint(table, index, &account, "table")?;
    set_id(table, format!("{endpoint}/Tables('{name}')"))
}

/// Splits an account's type into its tier and its replication.
///
/// - Before: `account_type = "Standard_LRS"`
/// - After: that, `account_tier = "Standard"` and `account_replication_type = "LRS"`
/// - From: azurerm 0.3.0
pub(super) fn account_type(account: &mut Draft, _: &StateIndex) -> StepResult {
    match account.text("account_type").split('_').collect::<Vec<_>>()[..] {
        [tier, replication, ..] => {
            account.set_public("account_tier", tier);
            account.set_public("account_replication_type", replication);
            Ok(())
        }
        _ if !account.is_blank("account_tier") && !account.is_blank("account_replication_type") => {
            Ok(())
        }
        _ => Err(Stop::damaged("account_type", "is not TIER_REPLICATION")),
    }
}
