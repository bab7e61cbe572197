//! Every migration vector. The expected values are the output of the providers' own code.
//!
//! A case is added by adding a line under `testdata/vectors/migrations`.

use statemig::{Code, Status};

use crate::support::*;

/// Where we differ on purpose. `steps.rs` asserts what we give instead, and the manual says why.
const BETTER: &[&str] = &[
    "aws_appmesh_virtual_node/v0_backends_count_absent",
    "aws_dynamodb_table/v0_zero_count_wins_over_members",
    "aws_security_group_rule/v0_port_absent",
    "aws_sqs_queue_policy/v0_queue_url_absent_empties_id",
    "aws_ssm_association/v0_association_id_absent_empties_id",
    "azurerm_container_registry/v0_account_stored_as_set",
    "azurerm_container_registry/v0_stops_after_one_step",
    "azurerm_container_registry/v1_account_stored_as_set_is_not_looked_up",
    "azurerm_container_registry/v1_no_account_panics",
    "azurerm_storage_account/v0_stops_after_one_step",
    "azurerm_storage_account/v0_third_part_ignored",
    "docker_container/v0_ports_stored_as_set_are_lost",
    "google_compute_firewall/v0_second_rule_loses_its_ports",
    "google_compute_instance_group/v0_duplicates_collapse",
    "google_compute_instance_template/v0_both_absent",
    "google_compute_instance_template/v0_only_nested_value",
    "google_compute_instance_template/v0_two_scheduling_blocks",
    "google_container_node_pool/v0_zone_absent",
    "google_sql_user/v0_instance_absent",
];

pub fn all() -> Vec<(String, Json)> {
    let files = std::fs::read_dir(root().join("testdata/vectors/migrations")).unwrap();
    let texts: Vec<_> = files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    let vectors = texts
        .iter()
        .flat_map(|text| text.lines())
        .map(|line| serde_json::from_str::<Json>(line).unwrap());
    vectors
        .map(|vector| {
            (
                format!(
                    "{}/{}",
                    vector["type"].as_str().unwrap(),
                    vector["name"].as_str().unwrap()
                ),
                vector,
            )
        })
        .collect()
}

/// A state with the vector's input as `TYPE.x`, beside these other resources.
pub fn state_of(vector: &Json, mut others: Json) -> Vec<u8> {
    others[format!("{}.x", vector["type"].as_str().unwrap())] =
        entry(vector["version"].as_u64().unwrap(), vector["flat"].clone());
    legacy(others)
}

/// The flat attributes that `--to 3` gives.
pub fn flat_after(vector: &Json, others: Json) -> (Json, Upgraded) {
    let result = upgrade(&state_of(vector, others), "--to 3");
    let stored = &result.state["modules"][0]["resources"]
        [format!("{}.x", vector["type"].as_str().unwrap())]["primary"]["attributes"];
    (
        if result.report.status == Status::Current {
            vector["flat"].clone()
        } else {
            stored.clone()
        },
        result,
    )
}

/// Whether `got` has every value of `want`. We fill nulls and keep what the schema drops, so it may have more.
pub fn holds(got: &Json, want: &Json) -> bool {
    match (got, want) {
        (_, Json::Null) => true,
        (_, Json::Object(members)) => members
            .iter()
            .all(|(name, member)| holds(&got[name], member)),
        (Json::Array(ours), Json::Array(theirs)) => {
            ours.len() == theirs.len()
                && theirs
                    .iter()
                    .all(|item| ours.iter().any(|ours| holds(ours, item)))
        }
        // A provider sends a number as a string if no float is equal to it.
        (Json::Number(ours), Json::String(theirs)) if theirs.contains('.') => {
            ours.to_string() == *theirs
        }
        _ => got == want || got.is_null() && *want == "",
    }
}

/// What the state alone cannot answer is given to the provider's step as `cloud` or `config`.
fn may_defer(vector: &Json) -> bool {
    ["cloud", "config", "needs"]
        .iter()
        .any(|field| vector.get(field).is_some())
        || vector["type"] == "vsphere_virtual_machine"
}

fn disagreement(vector: &Json) -> Option<String> {
    let (flat, migrated) = flat_after(vector, json!({}));
    let result = upgrade(&state_of(vector, json!({})), "");
    let instance = &result.state["resources"][0]["instances"][0];
    let is_deferred = !migrated.findings(Code::Deferred).is_empty();
    match (vector.get("flat_after"), vector.get("value")) {
        _ if vector.get("error").is_some() => instance
            .get("attributes")
            .map(|_| "typed, where the provider fails".into()),
        _ if is_deferred && !may_defer(vector) => Some("deferred".into()),
        (_, Some(_)) if is_deferred => instance
            .get("attributes")
            .map(|_| "typed although deferred".into()),
        (Some(expected), _) if flat != *expected => {
            Some(format!("flat {flat}\n wanted {expected}"))
        }
        (_, Some(expected)) if !holds(&instance["attributes"], expected) => {
            Some(format!("typed {instance}\n wanted {expected}"))
        }
        _ => None,
    }
}

#[test]
fn every_vector_agrees_or_differs_on_purpose() {
    let (vectors, mut wrong) = (all(), Vec::new());
    for (name, vector) in vectors.iter().filter(|(_, vector)| {
        vector["flat"]["id"]
            .as_str()
            .is_some_and(|id| !id.is_empty())
    }) {
        match (disagreement(vector), BETTER.contains(&&**name)) {
            (Some(why), false) => wrong.push(format!("{name}: {why}")),
            (None, true) => wrong.push(format!("{name} agrees, so it does not belong in the list")),
            _ => {}
        }
    }
    assert!(
        vectors.len() >= 251 && wrong.is_empty(),
        "{}",
        wrong.join("\n")
    );
}

#[test]
fn every_step_has_a_vector() {
    let vectors = all();
    // These only defer or renumber, and `steps.rs` tests them.
    let untested = [
        "google_compute_address",
        "vsphere_folder",
        "vsphere_license",
    ];
    for step in statemig::Migration::bundled() {
        for kind in step.types.iter().filter(|kind| !untested.contains(kind)) {
            let reaches = |(_, vector): &(_, Json)| {
                vector["type"] == *kind && vector["version"].as_u64() <= Some(step.from)
            };
            assert!(
                vectors.iter().any(reaches),
                "no vector runs {kind} {} -> {}",
                step.from,
                step.to
            );
        }
    }
}
