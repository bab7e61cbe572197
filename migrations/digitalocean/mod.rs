//! The digitalocean provider.

use super::shared::{StepResult, nothing};
use crate::provider::{Draft, Migration, Provider, StateIndex, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["digitalocean"],
    namespace: Some("digitalocean"),
    releases: &["1.20.0"],
    outdated_since: Some(2020),
    tables: tables!(),
    migrations: &[
        Migration::new(
            &["digitalocean_droplet"],
            0,
            "set backups and monitoring to their default",
            droplet_defaults,
        ),
        Migration::new(
            &[
                "digitalocean_kubernetes_cluster",
                "digitalocean_kubernetes_node_pool",
            ],
            0,
            "raise the schema version, and change no value",
            nothing,
        ),
    ],
    ..Provider::UNKNOWN
};

fn droplet_defaults(droplet: &mut Draft, _: &StateIndex) -> StepResult {
    droplet.set_default("backups", "false");
    droplet.set_default("monitoring", "false");
    Ok(())
}
