//! vsphere. No schema is bundled, so its objects stay flat.

use super::shared::{StepResult, nothing};
use crate::provider::Draft;
use crate::provider::{Migration, Provider, StateIndex, Stop};

pub(super) static PROVIDER: Provider = Provider {
    names: &["vsphere"],
    namespace: Some("vmware"),
    migrations: MIGRATIONS,
    ..Provider::UNKNOWN
};

const MACHINE: &[&str] = &["vsphere_virtual_machine"];

const MIGRATIONS: &[Migration] = &[
    Migration::new(
        &["vsphere_folder"],
        0,
        "set id to the folder's managed object id",
        folder_id,
    ),
    Migration::new(
        &["vsphere_license"],
        0,
        "raise the schema version, and change no value",
        nothing,
    ),
    Migration::new(
        MACHINE,
        0,
        "give the customization, disk UUID and controller settings their defaults",
        machine_defaults,
    ),
    Migration::new(
        MACHINE,
        1,
        "rebuild the object from the live machine",
        rebuild_machine,
    ),
    Migration::new(MACHINE, 2, "store the UUID of each disk", disk_uuids),
];

fn machine_defaults(machine: &mut Draft, _: &StateIndex) -> StepResult {
    machine.set_default("skip_customization", "false");
    machine.set_default("enable_disk_uuid", "false");
    for disk in machine.members("disk") {
        let controller = format!("{disk}.controller_type");
        if machine.get(&format!("{disk}.size")).is_some() && machine.get(&controller).is_none() {
            machine.set(&controller, "scsi");
        }
    }
    Ok(())
}

/// Makes a folder's managed object id its id. Only vCenter knows that.
///
/// - Before: `id = "DATACENTER/PATH"`
/// - After: `id = "group-v42"`
/// - From: vsphere 0.4.2 or earlier
fn folder_id(_: &mut Draft, _: &StateIndex) -> StepResult {
    Err(Stop::Deferred("reads the folder's id from the API"))
}

/// Discards every attribute, and reads the live machine as an import does.
///
/// - Before: the machine's path as the id
/// - After: its `uuid` as the id
/// - From: vsphere 1.0.0
fn rebuild_machine(_: &mut Draft, _: &StateIndex) -> StepResult {
    Err(Stop::Deferred("reads the machine from the API"))
}

/// Stores the UUID of each disk. Only vCenter knows those.
///
/// - Before: `disk {key = 2000}`
/// - After: `disk {key = 2000, uuid = "6000C29..."}`
/// - From: vsphere 1.3.0
fn disk_uuids(_: &mut Draft, _: &StateIndex) -> StepResult {
    Err(Stop::Deferred("reads the disks from the API"))
}
