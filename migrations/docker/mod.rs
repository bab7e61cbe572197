//! The docker provider.

use super::shared::{StepResult, number, refill};
use crate::hash::Piece::{Bool, Since, Text, With};
use crate::hash::{Element, Era, HashRule, SdkType, Unreadable};
use crate::json::Value;
use crate::provider::Draft;
use crate::provider::settling::{Rewrite, Settling};
use crate::provider::{Migration, Provider, StateIndex, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["docker"],
    namespace: Some("kreuzwerker"),
    releases: &["2.5.0", "2.23.1", "3.0.2", "4.2.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["docker_container"],
        0,
        "sort ports by their internal number",
        sort_ports,
    )],
    rewrites: &[
        Rewrite::new(
            &["docker_container"],
            "turn networks and network_alias into networks_advanced blocks",
            networks,
        ),
        Rewrite::new(
            &["docker_service"],
            "turn the networks of the tasks into networks_advanced blocks",
            task_networks,
        ),
    ],
    hashes: HASHES,
    ..Provider::UNKNOWN
};

const HASHES: &[HashRule] = &[
    HashRule::sets(
        &["docker_container"],
        &["volumes"],
        &[
            Text("from_container"),
            Text("container_path"),
            Text("host_path"),
            Since(Era::Tf(0, 6, 10), &[Text("volume_name")]),
            Bool("read_only"),
        ],
    ),
    HashRule::sets(
        &["docker_network"],
        &["ipam_config"],
        &[
            Text("subnet"),
            Text("ip_range"),
            Text("gateway"),
            With(auxiliary_addresses),
        ],
    ),
];

fn auxiliary_addresses(block: Element, _: Era) -> Result<String, Unreadable> {
    let pairs = block.collection("aux_address").pairs();
    Ok(pairs
        .map(|(name, address)| format!("{name}-{address}-"))
        .collect())
}

const PORT: &[(&str, SdkType)] = &[
    ("external", SdkType::Int),
    ("internal", SdkType::Int),
    ("ip", SdkType::String),
    ("protocol", SdkType::String),
];

/// Sorts a container's ports by their internal number. Up to 1.0.3 `ports` was a set, and the provider's own step
/// loses every member of it.
///
/// - Before: `ports {internal = 443}` and `ports {internal = 80}`
/// - After: `ports {internal = 80}` and `ports {internal = 443}`
/// - From: docker 1.1.1
fn sort_ports(container: &mut Draft, _: &StateIndex) -> StepResult {
    let mut ports = container.members("ports");
    for port in &ports {
        refill(container, port, PORT)?;
    }
    let internal = |port: &str| {
        container
            .text(&format!("{port}.internal"))
            .parse::<i64>()
            .ok()
    };
    // Of two ports with one number, that with the lower index stays first.
    ports.sort_by_cached_key(|port| (internal(port), port.len()));
    number(container, "ports", ports);
    container.set_default("ports.#", "0");
    Ok(())
}

/// 3.0 removed `networks` and `network_alias`. Earlier releases replace a container over the blocks.
///
/// `networks = ["a"]` and `network_alias = ["b"]` gain `networks_advanced {name = "a", aliases = ["b"]}`.
fn networks(container: &mut Settling) {
    let is_to_move =
        !container.get("networks").is_blank() && container.get("networks_advanced").is_blank();
    if !is_to_move || !container.is_ready("networks_advanced", 3) {
        return;
    }
    let aliases = Value::List(container.get("network_alias").items().to_vec());
    let block =
        |name: &Value<'_>| Value::object([("aliases", aliases.owned()), ("name", name.owned())]);
    let blocks = container
        .get("networks")
        .items()
        .iter()
        .map(block)
        .collect();
    container.derive("networks_advanced", Value::List(blocks), "networks");
}

/// 3.0 removed the `networks` of a service's tasks.
///
/// `networks = ["a"]` gains `networks_advanced {name = "a"}`.
fn task_networks(service: &mut Settling) {
    const NEW: &str = "task_spec.0.networks_advanced";
    let names = service.get("task_spec.0.networks").items().iter();
    let blocks: Vec<_> = names
        .map(|name| Value::object([("name", name.owned())]))
        .collect();
    if !blocks.is_empty() && service.get(NEW).is_blank() && service.is_ready(NEW, 3) {
        service.derive(NEW, Value::List(blocks), "task_spec.networks");
    }
}
