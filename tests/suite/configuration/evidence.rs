//! What a state gains from its configuration.

use super::*;

fn null_resource(provider: &str) -> Json {
    json!({"primary": {"id": "1"}, "provider": provider})
}

#[test]
fn objects_are_bound_to_the_provider_that_their_module_inherits() {
    let folder = root_with(
        json!({
            "plain/null_resource.a": null_resource(""),
            "plain/inner/null_resource.aliased": null_resource("null.east"),
            "passed/null_resource.a": null_resource("module.passed.provider.null"),
            "own/null_resource.a": null_resource(""),
            "removed/null_resource.a": null_resource("module.removed.provider.null"),
        }),
        r#"
provider "null" { alias = "east" }
module "plain" { source = "./outer" }
module "own" { source = "./own" }
module "passed" {
  source    = "./inner"
  providers = { null = null.east }
}
"#,
    );
    folder.write(
        "outer/main.tf",
        "module \"inner\" { source = \"../inner\" }\n",
    );
    folder.write("inner/main.tf", "");
    folder.write("own/main.tf", "provider \"null\" {}\n");
    folder.report(UPGRADE);
    for (address, provider) in [
        (
            "module.plain.null_resource.a",
            "provider[\"hashicorp/null\"]",
        ),
        (
            "module.plain.module.inner.null_resource.aliased",
            "provider[\"hashicorp/null\"].east",
        ),
        (
            "module.passed.null_resource.a",
            "provider[\"hashicorp/null\"].east",
        ),
        (
            "module.own.null_resource.a",
            "module.own.provider[\"hashicorp/null\"]",
        ),
        // Its own block may have named another account.
        (
            "module.removed.null_resource.a",
            "module.removed.provider[\"hashicorp/null\"]",
        ),
    ] {
        assert_eq!(folder.provider(address), provider, "{address}");
    }
}

#[test]
fn sources_come_from_requirements_and_the_lock_file() {
    let folder = root_with(
        json!({"orchard_tree.a": null_resource(""), "meadow_flower.a": null_resource("")}),
        "terraform {\n  required_providers {\n    orchard = { source = \"acme/orchard\" }\n  }\n}\n",
    );
    folder.write(
        ".terraform.lock.hcl",
        "provider \"registry.opentofu.org/acme/meadow\" {\n  version = \"1.0.0\"\n}\n",
    );
    folder
        .statemig("upgrade terraform.tfstate --no-config")
        .exits(1)
        .says("unknown-provider");
    folder.report(UPGRADE);
    assert_eq!(
        folder.provider("orchard_tree.a"),
        "provider[\"acme/orchard\"]"
    );
    assert_eq!(
        folder.provider("meadow_flower.a"),
        "provider[\"acme/meadow\"]"
    );
}

#[test]
fn the_region_of_the_provider_block_is_evidence_if_it_is_known() {
    let declared = "variable \"region\" { default = \"eu-west-1\" }\n";
    for (file, text, region) in [
        ("a.tf", "", json!("eu-west-1")),
        (
            "terraform.tfvars",
            "region = \"eu-west-2\"",
            json!("eu-west-2"),
        ),
        (
            "z.auto.tfvars.json",
            "{\"region\": \"eu-west-3\"}",
            json!("eu-west-3"),
        ),
        ("other.tfvars", "region = \"eu-west-2\"", json!("eu-west-1")),
        ("terraform.tfvars", "region = = ", Json::Null),
        (
            "override.tf",
            "locals { region = lower(var.region) }",
            Json::Null,
        ),
        (
            "override.tf",
            "variable \"region\" { sensitive = true }",
            Json::Null,
        ),
    ] {
        let main = format!(
            "{declared}locals {{ region = \"${{var.region}}\" }}\nprovider \"aws\" {{ region = local.region }}\n"
        );
        let folder = root_with(json!({"aws_eip.a": eip()}), &main);
        folder.write(file, text);
        folder.report(UPGRADE);
        assert_eq!(
            folder.attribute("aws_eip.a", "region"),
            region,
            "{file}: {text}"
        );
    }
}

#[test]
fn a_module_input_comes_down_to_its_caller() {
    let main = "module \"m\" {\n  source  = \"./m\"\n  regions = { home = \"eu-north-1\" }\n}\n";
    let folder = root_with(json!({"m/aws_eip.a": eip()}), main);
    folder.write(
        "m/main.tf",
        "variable \"regions\" {}\nprovider \"aws\" { region = var.regions[\"home\"] }\n",
    );
    folder.report(UPGRADE);
    assert_eq!(
        folder.attribute("module.m.aws_eip.a", "region"),
        "eu-north-1"
    );
}

#[test]
fn the_state_outranks_the_provider_block() {
    let queue = entry(0, json!({"id": "q", "arn": "arn:aws:sqs:us-east-2:1:q"}));
    let folder = root_with(
        json!({"aws_eip.a": eip(), "aws_sqs_queue.a": queue}),
        "provider \"aws\" { region = \"eu-west-1\" }",
    );
    folder.report(UPGRADE);
    assert_eq!(folder.attribute("aws_eip.a", "region"), "us-east-2");
}

#[test]
fn user_data_gets_its_text_back() {
    // The digest that aws 1.60.0 stored for this text, in the aws-webstack estate.
    let estate: Json = serde_json::from_slice(&testdata(WEBSTACK)).unwrap();
    let digest = &estate["modules"][0]["resources"]["aws_instance.bastion"]["primary"]["attributes"]
        ["user_data"];
    let text = "#!/bin/sh\necho bastion\n";
    for (expression, file, expected) in [
        ("\"#!/bin/sh\\necho bastion\\n\"", "", json!(text)),
        (
            "<<-EOT\n    #!/bin/sh\n    echo bastion\n  EOT",
            "",
            json!(text),
        ),
        (
            "file(\"${path.module}/scripts/boot.sh\")",
            text,
            json!(text),
        ),
        (
            "file(\"${path.module}/scripts/boot.sh\")",
            "edited since",
            digest.clone(),
        ),
    ] {
        let main = format!("resource \"aws_instance\" \"a\" {{\n  user_data = {expression}\n}}\n");
        let folder = root_with(
            json!({"aws_instance.a": entry(1, json!({"id": "i-1", "user_data": digest}))}),
            &main,
        );
        folder.write("scripts/boot.sh", file);
        folder.report(UPGRADE);
        assert_eq!(
            folder.attribute("aws_instance.a", "user_data"),
            expected,
            "{expression}"
        );
    }
}

/// Each text is what `terraform console` of 1.15.5 gives for the heredoc.
#[test]
fn a_heredoc_has_the_text_that_terraform_gives_it() {
    use sha1::{Digest, Sha1};
    for (heredoc, text) in [
        (
            "<<-EOT\n\t\t#!/bin/sh\n\t\t\techo a\n\tEOT",
            "#!/bin/sh\n\techo a\n",
        ),
        (
            "<<-EOT\n    #!/bin/sh\n\n  \n    echo a\n  EOT",
            "#!/bin/sh\n\n  \necho a\n",
        ),
        (
            "<<EOT\n#!/bin/sh\nEOTX\necho EOT\nEOT",
            "#!/bin/sh\nEOTX\necho EOT\n",
        ),
        (
            "<<-EOT\n    #!/bin/sh\n  ${\"x\"}\n    b\n  EOT",
            "  #!/bin/sh\nx\n  b\n",
        ),
        (
            "<<-EOT\r\n    #!/bin/sh\r\n    echo a\r\n  EOT",
            "#!/bin/sh\r\necho a\r\n",
        ),
    ] {
        let digest = Sha1::digest(text);
        let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let main = format!("resource \"aws_instance\" \"a\" {{\n  user_data = {heredoc}\n}}\n");
        let instance = entry(1, json!({"id": "i-1", "user_data": digest}));
        let folder = root_with(json!({"aws_instance.a": instance}), &main);
        folder.report(UPGRADE);
        assert_eq!(folder.attribute("aws_instance.a", "user_data"), text);
    }
}

#[test]
fn a_path_from_path_module_becomes_relative() {
    let file = |path: &str| entry(0, json!({"id": "1", "content": "a", "filename": path}));
    let block = "resource \"local_file\" \"a\" {\n  content  = \"a\"\n  filename = \"${path.module}/out/a\"\n}\n";
    let resources = json!({"local_file.a": file("/home/ann/app/out/a"), "m/local_file.a": file("/home/ann/app/.terraform/modules/5d41/out/a")});
    let main = format!("{block}module \"m\" {{ source = \"./modules/m/\" }}\n");
    let folder = root_with(resources, &main);
    folder.write("modules/m/main.tf", block);
    let foreseen = folder.report(&format!("{UPGRADE} --no-config --dry-run"));
    foreseen.says("default-changed", "absolute path");
    assert_eq!(folder.report(UPGRADE).places("default-changed"), [""; 0]);
    assert_eq!(folder.attribute("local_file.a", "filename"), "./out/a");
    assert_eq!(
        folder.attribute("module.m.local_file.a", "filename"),
        "modules/m/out/a"
    );
}

#[test]
fn only_a_state_in_its_usual_place_has_a_configuration() {
    let folder = root_with(json!({"aws_eip.a": eip()}), "provider \"aws\" {}");
    for name in ["terraform.tfstate.d/dev/terraform.tfstate", "copy.tfstate"] {
        folder.write(name, folder.state());
    }
    let configuration = |arguments: &str| {
        folder
            .report(&format!("upgrade {arguments} --dry-run --format json"))
            .0["files"][0]["configuration"]
            .clone()
    };
    assert_eq!(configuration("terraform.tfstate"), ".");
    assert_eq!(
        configuration("terraform.tfstate.d/dev/terraform.tfstate"),
        "."
    );
    assert_eq!(configuration("copy.tfstate"), Json::Null);
    assert_eq!(configuration("copy.tfstate --config ./"), "./");
    assert_eq!(configuration("terraform.tfstate --no-config"), Json::Null);
}

#[test]
fn a_provider_whose_tables_are_old_gets_a_note() {
    let result = upgrade(
        &legacy(json!({"heroku_domain.a": null_resource(""), "aws_eip.a": eip()})),
        "",
    );
    let notes = result.findings(statemig::Code::OldTables);
    assert_eq!(notes.len(), 1);
    assert!(notes[0].message.contains("heroku/heroku"), "{notes:?}");
    assert!(notes[0].message.contains("from 2020"), "{notes:?}");
}
