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

#[rustfmt::skip]
const MIGRATIONS: &[Migration] = &[
    Migration::new(&["vsphere_folder"], 0, "make the managed object id the id", |_, _| Err(Stop::Deferred("reads the folder's id from the API"))),
    Migration::new(&["vsphere_license"], 0, "only the version changes", nothing),
    Migration::new(MACHINE, 0, "give the customization, disk UUID and controller settings their defaults", machine_defaults),
    Migration::new(MACHINE, 1, "rebuild the object from the live machine", |_, _| Err(Stop::Deferred("reads the machine from the API"))),
    Migration::new(MACHINE, 2, "store the UUID of each disk", |_, _| Err(Stop::Deferred("reads the disks from the API"))),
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
