//! The last lines of a report.
#![cfg(unix)]

use crate::support::*;

/// Runs the command of the report's last line, with a `terraform` that only notes how it was called.
#[test]
fn the_next_command_works_when_pasted() {
    let cases = [
        (vec!["terraform.tfstate"], "- plan -out=plan"),
        (
            vec!["it's here/terraform.tfstate"],
            "- -chdir=it's here plan -out=plan",
        ),
        (
            vec!["app/terraform.tfstate.d/dev/terraform.tfstate"],
            "dev -chdir=app plan -out=plan",
        ),
        (vec!["other.tfstate"], "- plan -out=plan"),
        (
            vec!["a/terraform.tfstate", "b/terraform.tfstate"],
            "- plan -out=plan",
        ),
    ];
    for (states, call) in cases {
        let folder = Folder::new();
        for state in &states {
            folder.write(
                state,
                legacy(json!({"null_resource.x": entry(0, json!({"id": "1"}))})),
            );
        }
        let no_op = json!({"address": "null_resource.x", "change": {"actions": ["no-op"]}});
        let plan =
            json!({"format_version": "1.2", "planned_values": {}, "resource_changes": [no_op]});
        let terraform = format!(
            "echo \"${{TF_WORKSPACE:--}} $*\" >>calls; case \"$*\" in *show*) echo '{plan}';; esac"
        );
        folder.script("bin/terraform", &terraform);

        let report = Run::of(folder.command(BINARY, "upgrade").args(&states), b"")
            .exits(0)
            .out;
        let command = report.lines().last().unwrap().trim_start_matches("Next:");
        folder.shell(command).exits(0).says("The plan passes");
        let calls = String::from_utf8(folder.read("calls")).unwrap();
        assert_eq!(calls.lines().nth(1), Some(call), "{command}");
    }
}
