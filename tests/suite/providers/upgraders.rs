//! Objects on which today's provider would crash, or call its cloud.

use statemig::Code;

use super::*;

#[test]
fn an_application_s_claims_are_never_null() {
    assert_eq!(
        settled("azuread_application", 0, json!({}))["group_membership_claims"],
        ""
    );
    for (stored, claims) in [
        (json!({}), json!([])),
        (json!({"group_membership_claims": "All"}), json!(["All"])),
    ] {
        let result = upgrade_for_today(&state_with("azuread_application", 0, stored), "");
        assert_values(
            result.instance("azuread_application.x"),
            json!({"/schema_version": 1, "/attributes/group_membership_claims": claims, "/attributes/object_id": "x"}),
        );
    }
}

#[test]
fn an_application_s_password_names_its_owner_by_path() {
    for name in ["application_id", "application_object_id"] {
        let password = settled_for_today(
            "azuread_application_password",
            0,
            json!({"id": "a/k", name: "a"}),
        );
        assert_values(
            &password,
            json!({"/id": "a/password/k", "/application_id": "/applications/a"}),
        );
    }
}

#[test]
fn a_trail_keeps_its_id_through_the_provider_s_step() {
    assert_eq!(
        settled("aws_cloudtrail", 0, json!({"id": "audit"}))["arn"],
        "audit"
    );
    assert_eq!(
        settled("aws_cloudtrail", 0, json!({"id": "audit", "arn": "arn:a"}))["arn"],
        "arn:a"
    );
}

#[test]
fn a_zone_skips_the_step_that_calls_azure_only_if_the_state_has_its_group() {
    let id = |group: &str, zones: &str| {
        format!("/subscriptions/s/resourceGroups/{group}/providers/Microsoft.Network/{zones}/a.com")
    };
    let mut resources =
        json!({"azurerm_dns_zone.x": entry(0, json!({"id": id("shop", "dnszones")}))});
    let alone = upgrade_for_today(&legacy(resources.clone()), "");
    assert_eq!(alone.instance("azurerm_dns_zone.x")["schema_version"], 0);

    resources["azurerm_resource_group.x"] = entry(0, json!({"id": "g", "name": "Shop"}));
    assert_values(
        upgrade_for_today(&legacy(resources), "").instance("azurerm_dns_zone.x"),
        json!({"/schema_version": 1, "/attributes/id": id("Shop", "dnsZones")}),
    );
}

#[test]
fn a_helm_release_s_strings_join_its_settings() {
    let stored = json!({
        "status": "deployed", "repository": "", "set.#": "1", "set.7.name": "a", "set.7.value": "1",
        "set_string.#": "1", "set_string.8.name": "b", "set_string.8.value": "2",
    });
    let result = upgrade_for_today(&state_with("helm_release", 0, stored), "");
    assert_values(
        result.attributes("helm_release.x"),
        json!({
            "/set": [{"name": "a", "value": "1", "type": ""}, {"name": "b", "value": "2", "type": "string"}],
            "/set_string": null,
            "/repository": null,
        }),
    );
    let places = result.places(Code::ValueMissing);
    assert!(places.contains(&"helm_release.x set".to_owned()));
    assert!(!places.contains(&"helm_release.x status".to_owned()));
}

#[test]
fn a_cluster_has_the_block_that_the_provider_s_step_takes() {
    let cluster = settled_for_today(
        "azurerm_kubernetes_cluster",
        0,
        json!({"role_based_access_control.#": "0"}),
    );
    assert_values(
        &cluster,
        json!({"/role_based_access_control/0/enabled": false, "/role_based_access_control_enabled": false}),
    );
}

#[test]
fn an_emptied_client_secret_is_taken_only_from_a_known_value() {
    let secret = |expression: &str| {
        let stored = json!({"service_principal.#": "1", "service_principal.7.client_secret": ""});
        let body = format!("service_principal {{\nclient_secret = {expression}\n}}");
        let cluster = settled_beside("azurerm_kubernetes_cluster", 0, stored, &body);
        cluster["service_principal"][0]["client_secret"].clone()
    };
    assert_eq!(secret("\"hunter2hunter2\""), "hunter2hunter2");
    assert_eq!(secret("var.secret"), "");
}

#[test]
fn a_group_with_a_token_has_the_strategy_that_the_provider_s_step_gives() {
    let strategy = |stored| {
        settled_for_today("aws_elasticache_replication_group", 1, stored)["auth_token_update_strategy"].clone()
    };
    assert_eq!(strategy(json!({"auth_token": "hunter2hunter2"})), "ROTATE");
    assert_eq!(strategy(json!({})), Json::Null);
}
