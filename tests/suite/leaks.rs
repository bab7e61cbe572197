//! No report, error or finding shows a stored value, or a checksum of a secret, beyond what the manual allows.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use statemig::report::{FileReport, ReportFormat, render_errors, render_validation};
use statemig::{Code, Detail, Report, Status};

use crate::support::*;

const FORMATS: [ReportFormat; 5] = [
    ReportFormat::Text,
    ReportFormat::Diff,
    ReportFormat::Markdown,
    ReportFormat::Json,
    ReportFormat::Plan,
];

fn files(report: Report) -> [FileReport; 1] {
    [FileReport {
        path: "x".into(),
        report,
        written_to: None,
        backup: None,
    }]
}

/// All that any command prints about a state.
fn everything_said(input: &[u8]) -> String {
    let mut said = String::new();
    for flags in ["", "--to 3"] {
        let mut options = options(flags);
        options.detail = Detail::Values;
        match statemig::upgrade(input, &options) {
            Ok(result) => {
                let files = files(result.report);
                said.extend(FORMATS.map(|format| format.render(&files, false)));
                said += &render_errors(&files[0], false);
            }
            Err(error) => said += &error.to_string(),
        }
    }
    if let Ok(report) = statemig::validate(input) {
        let files = files(report);
        said += &render_validation(&files, false);
        said += &ReportFormat::Json.render(&files, false);
    }
    said
}

#[track_caller]
fn assert_not_said(input: &[u8], secrets: &[&str]) {
    let said = everything_said(input);
    for secret in secrets {
        assert!(!said.contains(secret), "{secret} is in:\n{said}");
    }
}

#[test]
fn an_expected_id_that_is_made_from_a_secret_is_hidden() {
    let input = testdata("faults/expected-id.tfstate");
    assert!(everything_said(&input).contains("unknown-id-hash"));
    assert_not_said(&input, &["made-up-secret", "1080289494"]);
}

#[test]
fn the_keys_of_set_elements_that_hold_a_secret_are_hidden() {
    let stored = String::from_utf8(testdata("faults/consul-keys.tfstate")).unwrap();
    let input = stored.replace("key.1.", "key.2718281828.");
    assert!(everything_said(input.as_bytes()).contains("key.*"));
    assert_not_said(input.as_bytes(), &["616574269", "2718281828", "4711"]);
}

#[test]
fn generated_values_are_hidden_inside_new_ids() {
    assert_not_said(
        &testdata("faults/secret-in-id.tfstate"),
        &["correct-horse", "Xq7z9"],
    );
}

#[test]
fn generated_ids_are_hidden_in_a_refusal() {
    let input = testdata("faults/random-collision.tfstate");
    assert_eq!(upgrade(&input, "").report.status, Status::Refused);
    assert_not_said(&input, &["48151623", "4242"]);
}

#[test]
fn a_new_id_that_is_a_checksum_of_a_secret_is_hidden() {
    let rule = json!({
        "id": "old", "security_group_id": "sg-1", "from_port": "22", "to_port": "22", "protocol": "tcp",
        "type": "ingress", "cidr_blocks.#": "1", "cidr_blocks.0": "203.0.113.7/32",
    });
    let open = legacy(json!({"aws_security_group_rule.x": entry(1, rule)}));
    let id = upgrade(&open, "").attributes("aws_security_group_rule.x")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(everything_said(&open).contains(&id));

    let mut state: Json = serde_json::from_slice(&open).unwrap();
    state["modules"][0]["outputs"] =
        json!({"office": {"sensitive": true, "type": "string", "value": "203.0.113.7/32"}});
    assert_not_said(state.to_string().as_bytes(), &[&id]);
}

#[test]
fn a_fork_of_a_provider_has_its_secrets_hidden_too() {
    let database = |id: &str| entry(1, json!({"id": id, "password": "hunter2"}));
    let input = legacy(
        json!({"aws_db_instance.x": database("db-hunter2"), "aws_db_instance.x.0": database("other")}),
    );
    let result = upgrade(&input, "--provider aws=acme/aws");
    assert!(
        !result.findings(Code::AddressCollision)[0]
            .message
            .contains("hunter2")
    );
}

/// The stored objects of both estates and of every migration vector.
fn samples() -> Vec<(String, Json)> {
    let mut samples = Vec::new();
    for estate in [WEBSTACK, BOOTSTRAP] {
        let state: Json = serde_json::from_slice(&testdata(estate)).unwrap();
        for module in state["modules"].as_array().unwrap() {
            let resources = module["resources"].as_object().unwrap();
            samples.extend(
                resources
                    .iter()
                    .map(|(key, resource)| (key.clone(), resource.clone())),
            );
        }
    }
    for (_, vector) in crate::vectors::all() {
        let key = format!("{}.x", vector["type"].as_str().unwrap());
        samples.push((
            key,
            entry(vector["version"].as_u64().unwrap(), vector["flat"].clone()),
        ));
    }
    samples
}

/// The manual allows ids, the parts that a step builds one from, and device names.
fn may_be_shown(key: &str) -> bool {
    const PUBLIC: [&str; 23] = [
        "account_name",
        "account_type",
        "association_id",
        "cluster",
        "device_name",
        "id",
        "instance",
        "key_ring",
        "location",
        "name",
        "path",
        "primary_blob_endpoint",
        "project",
        "project_id",
        "queue_url",
        "remote_file_path",
        "resource_group_name",
        "route_table_id",
        "storage_account_name",
        "storage_container_name",
        "url",
        "vpc_id",
        "zone",
    ];
    PUBLIC.contains(&key) || key.ends_with(".device_name")
}

/// Puts a marker into each value that `is_planted` picks, and returns those values.
fn plant(resource: &mut Json, is_planted: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let mut planted = Vec::new();
    for (key, value) in resource["primary"]["attributes"]
        .as_object_mut()
        .into_iter()
        .flatten()
    {
        let text = value.as_str().unwrap_or_default();
        if is_planted(key, text) {
            planted.push(format!("{text}MARKER"));
            *value = json!(planted.last());
        }
    }
    planted
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(2016), failure_persistence: None, ..Config::default() })]

    /// A marker in a number or a counter damages the object, which brings out the findings.
    #[test]
    fn no_marker_in_any_value_is_shown(damaged in any::<Index>(), is_secret in select(vec![false, true])) {
        for (key, mut resource) in samples() {
            let keys: Vec<_> = resource["primary"]["attributes"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
            let damaged = keys.get(damaged.index(keys.len() + 1));
            let planted = plant(&mut resource, |key, text| {
                let is_string = !text.is_empty() && text.parse::<f64>().is_err() && text.parse::<bool>().is_err();
                (is_string || damaged.is_some_and(|damaged| damaged == key)) && (is_secret || !may_be_shown(key))
            });
            // What the manual allows must go too, once it is sensitive anywhere in the state.
            let outputs = json!({"all": {"sensitive": is_secret, "type": "list", "value": planted}});
            let modules = json!([{"path": ["root"], "outputs": outputs, "resources": {&key: resource}}]);
            let said = everything_said(json!({"version": 3, "modules": modules}).to_string().as_bytes());
            prop_assert!(!said.contains("MARKER"), "{}: {}", key, said.lines().find(|line| line.contains("MARKER")).unwrap());
        }
    }
}
