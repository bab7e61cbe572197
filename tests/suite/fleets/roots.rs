//! Which backend a root module has, and what is said of one that is not reached.

use super::{assert_one, files, findings, old_state, rows};
use crate::support::*;

const CHECK: &str = "upgrade . --check --format json";
const S3: &str = "bucket = \"states\"\nkey = \"app.tfstate\"";

fn declare(folder: &Folder, root: &str, backend: &str, settings: &str) {
    let block = format!("terraform {{\nbackend \"{backend}\" {{\n{settings}\n}}\n}}\n");
    folder.write(&format!("{root}/main.tf"), block);
}

fn initialize(folder: &Folder, root: &str, backend: &str, config: Json) {
    let saved =
        json!({"version": 3, "backend": {"type": backend, "config": config, "hash": u64::MAX}});
    let path = format!("{root}/.terraform/terraform.tfstate");
    folder.write(&path, saved.to_string());
}

#[test]
fn a_remote_root_has_a_row_and_the_other_states_are_still_done() {
    let folder = Folder::new();
    declare(
        &folder,
        "a",
        "s3",
        &format!("{S3}\nsecret_key = \"hunter2\""),
    );
    folder.write("b/terraform.tfstate", old_state());
    let run = folder.statemig("upgrade . --format json").exits(1);
    assert_eq!(
        rows(&run),
        ["./a not-reached", "./b/terraform.tfstate upgraded"]
    );
    assert_one(
        &run,
        "not-reached",
        &["s3://states/app.tfstate", "--remote"],
    );
    assert!(!format!("{run:?}").contains("hunter2"));
    for command in ["upgrade . --check", "upgrade a", "validate .", "restore ."] {
        folder.statemig(command).exits(1).says("add --remote");
    }
}

#[test]
fn each_backend_names_its_place_as_terraform_does() {
    for (backend, config, place) in [
        (
            "gcs",
            json!({"bucket": "b", "prefix": "/x/"}),
            "gs://b/x/default.tfstate",
        ),
        (
            "gcs",
            json!({"bucket": "b", "path": "own", "prefix": null}),
            "gs://b/own",
        ),
        (
            "azurerm",
            json!({"storage_account_name": "a", "container_name": "c", "key": "k"}),
            "azurerm://a/c/k",
        ),
        (
            "consul",
            json!({"address": "https://c:8501", "path": "p"}),
            "consul://c:8501/p",
        ),
        (
            "http",
            json!({"address": "https://u:hunter2@h/s"}),
            "https://u:***@h/s",
        ),
    ] {
        let folder = Folder::new();
        initialize(&folder, "a", backend, config);
        assert_one(&folder.statemig(CHECK).exits(1), "not-reached", &[place]);
    }
}

#[test]
fn the_remote_section_of_terraform_0_8_is_a_backend() {
    let folder = Folder::new();
    let config = json!({"storage_account_name": "a", "container_name": "c", "key": "k"});
    let cached = json!({"version": 1, "remote": {"type": "azure", "config": config}});
    folder.write("a/.terraform/terraform.tfstate", cached.to_string());
    let run = folder.statemig(CHECK).exits(1);
    assert_one(&run, "not-reached", &["azurerm://a/c/k"]);
}

#[test]
fn a_local_backend_needs_no_flag_wherever_its_states_are() {
    let folder = Folder::new();
    let settings = "path = \"../../kept/app.json\"\nworkspace_dir = \"./spaces\"";
    declare(&folder, "roots/app", "local", settings);
    folder.write("kept/app.json", old_state());
    folder.write("roots/app/spaces/prod/terraform.tfstate", old_state());
    let run = folder
        .statemig("upgrade roots roots/app --format json")
        .exits(0);
    let expected = [
        "roots/app/../../kept/app.json upgraded",
        "roots/app/spaces/prod/terraform.tfstate upgraded",
    ];
    assert_eq!(rows(&run), expected);
    for file in files(&run) {
        let configuration = file["configuration"].as_str().unwrap();
        assert_eq!(configuration.replace('\\', "/"), "roots/app");
    }
    folder.statemig("restore roots").exits(0);
    assert_eq!(folder.read("kept/app.json"), old_state());

    folder.statemig("upgrade roots --out copies").exits(0);
    assert!(folder.path("copies/app/default.tfstate").exists());
}

#[test]
fn what_terraform_last_used_comes_before_the_block() {
    let folder = Folder::new();
    declare(&folder, "a", "local", "path = \"declared.json\"");
    initialize(&folder, "a", "local", json!({"path": "used.json"}));
    folder.write("a/declared.json", old_state());
    folder.write("a/used.json", old_state());
    let run = folder.statemig(CHECK).exits(2);
    assert_eq!(rows(&run), ["./a/used.json pending"]);
    assert_one(&run, "backend-differs", &["used.json", "declared.json"]);

    let run = folder.statemig(&format!("{CHECK} --backend-config path=declared.json"));
    assert_eq!(rows(&run), ["./a/declared.json pending"]);
    assert_eq!(findings(&run, "backend-differs"), [""; 0]);

    declare(&folder, "a", "s3", S3);
    let run = folder.statemig(&format!("{CHECK} --remote")).exits(1);
    assert_one(&run, "not-reached", &["type local", "declares s3"]);
}

#[test]
fn another_lock_table_in_the_block_is_a_warning() {
    let folder = Folder::new();
    declare(
        &folder,
        "a",
        "s3",
        &format!("{S3}\ndynamodb_table = \"new\""),
    );
    let config = json!({"bucket": "states", "key": "app.tfstate", "lock_table": "old"});
    initialize(&folder, "a", "s3", config);
    let run = folder.statemig(CHECK).exits(1);
    assert_one(&run, "backend-differs", &["table old", "table new"]);
}

#[test]
fn a_partial_configuration_is_completed_by_backend_config() {
    let folder = Folder::new();
    declare(&folder, "a", "s3", "key = \"app.tfstate\"");
    let run = folder.statemig(CHECK).exits(1);
    assert_one(&run, "not-reached", &["`bucket` is not known"]);

    let text = "# Shared\r\nbucket = \"filed\"\r\nendpoints = { s3 = \"x\" }\r\n";
    folder.write("backend.hcl", format!("\u{feff}{text}"));
    for (flags, place) in [
        ("--backend-config backend.hcl", "s3://filed/app.tfstate"),
        (
            "--backend-config backend.hcl --backend-config bucket=typed",
            "s3://typed/app.tfstate",
        ),
    ] {
        let run = folder.statemig(&format!("{CHECK} {flags}")).exits(1);
        assert_one(&run, "not-reached", &[place]);
    }
}

#[test]
fn a_backend_config_that_is_of_no_use_stops_the_run_and_shows_no_value() {
    let folder = Folder::with(&old_state());
    declare(&folder, "a", "s3", S3);
    folder.write("bad.hcl", "bucket = \"b\"\ntoken = hunter2\n");
    for (argument, why) in [
        ("dynamo_table=hunter2", "has the setting `dynamo_table`"),
        ("password=hunter2", "has the setting `password`"),
        ("endpoints={hunter2", "does not parse"),
        ("bad.hcl", "line 2"),
        ("missing.hcl", "cannot read the file"),
    ] {
        for command in ["upgrade", "validate", "restore"] {
            let run = folder.statemig(&format!("{command} . --backend-config {argument}"));
            assert!(!format!("{run:?}").contains("hunter2"), "{run:?}");
            run.exits(1).says(why);
        }
    }
    assert_eq!(folder.state(), old_state());
}

#[test]
fn a_root_that_cannot_be_reached_says_why_even_with_remote() {
    for (file, content, why) in [
        (
            "main.tf",
            "terraform {\ncloud {\n}\n}",
            "terraform state pull",
        ),
        (
            "main.tf",
            "terraform {\nbackend \"pg\" {}\n}",
            "the pg backend",
        ),
        (
            "main.tf",
            "terraform {\nbackend \"etcdv3\" {}\n}",
            "declare another",
        ),
        (
            "main.tf",
            "terraform {\nbackend \"s3\" {\n",
            "may declare a backend",
        ),
        (
            "main.tf",
            "terraform {\nbackend \"local\" {\npath = var.x\n}\n}",
            "`path`",
        ),
        (
            "main.tf.json",
            r#"{"terraform": {"backend": {"remote": {}}}}"#,
            "the remote backend",
        ),
        (
            ".terraform/terraform.tfstate",
            "{\"backend\":",
            "is damaged",
        ),
        ("terragrunt.hcl", "", "terragrunt init"),
        ("terraform.tfvars", "terragrunt = {\n}", "terragrunt init"),
    ] {
        let folder = Folder::new();
        folder.write(&format!("a/{file}"), content);
        let run = folder.statemig(&format!("{CHECK} --remote")).exits(1);
        assert_eq!(rows(&run), ["./a not-reached"], "{content}");
        assert_one(&run, "not-reached", &[why]);
    }
}

#[test]
fn of_terragrunt_s_cache_only_the_module_that_ran_is_a_root() {
    const CACHE: &str = "live/app/.terragrunt-cache/x/y";
    let folder = Folder::new();
    folder.write("live/terragrunt.hcl", "");
    folder.write("live/app/terragrunt.hcl", "");
    declare(&folder, &format!("{CACHE}/app"), "s3", "");
    declare(&folder, &format!("{CACHE}/unused"), "s3", "");
    let config = json!({"bucket": "states", "key": "app.tfstate"});
    initialize(&folder, &format!("{CACHE}/app"), "s3", config);
    let run = folder.statemig(CHECK).exits(1);
    assert_eq!(rows(&run), [format!("./{CACHE}/app not-reached")]);
    assert_one(&run, "not-reached", &["s3://states/app.tfstate"]);
}

#[test]
fn the_empty_backend_block_of_a_child_module_makes_no_root() {
    let folder = Folder::with(&old_state());
    folder.write("main.tf", "module \"m\" {\nsource = \"./child\"\n}\n");
    declare(&folder, "child", "s3", "");
    assert_eq!(
        rows(&folder.statemig(CHECK)),
        ["./terraform.tfstate pending"]
    );
    declare(&folder, "child", "s3", S3);
    assert_eq!(rows(&folder.statemig(CHECK))[0], "./child not-reached");
}

#[test]
fn a_state_that_two_roots_name_is_done_once_with_a_warning() {
    let folder = Folder::new();
    for root in ["a", "b"] {
        declare(&folder, root, "local", "path = \"../common.tfstate\"");
    }
    folder.write("common.tfstate", old_state());
    let run = folder.statemig("upgrade . --format json").exits(0);
    assert_eq!(rows(&run), ["./common.tfstate upgraded"]);
    assert_one(&run, "backend-differs", &["./a and ./b"]);
    assert!(files(&run)[0]["configuration"].is_null());
}

#[test]
fn a_root_with_no_state_is_a_warning_that_fail_on_counts() {
    let folder = Folder::new();
    declare(&folder, "a", "local", "path = \"none.json\"");
    folder.statemig(CHECK).exits(1).says("none.json");

    folder.write("b/terraform.tfstate", old_state());
    let run = folder.statemig("upgrade . --format json").exits(0);
    assert_eq!(rows(&run)[0], "./a skipped");
    assert_one(&run, "passed-over", &["none.json"]);
    folder.statemig(CHECK).exits(0);
    folder.statemig("upgrade . --fail-on warning").exits(2);
    folder.statemig("upgrade b --fail-on warning").exits(0);
}
