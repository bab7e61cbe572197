//! `aws_instance` 0 to 1. Terraform 0.4 split `block_device` into three sets.

use crate::hash::crc;
use crate::migrations::shared::StepResult;
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};

const EBS: &str = "ebs_block_device";
const EPHEMERAL: &str = "ephemeral_block_device";
const ROOT: &str = "root_block_device";

pub(super) fn split_block_devices(instance: &mut Draft, _: &StateIndex) -> StepResult {
    if let Some(key) = instance
        .keys("block_device")
        .iter()
        .find(|key| *key != "#" && key.split('.').count() != 2)
    {
        return Err(Stop::damaged(
            format!("block_device.{key}"),
            "is not a field of a block device",
        ));
    }
    for device in instance.members("block_device") {
        let name = instance.text(&format!("{device}.device_name"));
        let (set, dropped): (_, &[_]) = if instance
            .text(&format!("{device}.virtual_name"))
            .starts_with("ephemeral")
        {
            (
                EPHEMERAL,
                &[
                    "delete_on_termination",
                    "encrypted",
                    "iops",
                    "volume_size",
                    "volume_type",
                ],
            )
        } else if name == "/dev/sda1" {
            (ROOT, &["virtual_name", "encrypted", "snapshot_id"])
        } else {
            (EBS, &["virtual_name"])
        };
        dropped
            .iter()
            .for_each(|field| instance.remove(&format!("{device}.{field}")));

        // The provider merges two devices of one name, in random order. Here the second gets a key of its own.
        let mut target = format!("{set}.{}", crc(&name));
        while !instance.keys(&target).is_empty() {
            target = format!("{set}.{}", crc(&format!("{device} {target}")));
        }
        instance.rename(&device, &target);
        instance.declare_public(&format!("{target}.device_name"));
    }
    instance.remove("block_device");
    [EBS, EPHEMERAL, ROOT]
        .iter()
        .for_each(|set| instance.set_default(&format!("{set}.#"), "0"));
    Ok(())
}
