//! azurerm and azure set keys. What the separate azurerm provider hashed later was not traced.

use crate::hash::Era::{self, Tf};
use crate::hash::Piece::{
    self, Bare, Before, Changes, Int, Lower, Since, Text, Untraced, UntracedIf, With,
};
use crate::hash::{Element, HashRule, Unreadable, crc};

const LATER: Piece = Since(Era::SEPARATE, &[Untraced]);
const SUBNET: &[Piece] = &[Bare("name"), Bare("address_prefix"), Bare("security_group")];
const POOLS: [&str; 2] = [
    "load_balancer_backend_address_pools_ids",
    "load_balancer_inbound_nat_rules_ids",
];

pub(super) const RULES: &[HashRule] = &[
    HashRule::sets(
        &["azure_instance"],
        &["endpoint"],
        &[
            Text("name"),
            Text("protocol"),
            Int("public_port"),
            Int("private_port"),
        ],
    ),
    HashRule::sets(&["azure_virtual_network"], &["subnet"], SUBNET),
    HashRule::sets(
        &["azurerm_cdn_endpoint"],
        &["origin"],
        &[LATER, Text("name"), Text("host_name")],
    ),
    HashRule::sets(
        &["azurerm_network_interface"],
        &["ip_configuration"],
        &[
            LATER,
            Text("name"),
            Text("subnet_id"),
            Since(Tf(0, 7, 0), &[Text("private_ip_address")]),
            Text("private_ip_address_allocation"),
            Since(Tf(0, 7, 0), &[Text("public_ip_address_id")]),
            Since(
                Tf(0, 7, 8),
                &[Before(Tf(0, 8, 2), &[UntracedIf(has_several_pools)])],
            ),
            Since(Tf(0, 7, 8), &[With(pools), Changes(Tf(0, 8, 2))]),
        ],
    ),
    HashRule::sets(
        &["azurerm_route_table"],
        &["route"],
        &[
            LATER,
            Text("name"),
            Text("address_prefix"),
            Before(Tf(0, 8, 0), &[Text("next_hop_type")]),
            Since(Tf(0, 8, 0), &[Lower("next_hop_type")]),
        ],
    ),
    HashRule::sets(
        &["azurerm_virtual_network"],
        &["subnet"],
        &[LATER, Piece::All(SUBNET)],
    ),
];

/// Releases before 0.8.2 printed the members of a set in random order.
fn has_several_pools(block: Element) -> bool {
    POOLS.iter().any(|set| block.sorted(set).len() > 1)
}

fn pools(block: Element, release: Era) -> Result<String, Unreadable> {
    let text = |set: &str| match &block.sorted(set)[..] {
        members if release >= Tf(0, 8, 2) => {
            let mut sums: Vec<_> = members
                .iter()
                .map(|member| crc(member).to_string())
                .collect();
            sums.sort();
            sums.iter().map(|sum| format!("{sum}-")).collect()
        }
        [] => "*Set(map[string]interface {}(nil))-".to_owned(),
        [only, ..] => format!(
            "*Set(map[string]interface {{}}{{\"{}\":{only:?}}})-",
            crc(only)
        ),
    };
    Ok(POOLS.map(text).concat())
}
