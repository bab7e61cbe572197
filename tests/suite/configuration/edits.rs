//! Arguments that a provider renamed, reshaped or respelled, and what it demands.

use super::*;

#[test]
fn a_moved_argument_takes_its_new_shape() {
    assert_patched(
        json!({}),
        r#"
resource "aws_eip" "a" { vpc = true }
resource "aws_eip" "b" { vpc = var.a || var.b }
resource "aws_iam_instance_profile" "a" { roles = ["${aws_iam_role.a.name}"] }
resource "aws_iam_instance_profile" "b" { roles = var.roles }
resource "aws_network_acl" "a" { subnet_id = var.subnet }
"#,
        r#"
resource "aws_eip" "a" { domain = "vpc" }
resource "aws_eip" "b" { domain = (var.a || var.b) ? "vpc" : "standard" }
resource "aws_iam_instance_profile" "a" { role = aws_iam_role.a.name }
resource "aws_iam_instance_profile" "b" { role = one(var.roles) }
resource "aws_network_acl" "a" { subnet_ids = [var.subnet] }
"#,
    );
}

#[test]
fn arguments_move_into_blocks_and_out_of_them_with_their_comments() {
    assert_patched(
        json!({}),
        r#"
resource "aws_route53_zone" "a" {
  name = "a.example"
  # The private one.
  vpc_id     = aws_vpc.a.id # shared
  vpc_region = "eu-west-1"
}

resource "azurerm_key_vault" "a" {
  name = "a"

  sku {
    name = "Standard"
  }
}

provider "azurerm" {
  features {}
}
"#,
        r#"
resource "aws_route53_zone" "a" {
  name = "a.example"

  vpc {
    # The private one.
    vpc_id     = aws_vpc.a.id # shared
    vpc_region = "eu-west-1"
  }
}

resource "azurerm_key_vault" "a" {
  name = "a"

  sku_name = "standard"
}

provider "azurerm" {
  features {}
}
"#,
    );
}

#[test]
fn blocks_become_values_and_maps_become_blocks() {
    assert_patched(
        json!({}),
        r#"
terraform {
  required_providers {
    docker = { source = "kreuzwerker/docker" }
  }
}

resource "helm_release" "a" {
  name = "a"

  set {
    name  = "replicas"
    value = 2
  }

  # Until it is fixed.
  set {
    name  = "debug"
    value = true
  }
}

resource "docker_volume" "a" {
  labels = { team = var.team }
}

resource "docker_volume" "b" {
  labels = var.labels
}
"#,
        r#"
terraform {
  required_providers {
    docker = { source = "kreuzwerker/docker" }
  }
}

resource "helm_release" "a" {
  name = "a"

  set = [
    {
      name  = "replicas"
      value = 2
    },
    # Until it is fixed.
    {
      name  = "debug"
      value = true
    },
  ]
}

resource "docker_volume" "a" {
  labels {
    label = "team"
    value = var.team
  }
}

resource "docker_volume" "b" {
  dynamic "labels" {
    for_each = var.labels

    content {
      label = labels.key
      value = labels.value
    }
  }
}
"#,
    );
}

#[test]
fn references_follow_a_renamed_attribute() {
    assert_patched(
        json!({}),
        r#"
resource "aws_db_instance" "a" {
  name = "shop"

  lifecycle {
    ignore_changes = [name]
  }
}

output "names" {
  value = [aws_db_instance.a[0].name, aws_db_instance.a.*.name, "${aws_db_instance.a.name}", aws_db_instance.b.name]
}

output "script" {
  value = <<-EOT
    use ${aws_db_instance.a.name}; aws_db_instance.a.name
  EOT
}
"#,
        r#"
resource "aws_db_instance" "a" {
  db_name = "shop"

  lifecycle {
    ignore_changes = [db_name]
  }
}

output "names" {
  value = [aws_db_instance.a[0].db_name, aws_db_instance.a.*.db_name, "${aws_db_instance.a.db_name}", aws_db_instance.b.name]
}

output "script" {
  value = <<-EOT
    use ${aws_db_instance.a.db_name}; aws_db_instance.a.name
  EOT
}
"#,
    );
}

#[test]
fn an_edit_that_is_not_certain_stays_a_finding() {
    let main = r#"
provider "azurerm" {
  features {}
}
variable "allocation" { default = "static" }
resource "aws_iam_instance_profile" "two" { roles = ["a", "b"] }
resource "aws_eip" "both" {
  vpc    = true
  domain = "vpc"
}
resource "azurerm_public_ip" "a" {
  allocation_method = var.allocation
  sku               = "Basic"
}
"#;
    let address = entry(0, json!({"id": "a", "allocation_method": "Static"}));
    let outcome = assert_patched(json!({"azurerm_public_ip.a": address}), main, main);
    let mut places = outcome.places("argument-changed");
    places.sort();
    assert_eq!(
        places,
        [
            "main.tf:11 azurerm_public_ip.a allocation_method",
            "main.tf:5 aws_iam_instance_profile.two roles",
            "main.tf:7 aws_eip.both vpc"
        ]
    );
}

#[test]
fn a_name_becomes_a_reference_to_the_id() {
    let machine = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachines/m";
    let extension = |name: &str| {
        entry(
            0,
            json!({"id": format!("{machine}/extensions/{name}"), "virtual_machine_name": "m", "resource_group_name": "g"}),
        )
    };
    let resources = json!({
        "azurerm_virtual_machine.m": entry(0, json!({"id": machine})),
        "azurerm_virtual_machine_extension.by_reference": extension("a"),
        "azurerm_virtual_machine_extension.by_literal": extension("b"),
        "azurerm_virtual_machine_extension.by_variable": extension("c"),
    });
    let block = |name: &str, machine: &str| {
        format!(
            "resource \"azurerm_virtual_machine_extension\" \"{name}\" {{\n  virtual_machine_name = {machine}\n  resource_group_name  = \"g\"\n}}\n"
        )
    };
    let main = [
        block("by_reference", "azurerm_virtual_machine.m.name"),
        block("by_literal", "\"m\""),
        block("by_variable", "var.m"),
    ];
    let folder = root_with(resources, &main.concat());
    let outcome = folder.patch(UPGRADE);
    let expected = format!(
        "resource \"azurerm_virtual_machine_extension\" \"by_reference\" {{\n  virtual_machine_id = azurerm_virtual_machine.m.id\n}}\n\
         resource \"azurerm_virtual_machine_extension\" \"by_literal\" {{\n  virtual_machine_id = \"{machine}\"\n}}\n{}",
        main[2]
    );
    assert_eq!(folder.text("main.tf"), expected);
    outcome.says("argument-changed", "no sure way to convert its expression");
    assert_eq!(
        folder.text("versions.tf"),
        "provider \"azurerm\" {\n  features {}\n}\n"
    );
}

#[test]
fn each_module_gets_the_sources_that_it_needs() {
    let folder = root_with(
        json!({"m/docker_volume.a": entry(0, json!({"id": "a"}))}),
        "module \"m\" {\n  source = \"./m\"\n}\nresource \"null_resource\" \"a\" {}\n",
    );
    folder.write("m/main.tf", "terraform {\n  required_providers {\n    docker = \">= 2.0\"\n  }\n}\nresource \"docker_volume\" \"a\" {}\n");
    folder.patch(UPGRADE);
    let entry = "    docker = {\n      source  = \"kreuzwerker/docker\"\n      version = \">= 2.0\"\n    }\n";
    assert!(
        folder.text("m/main.tf").contains(entry),
        "{}",
        folder.text("m/main.tf")
    );
    assert!(!folder.path("versions.tf").exists());
}

#[test]
fn a_release_that_is_not_known_gets_a_lower_bound() {
    for (before, after) in [
        (
            "",
            "{\n      source  = \"hashicorp/aws\"\n      version = \">= 6.0\"\n    }",
        ),
        (
            "{ source = \"hashicorp/aws\" }",
            "{ source = \"hashicorp/aws\", version = \">= 6.0\" }",
        ),
        (
            "{\n      source = \"hashicorp/aws\"\n    }",
            "{\n      source  = \"hashicorp/aws\"\n      version = \">= 6.0\"\n    }",
        ),
        (
            "{ version = \">= 2.1, < 6.0\" }",
            "{ source = \"hashicorp/aws\", version = \">= 5.0, < 6.0\" }",
        ),
        ("{ version = \"~> 4.1\" }", "{ version = \"~> 4.1\" }"),
    ] {
        let versions = |entry: &str| {
            format!("terraform {{\n  required_providers {{\n    aws = {entry}\n  }}\n}}\n")
        };
        let folder = Folder::with(&legacy(json!({"aws_eip.a": eip()})));
        folder.write("main.tf", "resource \"aws_eip\" \"a\" { vpc = true }\n");
        if !before.is_empty() {
            folder.write("versions.tf", versions(before));
        }
        folder.patch(UPGRADE);
        assert_eq!(folder.text("versions.tf"), versions(after));
        assert_eq!(
            folder.text("main.tf").contains("domain"),
            after.contains(">= 6.0"),
            "{before}"
        );
    }
}

#[test]
fn an_invalid_output_name_changes_in_step_with_the_state() {
    let mut state: Json = serde_json::from_slice(&legacy(json!({"aws_eip.a": eip()}))).unwrap();
    state["modules"][0]["outputs"] = json!({"alb.dns": {"type": "string", "value": "a.example"}});
    let folder = root_with(
        json!({}),
        "output \"alb.dns\" {\n  value = \"a.example\"\n}\n",
    );
    folder.write("terraform.tfstate", state.to_string());
    folder.patch(UPGRADE);
    assert!(folder.text("main.tf").starts_with("output \"alb_dns\" {"));
    let state: Json = serde_json::from_slice(&folder.state()).unwrap();
    assert_eq!(
        state["outputs"],
        json!({"alb_dns": {"type": "string", "value": "a.example"}})
    );
}

#[test]
fn a_route_to_an_instance_refers_to_its_interface() {
    let instance = json!({"id": "i-1", "primary_network_interface_id": "eni-1"});
    let route = json!({"id": "r", "instance_id": "i-1"});
    let folder = root_with(
        json!({"aws_instance.nat": entry(1, instance), "aws_route.a": entry(0, route)}),
        "resource \"aws_route\" \"a\" {\n  instance_id = aws_instance.nat.id\n}\n",
    );
    folder.patch(UPGRADE);
    assert_eq!(
        folder.attribute("aws_route.a", "network_interface_id"),
        "eni-1"
    );
    let line = "  network_interface_id = aws_instance.nat.primary_network_interface_id\n";
    assert!(folder.text("main.tf").contains(line));
}

#[test]
fn a_function_app_refers_to_the_name_and_key_of_its_account() {
    let account = json!({"id": "s", "name": "files", "primary_access_key": "c2VjcmV0a2V5"});
    let app = json!({"id": "f", "storage_connection_string": "AccountName=files;AccountKey=c2VjcmV0a2V5"});
    let folder = root_with(
        json!({"azurerm_storage_account.a": entry(2, account), "azurerm_function_app.a": entry(0, app)}),
        r#"
resource "azurerm_function_app" "a" {
  storage_connection_string = azurerm_storage_account.a.primary_connection_string
}
"#,
    );
    folder.patch(UPGRADE);
    let lines = "  storage_account_access_key = azurerm_storage_account.a.primary_access_key\n  \
                 storage_account_name       = azurerm_storage_account.a.name\n";
    assert!(
        folder.text("main.tf").contains(lines),
        "{}",
        folder.text("main.tf")
    );
    assert!(!folder.text("edits.patch").contains("c2VjcmV0a2V5"));
}

#[test]
fn an_empty_value_makes_no_block_and_a_name_that_is_a_block_now_moves() {
    let stored = json!({"id": "a", "name": "a", "public_client": "true", "reply_urls.#": "0"});
    let folder = root_with(
        json!({"azuread_application.a": entry(0, stored)}),
        "resource \"azuread_application\" \"a\" {\n  public_client = true\n  reply_urls    = []\n}\n",
    );
    folder.patch(UPGRADE);
    let main = folder.text("main.tf");
    assert!(
        main.contains("  fallback_public_client_enabled = true\n"),
        "{main}"
    );
    assert!(
        !main.contains("web") && !main.contains("reply_urls"),
        "{main}"
    );
}

#[test]
fn an_id_that_is_written_out_in_a_list_follows_the_state() {
    let id = |group| {
        format!("/subscriptions/s/{group}/g/providers/Microsoft.Network/networkInterfaces/n")
    };
    let machine = json!({"id": "m", "network_interface_ids.#": "1", "network_interface_ids.0": id("resourcegroups")});
    let main = |group| {
        format!(
            "resource \"azurerm_virtual_machine\" \"a\" {{\n  network_interface_ids = [\"{}\"]\n}}\n",
            id(group)
        )
    };
    let interface = json!({"id": id("resourcegroups")});
    let folder = root_with(
        json!({"azurerm_network_interface.a": entry(0, interface), "azurerm_virtual_machine.a": entry(0, machine)}),
        &main("resourcegroups"),
    );
    folder.patch(UPGRADE);
    assert!(folder.text("main.tf").contains(&id("resourceGroups")));
    assert_eq!(
        folder.attribute("azurerm_virtual_machine.a", "network_interface_ids"),
        json!([id("resourceGroups")])
    );
}

#[test]
fn a_map_becomes_one_block_only_if_its_entries_can_be_written_as_arguments() {
    let main = |auth: &str| {
        let requirement = "docker = { source = \"kreuzwerker/docker\" }";
        format!(
            "terraform {{\n  required_providers {{\n    {requirement}\n  }}\n}}\n\n\
             resource \"docker_service\" \"a\" {{\n  {auth}\n}}\n"
        )
    };
    assert_patched(
        json!({}),
        &main("auth = { \"server_address\" = var.registry }"),
        &main("auth {\n    server_address = var.registry\n  }"),
    );
    for map in [
        "var.auth",
        "{ (var.key) = 1 }",
        "{ username = \"a\" /* Ours. */ }",
    ] {
        let text = main(&format!("auth = {map}"));
        let outcome = assert_patched(json!({}), &text, &text);
        outcome.says("argument-changed", "write `auth` as blocks");
    }
}
