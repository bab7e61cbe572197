//! Routes, network ACLs and security groups.

use std::collections::BTreeSet;

use super::{Made, STRING, above_zero, protocols};
use crate::hash::Era::{self, Provider, Tf};
use crate::hash::Piece::{
    self, All, Before, Bool, Changes, IfSet, Int, Lower, Since, Sorted, Text, UntracedIf, With,
};
use crate::hash::{Element, HashRule};

const ACL_START: &[Piece] = &[
    Int("from_port"),
    Int("to_port"),
    Int("rule_no"),
    Before(Provider(0, 1, 2), &[Text("action")]),
    Since(Provider(0, 1, 2), &[Lower("action")]),
    Before(Tf(0, 5, 0), &[Text("protocol")]),
    Since(Tf(0, 5, 0), &[With(protocol_number)]),
    Changes(Tf(0, 6, 0)),
    Changes(Tf(0, 8, 8)),
    Changes(Provider(1, 25, 0)),
    Text("cidr_block"),
];

const ACL_END: &[Piece] = &[Int("icmp_type"), Int("icmp_code")];

const PROTOCOL_NAME: &[Piece] = &[
    With(protocol_name),
    Changes(Tf(0, 6, 15)),
    Changes(Tf(0, 7, 5)),
];

pub(super) const ACL_ENTRIES: HashRule = HashRule::sets(
    &["aws_network_acl"],
    &["ingress", "egress"],
    &[
        All(ACL_START),
        Since(Tf(0, 9, 0), &[Text("ipv6_cidr_block")]),
        Since(Tf(0, 5, 3), ACL_END),
    ],
);

pub(super) const DEFAULT_ACL_ENTRIES: HashRule = HashRule::sets(
    &["aws_default_network_acl"],
    &["ingress", "egress"],
    &[
        All(ACL_START),
        Since(Provider(0, 1, 3), &[Text("ipv6_cidr_block")]),
        Since(Tf(0, 5, 3), ACL_END),
    ],
);

pub(super) const INTERFACE_ATTACHMENTS: HashRule = HashRule::sets(
    &["aws_network_interface"],
    &["attachment"],
    &[Text("instance"), Int("device_index")],
);

pub(super) const ROUTES: HashRule = HashRule::sets(
    &["aws_route_table", "aws_default_route_table"],
    &["route"],
    &[
        Since(Tf(0, 9, 0), &[Text("ipv6_cidr_block")]),
        Text("cidr_block"),
        Text("gateway_id"),
        Since(Tf(0, 9, 0), &[Text("egress_only_gateway_id")]),
        Since(Tf(0, 6, 9), &[Text("nat_gateway_id")]),
        Text("instance_id"),
        Since(Provider(1, 49, 0), &[Text("transit_gateway_id")]),
        Since(Tf(0, 3, 7), &[Text("vpc_peering_connection_id")]),
        Since(Tf(0, 5, 0), &[With(route_interface)]),
    ],
);

pub(super) const GROUP_RULES: HashRule = HashRule::sets(
    &["aws_security_group", "aws_default_security_group"],
    &["ingress", "egress"],
    &[
        Int("from_port"),
        Int("to_port"),
        All(PROTOCOL_NAME),
        Since(Tf(0, 4, 0), &[Bool("self")]),
        Sorted("cidr_blocks"),
        Sorted("ipv6_cidr_blocks"),
        Sorted("prefix_list_ids"),
        Sorted("security_groups"),
        IfSet(&Text("description")),
    ],
);

pub(super) const ENDPOINT_ROUTE_TABLES: HashRule =
    HashRule::sets(&["aws_vpc_endpoint"], &["route_table_ids"], STRING);

pub(super) const ACL_RULE_ID: HashRule = HashRule {
    earlier_values: acl_protocols,
    ..HashRule::id(
        &["aws_network_acl_rule"],
        |_, _| "nacl-".into(),
        &[
            Text("network_acl_id"),
            Int("rule_number"),
            Bool("egress"),
            Text("protocol"),
        ],
    )
};

pub(super) const ROUTE_ID: HashRule = HashRule::id(
    &["aws_route"],
    |route, _| format!("r-{}", route.text("route_table_id")),
    &[With(route_destination), Changes(Tf(0, 9, 0))],
);

pub(super) const GROUP_RULE_ID: HashRule = HashRule::id(
    &["aws_security_group_rule"],
    rule_prefix,
    &[
        UntracedIf(is_outside_a_vpc),
        Before(
            Tf(0, 6, 0),
            &[With(oldest_ports), Text("type"), Sorted("cidr_blocks")],
        ),
        Since(
            Tf(0, 6, 0),
            &[
                Since(Tf(0, 6, 4), &[Text("security_group_id")]),
                With(rule_ports),
                Changes(Provider(1, 43, 1)),
                All(PROTOCOL_NAME),
                Text("type"),
                Sorted("cidr_blocks"),
                Sorted("ipv6_cidr_blocks"),
                Sorted("prefix_list_ids"),
                With(rule_groups),
            ],
        ),
    ],
);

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

fn protocol_number(entry: Element, release: Era) -> Made {
    Ok(protocols::number(entry.text("protocol"), release) + "-")
}

fn protocol_name(rule: Element, release: Era) -> Made {
    Ok(protocols::name(rule.text("protocol"), release) + "-")
}

fn rule_prefix(_: Element, release: Era) -> String {
    let prefix = if release < Tf(0, 6, 4) {
        "sg-"
    } else {
        "sgrule-"
    };
    prefix.to_owned()
}

/// There the hash has the names of groups, which the rule does not store.
fn is_outside_a_vpc(rule: Element) -> bool {
    let group = source_group(rule);
    !group.is_empty() && !group.starts_with("sg-")
}
