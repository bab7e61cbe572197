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
#[cfg(test)]
mod tests;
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
