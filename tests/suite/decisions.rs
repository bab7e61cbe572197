//! `--rename`, `--forget` and `--provider`.

use statemig::{Code, Rename, Status};

use crate::support::*;

fn object(id: &str, depends_on: &[&str]) -> Json {
    json!({"primary": {"id": id}, "depends_on": depends_on})
}

/// Upgrades, and checks that the same flags find nothing more to do.
fn twice(input: &[u8], flags: &str) -> Upgraded {
    let first = upgrade(input, flags);
    assert_eq!(
        first.report.status,
        Status::Pending,
        "{:#?}",
        first.report.findings
    );
    let second = upgrade(&first.bytes, flags);
    assert_eq!(
        second.report.status,
        Status::Current,
        "{flags}: {:#?}",
        second.report.findings
    );
    first
}

fn needs_everything() -> Vec<u8> {
    legacy(json!({
        "3a/4b/null_resource.1st": {"primary": {"id": "1"}, "provider": "null.${var.it's}"},
        "3a/null_resource.a b; touch pwned": object("2", &["module.4b"]),
        "null_resource.twice": object("3", &[]),
        "null_resource.twice.0": object("4", &[]),
        "orchard_tree.oak": object("5", &[]),
        "null_resource.split.0": {"primary": {"id": "6"}, "provider": "null.east"},
        "null_resource.split.1": {"primary": {"id": "7"}, "provider": "null.west"},
        "azurerm_storage_account.damaged": entry(0, json!({"id": "8", "account_type": "Standard"})),
    }))
}

#[test]
#[cfg(unix)]
fn one_run_lists_every_decision_with_a_flag_to_paste() {
    let folder = Folder::with(&needs_everything());
    let refused = folder.statemig("upgrade terraform.tfstate").exits(1);
    assert!(folder.files().len() == 1 && folder.state() == needs_everything());
    let flags: Vec<_> = refused
        .err
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("--"))
        .collect();
    assert_eq!(flags.len(), 9, "{}", refused.err);

    let command = format!("statemig upgrade terraform.tfstate {}", flags.join(" "));
    folder.shell(&command).exits(0);
    folder.shell(&format!("{command} --check")).exits(0);
    assert_eq!(
        objects(&serde_json::from_slice(&folder.state()).unwrap()).len(),
        7
    );
    assert_eq!(folder.files().len(), 2);
}

#[test]
fn a_refused_dry_run_shows_the_rest_too() {
    Folder::with(&testdata(BOOTSTRAP))
        .statemig("upgrade terraform.tfstate --dry-run")
        .exits(1)
        .says("tls_self_signed_cert.admin")
        .says("--rename module.3scale=");
}

#[test]
fn dependencies_and_providers_follow_a_rename() {
    let input = legacy(json!({
        "null_resource.top": object("1", &["module.a", "null_resource.many.*"]),
        "null_resource.many.0": object("2", &[]),
        "null_resource.many.1": object("3", &[]),
        "a/b/null_resource.deep": {"primary": {"id": "4"}, "provider": "module.a.provider.null"},
    }));
    let flags =
        "--rename module.a=module.x.module.y --rename null_resource.many[1]=null_resource.one";
    // Both from the old state, and from one that is upgraded already.
    for input in [upgrade(&input, "").bytes, input] {
        let result = twice(&input, flags);
        let deep = "module.x.module.y.module.b.null_resource.deep";
        assert_eq!(
            result.instance("null_resource.top")["dependencies"],
            json!([deep, "null_resource.many", "null_resource.one"])
        );
        assert!(
            result
                .provider(deep)
                .starts_with("module.x.module.y.provider[")
        );
    }
}

#[test]
fn renames_name_the_input_in_any_order() {
    let input = legacy(json!({"3a/null_resource.1st": object("1", &[])}));
    let module = "--rename module.3a=module.a";
    for resource in [
        "module.3a.null_resource.1st=module.a.null_resource.x",
        "module.a.null_resource.1st=module.a.null_resource.x",
    ] {
        for flags in [
            format!("{module} --rename {resource}"),
            format!("--rename {resource} {module}"),
        ] {
            assert_eq!(
                twice(&input, &flags).addresses(),
                ["module.a.null_resource.x"]
            );
        }
    }
}

#[test]
fn a_second_run_does_not_touch_what_took_an_old_address() {
    let input = legacy(
        json!({"null_resource.a": object("1", &[]), "null_resource.a.0": object("2", &[]), "null_resource.b": object("3", &[])}),
    );
    let result = twice(
        &input,
        "--forget null_resource.a[0] --rename null_resource.a=null_resource.a[0]",
    );
    assert_eq!(result.attributes("null_resource.a[0]")["id"], "1");
    let result = twice(
        &input,
        "--forget null_resource.a[] --rename null_resource.b=null_resource.c --rename null_resource.a=null_resource.b",
    );
    assert_eq!(
        result.addresses(),
        ["null_resource.b[0]", "null_resource.c"]
    );
}

#[test]
fn a_provider_configuration_can_move_to_the_root() {
    let result = twice(
        &legacy(json!({"m/null_resource.x": object("1", &[])})),
        "--rename module.m.provider.null=provider.null",
    );
    assert!(
        result
            .provider("module.m.null_resource.x")
            .starts_with("provider[")
    );
}

#[test]
fn a_rename_must_match_and_must_not_merge() {
    let input = legacy(
        json!({"null_resource.a": object("1", &[]), "null_resource.b.1": object("2", &[]), "m/null_resource.c": object("3", &[]), "n/null_resource.d": object("4", &[])}),
    );
    for rename in [
        "null_resource.typo=null_resource.z",
        "null_resource.a=null_resource.b",
        "null_resource.a=null_resource.b[1]",
        "module.m=module.n",
        "null_resource.a=terraform_data.a",
    ] {
        let result = upgrade(&input, &format!("--rename {rename}"));
        assert!(
            result.report.status == Status::Refused
                && result.findings(Code::RenameFailed).len() == 1,
            "{rename}"
        );
    }
    for rename in [
        "a.b",
        "a_a.b=a_a.1b",
        "module.a.a_a.b=module.*.a_a.b",
        "a_a.b=data.a_a.b",
        "module.a=a_a.b",
        "provider.aws=provider.aws.${x}",
    ] {
        assert!(rename.parse::<Rename>().is_err(), "{rename}");
    }
}

#[test]
fn forget_takes_patterns_and_is_reported() {
    let input = legacy(json!({
        "null_resource.kept": object("1", &["data.template_file.a"]),
        "data.template_file.a": object("2", &[]),
        "m/data.template_file.b": object("3", &[]),
    }));
    let frees_init = upgrade(&input, "").findings(Code::DataOnlyProvider)[0].command_line();
    assert_eq!(
        frees_init,
        "--forget 'data.template_file.*' --forget 'module.*.data.template_file.*'"
    );
    let result = twice(&input, &frees_init.replace('\'', ""));
    assert_eq!(
        (result.addresses(), result.report.tally.forgotten),
        (vec!["null_resource.kept".into()], 2)
    );
    assert_eq!(
        result.instance("null_resource.kept").get("dependencies"),
        None
    );
    assert_eq!(twice(&input, "--forget module.m").addresses().len(), 2);
}

#[test]
fn other_flags_that_match_nothing_get_a_note() {
    let result = upgrade(
        &testdata("estates/aws-webstack/ladder.tfstate"),
        "--forget a_a.b --provider orchard=acme/orchard",
    );
    assert_eq!(
        (
            result.report.status,
            result.findings(Code::FlagUnmatched).len()
        ),
        (Status::Current, 2)
    );
}

#[test]
fn a_star_in_a_rename_stands_for_each_module() {
    let input = legacy(json!({
        "a/null_resource.1st": object("1", &[]),
        "b/null_resource.1st": object("2", &[]),
        "c/null_resource.other": object("3", &[]),
        "c/3rd/null_resource.deep": object("4", &[]),
    }));
    let result = twice(
        &input,
        "--rename module.*.null_resource.1st=module.*.null_resource.first --rename module.*.module.3rd=module.*.module.third",
    );
    let expected = [
        "module.a.null_resource.first",
        "module.b.null_resource.first",
        "module.c.null_resource.other",
        "module.c.module.third.null_resource.deep",
    ];
    assert_eq!(result.addresses(), expected);

    let unmatched = upgrade(
        &result.bytes,
        "--rename module.*.null_resource.x=module.*.null_resource.y",
    );
    assert_eq!(unmatched.findings(Code::RenameFailed).len(), 1);
}

#[test]
fn an_optional_rename_that_matches_nothing_is_a_note() {
    let mut options = options("");
    options.renames.push(
        "null_resource.x=null_resource.y"
            .parse::<Rename>()
            .unwrap()
            .optional(),
    );
    let result = upgrade_with(
        &legacy(json!({"null_resource.a": object("1", &[])})),
        &options,
    );
    assert_eq!(result.report.status, Status::Pending);
    assert_eq!(result.findings(Code::FlagUnmatched).len(), 1);
}

#[test]
fn each_instance_keeps_its_own_dependencies() {
    let input = legacy(json!({
        "null_resource.many.0": object("1", &["null_resource.a"]),
        "null_resource.many.1": object("2", &["null_resource.b"]),
        "null_resource.a": object("3", &[]),
        "null_resource.b": object("4", &["null_resource.many.*"]),
    }));
    let result = upgrade(&input, "");
    let dependencies = |address| result.instance(address).get("dependencies").cloned();
    assert_eq!(
        dependencies("null_resource.many[0]"),
        Some(json!(["null_resource.a"]))
    );
    // Terraform orders whole resources, so one of these two would close a cycle.
    assert_eq!(
        dependencies("null_resource.b"),
        Some(json!(["null_resource.many"]))
    );
    assert_eq!(dependencies("null_resource.many[1]"), None);
}
