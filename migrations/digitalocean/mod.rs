//! The digitalocean provider.

use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["digitalocean"],
    namespace: Some("digitalocean"),
    releases: &["1.20.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &["digitalocean_droplet"],
        0,
        "give backups and monitoring their default",
        |droplet, _| {
            ["backups", "monitoring"]
                .iter()
                .for_each(|name| droplet.set_default(name, "false"));
            Ok(())
        },
    )],
    ..Provider::UNKNOWN
};
