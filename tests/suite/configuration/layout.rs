//! Files as people save them.

use super::*;

const BEFORE: &str = r#"resource "aws_eip" "a" {
  vpc = true # why
  /* a */
  tags = {
    a = "b"
  }
}

// Not ours.
resource "google_compute_network" "main" { # the only one
  name = "n"
}
"#;

const AFTER: &str = r#"resource "aws_eip" "a" {
  domain = "vpc" # why
  /* a */
  tags = {
    a = "b"
  }
}

// Not ours.
resource "google_compute_network" "main" { # the only one
  name = "n"

  auto_create_subnetworks = false
}
"#;

#[test]
fn line_endings_marks_and_tabs_are_kept() {
    let variants: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("  ", "\t"),
        |text| text.trim_end().to_owned(),
    ];
    for variant in variants {
        assert_patched(
            json!({"google_compute_network.main": network("false")}),
            &variant(BEFORE),
            &variant(AFTER),
        );
    }
}

#[test]
fn utf_16_is_evidence_but_is_not_edited() {
    let folder = root_with(json!({"google_compute_network.main": network("false")}), "");
    let bytes: Vec<_> = format!("\u{feff}{BEFORE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    folder.write("main.tf", bytes);
    folder
        .patch(UPGRADE)
        .says("default-changed", "the file is UTF-16");
    assert_eq!(folder.text("edits.patch"), "");
}

#[test]
fn only_a_block_that_was_aligned_is_realigned() {
    assert_patched(
        json!({}),
        r#"
resource "aws_eip" "aligned" {
  vpc  = true # a
  tags = {}   # b
}
resource "aws_eip" "ragged" {
  vpc = true
  instance = "i-1"
}
"#,
        r#"
resource "aws_eip" "aligned" {
  domain = "vpc" # a
  tags   = {}    # b
}
resource "aws_eip" "ragged" {
  domain = "vpc"
  instance = "i-1"
}
"#,
    );
}

#[test]
fn a_heredoc_keeps_its_text_when_its_block_moves() {
    let folder = Folder::with(&legacy(json!({})));
    let main = "resource \"kubernetes_replication_controller\" \"a\" {\n  spec {\n    template {\n      container {\n        args = [<<EOT\n  as it is\nEOT\n        ]\n      }\n    }\n  }\n}\n";
    folder.write("main.tf", main);
    folder.patch(UPGRADE);
    let moved = "      spec {\n        container {\n          args = [<<EOT\n  as it is\nEOT\n          ]\n        }\n      }\n";
    assert!(
        folder.text("main.tf").contains(moved),
        "{}",
        folder.text("main.tf")
    );
}

#[test]
fn comments_survive_where_an_argument_changes_its_shape_or_goes() {
    let requirements = r#"
terraform {
  required_providers {
    docker = { source = "kreuzwerker/docker" }
  }
}
"#;
    let before = r#"
resource "aws_iam_instance_profile" "a" {
  roles = [
    "a", # The only one.
  ]
}

resource "docker_network" "a" {
  name = "a"

  # Above.
  check_duplicate = true # After.

  labels = {
    team = "a" # Who pays.
  }
}

resource "helm_release" "a" {
  set {
    name = "a"
  } # For now.
}
"#;
    let after = r#"
resource "aws_iam_instance_profile" "a" {
  role = one([
    "a", # The only one.
  ])
}

resource "docker_network" "a" {
  name = "a"

  # Above.
  # After.

  dynamic "labels" {
    for_each = {
      team = "a" # Who pays.
    }

    content {
      label = labels.key
      value = labels.value
    }
  }
}

resource "helm_release" "a" {
  set = [
    {
      name = "a"
    }, # For now.
  ]
}
"#;
    assert_patched(
        json!({}),
        &[requirements, before].concat(),
        &[requirements, after].concat(),
    );
}
