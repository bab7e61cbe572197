//! The source addresses of the providers of Terraform 0.12's index.

use statemig::Status;

use super::*;

#[test]
fn a_provider_whose_repository_names_its_address_gets_it() {
    for (resource_type, source) in [
        ("vultr_server", "vultr/vultr"),
        ("signalfx_detector", "splunk-terraform/signalfx"),
        ("github_team", "integrations/github"),
    ] {
        let result = upgrade(&state_with(resource_type, 0, json!({})), "");
        let expected = format!("provider[\"registry.terraform.io/{source}\"]");
        assert_eq!(result.provider(&format!("{resource_type}.x")), expected);
    }
}

#[test]
fn an_address_that_is_only_likely_is_left_to_the_user() {
    let state = state_with("pureport_network", 0, json!({}));
    let refused = upgrade(&state, "");
    assert_eq!(refused.report.status, Status::Refused);
    let result = upgrade_with(&state, &refused.suggested());
    assert_eq!(
        result.provider("pureport_network.x"),
        "provider[\"registry.terraform.io/pureport/pureport\"]"
    );
}
