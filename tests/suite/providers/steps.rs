//! The steps that have no vector, since no release can run them without its API, or ever had to.

use statemig::Code;

use super::*;

#[test]
fn types_that_never_had_version_0_only_change_their_number() {
    for resource_type in [
        "digitalocean_kubernetes_cluster",
        "digitalocean_kubernetes_node_pool",
        "github_repository_autolink_reference",
        "grafana_k6_load_test",
        "grafana_k6_project",
        "grafana_k6_project_limits",
        "vault_cert_auth_backend_role",
        "vault_gcp_auth_backend_role",
        "vault_generic_endpoint",
        "vault_ldap_auth_backend",
        "vault_ldap_auth_backend_group",
        "vault_ldap_auth_backend_user",
    ] {
        let result = upgrade(&state_with(resource_type, 0, json!({"id": "7"})), "");
        let instance = result.instance(&format!("{resource_type}.x"));
        assert_eq!(instance["schema_version"], 1, "{resource_type}");
        assert_eq!(instance["attributes"]["id"], "7", "{resource_type}");
    }
}

#[test]
fn steps_that_only_an_api_can_run_are_deferred() {
    for (resource_type, words) in [
        ("github_branch_protection", "runs the step in the next plan"),
        ("grafana_dashboard", "import it again"),
        ("grafana_data_source", "import it again"),
        ("heroku_addon", "runs the step in the next plan"),
        ("heroku_addon_attachment", "runs the step in the next plan"),
    ] {
        let result = upgrade(&state_with(resource_type, 0, json!({"id": "7"})), "");
        let instance = result.instance(&format!("{resource_type}.x"));
        assert_eq!(
            instance["attributes_flat"],
            json!({"id": "7"}),
            "{resource_type}"
        );
        assert!(
            result.findings(Code::Deferred)[0].message.contains(words),
            "{resource_type}"
        );
    }
}

#[test]
fn a_stored_uid_becomes_the_id_of_a_grafana_object() {
    let result = upgrade(
        &state_with("grafana_data_source", 0, json!({"id": "7", "uid": "a1b2"})),
        "",
    );
    assert_eq!(result.attributes("grafana_data_source.x")["id"], "a1b2");
}

#[test]
fn the_config_maps_of_a_heroku_addon_merge() {
    let result = upgrade(
        &state_with(
            "heroku_addon",
            1,
            json!({"id": "7", "config.#": "2", "config.0.a": "1", "config.1.b": "2"}),
        ),
        "",
    );
    assert_eq!(
        result.attributes("heroku_addon.x")["config"],
        json!({"a": "1", "b": "2"})
    );
}
