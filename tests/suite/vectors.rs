//! Every migration vector. The expected values are the output of the providers' own code.
//!
//! A case is added by adding a line under `testdata/vectors/migrations`.

use statemig::{Code, Finding, Status};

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
    "azurerm_virtual_machine_scale_set/v0_needs_the_api",
    "docker_container/v0_ports_stored_as_set_are_lost",
    "google_compute_firewall/v0_second_rule_loses_its_ports",
    "google_compute_instance/v0_metadata_scopes_and_boot_image",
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

/// The paths of the sets in a type's handover schema. Only in those is the order free.
fn sets_of(resource_type: &str) -> Vec<String> {
    let provider = resource_type.split('_').next().unwrap();
    let file = root().join(format!("migrations/{provider}/schema.txt"));
    let table = std::fs::read_to_string(file).unwrap_or_default();
    let heading = format!("resource {resource_type} ");
    let section = table.lines().skip_while(|line| !line.starts_with(&heading));
    let mut path = Vec::new();
    let mut sets = Vec::new();
    for line in section.skip(1).take_while(|line| line.starts_with(' ')) {
        let words: Vec<_> = line.split_whitespace().collect();
        path.truncate(line.len() - line.trim_start().len() - 1);
        path.push(words[0]);
        if words[1] == "set" {
            sets.push(path.join("."));
        }
    }
    sets
}

/// Whether `got` has every value of `want`, for an object of this type. A vector leaves out its null
/// attributes, and we fill those and keep what the schema drops, so objects may have more members.
pub fn holds(resource_type: &str, got: &Json, want: &Json) -> bool {
    let sets = sets_of(resource_type);
    let respelled = RESPELLED
        .iter()
        .find(|(listed, _)| *listed == resource_type);
    let Some((_, name)) = respelled else {
        return agrees(got, want, "", &sets);
    };
    let in_lower_case = |object: &Json| {
        let mut object = object.clone();
        if let Some(value) = object.get_mut(name) {
            *value = value.to_string().to_lowercase().parse().unwrap();
        }
        object
    };
    agrees(&in_lower_case(got), &in_lower_case(want), "", &sets)
}

/// The attributes that settling respells after the steps. `providers/spelling.rs` has the right spellings.
const RESPELLED: [(&str, &str); 3] = [
    ("azurerm_key_vault", "access_policy"),
    ("azurerm_servicebus_namespace", "sku"),
    ("azurerm_storage_blob", "type"),
];

fn agrees(got: &Json, want: &Json, path: &str, sets: &[String]) -> bool {
    match (got, want) {
        // The SDK makes an empty `timeouts` block of its own.
        (Json::Null, Json::Object(members)) => members.is_empty(),
        (Json::Object(_), Json::Object(members)) => members.iter().all(|(name, member)| {
            let inner = format!("{path}.{name}");
            agrees(&got[name], member, inner.trim_start_matches('.'), sets)
        }),
        (Json::Array(ours), Json::Array(theirs)) if ours.len() != theirs.len() => false,
        (Json::Array(ours), Json::Array(theirs)) if sets.iter().any(|set| set == path) => {
            let mut unmatched: Vec<_> = ours.iter().collect();
            theirs.iter().all(|item| {
                let at = unmatched
                    .iter()
                    .position(|ours| agrees(ours, item, path, sets));
                at.map(|at| unmatched.remove(at)).is_some()
            })
        }
        (Json::Array(ours), Json::Array(theirs)) => ours
            .iter()
            .zip(theirs)
            .all(|(ours, theirs)| agrees(ours, theirs, path, sets)),
        // A provider sends a number as a string if no float is equal to it.
        (Json::Number(ours), Json::String(theirs)) if theirs.contains('.') => {
            ours.to_string() == *theirs
        }
        _ => got == want || got.is_null() && *want == "",
    }
}

#[test]
fn the_comparison_sees_order_and_nulls() {
    let firewall = |ports: Json| json!({"allow": [{"ports": ports}]});
    let is_held = |got, want| holds("google_compute_firewall", &got, &want);
    assert!(is_held(
        firewall(json!(["1", "2"])),
        firewall(json!(["1", "2"]))
    ));
    assert!(!is_held(
        firewall(json!(["2", "1"])),
        firewall(json!(["1", "2"]))
    ));
    assert!(!is_held(firewall(json!(["1"])), firewall(json!([null]))));
    assert!(is_held(
        json!({"source_tags": ["b", "a"]}),
        json!({"source_tags": ["a", "b"]})
    ));
    assert!(!is_held(
        json!({"source_tags": ["a", "b"]}),
        json!({"source_tags": ["a", "a"]})
    ));
}

/// What the state alone cannot answer is given to the provider's step as `cloud` or `config`.
fn may_defer(vector: &Json) -> bool {
    ["cloud", "config", "needs"]
        .iter()
        .any(|field| vector.get(field).is_some())
        || vector["type"] == "vsphere_virtual_machine"
}

/// Why each input on which the provider fails stays flat or is refused: the finding's code, attribute and words.
const FAILURES: &[(&str, Code, &str, &str)] = &[
    (
        "aws_ecs_task_definition/v0_sha1_needs_the_api",
        Code::Deferred,
        "",
        "container definitions from the API",
    ),
    (
        "aws_instance/v0_key_with_four_parts",
        Code::StepFailed,
        "block_device.5.tags.a",
        "not a field of a block device",
    ),
    (
        "aws_route53_record/v1_weight_not_a_number",
        Code::ValueDoesNotFit,
        "weighted_routing_policy.0.weight",
        "number",
    ),
    (
        "azuread_service_principal_password/v0_id_of_one_part",
        Code::StepFailed,
        "id",
        "not OBJECT/KEY",
    ),
    (
        "azurerm_storage_account/v0_no_underscore_panics",
        Code::StepFailed,
        "account_type",
        "not TIER_REPLICATION",
    ),
    (
        "azurerm_storage_share/v1_id_with_wrong_shape",
        Code::Deferred,
        "",
        "storage domain",
    ),
    (
        "cloudflare_record/v0_needs_the_api",
        Code::Deferred,
        "",
        "new id from the API",
    ),
    (
        "consul_keys/v0_bad_bool",
        Code::StepFailed,
        "key.3.delete",
        "not a boolean",
    ),
    (
        "google_compute_firewall/v0_malformed_key",
        Code::StepFailed,
        "allow.7.note",
        "not a field",
    ),
    (
        "google_compute_instance/v1_malformed_scope_key",
        Code::StepFailed,
        "service_account.0.note",
        "not a field",
    ),
    (
        "google_compute_instance/v3_scratch_without_auto_delete",
        Code::StepFailed,
        "disk.1.auto_delete",
        "scratch disk",
    ),
    (
        "google_compute_instance_group/v0_malformed_key",
        Code::StepFailed,
        "instances.first",
        "not a string under an index",
    ),
    (
        "google_compute_instance_template/v0_values_differ",
        Code::StepFailed,
        "scheduling.0.automatic_restart",
        "contradicts",
    ),
    (
        "google_container_cluster/v0_malformed_key",
        Code::StepFailed,
        "additional_zones.0",
        "not a string under an index",
    ),
    (
        "google_kms_crypto_key/v0_two_part_ring_without_a_project",
        Code::Deferred,
        "",
        "takes the project",
    ),
    (
        "google_kms_crypto_key/v0_unparsable_ring",
        Code::StepFailed,
        "key_ring",
        "not the path of a key ring",
    ),
];

fn other_failure(name: &str, result: &Upgraded) -> Option<String> {
    let Some((_, code, attribute, words)) = FAILURES.iter().find(|(listed, ..)| *listed == name)
    else {
        return Some("the provider fails, and FAILURES does not say why".into());
    };
    if result.state["resources"][0]["instances"][0]
        .get("attributes")
        .is_some()
    {
        return Some("typed, where the provider fails".into());
    }
    let findings = result.findings(*code);
    let is_expected =
        |finding: &&Finding| finding.attribute == *attribute && finding.message.contains(words);
    (!findings.iter().any(is_expected))
        .then(|| format!("fails otherwise: {:?}", result.report.findings))
}

/// Takes out of an answer the names of disks that only the stand-in API told the provider.
fn without_api_answers(vector: &Json) -> Json {
    let mut vector = vector.clone();
    if vector["type"] != "google_compute_instance" {
        return vector;
    }
    let of_disks = vector["flat"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(key, _)| key.contains("disk."));
    let stored: Vec<_> = of_disks.map(|(_, value)| value.clone()).collect();
    let is_from_api = |key: &str, value: &Json| {
        let is_name = key.ends_with("device_name") || key.ends_with("source");
        let is_link = value.to_string().contains('/');
        is_name && !is_link && !stored.contains(value)
    };
    if let Some(flat) = vector.get_mut("flat_after").and_then(Json::as_object_mut) {
        flat.retain(|key, value| !is_from_api(key, value));
    }
    for list in ["boot_disk", "attached_disk"] {
        let disks = vector
            .pointer_mut(&format!("/value/{list}"))
            .and_then(Json::as_array_mut);
        for disk in disks.into_iter().flatten() {
            disk.as_object_mut()
                .unwrap()
                .retain(|key, value| !is_from_api(key, value));
        }
    }
    vector
}

fn disagreement(name: &str, vector: &Json) -> Option<String> {
    let vector = &without_api_answers(vector);
    let resource_type = vector["type"].as_str().unwrap();
    let (flat, migrated) = flat_after(vector, json!({}));
    let result = upgrade(&state_of(vector, json!({})), "");
    if vector.get("error").is_some() {
        return other_failure(name, &result);
    }
    let instance = &result.state["resources"][0]["instances"][0];
    let is_deferred = !migrated.findings(Code::Deferred).is_empty();
    match (vector.get("flat_after"), vector.get("value")) {
        _ if is_deferred && !may_defer(vector) => Some("deferred".into()),
        (_, Some(_)) if is_deferred => instance
            .get("attributes")
            .map(|_| "typed although deferred".into()),
        (Some(expected), _) if flat != *expected => {
            Some(format!("flat {flat}\n wanted {expected}"))
        }
        (_, Some(expected)) if !holds(resource_type, &instance["attributes"], expected) => {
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
        match (disagreement(name, vector), BETTER.contains(&&**name)) {
            (Some(why), false) => wrong.push(format!("{name}: {why}")),
            (None, true) => wrong.push(format!("{name} agrees, so it does not belong in the list")),
            _ => {}
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(vectors.len() >= 262);
}

#[test]
fn every_step_has_a_vector() {
    let vectors = all();
    // `steps.rs` and `providers/steps.rs` test these: they only defer or renumber, or no release can run them without its API.
    let untested = [
        "digitalocean_kubernetes_",
        "github_branch_protection",
        "github_repository_autolink_reference",
        "google_compute_address",
        "grafana_",
        "heroku_addon",
        "vault_cert_",
        "vault_gcp_",
        "vault_generic_endpoint",
        "vault_ldap_",
        "vsphere_folder",
        "vsphere_license",
    ];
    let needs_vector = |name: &&&str| !untested.iter().any(|start| name.starts_with(start));
    for step in statemig::Migration::bundled() {
        for kind in step.types.iter().filter(needs_vector) {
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
