//! States that read one another through `terraform_remote_state`.

use super::{assert_one, findings, old_state};
use crate::support::*;

const DRY_RUN: &str = "upgrade . --dry-run --format json";

/// A state that reads those of these folders, as Terraform 0.11.14 stores that.
fn reader_of(sources: &[&str], outputs: &Json) -> Vec<u8> {
    let mut resources = json!({});
    for source in sources {
        let mut attributes = json!({
            "id": "2019", "backend": "local", "environment": "default", "workspace": "default",
            "config.#": "1", "config.4201648176.path": format!("../{source}/terraform.tfstate"),
        });
        for (name, value) in outputs.as_object().unwrap() {
            attributes[name] = value.clone();
        }
        resources[format!("data.terraform_remote_state.{source}")] = entry(0, attributes);
    }
    legacy(resources)
}

fn fleet(outputs: &Json) -> Folder {
    let folder = Folder::new();
    folder.write("alone/terraform.tfstate", old_state());
    folder.write("net/terraform.tfstate", old_state());
    folder.write("db/terraform.tfstate", reader_of(&["net"], &json!({})));
    folder.write("web/terraform.tfstate", reader_of(&["db", "net"], outputs));
    folder
}

fn order(run: &Run) -> String {
    let notes = findings(run, "reads-state");
    let note = notes.iter().find(|note| note.contains("safe order"));
    let steps = note.unwrap().rsplit_once(": ").unwrap().1;
    steps.replace("/terraform.tfstate", "")
}

#[test]
fn readers_come_first_before_and_after_the_upgrade() {
    let folder = fleet(&json!({"name": "web", "zones.#": "1", "zones.0": "a"}));
    for command in [DRY_RUN, "upgrade . --format json", DRY_RUN] {
        let run = folder.statemig(command).exits(0);
        assert_eq!(order(&run), "(1) ./web; (2) ./db; (3) ./net");
        let expected = "./db/terraform.tfstate: it reads the outputs of ./net/terraform.tfstate";
        assert_eq!(findings(&run, "reads-state")[0], expected);
        assert_eq!(findings(&run, "reader-at-risk"), [""; 0]);
    }
}

#[test]
fn states_that_read_one_another_share_a_step() {
    let folder = fleet(&json!({}));
    folder.write("net/terraform.tfstate", reader_of(&["db"], &json!({})));
    let run = folder.statemig(DRY_RUN).exits(0);
    assert_eq!(order(&run), "(1) ./web; (2) ./db, ./net");
}

#[test]
fn a_boolean_or_a_number_is_a_warning_while_its_reader_is_old() {
    let outputs = json!({"enabled": "1", "name": "x", "sizes.%": "1", "sizes.disk": "8675309"});
    let folder = fleet(&outputs);
    let run = folder.statemig("upgrade net web --dry-run --format json");
    let words = ["net/terraform.tfstate: web/", "(enabled, sizes)"];
    assert_one(&run, "reader-at-risk", &words);
    assert!(!findings(&run, "reader-at-risk")[0].contains("8675309"));
    // The settings of a state that is not in the run are stored values like any other.
    assert!(findings(&run, "reads-state")[0].contains("a state that is not in this run"));

    let run = folder.statemig("upgrade net web --format json").exits(0);
    assert_eq!(findings(&run, "reader-at-risk"), [""; 0]);
    assert!(findings(&run, "reads-state")[1].contains("(enabled, sizes)"));
}

#[test]
fn a_reader_before_0_11_14_is_a_warning_and_its_workspace_is_followed() {
    let attributes = json!({
        "id": "2017", "backend": "local", "environment": "prod",
        "config.%": "1", "config.workspace_dir": "../net/terraform.tfstate.d",
    });
    let reader = legacy(json!({"data.terraform_remote_state.net": entry(0, attributes)}));
    let folder = Folder::new();
    folder.write("net/terraform.tfstate", old_state());
    folder.write(
        "net/terraform.tfstate.d/prod/terraform.tfstate",
        old_state(),
    );
    folder.write(
        "web/terraform.tfstate",
        String::from_utf8(reader)
            .unwrap()
            .replace("0.11.14", "0.11.7"),
    );
    let run = folder.statemig(DRY_RUN).exits(0);
    let words = [
        "prod/terraform.tfstate: ./web/",
        "cannot read an upgraded state",
    ];
    assert_one(&run, "reader-at-risk", &words);
}

#[test]
fn the_reader_that_terraform_wrote_is_understood() {
    let folder = Folder::with(&testdata(BOOTSTRAP));
    folder.write("upstream/upstream.tfstate", old_state());
    let run = folder.statemig(&format!("{DRY_RUN} {BOOTSTRAP_RENAMES}"));
    assert_eq!(order(&run), "(1) .; (2) ./upstream/upstream.tfstate");
}
