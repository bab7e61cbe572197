//! The devices and groups of instances and launch configurations.

use super::STRING;
use crate::hash::Era::{Provider, Tf};
use crate::hash::Piece::{
    self, Bare, Before, Bool, Default, IfSet, Int, Positional, Since, Text, Zero,
};
use crate::hash::{HashRule, SdkType};

const INSTANCES: &[&str] = &["aws_instance", "aws_spot_instance_request"];
const LAUNCH: &[&str] = &["aws_launch_configuration"];

/// These sets began in 0.4.0. The era before it stands for the keys that the migration writes.
const MIGRATED_DEVICE: &[Piece] = &[Bare("device_name")];

const ROOT_DEVICE: &[Piece] = &[
    Since(Tf(0, 4, 1), &[Zero]),
    Bool("delete_on_termination"),
    Int("volume_size"),
    Text("volume_type"),
];

pub(super) const BLOCK_DEVICES: HashRule = HashRule::sets(
    &["aws_instance"],
    &["block_device"],
    &[
        Text("device_name"),
        Text("virtual_name"),
        Bool("delete_on_termination"),
    ],
);

pub(super) const INSTANCE_GROUPS: HashRule = HashRule::sets(
    INSTANCES,
    &["security_groups", "vpc_security_group_ids"],
    STRING,
);

pub(super) const INSTANCE_EBS_DEVICES: HashRule = HashRule::sets(
    INSTANCES,
    &["ebs_block_device"],
    &[
        Before(Tf(0, 4, 0), MIGRATED_DEVICE),
        Since(
            Tf(0, 4, 0),
            &[Before(
                Tf(0, 4, 1),
                &[
                    Bool("delete_on_termination"),
                    Text("device_name"),
                    Bool("encrypted"),
                    Text("snapshot_id"),
                    Int("volume_size"),
                    Text("volume_type"),
                ],
            )],
        ),
        Since(Tf(0, 4, 1), &[Text("device_name"), Text("snapshot_id")]),
    ],
);

pub(super) const INSTANCE_EPHEMERAL_DEVICES: HashRule = HashRule::sets(
    INSTANCES,
    &["ephemeral_block_device"],
    &[
        Before(Tf(0, 4, 0), MIGRATED_DEVICE),
        Since(Tf(0, 4, 0), &[Text("device_name"), Text("virtual_name")]),
        Since(Tf(0, 8, 0), &[IfSet(&Bool("no_device"))]),
    ],
);

pub(super) const INSTANCE_ROOT_DEVICE: HashRule = HashRule::sets(
    INSTANCES,
    &["root_block_device"],
    &[
        Before(Tf(0, 4, 0), MIGRATED_DEVICE),
        Since(Tf(0, 8, 6), &[Positional]),
        Since(Tf(0, 4, 0), ROOT_DEVICE),
    ],
);

pub(super) const LAUNCH_GROUPS: HashRule = HashRule::sets(LAUNCH, &["security_groups"], STRING);

pub(super) const LAUNCH_EBS_DEVICES: HashRule = HashRule::sets(
    LAUNCH,
    &["ebs_block_device"],
    &[
        Before(
            Tf(0, 4, 1),
            &[
                Bool("delete_on_termination"),
                Text("device_name"),
                Text("snapshot_id"),
                Int("volume_size"),
                Text("volume_type"),
            ],
        ),
        Since(
            Tf(0, 4, 1),
            &[Before(
                Tf(0, 9, 7),
                &[Text("device_name"), Text("snapshot_id")],
            )],
        ),
        Since(
            Tf(0, 9, 7),
            &[
                Default(&SdkType::Object(&[
                    ("delete_on_termination", SdkType::Bool),
                    ("device_name", SdkType::String),
                    ("encrypted", SdkType::Bool),
                    ("iops", SdkType::Int),
                ])),
                Since(
                    Provider(1, 14, 0),
                    &[Default(&SdkType::Object(&[("no_device", SdkType::Bool)]))],
                ),
                Default(&SdkType::Object(&[
                    ("snapshot_id", SdkType::String),
                    ("volume_size", SdkType::Int),
                    ("volume_type", SdkType::String),
                ])),
            ],
        ),
    ],
);

pub(super) const LAUNCH_EPHEMERAL_DEVICES: HashRule = HashRule::sets(
    LAUNCH,
    &["ephemeral_block_device"],
    &[Text("device_name"), Text("virtual_name")],
);

pub(super) const LAUNCH_ROOT_DEVICE: HashRule = HashRule::sets(
    LAUNCH,
    &["root_block_device"],
    &[
        Since(Tf(0, 9, 6), &[Positional]),
        Since(Tf(0, 4, 0), ROOT_DEVICE),
    ],
);

pub(super) const VOLUME_ATTACHMENT_ID: HashRule = HashRule::id(
    &["aws_volume_attachment"],
    |_, _| "vai-".into(),
    &[Text("device_name"), Text("instance_id"), Text("volume_id")],
);
