//! Types that are gone.

use super::*;

fn services() -> Json {
    json!({"google_project_services.apis": entry(0, json!({
        "id": "demo", "project": "demo", "disable_on_destroy": "true",
        "services.#": "2", "services.1": "dns.googleapis.com", "services.2": "iam.googleapis.com",
    }))})
}

const DNS: &str = "google_project_service.apis[\"dns.googleapis.com\"]";

#[test]
fn the_patch_converts_both_the_block_and_the_object() {
    let folder = root_with(
        services(),
        "resource \"google_project_services\" \"apis\" {\n  project  = \"demo\"\n  services = var.services\n}\n\
         resource \"null_resource\" \"a\" { depends_on = [google_project_services.apis] }\n",
    );
    assert_eq!(folder.patch(UPGRADE).places("type-gone"), [""; 0]);
    let main = folder.text("main.tf");
    let start = "resource \"google_project_service\" \"apis\" {\n  project  = \"demo\"\n  for_each = toset(var.services)\n  service  = each.value\n";
    assert!(main.starts_with(start), "{main}");
    assert!(
        main.ends_with("depends_on = [google_project_service.apis] }\n"),
        "{main}"
    );
    assert_eq!(folder.attribute(DNS, "id"), "demo/dns.googleapis.com");
    assert_eq!(
        folder.attribute(&DNS.replace("dns", "iam"), "service"),
        "iam.googleapis.com"
    );
}

#[test]
fn a_successor_that_the_configuration_declares_needs_no_flag() {
    let folder = root_with(
        services(),
        "resource \"google_project_service\" \"apis\" {}\n",
    );
    folder.report(UPGRADE);
    assert_eq!(folder.attribute(DNS, "project"), "demo");
}

#[test]
fn the_finding_gives_a_flag_that_converts_an_old_or_a_current_state() {
    let flag = "--rename google_project_services.apis=google_project_service.apis";
    for first in ["--dry-run", ""] {
        let folder = Folder::with(&legacy(services()));
        folder
            .report(&format!("{UPGRADE} {first}"))
            .says("type-gone", flag);
        folder.report(&format!("{UPGRADE} {flag}"));
        assert_eq!(folder.attribute(DNS, "disable_on_destroy"), true);
        folder
            .statemig(&format!("{UPGRADE} {flag} --check"))
            .exits(0);
    }
}

#[test]
fn a_current_state_keeps_its_type_and_so_does_its_block() {
    let main = "resource \"google_project_services\" \"apis\" { services = [] }\n";
    let folder = root_with(services(), main);
    folder.report(UPGRADE);
    let current = folder.state();
    folder.patch(UPGRADE);
    assert_eq!(folder.text("main.tf"), main);
    assert!(folder.state() == current);
}

#[test]
fn a_release_that_still_has_the_type_needs_no_change() {
    let main = "provider \"google\" { version = \"~> 2.18\" }\nresource \"google_project_services\" \"apis\" { services = [] }\n";
    let folder = Folder::with(&legacy(services()));
    folder.write("main.tf", main);
    assert_eq!(folder.patch(UPGRADE).places("type-gone"), [""; 0]);
    assert_eq!(
        folder.attribute("google_project_services.apis", "id"),
        "demo"
    );
}

#[test]
fn a_forgotten_object_is_imported_as_the_successor_that_is_declared() {
    let id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Resources/deployments/a";
    let main = "provider \"azurerm\" {\n  features {}\n}\nresource \"azurerm_resource_group_template_deployment\" \"a\" {}\n";
    let folder = root_with(
        json!({"azurerm_template_deployment.a": entry(0, json!({"id": id}))}),
        main,
    );
    folder
        .report(&format!("{UPGRADE} --dry-run"))
        .says("type-gone", id);
    folder.patch(&format!("{UPGRADE} --forget azurerm_template_deployment.a"));
    let expected = format!(
        "import {{\n  to = azurerm_resource_group_template_deployment.a\n  id = \"{id}\"\n}}\n"
    );
    assert_eq!(folder.text("imports.tf"), expected);
}
