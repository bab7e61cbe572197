//! `--plugin-dir` with real providers.

use statemig::Code;

use crate::lab::*;
use crate::support::*;

const FINISH: &str = "upgrade terraform.tfstate --plugin-dir mirror";

/// Upgrades, checks that a second run has nothing to do, and that `terraform show` reads the result.
fn finish(folder: &Folder, flags: &str) {
    let report = folder.statemig(&format!("{FINISH} {flags}")).exits(0);
    assert!(!report.out.contains("plugin-failed"), "{}", report.out);
    folder
        .statemig(&format!("{FINISH} {flags} --check"))
        .exits(0);
    folder.init(TERRAFORM);
    folder.engine(TERRAFORM, "show -json").exits(0);
}

#[test]
fn the_certificate_is_a_no_op_too() {
    for (state, flags) in [
        ("terraform.tfstate", BOOTSTRAP_RENAMES),
        ("ladder.tfstate", ""),
    ] {
        let folder = Folder::estate("util-bootstrap", state);
        finish(&folder, flags);
        let changes: Vec<_> = folder
            .changes(TERRAFORM, "")
            .into_iter()
            .filter(|change| change != "update output.priority")
            .collect();
        assert_eq!(
            changes,
            ["delete+create null_resource.smoke_test"],
            "{state}"
        );
    }
}

#[test]
fn aws_webstack_can_be_shown_at_once() {
    let moto = Moto::start();
    for state in ["terraform.tfstate", "ladder.tfstate"] {
        let folder = Folder::estate("aws-webstack", state);
        finish(&folder, "");
        assert_eq!(
            folder.changes(TERRAFORM, &format!("-var mock_url={}", moto.url)),
            [""; 0],
            "{state}"
        );
    }
}

#[test]
fn providers_that_we_do_not_bundle_come_out_typed_in_both_protocols() {
    // time speaks protocol 5 and refuses flat input. docker 4.2.0 speaks only 6, and this type of it is not bundled.
    let sleep = json!({"id": "2020-01-01T00:00:00Z", "create_duration": "1s", "triggers.%": "1", "triggers.a.b": "c"});
    let tag = json!({"id": "a.b", "source_image": "a", "target_image": "b", "source_image_id": "sha256:1", "tag_triggers.#": "1", "tag_triggers.12345": "t"});
    let folder = Folder::with(&legacy(
        json!({"time_sleep.x": entry(0, sleep), "docker_tag.x": entry(0, tag)}),
    ));
    folder.mirror(&["time-0.14.0", "docker-4.2.0"]);
    folder.write(
        "main.tf",
        r#"terraform {
          required_providers { docker = { source = "kreuzwerker/docker" } }
        }
        provider "docker" {
          host                        = "tcp://127.0.0.1:9"
          disable_docker_daemon_check = true
        }
        resource "time_sleep" "x" {
          create_duration = "1s"
          triggers        = { "a.b" = "c" }
        }
        resource "docker_tag" "x" {
          source_image = "a"
          target_image = "b"
          tag_triggers = ["t"]
        }"#,
    );
    finish(&folder, "");
    assert!(
        !String::from_utf8(folder.state())
            .unwrap()
            .contains("attributes_flat")
    );
    assert_eq!(folder.changes(TERRAFORM, ""), [""; 0]);
}

fn finished(input: &[u8], releases: &[&str]) -> Upgraded {
    let (folder, mut options) = (Folder::new(), options(""));
    folder.mirror(releases);
    options.plugins = Some(std::sync::Arc::new(
        statemig::plugin::PluginDir::open(
            &folder.path("mirror"),
            std::time::Duration::from_secs(60),
        )
        .unwrap(),
    ));
    upgrade_with(input, &options)
}

#[test]
fn rewrites_that_waited_run_and_a_crash_spoils_only_its_object() {
    let environment = "arn:aws:batch:us-east-1:123456789012:compute-environment/c";
    let input = legacy(json!({
        "aws_batch_job_queue.x": entry(0, json!({"id": "q", "name": "q", "compute_environments.#": "1", "compute_environments.0": environment})),
        "aws_db_instance.x": entry(0, json!({"id": "db", "identifier": "db"})),
        "aws_default_vpc_dhcp_options.x": entry(0, json!({"id": "d", "netbios_name_servers.#": "2", "netbios_name_servers.0": "a", "netbios_name_servers.1": "b"})),
        // Its upgrade needs the provider's settings, and crashes without them.
        "aws_flow_log.crashes": entry(0, json!({"id": "f", "log_group_name": "g"})),
        "aws_flow_log.x": entry(0, json!({"id": "f", "log_destination": "arn:aws:s3:::b"})),
        "aws_network_acl_rule.x": entry(0, json!({"id": "n", "icmp_type": "", "icmp_code": "8"})),
    }));
    let result = finished(&input, &["aws-6.46.0"]);
    assert_eq!(
        result.attributes("aws_batch_job_queue.x")["compute_environment_order"][0]["compute_environment"],
        environment
    );
    assert_eq!(result.attributes("aws_db_instance.x")["id"], "db");
    assert_eq!(
        result.attributes("aws_default_vpc_dhcp_options.x")["netbios_name_servers"],
        "a,b"
    );
    assert_eq!(result.attributes("aws_network_acl_rule.x")["icmp_code"], 8);
    assert_eq!(result.places(Code::PluginFailed), ["aws_flow_log.crashes"]);
    assert_eq!(
        result.attributes("aws_flow_log.crashes")["log_group_name"],
        "g"
    );
}

#[test]
fn attributes_that_the_release_lacks_are_dropped_and_named() {
    let result = finished(
        &testdata("faults/removed-attributes.tfstate"),
        &["aws-6.46.0", "random-3.9.0"],
    );
    for (address, name) in [
        ("aws_instance.web", "network_interface_id"),
        ("random_id.suffix", "b64"),
        ("data.aws_region.here", "current"),
    ] {
        assert_eq!(result.attributes(address).get(name), None);
        let object = result
            .report
            .objects
            .iter()
            .find(|object| object.label() == address)
            .unwrap();
        let change = object
            .steps
            .iter()
            .flat_map(|(_, changes)| changes)
            .find(|change| change.path == name)
            .unwrap();
        assert_eq!(
            (&change.before, &change.after),
            (&Some(statemig::report::Shown::Hidden), &None)
        );
    }
}

#[test]
fn a_packed_mirror_serves_too() {
    let folder = Folder::with(&legacy(
        json!({"null_resource.x": entry(0, json!({"id": "1", "gone": "soon"}))}),
    ));
    let archive = format!(
        "mirror/registry.terraform.io/hashicorp/null/terraform-provider-null_3.3.0_{}.zip",
        platform()
    );
    folder.shell(&format!("mkdir -p $(dirname {archive}); cp {:?} terraform-provider-null_v3.3.0_x5; python3 -m zipfile -c {archive} terraform-provider-null*", binary("null-3.3.0"))).exits(0);
    folder.statemig(FINISH).exits(0).says("- gone");
}
