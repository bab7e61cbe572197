//! All that is known of each provider. `docs/migrations.md` shows how to add a step.

mod aws;
mod azurerm;
mod cloudflare;
mod consul;
mod digitalocean;
mod docker;
mod google;
#[cfg(test)]
mod manual;
mod openstack;
mod random;
mod shared;
pub(crate) mod sources;
mod template;
mod terraform;
mod tls;
mod vsphere;

use crate::provider::{Provider, tables};

/// A provider of which we have only the generated tables.
macro_rules! tables_only {
    ($name:literal) => {{
        static PROVIDER: Provider = Provider {
            names: &[$name],
            tables: tables!($name),
            ..Provider::UNKNOWN
        };
        &PROVIDER
    }};
}

pub(crate) static PROVIDERS: &[&Provider] = &[
    tables_only!("archive"),
    &terraform::ATLAS,
    &aws::PROVIDER,
    &azurerm::CLASSIC,
    tables_only!("azuread"),
    &azurerm::PROVIDER,
    &cloudflare::PROVIDER,
    &consul::PROVIDER,
    tables_only!("datadog"),
    &digitalocean::PROVIDER,
    tables_only!("dns"),
    &docker::PROVIDER,
    tables_only!("external"),
    &google::PROVIDER,
    tables_only!("heroku"),
    tables_only!("http"),
    tables_only!("kubernetes"),
    tables_only!("local"),
    tables_only!("null"),
    &openstack::PROVIDER,
    tables_only!("pagerduty"),
    &random::PROVIDER,
    &template::PROVIDER,
    &terraform::PROVIDER,
    &tls::PROVIDER,
    &vsphere::PROVIDER,
];

#[cfg(test)]
mod tests {
    use super::PROVIDERS;
    use crate::state::Mode;

    #[test]
    fn every_section_of_every_table_is_found_and_parses() {
        for provider in PROVIDERS {
            let Some(tables) = provider.tables else {
                continue;
            };
            assert!(
                tables.schemas.names().count() > 0,
                "{:?} has no schemas",
                provider.names
            );
            tables
                .schemas
                .names()
                .for_each(|(mode, name)| assert!(provider.schema(mode, name).is_some(), "{name}"));
            tables
                .rules
                .names()
                .for_each(|(mode, name)| assert!(provider.rules(mode, name).is_some(), "{name}"));
        }
    }

    #[test]
    fn steps_lead_from_version_0_to_the_handover_version() {
        // We lack some steps of these, so objects below their version stay flat.
        const WITHOUT_STEPS: [&str; 3] = ["azuread", "digitalocean", "heroku"];
        for provider in PROVIDERS
            .iter()
            .filter(|provider| !WITHOUT_STEPS.contains(&provider.names[0]))
        {
            for (_, name) in provider
                .tables
                .iter()
                .flat_map(|tables| tables.schemas.names())
                .filter(|(mode, _)| *mode == Mode::Managed)
            {
                for version in 0..provider.schema(Mode::Managed, name).unwrap().version {
                    let steps = provider.migrations.iter().filter(|step| {
                        step.types.contains(&name) && (step.from, step.to) == (version, version + 1)
                    });
                    assert_eq!(steps.count(), 1, "{name} {version}");
                }
            }
        }
    }

    #[test]
    fn steps_and_rewrites_name_types_that_exist() {
        for provider in PROVIDERS
            .iter()
            .filter(|provider| provider.tables.is_some())
        {
            let steps = provider.migrations.iter().map(|step| step.types);
            for name in steps
                .chain(provider.rewrites.iter().map(|rewrite| rewrite.types))
                .flatten()
            {
                assert!(provider.schema(Mode::Managed, name).is_some(), "{name}");
            }
        }
    }
}
