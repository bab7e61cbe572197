//! Arguments that became resources of their own.

use super::*;

const DEPLOYMENT: &str = "resource \"aws_api_gateway_deployment\" \"a\" {\n  rest_api_id = var.api\n  stage_name  = \"prod\"\n}\n";

fn deployment() -> Json {
    json!({"aws_api_gateway_deployment.a": entry(0, json!({"id": "d1", "rest_api_id": "r1", "stage_name": "prod"}))})
}

#[test]
fn a_stage_stays_under_management() {
    let folder = root_with(deployment(), DEPLOYMENT);
    let outcome = folder.patch(UPGRADE);
    let expected = r#"resource "aws_api_gateway_deployment" "a" {
  rest_api_id = var.api
}

resource "aws_api_gateway_stage" "a" {
  deployment_id = aws_api_gateway_deployment.a.id
  rest_api_id   = var.api
  stage_name    = "prod"
}

import {
  to = aws_api_gateway_stage.a
  id = "r1/prod"
}
"#;
    assert_eq!(folder.text("main.tf"), expected);
    assert_eq!(
        folder.attribute("aws_api_gateway_stage.a", "id"),
        "ags-r1-prod"
    );
    assert_eq!(
        folder.attribute("aws_api_gateway_stage.a", "deployment_id"),
        "d1"
    );
    outcome.says("leaves-management", "apply that before you plan");
}

#[test]
fn with_no_patch_the_stage_is_only_named() {
    let folder = root_with(deployment(), DEPLOYMENT);
    folder
        .report(UPGRADE)
        .says("leaves-management", "id = \"r1/prod\"");
    assert!(
        !folder
            .text("terraform.tfstate")
            .contains("aws_api_gateway_stage")
    );
}

#[test]
fn a_stage_of_a_state_in_format_4_stays_under_management() {
    let instance = json!({
        "schema_version": 0,
        "attributes": {"id": "d1", "rest_api_id": "r1", "stage_name": "prod"},
    });
    let state = json!({
        "version": 4, "terraform_version": "0.12.31", "serial": 1, "lineage": "l", "outputs": {},
        "resources": [{
            "mode": "managed", "type": "aws_api_gateway_deployment", "name": "a",
            "provider": "provider.aws", "instances": [instance],
        }],
    });
    let folder = root_with(json!({}), DEPLOYMENT);
    folder.write("terraform.tfstate", state.to_string());
    folder.patch(UPGRADE);
    assert_eq!(
        folder.attribute("aws_api_gateway_stage.a", "id"),
        "ags-r1-prod"
    );
}

#[test]
fn an_association_whose_type_is_newer_than_the_handover_stays_under_management() {
    let stored = json!({"id": "/nics/a", "network_security_group_id": "/groups/b"});
    let folder = root_with(
        json!({"azurerm_network_interface.a": entry(0, stored)}),
        "resource \"azurerm_network_interface\" \"a\" {\n  network_security_group_id = var.group\n}\n",
    );
    folder.patch(UPGRADE);
    let (_, association) =
        folder.resource("azurerm_network_interface_security_group_association.a");
    let expected = json!({
        "id": "/nics/a|/groups/b",
        "network_interface_id": "/nics/a",
        "network_security_group_id": "/groups/b",
    });
    assert_eq!(association, expected);
}
