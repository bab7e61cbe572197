//! Plans of configurations that statemig has patched.

use crate::lab::*;
use crate::support::*;

impl Folder {
    /// Upgrades with `--patch`, and applies that with a tool. The files must be as `terraform fmt`
    /// wants them before and after, and a second run must have nothing to do.
    fn upgrade_and_patch(&self, flags: &str, tool: &str) {
        self.engine(TERRAFORM, "fmt -recursive").exits(0);
        self.statemig(&format!(
            "upgrade terraform.tfstate --patch edits.patch {flags}"
        ))
        .exits(0);
        self.shell(tool).exits(0);
        self.engine(TERRAFORM, "fmt -check -diff -recursive")
            .exits(0);
        self.statemig(&format!(
            "upgrade terraform.tfstate --check --patch second.patch {flags}"
        ))
        .exits(0);
        assert!(self.read("second.patch").is_empty());
    }
}

const GIT_APPLY: &str = "git apply edits.patch";
const PATCH: &str = "patch -p1 --batch --fuzz=0 <edits.patch";

/// Takes out what was written for today's provider: its requirements, and the new name of an argument.
const AS_IT_WAS: &str = r#"
rm versions.tf
grep -rl 'domain *= "vpc"' . --include=*.tf | xargs sed -i -E 's/domain *= "vpc"/vpc = true/'
"#;

#[test]
fn aws_webstack_plans_no_change_after_its_patch() {
    let moto = Moto::start();
    for (engine, tool) in [(TERRAFORM, GIT_APPLY), (TOFU, PATCH)] {
        let folder = Folder::estate("aws-webstack", "terraform.tfstate");
        folder.shell(AS_IT_WAS).exits(0);
        folder.upgrade_and_patch("", tool);
        assert_eq!(
            folder.changes(engine, &format!("-var mock_url={}", moto.url)),
            [""; 0],
            "{engine}"
        );
    }
}

#[test]
fn util_bootstrap_keeps_its_certificate_as_it_is_after_its_patch() {
    let folder = Folder::estate("util-bootstrap", "terraform.tfstate");
    folder.shell(r#"rm versions.tf; sed -i 's/^resource "tls_self_signed_cert".*/&\n  key_algorithm = "RSA"/' main.tf"#).exits(0);
    folder.upgrade_and_patch(BOOTSTRAP_RENAMES, GIT_APPLY);
    // The one is tainted, and the other was a string up to 0.11.
    let expected = [
        "delete+create null_resource.smoke_test",
        "update output.priority",
    ];
    assert_eq!(folder.changes(TERRAFORM, ""), expected);
}

#[test]
fn a_stage_that_was_an_argument_plans_no_change_with_no_cloud() {
    let arn = "arn:aws:execute-api:eu-west-1:123456789012:r1/prod";
    let deployment = json!({"id": "d1", "rest_api_id": "r1", "stage_name": "prod", "execution_arn": arn, "variables.%": "1", "variables.a": "b"});
    let folder = Folder::with(&legacy(
        json!({"aws_api_gateway_deployment.a": entry(0, deployment)}),
    ));
    folder.write(
        "main.tf",
        r#"provider "aws" {
  region                      = "eu-west-1"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}

resource "aws_api_gateway_deployment" "a" {
  rest_api_id = "r1"
  stage_name  = "prod"

  variables = {
    a = "b"
  }
}
"#,
    );
    folder.mirror(&["aws-6.46.0"]);
    folder.upgrade_and_patch("", GIT_APPLY);
    assert_eq!(folder.changes(TERRAFORM, ""), [""; 0]);
    folder
        .engine(TERRAFORM, "state list")
        .says("aws_api_gateway_stage.a");
}

#[test]
fn an_object_that_a_module_no_longer_declares_can_be_destroyed() {
    let object = |id| json!({"primary": {"id": id}, "provider": "null.east"});
    let folder = Folder::with(&legacy(
        json!({"m/null_resource.kept": object("1"), "m/null_resource.gone": object("2")}),
    ));
    folder.write(
        "main.tf",
        "provider \"null\" {\n  alias = \"east\"\n}\nmodule \"m\" {\n  source = \"./m\"\n}\n",
    );
    folder.write("m/main.tf", "resource \"null_resource\" \"kept\" {}\n");
    folder.mirror(&["null-3.3.0"]);
    folder.statemig("upgrade terraform.tfstate").exits(0);
    assert_eq!(
        folder.changes(TERRAFORM, ""),
        ["delete module.m.null_resource.gone"]
    );
}

#[test]
fn both_tools_apply_the_patch_to_files_as_people_save_them() {
    const BEFORE: &str = "resource \"aws_eip\" \"a\" {\n  vpc = true\n}\nresource \"aws_db_instance\" \"a\" {\n  password = \"a\"\n  name = \"b\"\n  token = \"c\"\n  port = 1\n}\nprovider \"azurerm\" {}\n";
    let after = BEFORE
        .replace("vpc = true", "domain = \"vpc\"")
        .replace("name", "db_name")
        .replace("{}", "{\n  features {}\n}");
    let variants: [fn(&str) -> String; 3] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().to_owned(),
    ];
    for tool in [GIT_APPLY, PATCH] {
        for (variant, name) in
            variants
                .iter()
                .zip(["main.tf", "my files/m\u{e4}in \"1\".tf", "my files/a b.tf"])
        {
            let folder = Folder::with(&legacy(json!({})));
            folder.write("calls.tf", "module \"m\" { source = \"./my files\" }\n");
            folder.write("my files/empty.tf", "");
            let text = if name == "main.tf" {
                BEFORE
            } else {
                BEFORE.trim_end_matches("provider \"azurerm\" {}\n")
            };
            folder.write(name, variant(text));
            folder
                .statemig("upgrade terraform.tfstate --patch edits.patch")
                .exits(0);
            folder.shell(tool).exits(0);
            let expected = if name == "main.tf" {
                &after
            } else {
                after.split("provider").next().unwrap()
            };
            assert_eq!(
                String::from_utf8(folder.read(name)).unwrap(),
                variant(expected),
                "{tool}"
            );
        }
    }
}

#[test]
fn the_plugin_folder_follows_the_lock_file() {
    let string = json!({"id": "abc", "result": "abc", "length": "3", "lower": "true", "upper": "true", "number": "true", "special": "true"});
    let folder = Folder::with(&legacy(json!({"random_string.a": entry(0, string)})));
    let main = "terraform {\n  required_providers {\n    random = \"2.3.0\"\n  }\n}\nresource \"random_string\" \"a\" {\n  length = 3\n}\n";
    folder.write("main.tf", main);
    folder.mirror(&["random-3.9.0"]);
    folder.write(
        ".terraform.lock.hcl",
        "provider \"registry.terraform.io/hashicorp/random\" {\n  version = \"2.3.0\"\n}\n",
    );
    folder
        .statemig("upgrade terraform.tfstate --plugin-dir mirror --dry-run")
        .exits(0)
        .says("has no hashicorp/random 2.3.0");
    folder.mirror(&["random-2.3.0"]);
    folder
        .statemig("upgrade terraform.tfstate --plugin-dir mirror")
        .exits(0)
        .says("as the lock file says");
    assert_eq!(folder.changes(TERRAFORM, ""), [""; 0]);
}

#[test]
fn getting_started_goes_from_an_old_folder_to_a_clean_plan() {
    let folder = Folder::new();
    let old = ["ca.pem", "main.tf", "terraform.tfstate"]
        .map(|name| (name, testdata(&format!("getting-started/{name}"))));
    for (name, bytes) in &old {
        folder.write(name, bytes);
    }
    folder.mirror(TODAY);
    let terraform = binary(TERRAFORM);
    folder.script(
        "bin/terraform",
        &format!("[ $1 = init ] && set -- \"$@\" -plugin-dir=mirror\nexec {terraform:?} \"$@\""),
    );

    let page = "docs/getting-started.md";
    let [look, upgrade, plan, finish, go_back] = &code_blocks(page, "sh")[..] else {
        panic!("the page has other commands now");
    };
    let refused = folder.shell(look).exits(1);
    assert!(
        refused.out.contains(&code_blocks(page, "text")[0]),
        "{}",
        refused.out
    );
    folder.shell(upgrade).exits(0);
    folder.shell(plan).exits(0).says("No changes.");
    folder.shell(finish).exits(0);
    folder.shell(go_back).exits(0);
    for (name, bytes) in &old {
        assert!(folder.read(name) == *bytes, "{name}");
    }
}

#[test]
fn an_empty_list_that_the_state_lacks_does_not_replace_the_certificate() {
    let folder = Folder::estate("util-bootstrap", "terraform.tfstate");
    let add_list = r#"sed -i 's/^resource "tls_self_signed_cert".*/&\n  uris = []/' main.tf"#;
    folder.shell(add_list).exits(0);
    folder
        .statemig(&format!("upgrade terraform.tfstate {BOOTSTRAP_RENAMES}"))
        .exits(0);
    let changes = folder.changes(TERRAFORM, "");
    assert!(
        !changes.iter().any(|change| change.contains("tls_")),
        "{changes:?}"
    );
}

#[test]
fn a_docker_service_plans_no_change_once_its_maps_are_blocks() {
    let service = json!({
        "id": "abc", "name": "a", "auth.%": "1", "auth.server_address": "registry.example",
        "mode.#": "1", "mode.0.global": "true",
        "task_spec.#": "1", "task_spec.0.container_spec.#": "1",
        "task_spec.0.container_spec.0.image": "nginx",
        "task_spec.0.container_spec.0.isolation": "default",
        "task_spec.0.restart_policy.%": "2", "task_spec.0.restart_policy.condition": "any",
        "task_spec.0.restart_policy.max_attempts": "3",
    });
    let folder = Folder::with(&legacy(json!({"docker_service.a": entry(0, service)})));
    folder.mirror(&["docker-4.2.0"]);
    folder.write(
        "main.tf",
        r#"provider "docker" {
          host                        = "tcp://127.0.0.1:9"
          disable_docker_daemon_check = true
        }

        resource "docker_service" "a" {
          name = "a"

          auth = {
            server_address = "registry.example"
          }

          task_spec {
            container_spec {
              image = "nginx"
            }

            restart_policy = {
              condition    = "any"
              max_attempts = 3
            }
          }
        }
        "#,
    );
    folder.upgrade_and_patch("", GIT_APPLY);
    assert_eq!(folder.changes(TERRAFORM, ""), [""; 0]);
}
