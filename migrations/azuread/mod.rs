//! The azuread provider.

mod rewrites;
mod steps;

use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["azuread"],
    namespace: Some("hashicorp"),
    releases: &["0.11.0", "1.5.0", "2.53.1", "3.8.0"],
    tables: tables!(),
    migrations: &[Migration::new(
        &[
            "azuread_application_password",
            "azuread_service_principal_password",
        ],
        0,
        "put the kind of credential into the id",
        steps::password_id,
    )],
    rewrites: rewrites::REWRITES,
    ..Provider::UNKNOWN
};
