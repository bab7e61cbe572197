//! Flat keys against the schema. What providers make of sound input is in `vectors`.

use statemig::Code;

use crate::support::*;

fn one(kind: &str, version: u64, mut attributes: Json) -> Upgraded {
    attributes["id"] = json!("x");
    upgrade(
        &legacy(json!({format!("{kind}.x"): entry(version, attributes)})),
        "",
    )
}

#[test]
fn the_schema_decides_between_map_list_and_set() {
    let stored = json!({
        "tags.#": "2", "tags.80": "http", "tags.10.0.0.1": "host",
        "vpc_security_group_ids.%": "2", "vpc_security_group_ids.~12": "sg-b", "vpc_security_group_ids.-7": "sg-a",
        "root_block_device.#": "1", "root_block_device.3018388612.volume_size": "8",
        "ipv6_addresses.10": "c", "ipv6_addresses.2": "b", "ipv6_addresses.0": "a",
    });
    let result = one("aws_instance", 1, stored);
    let typed = result.attributes("aws_instance.x");
    assert_eq!(typed["tags"], json!({"80": "http", "10.0.0.1": "host"}));
    assert_eq!(typed["vpc_security_group_ids"], json!(["sg-a", "sg-b"]));
    assert_eq!(typed["root_block_device"][0]["volume_size"], 8);
    assert_eq!(typed["ipv6_addresses"], json!(["a", "b", "c"]));
    assert_eq!(
        result.places(Code::CounterMismatch),
        ["aws_instance.x ipv6_addresses"]
    );
}

#[test]
fn a_counter_of_one_with_no_keys_is_an_empty_block() {
    let result = one(
        "aws_s3_bucket",
        0,
        json!({"website.#": "1", "cors_rule.#": "0"}),
    );
    let typed = result.attributes("aws_s3_bucket.x");
    assert_eq!(
        json!([
            typed["website"][0]["index_document"],
            typed["website"].as_array().unwrap().len(),
            typed["cors_rule"],
            typed["logging"]
        ]),
        json!([null, 1, [], []])
    );
    assert!(result.findings(Code::CounterMismatch).is_empty());
}

#[test]
fn a_map_can_have_a_key_that_looks_like_a_counter() {
    let triggers =
        |stored| one("null_resource", 0, stored).attributes("null_resource.x")["triggers"].clone();
    assert_eq!(
        triggers(json!({"triggers.%": "2", "triggers.#": "7", "triggers.a": "b"})),
        json!({"#": "7", "a": "b"})
    );
    assert_eq!(
        triggers(json!({"triggers.%": "1", "triggers.#": "0", "triggers.a": "b"})),
        json!({"a": "b"})
    );
    assert_eq!(
        triggers(json!({"triggers.%": "1", "triggers.#": "7"})),
        json!({"#": "7"})
    );
}

#[test]
fn what_the_schema_does_not_name_is_kept_in_the_shape_of_its_keys() {
    let stored = json!({"old": "1", "list.#": "1", "list.77.port": "80", "list.77.names.#": "1", "list.77.names.0": "a", "map.%": "1", "map.a.b": "c", "both": "v", "both.k": "w"});
    let expected = json!({"id": "x", "triggers": null, "old": "1", "list": [{"port": "80", "names": ["a"]}], "map": {"a.b": "c"}, "both": "v", "both.k": "w"});
    assert_eq!(
        *one("null_resource", 0, stored).attributes("null_resource.x"),
        expected
    );
}

#[test]
fn an_object_with_a_value_that_does_not_fit_stays_flat_and_whole() {
    for (stored, attribute) in [
        (json!({"size": "big"}), "size"),
        (json!({"encrypted": "yes"}), "encrypted"),
        (json!({"tags": "Name=web"}), "tags"),
        (json!({"type.#": "1", "type.0": "gp2"}), "type"),
        (
            json!({"tags.#": "1", "tags.0.key": "a", "tags.0.value": "b"}),
            "tags",
        ),
    ] {
        let result = one("aws_ebs_volume", 0, stored.clone());
        assert_eq!(
            result.places(Code::ValueDoesNotFit),
            [format!("aws_ebs_volume.x {attribute}")]
        );
        let flat = &result.instance("aws_ebs_volume.x")["attributes_flat"];
        assert!(
            stored
                .as_object()
                .unwrap()
                .iter()
                .all(|(key, value)| flat[key] == *value),
            "{flat}"
        );
    }
}

#[test]
fn with_no_schema_or_a_later_version_an_object_stays_flat_with_sound_counters() {
    let stored = json!({"labels.#": "1", "labels.a": "b", "ports.0": "80", "hosts.#": "2", "hosts.10.0.0.1": "a", "hosts.10.0.0.2": "b"});
    let expected = json!({"id": "x", "labels.%": "1", "labels.a": "b", "ports.#": "1", "ports.0": "80", "hosts.%": "2", "hosts.10.0.0.1": "a", "hosts.10.0.0.2": "b"});
    for (kind, version, code) in [
        ("ovh_thing", 0, Code::NoSchema),
        ("null_resource", 9, Code::VersionTooNew),
    ] {
        let result = one(kind, version, stored.clone());
        let instance = result.instance(&format!("{kind}.x"));
        assert_eq!(
            (&instance["attributes_flat"], &instance["schema_version"]),
            (&expected, &json!(version))
        );
        assert_eq!(result.findings(code).len(), 1);
    }
}

#[test]
fn sets_are_in_terraform_s_order() {
    let mut stored = json!({"listener.#": "4"});
    for (key, port) in ["9", "1", "100", "10"].into_iter().enumerate() {
        stored[format!("listener.{key}.lb_port")] = json!(port);
    }
    let result = one("aws_elb", 0, stored);
    let ports: Vec<_> = result.attributes("aws_elb.x")["listener"]
        .as_array()
        .unwrap()
        .iter()
        .map(|listener| &listener["lb_port"])
        .collect();
    assert_eq!(ports, [100, 10, 1, 9]);
}
