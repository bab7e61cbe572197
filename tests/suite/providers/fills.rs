//! A fill-in describes the object as it was made, and hides no change.

use statemig::Code;

use super::*;

#[test]
fn a_gained_attribute_takes_its_first_default_and_a_later_one_is_announced() {
    for (resource_type, version, name, first) in [
        (
            "azurerm_storage_account",
            2,
            "min_tls_version",
            json!("TLS1_0"),
        ),
        (
            "azurerm_servicebus_namespace",
            1,
            "minimum_tls_version",
            json!("1.0"),
        ),
        ("aws_elb", 0, "cross_zone_load_balancing", json!(false)),
        (
            "google_compute_network",
            0,
            "auto_create_subnetworks",
            json!(false),
        ),
    ] {
        let address = format!("{resource_type}.x");
        let result = upgrade(&state_with(resource_type, version, json!({})), "");
        assert_eq!(result.attributes(&address)[name], first, "{address}");
        assert!(
            result
                .places(Code::DefaultChanged)
                .contains(&format!("{address} {name}")),
            "{address}"
        );
    }
}

#[test]
fn a_set_is_marked_sensitive_only_if_it_holds_the_block_of_a_secret() {
    let marks = |stored: Json| {
        let result = upgrade(&state_with("azurerm_virtual_machine", 0, stored), "");
        result.instance("azurerm_virtual_machine.x")["sensitive_attributes"].to_string()
    };
    let mut stored = json!({"os_profile_windows_config.#": "1", "os_profile_windows_config.7.provision_vm_agent": "true"});
    assert!(!marks(stored.clone()).contains("os_profile_windows_config"));
    stored["os_profile_windows_config.7.additional_unattend_config.#"] = json!("1");
    stored["os_profile_windows_config.7.additional_unattend_config.0.content"] = json!("<a/>");
    assert!(marks(stored).contains("os_profile_windows_config"));
}

#[test]
fn a_secret_that_was_never_stored_is_announced() {
    let stored = json!({"service_principal.#": "1", "service_principal.7.client_id": "c", "service_principal.7.client_secret": ""});
    let result = upgrade(&state_with("azurerm_kubernetes_cluster", 0, stored), "");
    let place = "azurerm_kubernetes_cluster.x service_principal.0.client_secret";
    assert!(
        result
            .places(Code::ValueMissing)
            .contains(&place.to_owned())
    );
}

#[test]
fn a_credential_of_which_only_a_digest_was_stored_is_announced() {
    let stored = json!({"platform_credential": "ab".repeat(32), "platform_principal": ""});
    let result = upgrade(&state_with("aws_sns_platform_application", 0, stored), "");
    assert_eq!(
        result.places(Code::DigestStored),
        ["aws_sns_platform_application.x platform_credential"]
    );
}

#[test]
fn waf_statements_take_their_gained_defaults_at_any_depth() {
    let statement = "rule.7.statement.0.rate_based_statement.0";
    let inner = "scope_down_statement.0.not_statement.0.statement.0.xss_match_statement.0";
    let stored = json!({
        format!("{statement}.limit"): "100",
        format!("{statement}.{inner}.field_to_match.0.body.#"): "1",
        "rule.8.statement.0.xss_match_statement.0.field_to_match.0.uri_path.#": "1",
    });
    let rules = settled("aws_wafv2_web_acl", 0, stored)["rule"].clone();
    let is_rate_based = |rule: &&Json| rule["statement"][0]["rate_based_statement"][0].is_object();
    let rate_based = rules
        .as_array()
        .unwrap()
        .iter()
        .find(is_rate_based)
        .unwrap();
    let body = format!("/{}/field_to_match/0/body", inner.replace('.', "/"));
    assert_values(
        &rate_based["statement"][0]["rate_based_statement"][0],
        json!({"/evaluation_window_sec": 300, body: [{"oversize_handling": "CONTINUE"}]}),
    );
    assert_eq!(rules.to_string().matches("CONTINUE").count(), 1);
}

#[test]
fn a_bigtable_cluster_has_the_state_that_the_provider_plans() {
    let stored =
        json!({"cluster.#": "1", "cluster.0.cluster_id": "a", "cluster.0.zone": "us-east1-b"});
    let instance = settled("google_bigtable_instance", 0, stored);
    assert_eq!(instance["cluster"][0]["state"], "READY");
}
