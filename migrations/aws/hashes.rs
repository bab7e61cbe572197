//! aws set keys and hashed ids.

use std::collections::BTreeSet;

use super::protocols;
use crate::hash::Era::{self, Provider, Tf};
use crate::hash::Piece::{
    self, All, Bare, Before, Bool, Changes, Default, IfSet, Int, Lower, Positional, Since, Sorted,
    Text, UntracedIf, With, Zero,
};
use crate::hash::{Element, HashRule, SdkType, SetHash, Unreadable, lower};

type Made = Result<String, Unreadable>;

const INSTANCES: &[&str] = &["aws_instance", "aws_spot_instance_request"];
const LAUNCH: &[&str] = &["aws_launch_configuration"];
const STRING: &[Piece] = &[Bare("")];

#[rustfmt::skip]
pub(super) const RULES: &[HashRule] = &[
    HashRule::sets(&["aws_autoscaling_group"], &["tag"], &[Text("key"), Text("value"), Bool("propagate_at_launch")]),
    HashRule::sets(&["aws_db_parameter_group", "aws_rds_cluster_parameter_group"], &["parameter"], &[
        Text("name"), Before(Tf(0, 4, 0), &[Text("value")]), Since(Tf(0, 4, 0), &[Lower("value")]),
    ]),
    HashRule::sets(&["aws_dynamodb_table"], &["attribute", "local_secondary_index"], &[Text("name")]),
    HashRule::sets(&["aws_dynamodb_table"], &["global_secondary_index"], &[
        Before(Tf(0, 9, 3), &[Text("name"), Int("write_capacity"), Int("read_capacity")]),
        Since(Tf(0, 9, 3), &[Default(&SdkType::Object(GLOBAL_INDEX))]),
    ]),
    HashRule::sets(&["aws_ecs_service"], &["load_balancer"], &[
        Text("elb_name"), Text("container_name"), Int("container_port"), Since(Tf(0, 9, 3), &[IfSet(&Text("target_group_arn"))]),
    ]),
    HashRule::sets(&["aws_ecs_task_definition"], &["volume"], &[
        Text("name"), Text("host_path"),
        Since(Provider(2, 64, 0), &[IfSet(&Text("efs_volume_configuration.0.file_system_id")), IfSet(&Text("efs_volume_configuration.0.root_directory"))]),
        Since(Provider(2, 68, 0), &[
            IfSet(&Text("efs_volume_configuration.0.transit_encryption")),
            With(|volume, _| above_zero(volume, "efs_volume_configuration.0.transit_encryption_port")),
            IfSet(&Text("efs_volume_configuration.0.authorization_config.0.access_point_id")),
            IfSet(&Text("efs_volume_configuration.0.authorization_config.0.iam")),
        ]),
    ]),
    HashRule::sets(&["aws_elasticache_parameter_group"], &["parameter"], &[Text("name"), Text("value")]),
    HashRule::sets(&["aws_elasticache_security_group"], &["security_group_names"], STRING),
    HashRule::sets(&["aws_elasticache_subnet_group"], &["subnet_ids"], STRING),
    HashRule::sets(&["aws_elb"], &["health_check"], &[
        Since(Tf(0, 6, 12), &[Positional]), Int("healthy_threshold"), Int("unhealthy_threshold"), Text("target"), Int("interval"), Int("timeout"),
    ]),
    HashRule::sets(&["aws_elb"], &["listener"], &[
        Before(Tf(0, 6, 0), &[Int("instance_port"), Text("instance_protocol"), Int("lb_port"), Text("lb_protocol")]),
        Since(Tf(0, 6, 0), &[Int("instance_port"), Lower("instance_protocol"), Int("lb_port"), Lower("lb_protocol")]),
        Text("ssl_certificate_id"),
    ]),
    HashRule::sets(&["aws_instance"], &["block_device"], &[Text("device_name"), Text("virtual_name"), Bool("delete_on_termination")]),
    HashRule::sets(INSTANCES, &["security_groups", "vpc_security_group_ids"], STRING),
    HashRule::sets(INSTANCES, &["ebs_block_device"], &[
        Before(Tf(0, 4, 0), MIGRATED_DEVICE),
        Since(Tf(0, 4, 0), &[Before(Tf(0, 4, 1), &[
            Bool("delete_on_termination"), Text("device_name"), Bool("encrypted"), Text("snapshot_id"), Int("volume_size"), Text("volume_type"),
        ])]),
        Since(Tf(0, 4, 1), &[Text("device_name"), Text("snapshot_id")]),
    ]),
    HashRule::sets(INSTANCES, &["ephemeral_block_device"], &[
        Before(Tf(0, 4, 0), MIGRATED_DEVICE),
        Since(Tf(0, 4, 0), &[Text("device_name"), Text("virtual_name")]),
        Since(Tf(0, 8, 0), &[IfSet(&Bool("no_device"))]),
    ]),
    HashRule::sets(INSTANCES, &["root_block_device"], &[Before(Tf(0, 4, 0), MIGRATED_DEVICE), Since(Tf(0, 8, 6), &[Positional]), Since(Tf(0, 4, 0), ROOT_DEVICE)]),
    HashRule::sets(LAUNCH, &["security_groups"], STRING),
    HashRule::sets(LAUNCH, &["ebs_block_device"], &[
        Before(Tf(0, 4, 1), &[Bool("delete_on_termination"), Text("device_name"), Text("snapshot_id"), Int("volume_size"), Text("volume_type")]),
        Since(Tf(0, 4, 1), &[Before(Tf(0, 9, 7), &[Text("device_name"), Text("snapshot_id")])]),
        Since(Tf(0, 9, 7), &[
            Default(&SdkType::Object(&[("delete_on_termination", SdkType::Bool), ("device_name", SdkType::String), ("encrypted", SdkType::Bool), ("iops", SdkType::Int)])),
            Since(Provider(1, 14, 0), &[Default(&SdkType::Object(&[("no_device", SdkType::Bool)]))]),
            Default(&SdkType::Object(&[("snapshot_id", SdkType::String), ("volume_size", SdkType::Int), ("volume_type", SdkType::String)])),
        ]),
    ]),
    HashRule::sets(LAUNCH, &["ephemeral_block_device"], &[Text("device_name"), Text("virtual_name")]),
    HashRule::sets(LAUNCH, &["root_block_device"], &[Since(Tf(0, 9, 6), &[Positional]), Since(Tf(0, 4, 0), ROOT_DEVICE)]),
    HashRule::sets(&["aws_network_acl"], &["ingress", "egress"], &[All(ACL_START), Since(Tf(0, 9, 0), &[Text("ipv6_cidr_block")]), Since(Tf(0, 5, 3), ACL_END)]),
    HashRule::sets(&["aws_default_network_acl"], &["ingress", "egress"], &[All(ACL_START), Since(Provider(0, 1, 3), &[Text("ipv6_cidr_block")]), Since(Tf(0, 5, 3), ACL_END)]),
    HashRule::sets(&["aws_network_interface"], &["attachment"], &[Text("instance"), Int("device_index")]),
    HashRule::sets(&["aws_route53_record"], &["records"], STRING),
    HashRule::sets(&["aws_route53_record"], &["alias"], &[
        With(alias_name), Changes(Tf(0, 7, 8)), Changes(Provider(1, 8, 0)), Changes(Provider(1, 9, 0)), Text("zone_id"), Bool("evaluate_target_health"),
    ]),
    HashRule::sets(&["aws_route_table", "aws_default_route_table"], &["route"], &[
        Since(Tf(0, 9, 0), &[Text("ipv6_cidr_block")]), Text("cidr_block"), Text("gateway_id"),
        Since(Tf(0, 9, 0), &[Text("egress_only_gateway_id")]), Since(Tf(0, 6, 9), &[Text("nat_gateway_id")]), Text("instance_id"),
        Since(Provider(1, 49, 0), &[Text("transit_gateway_id")]), Since(Tf(0, 3, 7), &[Text("vpc_peering_connection_id")]),
        Since(Tf(0, 5, 0), &[With(route_interface)]),
    ]),
    HashRule::sets(&["aws_security_group", "aws_default_security_group"], &["ingress", "egress"], &[
        Int("from_port"), Int("to_port"), All(PROTOCOL_NAME), Since(Tf(0, 4, 0), &[Bool("self")]),
        Sorted("cidr_blocks"), Sorted("ipv6_cidr_blocks"), Sorted("prefix_list_ids"), Sorted("security_groups"), IfSet(&Text("description")),
    ]),
    HashRule::sets(&["aws_vpc_endpoint"], &["route_table_ids"], STRING),
    HashRule::sets(&["aws_waf_size_constraint_set"], &["size_constraints"], &[Changes(Tf(0, 6, 9)), Default(&SdkType::Object(&[
        ("comparison_operator", SdkType::String),
        ("field_to_match", SdkType::Set(&SdkType::Object(&[("data", SdkType::String), ("type", SdkType::String)]), SetHash::Default)),
        ("size", SdkType::Int),
        ("text_transformation", SdkType::String),
    ]))]),

    HashRule { earlier_values: acl_protocols, ..HashRule::id(&["aws_network_acl_rule"], |_, _| "nacl-".into(), &[
        Text("network_acl_id"), Int("rule_number"), Bool("egress"), Text("protocol"),
    ]) },
    HashRule::id(&["aws_route"], |route, _| format!("r-{}", route.text("route_table_id")), &[With(route_destination), Changes(Tf(0, 9, 0))]),
    HashRule::id(&["aws_security_group_rule"], |_, release| if release < Tf(0, 6, 4) { "sg-" } else { "sgrule-" }.into(), &[
        // Outside a VPC the hash has the names of groups, which the rule does not store.
        UntracedIf(|rule| !source_group(rule).is_empty() && !source_group(rule).starts_with("sg-")),
        Before(Tf(0, 6, 0), &[With(oldest_ports), Text("type"), Sorted("cidr_blocks")]),
        Since(Tf(0, 6, 0), &[
            Since(Tf(0, 6, 4), &[Text("security_group_id")]), With(rule_ports), Changes(Provider(1, 43, 1)), All(PROTOCOL_NAME), Text("type"),
            Sorted("cidr_blocks"), Sorted("ipv6_cidr_blocks"), Sorted("prefix_list_ids"), With(rule_groups),
        ]),
    ]),
    HashRule::id(&["aws_volume_attachment"], |_, _| "vai-".into(), &[Text("device_name"), Text("instance_id"), Text("volume_id")]),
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

/// These sets began in 0.4.0. The era before it stands for the keys that the migration writes.
const MIGRATED_DEVICE: &[Piece] = &[Bare("device_name")];

const ROOT_DEVICE: &[Piece] = &[
    Since(Tf(0, 4, 1), &[Zero]),
    Bool("delete_on_termination"),
    Int("volume_size"),
    Text("volume_type"),
];

#[rustfmt::skip]
const ACL_START: &[Piece] = &[
    Int("from_port"), Int("to_port"), Int("rule_no"), Before(Provider(0, 1, 2), &[Text("action")]), Since(Provider(0, 1, 2), &[Lower("action")]),
    Before(Tf(0, 5, 0), &[Text("protocol")]),
    Since(Tf(0, 5, 0), &[With(|entry, release| Ok(protocols::number(entry.text("protocol"), release) + "-"))]),
    Changes(Tf(0, 6, 0)), Changes(Tf(0, 8, 8)), Changes(Provider(1, 25, 0)),
    Text("cidr_block"),
];

const ACL_END: &[Piece] = &[Int("icmp_type"), Int("icmp_code")];

const PROTOCOL_NAME: &[Piece] = &[
    With(|rule, release| Ok(protocols::name(rule.text("protocol"), release) + "-")),
    Changes(Tf(0, 6, 15)),
    Changes(Tf(0, 7, 5)),
];

fn above_zero(element: Element, name: &str) -> Made {
    element.int(name).map(|number| {
        if number > 0 {
            format!("{number}-")
        } else {
            String::new()
        }
    })
}

fn alias_name(alias: Element, release: Era) -> Made {
    const DUAL: &str = "dualstack.";
    let (stored, lowered) = (alias.text("name"), lower(alias.text("name")));
    let name = if release >= Provider(1, 9, 0) {
        let name = lowered.strip_prefix(DUAL).unwrap_or(&lowered);
        name.strip_suffix('.').unwrap_or(name)
    } else if release >= Provider(1, 8, 0) {
        let is_dual = lowered.starts_with(DUAL);
        lowered
            .trim_start_matches(|char| is_dual && DUAL.contains(char))
            .trim_end_matches('.')
    } else if release < Tf(0, 7, 8) {
        stored
    } else if stored.starts_with(DUAL) {
        &stored.replace(DUAL, "")
    } else {
        stored.trim_end_matches('.')
    };
    Ok(format!("{name}-"))
}

/// The interface counts only where the route's target does not imply one.
fn route_interface(route: Element, release: Era) -> Made {
    let is_implied = !route.text("instance_id").is_empty()
        || release >= Tf(0, 6, 9) && !route.text("nat_gateway_id").is_empty();
    Ok(if is_implied {
        String::new()
    } else {
        format!("{}-", route.text("network_interface_id"))
    })
}

fn route_destination(route: Element, release: Era) -> Made {
    let ipv6 = Some(route.text("destination_ipv6_cidr_block"))
        .filter(|block| !block.is_empty() && release >= Tf(0, 9, 0));
    Ok(ipv6
        .unwrap_or(route.text("destination_cidr_block"))
        .to_owned())
}

fn acl_protocols(rule: Element) -> Vec<(&'static str, String)> {
    protocols::other_spelling(rule.text("protocol"))
        .map(|other| ("protocol", other))
        .into_iter()
        .collect()
}

fn oldest_ports(rule: Element, _: Era) -> Made {
    Ok(match rule.text("protocol") {
        "-1" => String::new(),
        protocol => format!(
            "{}-{}-{protocol}-",
            rule.int("from_port")?,
            rule.int("to_port")?
        ),
    })
}

fn rule_ports(rule: Element, release: Era) -> Made {
    if release >= Provider(1, 43, 1) && protocols::name(rule.text("protocol"), release) == "-1" {
        return Ok(String::new());
    }
    Ok(above_zero(rule, "from_port")? + &above_zero(rule, "to_port")?)
}

/// The id, without the account that may come before it.
fn source_group(rule: Element<'_>) -> &str {
    let stored = rule.text("source_security_group_id");
    stored.split_once('/').map_or(stored, |(_, id)| id)
}

fn rule_groups(rule: Element, _: Era) -> Made {
    let own = if rule.bool("self")? {
        rule.text("security_group_id")
    } else {
        ""
    };
    Ok(BTreeSet::from([own, source_group(rule)])
        .iter()
        .filter(|id| !id.is_empty())
        .map(|id| format!("{id}--"))
        .collect())
}
