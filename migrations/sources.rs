//! Source addresses for the bare provider names of old states.

use crate::provider::entry_for;
use crate::state::Source;

/// The source that a provider is known to have today.
pub(crate) fn known(name: &str) -> Option<Source> {
    entry_for(KNOWN, name)?.parse().ok()
}

/// A source that is only worth suggesting: the provider was archived, and may not be installable.
pub(crate) fn likely(name: &str) -> Option<&'static str> {
    entry_for(LIKELY, name)
}

/// Whether a provider is gone, with no successor.
pub(crate) fn is_discontinued(name: &str) -> bool {
    ["atlas", "azure", "test"].contains(&name)
}

const KNOWN: &[(&str, &str)] = &[
    ("acme", "vancluever/acme"),
    ("alicloud", "aliyun/alicloud"),
    ("archive", "hashicorp/archive"),
    ("auth0", "auth0/auth0"),
    ("aws", "hashicorp/aws"),
    ("azuread", "hashicorp/azuread"),
    ("azurerm", "hashicorp/azurerm"),
    ("azurestack", "hashicorp/azurestack"),
    ("bigip", "f5networks/bigip"),
    ("bitbucket", "drfaust92/bitbucket"),
    ("brightbox", "brightbox/brightbox"),
    ("circonus", "circonus-labs/circonus"),
    ("cloudflare", "cloudflare/cloudflare"),
    ("cloudscale", "cloudscale-ch/cloudscale"),
    ("cloudstack", "cloudstack/cloudstack"),
    ("cobbler", "cobbler/cobbler"),
    ("consul", "hashicorp/consul"),
    ("datadog", "datadog/datadog"),
    ("digitalocean", "digitalocean/digitalocean"),
    ("dme", "dnsmadeeasy/dme"),
    ("dns", "hashicorp/dns"),
    ("dnsimple", "dnsimple/dnsimple"),
    ("docker", "kreuzwerker/docker"),
    ("external", "hashicorp/external"),
    ("fastly", "fastly/fastly"),
    ("flexibleengine", "flexibleenginecloud/flexibleengine"),
    ("github", "integrations/github"),
    ("gitlab", "gitlabhq/gitlab"),
    ("google", "hashicorp/google"),
    ("google-beta", "hashicorp/google-beta"),
    ("grafana", "grafana/grafana"),
    ("hcloud", "hetznercloud/hcloud"),
    ("helm", "hashicorp/helm"),
    ("heroku", "heroku/heroku"),
    ("http", "hashicorp/http"),
    ("huaweicloud", "huaweicloud/huaweicloud"),
    ("ibm", "ibm-cloud/ibm"),
    ("icinga2", "icinga/icinga2"),
    ("ignition", "community-terraform-providers/ignition"),
    ("kubernetes", "hashicorp/kubernetes"),
    ("libvirt", "dmacvicar/libvirt"),
    ("linode", "linode/linode"),
    ("local", "hashicorp/local"),
    ("logicmonitor", "logicmonitor/logicmonitor"),
    ("mailgun", "wgebis/mailgun"),
    ("mongodbatlas", "mongodb/mongodbatlas"),
    ("mysql", "petoju/mysql"),
    ("newrelic", "newrelic/newrelic"),
    ("nomad", "hashicorp/nomad"),
    ("ns1", "ns1-terraform/ns1"),
    ("nsxt", "vmware/nsxt"),
    ("null", "hashicorp/null"),
    ("nutanix", "nutanix/nutanix"),
    ("oci", "oracle/oci"),
    ("okta", "okta/okta"),
    ("opc", "hashicorp/opc"),
    ("openstack", "terraform-provider-openstack/openstack"),
    ("opentelekomcloud", "opentelekomcloud/opentelekomcloud"),
    ("opsgenie", "opsgenie/opsgenie"),
    ("oraclepaas", "hashicorp/oraclepaas"),
    ("ovh", "ovh/ovh"),
    ("packet", "packethost/packet"),
    ("pagerduty", "pagerduty/pagerduty"),
    ("panos", "paloaltonetworks/panos"),
    ("postgresql", "cyrilgdn/postgresql"),
    ("powerdns", "pan-net/powerdns"),
    ("profitbricks", "ionos-cloud/profitbricks"),
    ("rabbitmq", "cyrilgdn/rabbitmq"),
    ("rancher2", "rancher/rancher2"),
    ("random", "hashicorp/random"),
    ("rundeck", "rundeck/rundeck"),
    ("scaleway", "scaleway/scaleway"),
    ("spotinst", "spotinst/spotinst"),
    ("statuscake", "statuscakedev/statuscake"),
    ("template", "hashicorp/template"),
    ("tencentcloud", "tencentcloudstack/tencentcloud"),
    ("terraform", "terraform.io/builtin/terraform"),
    ("tfe", "hashicorp/tfe"),
    ("tls", "hashicorp/tls"),
    ("triton", "joyent/triton"),
    ("ultradns", "ultradns/ultradns"),
    ("vault", "hashicorp/vault"),
    ("vcd", "vmware/vcd"),
    ("vsphere", "vmware/vsphere"),
];

const LIKELY: &[(&str, &str)] = &[
    ("arukas", "terraform-providers/arukas"),
    ("chef", "terraform-providers/chef"),
    ("clc", "terraform-providers/clc"),
    ("dyn", "terraform-providers/dyn"),
    ("influxdb", "terraform-providers/influxdb"),
    ("librato", "terraform-providers/librato"),
    ("logentries", "terraform-providers/logentries"),
    ("netlify", "terraform-providers/netlify"),
    ("oneandone", "terraform-providers/oneandone"),
    ("rancher", "rancher/rancher"),
    ("rightscale", "terraform-providers/rightscale"),
    ("runscope", "terraform-providers/runscope"),
    ("softlayer", "terraform-providers/softlayer"),
    (
        "telefonicaopencloud",
        "terraform-providers/telefonicaopencloud",
    ),
];
