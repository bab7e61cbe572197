//! A block that several instances, calls or states share is edited only where they agree.

use super::*;

const NETWORK: &str = "resource \"google_compute_network\" \"main\" {\n  name = \"n\"\n}\n";
const PIN: &str = "auto_create_subnetworks = false";

#[test]
fn instances_must_agree() {
    for (second, is_pinned) in [("false", true), ("true", false)] {
        let resources = json!({"google_compute_network.main.0": network("false"), "google_compute_network.main.1": network(second)});
        let folder = root_with(resources, NETWORK);
        let outcome = folder.patch(UPGRADE);
        assert_eq!(folder.text("main.tf").contains(PIN), is_pinned);
        if !is_pinned {
            assert_eq!(
                outcome.places("default-changed"),
                ["main.tf:1 google_compute_network.main[0] auto_create_subnetworks"]
            );
        }
    }
}

#[test]
fn the_calls_of_a_module_must_agree() {
    let resources = json!({"a/google_compute_network.main": network("false"), "b/google_compute_network.main": network("true")});
    let folder = root_with(
        resources,
        "module \"a\" { source = \"./m\" }\nmodule \"b\" { source = \"./m\" }\n",
    );
    folder.write("m/main.tf", NETWORK);
    folder
        .patch(UPGRADE)
        .says("default-changed", "do not all have this value");
    assert_eq!(folder.text("m/main.tf"), NETWORK);
}

/// Two roots that call one module.
fn two_roots(second_value: &str, second_lock: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "common/main.tf",
        format!("{NETWORK}resource \"aws_eip\" \"a\" {{ vpc = true }}\n"),
    );
    for (root, value, lock) in [("one", "false", LOCK), ("two", second_value, second_lock)] {
        folder.write(
            &format!("{root}/terraform.tfstate"),
            legacy(json!({"m/google_compute_network.main": network(value)})),
        );
        folder.write(
            &format!("{root}/main.tf"),
            "module \"m\" { source = \"../common\" }\n",
        );
        folder.write(&format!("{root}/.terraform.lock.hcl"), lock);
    }
    folder
}

#[test]
fn a_module_that_roots_share_is_patched_once() {
    let folder = two_roots("false", LOCK);
    folder.patch("upgrade . --format json");
    assert_eq!(folder.text("common/main.tf").matches(PIN).count(), 1);
    assert!(folder.text("common/main.tf").contains("domain = \"vpc\""));
}

#[test]
fn roots_that_differ_in_a_value_still_get_the_other_edits() {
    let folder = two_roots("true", LOCK);
    let outcome = folder.patch("upgrade . --format json");
    assert!(!folder.text("common/main.tf").contains(PIN));
    assert!(folder.text("common/main.tf").contains("domain = \"vpc\""));
    outcome.says("default-changed", "the states that share this module");
}

#[test]
fn roots_on_different_releases_get_no_edit() {
    let folder = two_roots("false", &LOCK.replace("6.46.0", "4.67.0"));
    let outcome = folder.patch("upgrade . --format json");
    assert_eq!(folder.text("edits.patch"), "");
    outcome.says("argument-changed", "the states that share this module");
}

#[test]
fn a_module_outside_the_working_folder_is_not_edited() {
    let folder = two_roots("false", LOCK);
    let mut command = folder.command(BINARY, &format!("{UPGRADE} --patch edits.patch"));
    let outcome = Outcome(
        Run::of(command.current_dir(folder.path("one")), b"")
            .exits(0)
            .json(),
    );
    assert_eq!(folder.text("one/edits.patch"), "");
    outcome.says("default-changed", "outside the working folder");
}

#[test]
fn an_installed_module_is_read_but_not_edited() {
    let folder = root_with(
        json!({"m/google_compute_network.main": network("false")}),
        "module \"m\" { source = \"acme/net/google\" }\n",
    );
    folder.write(
        ".terraform/modules/modules.json",
        r#"{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}"#,
    );
    folder.write(".terraform/modules/m/main.tf", NETWORK);
    let outcome = folder.patch(UPGRADE);
    assert_eq!(folder.text("edits.patch"), "");
    outcome.says("default-changed", "an installed copy");
    assert_eq!(
        outcome.findings("default-changed")[0]["file"],
        ".terraform/modules/m/main.tf"
    );
}

#[test]
fn a_refused_state_gets_no_patch() {
    let folder = root_with(
        json!({"google_compute_network.main": network("false"), "aws_eip.1st": eip()}),
        NETWORK,
    );
    folder
        .statemig("upgrade terraform.tfstate --patch edits.patch")
        .exits(1);
    assert_eq!(folder.text("edits.patch"), "");
}
