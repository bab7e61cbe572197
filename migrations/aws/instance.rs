//! `aws_instance` 0 to 1. Terraform 0.4 split `block_device` into three sets.

use crate::hash::crc;
use crate::migrations::shared::StepResult;
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};

/// One of the three sets.
struct DeviceSet {
    name: &'static str,
    /// The fields of a `block_device` that its members do not have.
    dropped: &'static [&'static str],
}

const EBS: DeviceSet = DeviceSet {
    name: "ebs_block_device",
    dropped: &["virtual_name"],
};
const EPHEMERAL: DeviceSet = DeviceSet {
    name: "ephemeral_block_device",
    dropped: &[
        "delete_on_termination",
        "encrypted",
        "iops",
        "volume_size",
        "volume_type",
    ],
};
const ROOT: DeviceSet = DeviceSet {
    name: "root_block_device",
    dropped: &["virtual_name", "encrypted", "snapshot_id"],
};

/// Splits `block_device` into a set for each kind of device.
///
/// - Before: `block_device {device_name = "/dev/sda1"}` and `block_device {device_name = "/dev/sdf"}`
/// - After: `root_block_device {...}` and `ebs_block_device {device_name = "/dev/sdf"}`
/// - From: Terraform 0.4.0
pub(super) fn split_block_devices(instance: &mut Draft, _: &StateIndex) -> StepResult {
    for key in instance.keys("block_device") {
        if key != "#" && key.split('.').count() != 2 {
            return Err(Stop::damaged(
                format!("block_device.{key}"),
                "is not a field of a block device",
            ));
        }
    }
    for device in instance.members("block_device") {
        move_device(instance, &device);
    }
    instance.remove("block_device");
    for set in [EBS, EPHEMERAL, ROOT] {
        instance.set_default(&format!("{}.#", set.name), "0");
    }
    Ok(())
}

fn move_device(instance: &mut Draft, device: &str) {
    let name = instance.text(&format!("{device}.device_name"));
    let virtual_name = instance.text(&format!("{device}.virtual_name"));
    let set = if virtual_name.starts_with("ephemeral") {
        EPHEMERAL
    } else if name == "/dev/sda1" {
        ROOT
    } else {
        EBS
    };
    for field in set.dropped {
        instance.remove(&format!("{device}.{field}"));
    }

    // The provider merges two devices of one name, in random order. Here the second gets a key of its own.
    let mut target = format!("{}.{}", set.name, crc(&name));
    while !instance.keys(&target).is_empty() {
        target = format!("{}.{}", set.name, crc(&format!("{device} {target}")));
    }
    instance.rename(device, &target);
    instance.declare_public(&format!("{target}.device_name"));
}
