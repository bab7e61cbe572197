//! The manual's commands that need Terraform.

use crate::lab::*;
use crate::support::*;

/// A folder in which `terraform` finds its providers offline, and `gh` only keeps what it is given.
fn pipeline_folder() -> Folder {
    let folder = Folder::estate("util-bootstrap", "terraform.tfstate");
    folder.script(
        "bin/terraform",
        &format!(
            "[ $1 = init ] && set -- \"$@\" -plugin-dir=mirror\nexec {:?} \"$@\"",
            binary(TERRAFORM)
        ),
    );
    folder.script("bin/gh", "for last; do :; done; cat \"$last\" >>posted");
    folder
}

#[test]
fn the_pipeline_recipe_runs_twice() {
    let (folder, recipe) = (
        pipeline_folder(),
        code_blocks("docs/pipelines.md", "sh").remove(0),
    );
    folder.shell(&recipe).exits(0).says("The plan passes");
    let (posted, state) = (folder.read("posted"), folder.state());
    assert!(posted.starts_with(b"### statemig upgrade"));
    folder.shell(&recipe).exits(0);
    assert!(folder.read("posted") == posted);
    assert!(folder.state() == state);
}

#[test]
fn the_readme_s_example_plans_no_changes_once_it_is_patched() {
    let folder = Folder::example();
    folder.mirror(&["aws-6.46.0"]);
    folder
        .statemig("upgrade terraform.tfstate --patch statemig.patch")
        .exits(0);
    folder.shell("git apply statemig.patch").exits(0);
    let offline = "provider \"aws\" {\n  skip_credentials_validation = true\n  skip_requesting_account_id = true\n}\n";
    folder.write("offline_override.tf", offline);
    assert_eq!(folder.changes(TERRAFORM, ""), [""; 0]);
}

#[test]
fn the_remedy_of_verify_plan_stops_the_replacements_of_the_official_route() {
    let folder = Folder::estate("util-bootstrap", "ladder.tfstate");
    let remedy = "upgrade --plugin-dir .terraform/providers";
    folder.changes(TERRAFORM, "");
    folder
        .statemig("verify-plan plan.json")
        .exits(2)
        .says(remedy);
    folder
        .statemig(&format!("{remedy} terraform.tfstate"))
        .exits(0);
    folder.changes(TERRAFORM, "");
    folder.statemig("verify-plan plan.json").exits(0);
}
