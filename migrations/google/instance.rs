//! `google_compute_instance` 0 to 6.

use crate::migrations::shared::{StepResult, blocks, list_to_set, move_if_set};
use crate::path::is_index;
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};
use crate::schema::parse_bool;

/// The provider lets a random map win where two have one key, and keeps one of their counts.
pub(super) fn merge_metadata(instance: &mut Draft, _: &StateIndex) -> StepResult {
    let mut moves = foldhash::HashMap::<String, String>::default();
    for key in instance.keys("metadata") {
        let from = format!("metadata.{key}");
        match key.split_once('.').filter(|(index, _)| is_index(index)) {
            Some((_, "#" | "%")) => instance.remove(&from),
            Some((_, name)) => match moves.insert(format!("metadata.{name}"), from.clone()) {
                Some(other) if instance.get(&other) != instance.get(&from) => {
                    return Err(Stop::damaged(
                        from,
                        "is in two of the maps, with different values",
                    ));
                }
                Some(other) => instance.remove(&other),
                None => {}
            },
            None if key == "#" => instance.remove(&from),
            None => {}
        }
    }
    if !moves.is_empty() {
        instance.set_default("metadata.%", "0");
    }
    instance.rename_leaves(moves.into_iter().map(|(to, from)| (from, to)));
    Ok(())
}

pub(super) fn scopes_to_set(instance: &mut Draft, _: &StateIndex) -> StepResult {
    blocks(instance, "service_account", &["email", "scopes"])?
        .iter()
        .try_for_each(|account| list_to_set(instance, &format!("{account}.scopes"), long_scope))
}

/// A scope's key is the checksum of its URL, even where the short name is stored.
fn long_scope(scope: &str) -> String {
    let name = match scope {
        "bigquery" | "cloud-platform" | "datastore" | "monitoring" | "pubsub" | "taskqueue" => {
            scope
        }
        "logging-write" | "monitoring-read" | "monitoring-write" | "trace-append"
        | "userinfo-email" => &scope.replace('-', "."),
        "cloud-source-repos" => "source.full_control",
        "cloud-source-repos-ro" => "source.read_only",
        "compute-ro" => "compute.readonly",
        "compute-rw" => "compute",
        "service-control" => "servicecontrol",
        "service-management" => "service.management.readonly",
        "sql" => "sqlservice",
        "sql-admin" => "sqlservice.admin",
        "storage-full" => "devstorage.full_control",
        "storage-ro" => "devstorage.read_only",
        "storage-rw" => "devstorage.read_write",
        "trace-ro" => "trace.readonly",
        "useraccounts-ro" => "cloud.useraccounts.readonly",
        "useraccounts-rw" => "cloud.useraccounts",
        _ => return scope.to_owned(),
    };
    format!("https://www.googleapis.com/auth/{name}")
}

/// The provider asks the API for each disk's name and device name. Here the step runs only if the
/// state has both: Compute Engine's habits in naming them would be a guess.
pub(super) fn split_disks(instance: &mut Draft, _: &StateIndex) -> StepResult {
    const NEEDS_API: Stop = Stop::Deferred("reads the disks from the API");
    let mut disks = instance.members("disk");
    disks.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let has_boot_disk = !instance.members("boot_disk").is_empty();
    let [mut scratch, mut attached] =
        ["scratch_disk", "attached_disk"].map(|list| instance.members(list).len()..);
    for (position, disk) in disks.iter().enumerate() {
        let field = |name| format!("{disk}.{name}");
        let is_boot = position == 0 && !has_boot_disk;
        if !is_boot && parse_bool(&instance.text(&field("scratch"))) == Some(true) {
            if parse_bool(&instance.text(&field("auto_delete"))) != Some(true) {
                return Err(Stop::damaged(
                    field("auto_delete"),
                    "is not true, as it must be for a scratch disk",
                ));
            }
            instance.set(
                &format!(
                    "scratch_disk.{}.interface",
                    scratch.next().unwrap_or_default()
                ),
                "SCSI",
            );
            continue;
        }
        if instance.is_blank(&field("disk")) || instance.is_blank(&field("device_name")) {
            return Err(NEEDS_API);
        }
        let target = if is_boot {
            "boot_disk.0".to_owned()
        } else {
            format!("attached_disk.{}", attached.next().unwrap_or_default())
        };
        if is_boot {
            instance.rename(&field("disk"), "boot_disk.0.source");
            instance.rename(&field("auto_delete"), "boot_disk.0.auto_delete");
            if instance.get(&field("size")) == Some("0") {
                instance.remove(&field("size"));
            }
            ["size", "type", "image"].iter().for_each(|name| {
                move_if_set(
                    instance,
                    &field(name),
                    &format!("boot_disk.0.initialize_params.0.{name}"),
                )
            });
        } else {
            // A disk is attached in the instance's own project and zone.
            let link = instance.text("self_link");
            let (zone, _) = link.rsplit_once("/instances/").ok_or(NEEDS_API)?;
            instance.set_private(
                &format!("{target}.source"),
                format!("{zone}/disks/{}", instance.text(&field("disk"))),
            );
        }
        for name in [
            "device_name",
            "disk_encryption_key_raw",
            "disk_encryption_key_sha256",
        ] {
            instance.rename(&field(name), &format!("{target}.{name}"));
            instance.set_default(&format!("{target}.{name}"), "");
        }
    }
    instance.remove("disk");
    Ok(())
}

pub(super) fn drop_empty_parameters(instance: &mut Draft, _: &StateIndex) -> StepResult {
    let keys =
        ["size", "type", "image"].map(|name| format!("boot_disk.0.initialize_params.0.{name}"));
    let is_empty = keys
        .iter()
        .enumerate()
        .all(|(at, key)| instance.is_blank(key) || at == 0 && instance.get(key) == Some("0"));
    if is_empty && instance.get("boot_disk.0.initialize_params.#") == Some("1") {
        keys.iter().for_each(|key| instance.remove(key));
        instance.set("boot_disk.0.initialize_params.#", "0");
    }
    Ok(())
}
