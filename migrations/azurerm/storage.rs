//! Storage objects, whose ids became URLs. The host's suffix depends on the Azure environment,
//! which only the provider's settings name, so it is taken from a URL in the state.

use crate::migrations::shared::{StepResult, id_parts, set_id};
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

pub(super) fn url_id<const N: usize>(
    object: &mut Draft,
    index: &StateIndex,
    service: &str,
    path: [&'static str; N],
) -> StepResult {
    let ([account], path) = (
        id_parts(object, ["storage_account_name"])?,
        id_parts(object, path)?,
    );
    set_id(
        object,
        format!(
            "{}/{}",
            endpoint(object, index, &account, service)?,
            path.join("/")
        ),
    )
}

pub(super) fn share_url(share: &mut Draft, index: &StateIndex) -> StepResult {
    let id = share.text("id");
    let [name, account] = match id.split('/').collect::<Vec<_>>()[..] {
        [name, _, account] => [name, account].map(str::to_owned),
        // The step before had no resource group to put into the id, and this one needs none.
        [_] => id_parts(share, ["name", "storage_account_name"])?,
        _ => return Err(Stop::damaged("id", "is not NAME/GROUP/ACCOUNT")),
    };
    set_id(
        share,
        format!("{}/{name}", endpoint(share, index, &account, "file")?),
    )
}

pub(super) fn table_url(table: &mut Draft, index: &StateIndex) -> StepResult {
    let [account, name] = id_parts(table, ["storage_account_name", "name"])?;
    set_id(
        table,
        format!(
            "{}/Tables('{name}')",
            endpoint(table, index, &account, "table")?
        ),
    )
}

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
