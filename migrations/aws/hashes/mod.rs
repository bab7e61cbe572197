//! aws set keys and hashed ids.

mod machines;
mod networks;
mod protocols;
mod services;

use crate::hash::{Element, HashRule, Piece, SdkType, Unreadable};

pub(super) const RULES: &[HashRule] = &[
    machines::BLOCK_DEVICES,
    machines::INSTANCE_EBS_DEVICES,
    machines::INSTANCE_EPHEMERAL_DEVICES,
    machines::INSTANCE_GROUPS,
    machines::INSTANCE_ROOT_DEVICE,
    machines::LAUNCH_EBS_DEVICES,
    machines::LAUNCH_EPHEMERAL_DEVICES,
    machines::LAUNCH_GROUPS,
    machines::LAUNCH_ROOT_DEVICE,
    machines::VOLUME_ATTACHMENT_ID,
    networks::ACL_ENTRIES,
    networks::ACL_RULE_ID,
    networks::DEFAULT_ACL_ENTRIES,
    networks::ENDPOINT_ROUTE_TABLES,
    networks::GROUP_RULES,
    networks::GROUP_RULE_ID,
    networks::INTERFACE_ATTACHMENTS,
    networks::ROUTES,
    networks::ROUTE_ID,
    services::AUTOSCALING_TAGS,
    services::CACHE_PARAMETERS,
    services::CACHE_SECURITY_GROUPS,
    services::CACHE_SUBNETS,
    services::DB_PARAMETERS,
    services::ELB_HEALTH_CHECK,
    services::ELB_LISTENERS,
    services::GLOBAL_INDEXES,
    services::RECORD_ALIASES,
    services::RECORD_VALUES,
    services::SERVICE_LOAD_BALANCERS,
    services::SIZE_CONSTRAINTS,
    services::TABLE_ATTRIBUTES,
    services::TASK_VOLUMES,
];

pub(super) const GLOBAL_INDEX: &[(&str, SdkType)] = &[
    ("hash_key", SdkType::String),
    ("name", SdkType::String),
    ("non_key_attributes", SdkType::List(&SdkType::String)),
    ("projection_type", SdkType::String),
    ("range_key", SdkType::String),
    ("read_capacity", SdkType::Int),
    ("write_capacity", SdkType::Int),
];

/// The text that a function makes for a hash.
type Made = Result<String, Unreadable>;

/// The members of a set of strings are hashed as they are.
const STRING: &[Piece] = &[Piece::Bare("")];

fn above_zero(element: Element, name: &str) -> Made {
    let number = element.int(name)?;
    if number > 0 {
        Ok(format!("{number}-"))
    } else {
        Ok(String::new())
    }
}
