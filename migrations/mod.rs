//! All that is known of each provider. `CONTRIBUTING.md` shows how to add to it.

mod archive;
mod aws;
mod azuread;
mod azurerm;
mod cloudflare;
mod cloudinit;
mod consul;
mod datadog;
mod digitalocean;
mod dns;
mod docker;
mod external;
mod github;
mod gitlab;
mod google;
mod grafana;
mod helm;
mod heroku;
mod http;
mod kubernetes;
mod local;
mod null;
mod openstack;
mod pagerduty;
mod postgresql;
mod random;
mod shared;
pub(crate) mod sources;
mod template;
mod terraform;
mod time;
mod tls;
mod vault;
mod vsphere;

use crate::provider::Provider;

pub(crate) static PROVIDERS: &[&Provider] = &[
    &archive::PROVIDER,
    &aws::PROVIDER,
    &azuread::PROVIDER,
    &azurerm::CLASSIC,
    &azurerm::PROVIDER,
    &cloudflare::PROVIDER,
    &cloudinit::PROVIDER,
    &consul::PROVIDER,
    &datadog::PROVIDER,
    &digitalocean::PROVIDER,
    &dns::PROVIDER,
    &docker::PROVIDER,
    &external::PROVIDER,
    &github::PROVIDER,
    &gitlab::PROVIDER,
    &google::PROVIDER,
    &grafana::PROVIDER,
    &helm::PROVIDER,
    &heroku::PROVIDER,
    &http::PROVIDER,
    &kubernetes::PROVIDER,
    &local::PROVIDER,
    &null::PROVIDER,
    &openstack::PROVIDER,
    &pagerduty::PROVIDER,
    &postgresql::PROVIDER,
    &random::PROVIDER,
    &template::PROVIDER,
    &terraform::ATLAS,
    &terraform::PROVIDER,
    &time::PROVIDER,
    &tls::PROVIDER,
    &vault::PROVIDER,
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
        for provider in PROVIDERS {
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
