//! `google_compute_instance` 0 to 6.

use crate::migrations::shared::{StepResult, blocks, list_to_set, merge_maps, move_if_set};
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};
use crate::schema::parse_bool;

const PARAMETERS: &str = "boot_disk.0.initialize_params";

/// Merges the list of metadata maps into one map.
///
/// - Before: `metadata = [{a = "1"}, {b = "2"}]`
/// - After: `metadata = {a = "1", b = "2"}`
/// - From: Terraform 0.5.0
pub(super) fn merge_metadata(instance: &mut Draft, _: &StateIndex) -> StepResult {
    merge_maps(instance, "metadata")
}

/// Turns each service account's list of scopes into a set.
///
/// - Before: `service_account.0.scopes.0 = "compute-ro"`
/// - After: `service_account.0.scopes.CHECKSUM = "compute-ro"`
/// - From: Terraform 0.5.0
pub(super) fn scopes_to_set(instance: &mut Draft, _: &StateIndex) -> StepResult {
    for account in blocks(instance, "service_account", &["email", "scopes"])? {
        list_to_set(instance, &format!("{account}.scopes"), long_scope)?;
    }
    Ok(())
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

/// Splits `disk` by kind. Every release booted from the first one. The provider asks the API for each disk's name
/// and device name. Here those that are not stored stay null, for the next refresh to fill in. That cannot work for
/// an attached disk with no name, since a refresh matches those by name.
///
/// - Before: `disk {image = "debian-8"}` and `disk {disk = "data"}`
/// - After: `boot_disk {initialize_params {image = "debian-8"}}` and `attached_disk {source = ".../disks/data"}`
/// - From: google 1.0.0, and again 1.0.1 for the objects that 1.0.0 passed over
pub(super) fn split_disks(instance: &mut Draft, _: &StateIndex) -> StepResult {
    let mut disks = instance.members("disk");
    disks.sort_by_key(|disk| (disk.len(), disk.clone()));
    let mut disks = disks.into_iter();
    if instance.members("boot_disk").is_empty()
        && let Some(first) = disks.next()
    {
        make_boot_disk(instance, &first);
    }
    let mut scratch = instance.members("scratch_disk").len();
    let mut attached = instance.members("attached_disk").len();
    for disk in disks {
        if is_true(instance, &format!("{disk}.scratch")) {
            make_scratch_disk(instance, &disk, &format!("scratch_disk.{scratch}"))?;
            scratch += 1;
        } else {
            make_attached_disk(instance, &disk, &format!("attached_disk.{attached}"))?;
            attached += 1;
        }
    }
    instance.remove("disk");
    Ok(())
}

fn is_true(instance: &Draft, key: &str) -> bool {
    parse_bool(&instance.text(key)) == Some(true)
}

fn make_boot_disk(instance: &mut Draft, disk: &str) {
    move_if_set(instance, &format!("{disk}.disk"), "boot_disk.0.source");
    instance.rename(&format!("{disk}.auto_delete"), "boot_disk.0.auto_delete");
    if instance.get(&format!("{disk}.size")) == Some("0") {
        instance.remove(&format!("{disk}.size"));
    }
    for name in ["size", "type", "image"] {
        move_if_set(
            instance,
            &format!("{disk}.{name}"),
            &format!("{PARAMETERS}.0.{name}"),
        );
    }
    move_device_and_key(instance, disk, "boot_disk.0");
}

fn make_scratch_disk(instance: &mut Draft, disk: &str, target: &str) -> StepResult {
    let auto_delete = format!("{disk}.auto_delete");
    if !is_true(instance, &auto_delete) {
        return Err(Stop::damaged(
            auto_delete,
            "is not true, as it must be for a scratch disk",
        ));
    }
    instance.set(&format!("{target}.interface"), "SCSI");
    Ok(())
}

fn make_attached_disk(instance: &mut Draft, disk: &str, target: &str) -> StepResult {
    let name = instance.text(&format!("{disk}.disk"));
    // A disk is attached in the instance's own project and zone.
    let link = instance.text("self_link");
    match link.rsplit_once("/instances/") {
        Some((zone, _)) if !name.is_empty() => {
            instance.set_private(&format!("{target}.source"), format!("{zone}/disks/{name}"));
            move_device_and_key(instance, disk, target);
            Ok(())
        }
        _ => Err(Stop::Deferred("reads the disks from the API")),
    }
}

fn move_device_and_key(instance: &mut Draft, disk: &str, target: &str) {
    move_if_set(
        instance,
        &format!("{disk}.device_name"),
        &format!("{target}.device_name"),
    );
    for name in ["disk_encryption_key_raw", "disk_encryption_key_sha256"] {
        let new = format!("{target}.{name}");
        instance.rename(&format!("{disk}.{name}"), &new);
        instance.set_default(&new, "");
    }
}

/// Drops the block of parameters of a boot disk that has none.
///
/// - Before: `boot_disk {initialize_params {size = 0}}`
/// - After: `boot_disk {}`
/// - From: google 1.2.0
pub(super) fn drop_empty_parameters(instance: &mut Draft, _: &StateIndex) -> StepResult {
    let [size, disk_type, image] =
        ["size", "type", "image"].map(|name| format!("{PARAMETERS}.0.{name}"));
    let has_size = !instance.is_blank(&size) && instance.get(&size) != Some("0");
    let has_value = has_size || !instance.is_blank(&disk_type) || !instance.is_blank(&image);
    let counter = format!("{PARAMETERS}.#");
    if has_value || instance.get(&counter) != Some("1") {
        return Ok(());
    }
    for key in [size, disk_type, image] {
        instance.remove(&key);
    }
    instance.set(&counter, "0");
    Ok(())
}
