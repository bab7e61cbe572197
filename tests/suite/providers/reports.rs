//! Faults from public bug reports. Real Terraform plans each of these results with today's provider.

use statemig::{Code, Status};

use super::*;

const SUBSCRIPTION: &str = "/subscriptions/00000000-0000-0000-0000-00000000aaaa";

fn state(name: &str) -> Vec<u8> {
    testdata(&format!("provider-reports/{name}.tfstate"))
}

fn for_today(name: &str) -> Upgraded {
    upgrade_for_today(&state(name), "")
}

/// The flags that the finding about a type that is gone gives.
fn rename_of(name: &str) -> String {
    let result = upgrade(&state(name), "");
    let (flag, value) = &result.findings(Code::TypeGone)[0].flags()[0];
    format!("{flag} {value}")
}

#[test]
fn a_deferred_gateway_association_names_its_gateway() {
    let result = for_today("aws-dx-association-no-id");
    assert_values(
        result.instance("aws_dx_gateway_association.dx"),
        json!({
            "/schema_version": 0,
            "/attributes_flat/associated_gateway_type": "virtualPrivateGateway",
            "/attributes_flat/associated_gateway_id": "vgw-0a0a0a0a",
        }),
    );
    assert_eq!(upgrade(&result.bytes, "").report.status, Status::Current);
}

#[test]
fn one_placement_strategy_has_an_order() {
    let result = for_today("aws-ecs-placement-strategy");
    let (_, _, service) = objects(&result.state)[0];
    assert_eq!(
        service["attributes"]["ordered_placement_strategy"],
        json!([{"field": "memory", "type": "binpack"}])
    );
}

#[test]
fn a_principal_and_its_password_have_today_s_ids() {
    let result = for_today("azuread-sp-password-id");
    assert_eq!(
        result.attributes("azuread_service_principal.ci")["client_id"],
        "00000000-0000-0000-0000-000000000012"
    );
    assert_values(
        result.instance("azuread_service_principal_password.ci"),
        json!({
            "/attributes/service_principal_id": "/servicePrincipals/00000000-0000-0000-0000-000000000010",
            "/sensitive_attributes": [[{"type": "get_attr", "value": "value"}]],
        }),
    );
}

#[test]
fn an_agent_pool_becomes_the_default_node_pool() {
    let result = for_today("azurerm-aks-agent-pool");
    assert_values(
        &result.attributes("azurerm_kubernetes_cluster.aks")["default_node_pool"][0],
        json!({
            "/name": "main", "/node_count": 2, "/vm_size": "Standard_D2_v2", "/os_disk_size_gb": 30, "/max_pods": 110,
            "/type": "VirtualMachineScaleSets", "/os_disk_type": "Managed", "/scale_down_mode": "Delete",
            "/ultra_ssd_enabled": false, "/node_labels": {},
        }),
    );
}

#[test]
fn an_endpoint_s_id_can_be_parsed() {
    let id = format!(
        "{SUBSCRIPTION}/resourceGroups/demo/providers/Microsoft.Network/privateEndpoints/db"
    );
    assert_eq!(
        for_today("azurerm-id-casing").attributes("azurerm_private_endpoint.db")["id"],
        id
    );
}

#[test]
fn a_backup_policy_takes_its_new_type() {
    let result = upgrade(
        &state("azurerm-renamed-type"),
        &rename_of("azurerm-renamed-type"),
    );
    assert_eq!(
        result.attributes("azurerm_backup_policy_vm.daily")["policy_type"],
        "V1"
    );
}

#[test]
fn a_role_has_the_id_that_assignments_refer_to() {
    let result = for_today("azurerm-role-definition-id");
    let all = objects(&result.state);
    let (_, _, role) = all
        .iter()
        .find(|(address, ..)| address.starts_with("azurerm_role_definition."))
        .unwrap();
    let id = format!(
        "{SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/00000000-0000-0000-0000-000000000003"
    );
    assert_eq!(role["attributes"]["role_definition_resource_id"], id);
}

#[test]
fn a_branch_protection_takes_the_type_that_needs_no_api() {
    let result = upgrade(
        &state("github-branch-protection"),
        &rename_of("github-branch-protection"),
    );
    assert_values(
        result.attributes("github_branch_protection_v3.main"),
        json!({
            "/id": "site:master", "/branch": "master", "/enforce_admins": true, "/required_status_checks/0/contexts": ["ci"],
        }),
    );
}

#[test]
fn a_machine_s_only_disk_is_its_boot_disk() {
    let result = for_today("google-instance-disks");
    assert_values(
        result.instance("google_compute_instance.image"),
        json!({
            "/schema_version": 6,
            "/attributes/project": "demo-project",
            "/attributes/boot_disk/0/auto_delete": true,
            "/attributes/boot_disk/0/mode": "READ_WRITE",
            "/attributes/boot_disk/0/source": null,
            "/attributes/boot_disk/0/initialize_params/0/image": "debian-8",
        }),
    );
    assert_values(
        result.attributes("google_compute_instance.named"),
        json!({"/project": "demo-project", "/boot_disk/0/source": "boot"}),
    );
}

#[test]
fn a_helm_release_takes_version_2_once_the_release_is_known() {
    let for_any = upgrade(&state("helm-release-v0"), "");
    assert_eq!(for_any.instance("helm_release.web")["schema_version"], 0);
    assert_eq!(for_any.places(Code::NeedsPlugin), ["helm_release.web"]);

    let result = for_today("helm-release-v0");
    assert_values(
        result.instance("helm_release.web"),
        json!({
            "/schema_version": 2,
            "/attributes/metadata/revision": 1,
            "/attributes/status": "deployed",
            "/attributes/set": [{"name": "replicas", "value": "2", "type": ""}],
            "/attributes/postrender": null,
            "/attributes/resources": null,
            "/sensitive_attributes": [[{"type": "get_attr", "value": "repository_password"}]],
        }),
    );
    assert_eq!(
        result.places(Code::ValueMissing),
        ["helm_release.web status"]
    );
}

#[test]
fn a_vault_authority_is_typed_before_its_provider_sees_it() {
    assert_values(
        for_today("vault-ssh-ca-key-type").instance("vault_ssh_secret_backend_ca.ca"),
        json!({
            "/attributes/backend": "ssh",
            "/attributes/generate_signing_key": true,
            "/attributes/public_key": "ssh-rsa AAAAexample\n",
            "/sensitive_attributes": [[{"type": "get_attr", "value": "private_key"}]],
        }),
    );
}
