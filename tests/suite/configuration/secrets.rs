//! Secrets of the state stay out of the patch, and those of the configuration out of the report.

use super::*;

fn database(password: &str) -> Json {
    entry(
        1,
        json!({"id": "db", "name": "shop", "instance_class": "small", "password": password}),
    )
}

#[test]
fn a_sensitive_value_is_never_pinned() {
    let mut copy = network("true");
    copy["primary"]["attributes"]["description"] = json!("it is hunter2-marker");
    let main = "resource \"aws_db_instance\" \"a\" { instance_class = \"small\" }\nresource \"google_compute_network\" \"main\" { name = \"n\" }\n";
    for flags in ["", "--show-sensitive"] {
        let folder = root_with(
            json!({"aws_db_instance.a": database("hunter2-marker"), "google_compute_network.main": copy}),
            main,
        );
        let outcome = folder.patch(&format!("{UPGRADE} {flags}"));
        assert!(
            !folder.text("edits.patch").contains("marker"),
            "{}",
            folder.text("edits.patch")
        );
        outcome.says("default-changed", "the value may be secret");
    }
}

#[test]
fn a_report_shows_no_free_text_that_the_patch_pins() {
    let mut stored = network("true");
    stored["primary"]["attributes"]["description"] = json!("marker");
    let folder = root_with(
        json!({"google_compute_network.main": stored}),
        "resource \"google_compute_network\" \"main\" { name = \"n\" }\n",
    );
    let report = folder
        .statemig("upgrade terraform.tfstate --dry-run")
        .exits(0)
        .says("description")
        .out;
    assert!(!report.contains("marker"), "{report}");
}

#[test]
fn a_secret_of_the_configuration_is_in_no_report_and_is_no_context() {
    let main = r#"
resource "aws_db_instance" "a" {
  password = "marker-1"

  name = "shop"

  instance_class = "small"
  user_token     = "marker-2"
}
module "private" { source = "git::https://ann:marker-3@example.com/m.git" }
module "broken" { source = "./broken" }
"#;
    let folder = root_with(json!({"aws_db_instance.a": database("")}), main);
    folder.write("broken/main.tf", "password = = \"marker-4\"\n");
    for format in ["text", "diff", "markdown", "json", "plan"] {
        for patch in ["", "--patch edits.patch"] {
            let run = folder
                .statemig(&format!(
                    "upgrade terraform.tfstate --dry-run --format {format} {patch}"
                ))
                .exits(0);
            assert!(
                !format!("{}{}", run.out, run.err).contains("marker"),
                "{run:?}"
            );
        }
    }
    let patch = folder.text("edits.patch");
    assert!(patch.contains("+  db_name = \"shop\""), "{patch}");
    assert!(!patch.contains("marker"), "{patch}");
}
