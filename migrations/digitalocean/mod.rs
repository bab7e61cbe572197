//! digitalocean. The handover release is 1.20.0.

use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["digitalocean"],
    tables: tables!("digitalocean"),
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
