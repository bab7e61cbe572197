//! Values that a provider renamed or reshaped, with no step of its own.

use statemig::Code;

use super::*;

#[test]
fn a_value_takes_the_name_and_shape_of_its_new_place() {
    let profile = settled_for_today(
        "aws_iam_instance_profile",
        0,
        json!({"roles.#": "1", "roles.7": "web"}),
    );
    assert_values(&profile, json!({"/role": "web", "/roles": ["web"]}));
    let rule = settled_for_today(
        "azurerm_lb_rule",
        0,
        json!({"backend_address_pool_id": "p"}),
    );
    assert_eq!(rule["backend_address_pool_ids"], json!(["p"]));
    let vault = settled_for_today(
        "azurerm_key_vault",
        1,
        json!({"sku.#": "1", "sku.0.name": "standard"}),
    );
    assert_eq!(vault["sku_name"], "standard");
    let address = settled_for_today(
        "azurerm_public_ip",
        0,
        json!({"public_ip_address_allocation": "static"}),
    );
    assert_eq!(address["allocation_method"], "Static");

    let machine = format!("{GROUP}/providers/Microsoft.Compute/virtualMachines/m");
    let extension = settled_for_today(
        "azurerm_virtual_machine_extension",
        0,
        json!({"id": format!("{machine}/extensions/e")}),
    );
    assert_eq!(extension["virtual_machine_id"], machine);

    // Even the handover release no longer has these names.
    let role = settled(
        "vault_kubernetes_auth_backend_role",
        0,
        json!({"policies.#": "1", "policies.0": "read", "ttl": "60"}),
    );
    assert_values(
        &role,
        json!({"/token_policies": ["read"], "/token_ttl": 60}),
    );
}

#[test]
fn a_set_of_several_has_no_order_so_it_is_left_with_a_finding() {
    let stored = json!({"placement_strategy.#": "2", "placement_strategy.1.type": "spread", "placement_strategy.2.type": "binpack"});
    let result = upgrade_for_today(&state_with("aws_ecs_service", 0, stored), "");
    assert_eq!(
        result.attributes("aws_ecs_service.x")["ordered_placement_strategy"],
        json!([])
    );
    assert!(
        result
            .places(Code::ValueMissing)
            .contains(&"aws_ecs_service.x ordered_placement_strategy".to_owned())
    );
}

#[test]
fn docker_networks_become_blocks_once_the_release_is_known() {
    let stored = json!({"networks.#": "1", "networks.7": "shop", "network_alias.#": "1", "network_alias.8": "web"});
    assert_eq!(
        settled("docker_container", 1, stored.clone())["networks_advanced"],
        json!([])
    );
    let container = settled_for_today("docker_container", 1, stored);
    assert_eq!(
        container["networks_advanced"],
        json!([{"name": "shop", "aliases": ["web"]}])
    );

    let stored = json!({
        "labels.%": "1", "labels.team": "shop", "task_spec.#": "1", "task_spec.0.networks.#": "1", "task_spec.0.networks.7": "shop",
    });
    assert_values(
        &settled_for_today("docker_service", 0, stored),
        json!({"/labels": [{"label": "team", "value": "shop"}], "/task_spec/0/networks_advanced": [{"name": "shop"}]}),
    );
}

#[test]
fn a_controller_s_template_gets_a_spec_and_the_selector_s_labels() {
    let result = upgrade_for_today(&testdata("clouds/kubernetes/terraform.tfstate"), "");
    let template =
        &result.attributes("kubernetes_replication_controller.web")["spec"][0]["template"][0];
    // The provider's own step wants the limits as a block, and drops a map.
    assert_values(
        template,
        json!({
            "/metadata/0/labels": {"app": "web"},
            "/spec/0/container/0/resources/0/limits": [{"cpu": "250m", "memory": "256Mi"}],
            "/spec/0/volume/0/config_map/0/default_mode": "0744",
        }),
    );
}

#[test]
fn a_mode_that_is_in_octal_already_stays() {
    for (stored, expected) in [
        ("420", "0644"),
        ("0420", "0420"),
        ("0000", "0000"),
        ("0", "0644"),
    ] {
        let pod = json!({"spec.#": "1", "spec.0.volume.#": "1", "spec.0.volume.0.secret.#": "1", "spec.0.volume.0.secret.0.default_mode": stored});
        let pod = settled("kubernetes_pod", 0, pod);
        assert_eq!(
            pod["spec"][0]["volume"][0]["secret"][0]["default_mode"], expected,
            "{stored}"
        );
    }
}

#[test]
fn a_stream_s_s3_settings_go_to_its_destination() {
    let stream = |destination: &str| {
        let stored = json!({
            "destination": destination, "s3_configuration.#": "1", "s3_configuration.0.buffer_size": "10",
            "redshift_configuration.#": "1", "redshift_configuration.0.username": "u",
        });
        settled_for_today("aws_kinesis_firehose_delivery_stream", 1, stored)
    };
    assert_values(
        &stream("s3"),
        json!({"/destination": "extended_s3", "/extended_s3_configuration/0/buffering_size": 10}),
    );
    assert_values(
        &stream("redshift"),
        json!({"/destination": "redshift", "/redshift_configuration/0/s3_configuration/0/buffering_size": 10}),
    );
}

#[test]
fn parameters_in_json_become_a_map() {
    let stored = json!({"request_parameters_in_json": r#"{"method.request.path.id": true}"#});
    let method = settled("aws_api_gateway_method", 0, stored);
    assert_eq!(
        method["request_parameters"],
        json!({"method.request.path.id": true})
    );
}

#[test]
fn a_cluster_s_certificate_shows_whether_it_issues_one() {
    for (certificate, is_issued) in [("Y2VydA==", true), ("", false)] {
        let stored = json!({"master_auth.#": "1", "master_auth.0.client_certificate": certificate});
        let cluster = settled("google_container_cluster", 1, stored);
        let block = &cluster["master_auth"][0]["client_certificate_config"];
        assert_eq!(*block, json!([{"issue_client_certificate": is_issued}]));
    }
}

#[test]
fn a_flow_log_s_group_becomes_its_destination() {
    let stored =
        json!({"log_group_name": "flows", "iam_role_arn": "arn:aws:iam::123456789012:role/r"});
    let main = "provider \"aws\" {\n  region = \"eu-west-1\"\n}\n";
    let result = upgrade_for_today(&state_with("aws_flow_log", 0, stored), main);
    assert_eq!(
        result.attributes("aws_flow_log.x")["log_destination"],
        "arn:aws:logs:eu-west-1:123456789012:log-group:flows"
    );
}

#[test]
fn a_function_s_topic_becomes_its_event_trigger() {
    let stored = json!({"trigger_topic": "jobs", "retry_on_failure": "true"});
    let function = settled("google_cloudfunctions_function", 0, stored);
    let expected = json!([{
        "event_type": "google.pubsub.topic.publish", "resource": "jobs", "failure_policy": [{"retry": true}],
    }]);
    assert_eq!(function["event_trigger"], expected);
}

#[test]
fn only_the_logs_that_are_on_become_enabled_logs() {
    let stored = json!({
        "log.#": "2", "log.1.category": "Audit", "log.1.enabled": "true",
        "log.2.category": "Policy", "log.2.enabled": "false",
    });
    let setting = settled_for_today("azurerm_monitor_diagnostic_setting", 0, stored);
    assert_values(
        &setting,
        json!({"/enabled_log/0/category": "Audit", "/enabled_log/1": null}),
    );
}

#[test]
fn an_imported_certificate_gets_back_the_text_that_has_its_digest() {
    // The SHA-1 of "abc", from FIPS 180.
    const DIGEST: &str = "a9993e364706816aba3e25717850c26c9cd0d89d";
    let body = |text: &str| {
        let stored = json!({"certificate_body": DIGEST});
        let certificate = settled_beside(
            "aws_acm_certificate",
            0,
            stored,
            &format!("certificate_body = {text:?}"),
        );
        certificate["certificate_body"].clone()
    };
    assert_eq!(body("abc\n"), "abc\n");
    assert_eq!(body("abd\n"), DIGEST);
}
