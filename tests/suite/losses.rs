//! Every stored value is in the result, or the report names it. A file that is not the state is refused.

use std::assert_matches;
use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use statemig::{Code, Detail, ReadError, Report, Severity, Status};

use crate::support::*;

const UNKNOWN: &str = "74D93920-ED26-11E3-AC10-0800200C9A66";

fn fault(name: &str, flags: &str) -> Upgraded {
    upgrade(&testdata(&format!("faults/{name}.tfstate")), flags)
}

fn refusal(document: &Json) -> ReadError {
    statemig::upgrade(document.to_string().as_bytes(), &options("")).unwrap_err()
}

#[test]
fn what_0_11_pulls_of_an_upgraded_state_is_refused_by_every_command() {
    let folder = Folder::with(&testdata("faults/pulled-again.tfstate"));
    for command in ["upgrade", "upgrade --check", "upgrade --to 3", "validate"] {
        folder
            .statemig(&format!("{command} terraform.tfstate"))
            .exits(1)
            .says("erase every resource");
    }
    let piped = Run::of(&mut folder.command(BINARY, "upgrade -"), &folder.state()).exits(1);
    assert_eq!(piped.out, "");
    assert_eq!(folder.files(), ["terraform.tfstate"]);
}

#[test]
fn an_empty_state_of_0_11_and_a_generated_one_with_resources_are_upgraded() {
    let state = |version: &str, resources: Json| {
        let modules = json!([{"path": ["root"], "resources": resources}]);
        json!({"version": 3, "terraform_version": version, "serial": 1, "modules": modules})
    };
    let generated = state(
        "0.12.31",
        json!({"null_resource.x": entry(0, json!({"id": "1"}))}),
    );
    for document in [state("0.11.14", json!({})), generated] {
        assert_eq!(
            upgrade(document.to_string().as_bytes(), "").report.status,
            Status::Pending
        );
    }
    assert_matches!(
        refusal(&state("0.12.0-beta1", json!({}))),
        ReadError::EmptiedByPull
    );
}

#[test]
fn other_json_with_a_version_is_no_state() {
    for version in 1..=4 {
        for document in [
            json!({"version": version}),
            json!({"version": version, "builds": [{"src": "index.js"}]}),
            json!({"version": version, "serial": 5, "model": "X1"}),
            json!({"version": version, "modules": []}),
        ] {
            assert_matches!(refusal(&document), ReadError::NotAState, "{document}");
        }
    }
    let other_modules = json!({"version": 2, "serial": 1, "modules": [{"name": "app"}]});
    assert_matches!(refusal(&other_modules), ReadError::NotAState);
}

#[test]
fn field_names_count_in_any_case_but_names_and_keys_keep_theirs() {
    assert_eq!(
        fault("field-case", "").attributes("null_resource.x")["id"],
        "1"
    );

    let attributes = json!({"id": "1", "triggers.%": "1", "triggers.Key": "v"});
    let old = json!({"VERSION": 3, "Serial": 4, "Modules": [{
        "Path": ["root"],
        "Outputs": {"Out": {"Sensitive": true, "Type": "string", "Value": "v"}},
        "Resources": {"null_resource.X": {"Primary": {"ID": "1", "Attributes": attributes, "Tainted": true}}},
    }]});
    let result = upgrade(old.to_string().as_bytes(), "");
    assert_eq!(result.state["serial"], 5);
    assert_eq!(
        result.state["outputs"]["Out"],
        json!({"value": "v", "type": "string", "sensitive": true})
    );
    assert_eq!(
        result.attributes("null_resource.X")["triggers"],
        json!({"Key": "v"})
    );
    assert_eq!(result.instance("null_resource.X")["status"], "tainted");

    let marks = json!([[{"type": "get_attr", "value": "triggers"}]]);
    let rewrapped = json!({"Version": 4, "Resources": [{
        "Mode": "managed", "Type": "null_resource", "Name": "X", "Provider": "provider.null",
        "Instances": [{"Index_Key": 2, "Attributes_Flat": attributes, "Sensitive_Attributes": marks}],
    }]});
    let result = upgrade(rewrapped.to_string().as_bytes(), "");
    assert_eq!(
        result.instance("null_resource.X[2]")["sensitive_attributes"],
        marks
    );
}

#[test]
fn a_field_given_in_two_spellings_is_refused() {
    let module = json!({"path": ["root"], "resources": {}, "Resources": {}});
    let error = refusal(&json!({"version": 3, "modules": [module]}));
    assert!(
        error.to_string().contains("duplicate field `resources`"),
        "{error}"
    );
}

#[test]
fn map_keys_that_look_like_counters_are_kept() {
    let result = fault("map-keys", "");
    assert_eq!(
        result.attributes("aws_eip.x")["old"],
        json!({"#": "KEEP1", "a.%": "KEEP2", "b": "b"})
    );
    assert_eq!(
        result.attributes("aws_eip.y")["old"],
        json!({"a.#": "KEEP3", "b": "b"})
    );
    assert_eq!(
        result.attributes("null_resource.z")["triggers"],
        json!({"#": "KEEP4", "a": "b"})
    );
}

#[test]
fn numbers_that_are_neither_positions_nor_checksums_stay_keys() {
    let result = fault("numeric-keys", "");
    assert_eq!(
        result.attributes("aws_eip.x")["old"],
        json!({"80": "http", "443": "https"})
    );

    // 3904355907 is the CRC-32 of "a".
    let flat =
        json!({"id": "1", "list.#": "1", "list.0": "a", "set.#": "1", "set.3904355907": "a"});
    let result = upgrade(&legacy(json!({"aws_eip.x": entry(0, flat)})), "");
    assert_eq!(result.attributes("aws_eip.x")["list"], json!(["a"]));
    assert_eq!(result.attributes("aws_eip.x")["set"], json!(["a"]));
}

#[test]
fn a_primary_with_no_id_beside_a_tainted_list_is_named() {
    for flags in ["", "--to 3"] {
        let result = fault("no-id-beside-tainted", flags);
        assert_eq!(result.places(Code::NoId), ["aws_eip.x"]);
        assert_eq!(result.findings(Code::NoId)[0].severity, Severity::Warning);
        assert!(result.state.to_string().contains("eipalloc-1"));
    }
}

#[test]
fn set_members_with_one_checksum_are_both_kept() {
    let result = fault("same-crc", "");
    let group = result.attributes("google_compute_instance_group.x");
    assert_eq!(group["instances"], json!(["buckeroo", "plumless"]));
}

#[test]
fn flat_attributes_beside_typed_ones_are_passed_on() {
    let result = fault("flat-beside-typed", "");
    assert_eq!(
        result.instance("null_resource.x")["attributes_flat"]["triggers.a"],
        "KEEP"
    );
    assert_eq!(upgrade(&result.bytes, "").report.status, Status::Current);
}

#[test]
fn no_id_is_built_from_the_placeholder() {
    let result = fault("placeholder-in-id", "--to 3");
    let user = &result.state["modules"][0]["resources"]["google_sql_user.x"];
    assert_eq!(user["primary"]["id"], "app");
    assert_eq!(result.places(Code::IdKept), ["google_sql_user.x instance"]);
}

#[test]
fn a_module_key_is_a_string_of_the_configuration_language() {
    assert_eq!(fault("module-key", "").report.status, Status::Current);
}

/// Flat keys with awkward parts. Each holds a marker of its own, a count or the placeholder.
fn awkward_attributes() -> impl Strategy<Value = BTreeMap<String, String>> {
    let names = vec![
        "tags",
        "old",
        "timeouts",
        "block_device",
        "ingress",
        "ports",
        "metadata",
        "disk",
        "allow",
        "key",
        "triggers",
        "instances",
        "config",
        "output",
        "name",
        "workspace",
        "environment",
        "",
    ];
    let parts = vec![
        "#",
        "%",
        "#",
        "%",
        "0",
        "1",
        "80",
        "07",
        "~5",
        "a",
        "device_name",
        "ports",
        "é",
        "",
    ];
    let key = (select(names), vec(select(parts), 0..4))
        .prop_map(|(name, parts)| [vec![name], parts].concat().join("."));
    let value = select(vec!["marker", "marker", "marker", "0", "1", "2", UNKNOWN]);
    btree_map(key, value, 1..8).prop_map(|flat| {
        let numbered = flat.into_iter().enumerate();
        numbered
            .map(|(at, (key, value))| (key, value.replace("marker", &format!("marker{at}x"))))
            .collect()
    })
}

/// Whether a change gives this key or what holds it, or a finding gives the key or its collection.
fn names(report: &Report, key: &str) -> bool {
    let steps = report.objects.iter().flat_map(|object| &object.steps);
    let changes = steps.flat_map(|(_, changes)| changes);
    let mut changed =
        changes.flat_map(|change| std::iter::once(&change.path).chain(&change.moved_from));
    let mut found = report.findings.iter().map(|finding| &finding.attribute);
    changed.any(|path| path == key || key.starts_with(&format!("{path}.")))
        || found
            .any(|path| path == key || key.strip_suffix(['#', '%']) == Some(&format!("{path}.")))
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(2015), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_value_is_in_the_result_or_named(
        attributes in awkward_attributes(),
        resource_type in select(vec![
            "aws_instance", "aws_security_group", "consul_keys", "docker_container", "google_compute_firewall",
            "google_compute_instance", "google_compute_instance_group", "null_resource", "ovh_thing",
            "terraform_remote_state",
        ]),
        format in 1..=3,
        flags in select(vec!["", "", "--to 3"]),
    ) {
        let mut stored = json!(attributes);
        stored["id"] = json!("1");
        let resources = json!({format!("{resource_type}.x"): entry(0, stored)});
        let state = json!({"version": format, "modules": [{"path": ["root"], "resources": resources}]});
        let mut options = options(flags);
        options.detail = Detail::Changes;
        let result = upgrade_with(state.to_string().as_bytes(), &options);
        // With no new state, the old one still has everything.
        if result.report.status == Status::Pending {
            let written = result.state.to_string();
            for (key, marker) in attributes.iter().filter(|(_, value)| value.starts_with("marker")) {
                prop_assert!(written.contains(marker) || names(&result.report, key), "{key} is lost: {written}");
            }
        }
    }
}
