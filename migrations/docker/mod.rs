//! The docker provider.

use super::shared::{StepResult, number, refill};
use crate::hash::Piece::{Bool, Since, Text, With};
use crate::hash::{Era, HashRule, SdkType};
use crate::provider::Draft;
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
    hashes: HASHES,
    ..Provider::UNKNOWN
};

#[rustfmt::skip]
const HASHES: &[HashRule] = &[
    HashRule::sets(&["docker_container"], &["volumes"], &[
        Text("from_container"), Text("container_path"), Text("host_path"), Since(Era::Tf(0, 6, 10), &[Text("volume_name")]), Bool("read_only"),
    ]),
    HashRule::sets(&["docker_network"], &["ipam_config"], &[
        Text("subnet"), Text("ip_range"), Text("gateway"),
        With(|block, _| Ok(block.collection("aux_address").pairs().map(|(name, address)| format!("{name}-{address}-")).collect())),
    ]),
];

/// Up to 1.0.3 `ports` was a set, and the provider's own step loses every member of it.
fn sort_ports(container: &mut Draft, _: &StateIndex) -> StepResult {
    const PORT: &[(&str, SdkType)] = &[
        ("external", SdkType::Int),
        ("internal", SdkType::Int),
        ("ip", SdkType::String),
        ("protocol", SdkType::String),
    ];
    let mut ports = container.members("ports");
    ports
        .iter()
        .try_for_each(|port| refill(container, port, PORT))?;
    ports.sort_by_cached_key(|port| {
        (
            container
                .text(&format!("{port}.internal"))
                .parse::<i64>()
                .ok(),
            port.len(),
        )
    });
    number(container, "ports", ports);
    container.set_default("ports.#", "0");
    Ok(())
}
