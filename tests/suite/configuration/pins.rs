//! Lines that keep a stored value.

use super::*;

const NETWORK: &str = "resource \"google_compute_network\" \"main\" {\n  name = \"n\"\n}\n";

#[test]
fn a_default_that_would_replace_the_object_is_pinned() {
    let outcome = assert_patched(
        json!({"google_compute_network.main": network("false")}),
        NETWORK,
        r#"
resource "google_compute_network" "main" {
  name = "n"

  auto_create_subnetworks = false
}
"#,
    );
    assert_eq!(outcome.places("default-changed"), [""; 0]);
}

#[test]
fn with_no_patch_the_pin_is_a_finding_with_its_line() {
    let folder = root_with(
        json!({"google_compute_network.main": network("false")}),
        NETWORK,
    );
    let outcome = folder.report(UPGRADE);
    assert_eq!(
        outcome.places("default-changed"),
        ["main.tf:1 google_compute_network.main auto_create_subnetworks"]
    );
    assert_eq!(
        outcome.findings("default-changed")[0]["configuration"],
        "auto_create_subnetworks = false"
    );
    outcome.says("default-changed", "replaces the object");
}

#[test]
fn with_no_configuration_the_finding_has_a_condition() {
    let folder = root_with(
        json!({"google_compute_network.main": network("false"), "aws_eip.a": eip()}),
        NETWORK,
    );
    let outcome = folder.report(&format!("{UPGRADE} --no-config"));
    outcome.says("default-changed", "unless the configuration sets it");
    outcome.says("argument-changed", "set `domain` in its place");
}

#[test]
fn nothing_is_said_where_the_default_cannot_bite() {
    for (stored, line) in [
        ("true", ""),
        ("false", "auto_create_subnetworks = var.unknown"),
        (
            "false",
            "lifecycle {\n ignore_changes = [auto_create_subnetworks]\n}",
        ),
        ("false", "lifecycle {\n ignore_changes = all\n}"),
    ] {
        let main =
            format!("resource \"google_compute_network\" \"main\" {{\n{line}\nname = \"n\"\n}}\n");
        let outcome = assert_patched(
            json!({"google_compute_network.main": network(stored)}),
            &main,
            &main,
        );
        assert_eq!(outcome.places("default-changed"), [""; 0], "{line}");
    }
}

#[test]
fn an_override_file_or_json_counts_but_is_not_edited() {
    let folder = root_with(
        json!({"google_compute_network.main": network("false"), "google_compute_network.json": network("false")}),
        NETWORK,
    );
    folder.write(
        "a_override.tf",
        "resource \"google_compute_network\" \"main\" {\n  auto_create_subnetworks = false\n}\n",
    );
    folder.write(
        "more.tf.json",
        "{\"resource\": {\"google_compute_network\": {\n\"json\": {\"name\": \"n\"}}}}",
    );
    let outcome = folder.patch(UPGRADE);
    assert_eq!(folder.text("edits.patch"), "");
    assert_eq!(
        outcome.places("default-changed"),
        ["more.tf.json:2 google_compute_network.json auto_create_subnetworks"]
    );
    outcome.says("default-changed", "because the file is JSON");
}

#[test]
fn the_blocks_of_a_set_are_told_apart_by_their_values() {
    let group = json!({"aws_security_group.a": entry(1, json!({"id": "sg-1"})), "aws_launch_configuration.a": entry(0, json!({
        "id": "lc", "image_id": "ami-1", "instance_type": "t2.micro", "ebs_block_device.#": "2",
        "ebs_block_device.1.device_name": "/dev/b", "ebs_block_device.1.delete_on_termination": "true",
        "ebs_block_device.2.device_name": "/dev/c", "ebs_block_device.2.delete_on_termination": "false",
    }))});
    assert_patched(
        group,
        r#"
resource "aws_launch_configuration" "a" {
  image_id      = "ami-1"
  instance_type = "t2.micro"

  ebs_block_device { device_name = "/dev/c" }
  ebs_block_device { device_name = "/dev/b" }
}
"#,
        r#"
resource "aws_launch_configuration" "a" {
  image_id      = "ami-1"
  instance_type = "t2.micro"

  ebs_block_device {
    device_name = "/dev/c"

    delete_on_termination = false
  }
  ebs_block_device { device_name = "/dev/b" }
}
"#,
    );
}

#[test]
fn text_from_the_state_stays_text() {
    let mut stored = network("true");
    stored["primary"]["attributes"]["description"] = json!("${file(\"x\")} %{ if }\n\"\\ \u{1b}");
    let folder = root_with(json!({"google_compute_network.main": stored}), NETWORK);
    folder.patch(UPGRADE);
    let line = r#"  description = "$${file(\"x\")} %%{ if }\n\"\\ \u001b""#;
    assert!(
        folder.text("main.tf").contains(line),
        "{}",
        folder.text("main.tf")
    );
}

#[test]
fn a_current_state_gets_its_patch_and_keeps_its_bytes() {
    let folder = root_with(
        json!({"google_compute_network.main": network("false")}),
        NETWORK,
    );
    folder.report(&format!("{UPGRADE} --no-config"));
    let current = folder.state();
    folder
        .statemig("upgrade terraform.tfstate --check")
        .exits(0);
    folder
        .statemig("upgrade terraform.tfstate --check --patch edits.patch")
        .exits(2);
    folder.patch(UPGRADE);
    assert!(
        folder
            .text("main.tf")
            .contains("auto_create_subnetworks = false")
    );
    assert!(folder.state() == current);
}

#[test]
fn a_null_that_the_provider_requires_is_a_warning() {
    let folder = Folder::with(&legacy(
        json!({"google_compute_network.main": entry(0, json!({"id": "n", "project": "p"}))}),
    ));
    let outcome = folder.report(UPGRADE);
    assert_eq!(
        outcome.places("value-missing"),
        ["-:null google_compute_network.main name"]
    );
    assert_eq!(outcome.findings("value-missing")[0]["severity"], "warning");
}

#[test]
fn a_null_under_an_argument_that_forces_a_replacement_is_a_warning() {
    let main = "resource \"google_compute_network\" \"main\" {\n  name        = \"n\"\n  description = \"ours\"\n}\n";
    let outcome = root_with(
        json!({"google_compute_network.main": network("true")}),
        main,
    )
    .report(UPGRADE);
    assert_eq!(
        outcome.places("value-missing"),
        ["main.tf:3 google_compute_network.main description"]
    );
    outcome.says("value-missing", "replaces the object");
}
