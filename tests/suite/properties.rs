//! Seeded property tests.

use std::collections::BTreeMap;

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use statemig::report::{FileReport, ReportFormat};
use statemig::{Detail, Status};

use crate::support::*;
use crate::vectors::holds;

const UNKNOWN: &str = "74D93920-ED26-11E3-AC10-0800200C9A66";

/// Flat keys made of real attribute names and the parts that trip decoders.
fn messy_attributes() -> impl Strategy<Value = BTreeMap<String, String>> {
    let names = [
        "tags",
        "block_device",
        "ebs_block_device",
        "root_block_device",
        "ingress",
        "ports",
        "metadata",
        "disk",
        "allow",
        "key",
        "triggers",
        "subject",
        "config",
        "output",
        "name",
        "a-b",
        "",
    ];
    let parts = [
        "#",
        "%",
        "0",
        "1",
        "07",
        "~5",
        "-3",
        "device_name",
        "ports",
        "internal",
        "from_port",
        "cidr_blocks",
        "é",
        "",
    ];
    let key = (select(names.to_vec()), vec(select(parts.to_vec()), 0..4))
        .prop_map(|(name, parts)| [vec![name], parts].concat().join("."));
    btree_map(
        key,
        select(vec![
            "",
            "0",
            "1",
            "2",
            "true",
            "x",
            "/dev/sda1",
            "a.",
            UNKNOWN,
        ])
        .prop_map(String::from),
        0..10,
    )
}

/// A state whose objects each have an id of their own, `id<N>x`.
fn messy_state() -> impl Strategy<Value = (Vec<u8>, usize)> {
    let kinds = [
        "aws_instance",
        "aws_security_group",
        "docker_container",
        "google_compute_instance",
        "google_compute_firewall",
        "consul_keys",
        "null_resource",
        "tls_cert_request",
        "ovh_thing",
        "terraform_remote_state",
        "orchard_tree",
    ];
    let key = (
        select(vec!["", "m/", "1m/", "m/n/"]),
        select(kinds.to_vec()),
        select(vec!["a", "a.0", "a.1", "b", "9", "x y"]),
    );
    let after = vec(
        select(vec![
            "null_resource.a.*",
            "aws_instance.b",
            "null_resource.b",
            "module.m",
            "local.x",
        ]),
        0..3,
    );
    let resource = (
        messy_attributes(),
        0..3_u64,
        after,
        select(vec!["", "", "", "null.${x}", "provider.aws.west"]),
        any::<bool>(),
    );
    btree_map(key, resource, 1..8).prop_map(|resources| {
        let (mut all, mut count) = (json!({}), 0);
        for ((module, kind, name), (attributes, version, after, provider, deposed)) in resources {
            let mut object = || {
                count += 1;
                json!({"id": format!("id{count}x"), "attributes": attributes, "meta": {"schema_version": version}})
            };
            all[format!("{module}{kind}.{name}")] = json!({"primary": object(), "deposed": deposed.then(|| [object()]), "depends_on": after, "provider": provider});
        }
        (legacy(all), count)
    })
}

/// A typed security group, and the flat map that Terraform 0.11 would store for it.
fn security_group() -> impl Strategy<Value = (Json, Json)> {
    let rule = (
        any::<u16>(),
        any::<bool>(),
        vec("\\PC{0,4}", 0..12),
        btree_set("[a-c]{1,2}", 0..3),
        any::<u32>(),
    );
    (btree_map("[a-c0-9.#é ]{1,5}", "\\PC{0,6}", 0..5), btree_map(any::<u32>(), rule, 0..4)).prop_map(|(tags, rules)| {
        let mut flat = json!({"id": "sg", "tags.%": tags.len().to_string(), "ingress.#": rules.len().to_string()});
        tags.iter().for_each(|(key, value)| flat[format!("tags.{key}")] = json!(value));
        let mut typed = Vec::new();
        for (hash, (port, own, blocks, groups, salt)) in rules {
            let mut put = |key: &str, value: String| flat[format!("ingress.{hash}.{key}")] = json!(value);
            put("description", hash.to_string());
            put("from_port", port.to_string());
            put("self", own.to_string());
            put("cidr_blocks.#", blocks.len().to_string());
            blocks.iter().enumerate().for_each(|(at, block)| put(&format!("cidr_blocks.{at}"), block.clone()));
            put("security_groups.#", groups.len().to_string());
            groups.iter().zip(0..).for_each(|(group, at)| put(&format!("security_groups.{}", salt ^ at), group.clone()));
            typed.push(json!({"description": hash.to_string(), "from_port": port, "self": own, "cidr_blocks": blocks, "security_groups": groups}));
        }
        (json!({"tags": tags, "ingress": typed}), flat)
    })
}

/// Runs everything that reads a state.
fn exercise(bytes: &[u8]) {
    for flags in ["", "--to 3"] {
        let mut options = options(flags);
        options.detail = Detail::Values;
        if let Ok(result) = statemig::upgrade(bytes, &options) {
            let files = [FileReport {
                path: "x".into(),
                report: result.report,
                written_to: None,
                backup: None,
            }];
            use ReportFormat::{Diff, Json, Markdown, Plan, Text};
            for form in [Text, Diff, Markdown, Json, Plan] {
                form.render(&files, false);
            }
        }
    }
    let _ = (
        statemig::validate(bytes),
        statemig::plan::verify(bytes, None),
    );
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(2014), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_suggested_flags_keep_every_object_and_a_second_run_changes_nothing((input, count) in messy_state()) {
        let options = upgrade(&input, "").suggested();
        let result = upgrade_with(&input, &options);
        prop_assert_eq!(result.report.status, Status::Pending, "{:?}", result.report.findings.iter().filter(|finding| finding.severity == statemig::Severity::Error).collect::<Vec<_>>());
        // Nothing else takes an object out, and the report lists each of these.
        let forgotten = result.report.objects.iter().filter(|object| object.outcome == statemig::report::Outcome::Forgotten).count();
        let ids: std::collections::BTreeSet<_> = objects(&result.state).iter().enumerate().map(|(at, (.., instance))| {
            let id = instance.get("attributes").unwrap_or(&instance["attributes_flat"])["id"].as_str();
            // A remote state has no id in its later shape.
            id.map_or(at.to_string(), str::to_owned)
        }).collect();
        prop_assert_eq!(ids.len() + forgotten, count);
        let again = upgrade_with(&result.bytes, &options);
        prop_assert_eq!(again.report.status, Status::Current, "{}\n{}\n{:?}", result.state, again.state, again.report.findings);
    }

    #[test]
    fn a_second_run_to_format_3_changes_nothing((input, _) in messy_state()) {
        let first = upgrade(&input, "--to 3");
        if first.report.status == Status::Pending {
            let again = upgrade(&first.bytes, "--to 3");
            prop_assert_eq!(again.report.status, Status::Current, "{}\n{}", first.state, again.state);
        }
    }

    #[test]
    fn no_stored_value_is_lost_without_a_step(attributes in messy_attributes(), kind in select(vec!["aws_instance", "aws_security_group", "null_resource", "ovh_thing"])) {
        let values = attributes.keys().zip(0..).filter(|(key, _)| !key.ends_with(['#', '%'])).map(|(key, at)| (key.clone(), json!(format!("value{at}x"))));
        let values: serde_json::Map<_, _> = values.collect();
        let mut stored = json!(attributes);
        values.iter().for_each(|(key, value)| stored[key] = value.clone());
        stored["id"] = json!("1");
        let written = String::from_utf8(upgrade(&legacy(json!({format!("{kind}.x"): entry(u64::from(kind.starts_with("aws")), stored)})), "").bytes).unwrap();
        prop_assert!(values.values().all(|value| written.contains(&value.to_string())), "{}", written);
    }

    #[test]
    fn flattening_a_value_and_upgrading_it_gives_it_back((typed, flat) in security_group()) {
        let result = upgrade(&legacy(json!({"aws_security_group.x": entry(1, flat)})), "");
        let got = result.attributes("aws_security_group.x");
        prop_assert!(got["tags"] == typed["tags"], "{} is not {}", got, typed);
        prop_assert!(holds("aws_security_group", got, &json!({"ingress": typed["ingress"]})), "{} is not {}", got, typed);
        for rule in typed["ingress"].as_array().unwrap() {
            prop_assert!(got["ingress"].as_array().unwrap().iter().any(|ours| ["cidr_blocks", "security_groups"].iter().all(|name| ours[name] == rule[name])));
        }
        prop_assert!(result.findings(statemig::Code::CounterMismatch).is_empty());
    }

    #[test]
    fn no_messy_state_panics((input, _) in messy_state()) {
        exercise(&input);
    }

    #[test]
    fn no_damaged_file_panics(
        name in select(vec!["example.tfstate", "format0/tainted-count-extra.tfstate", "faults/flat-attributes-in-format-4.tfstate", "faults/stale-depends-on.tfstate"]),
        edits in vec((any::<Index>(), prop_oneof![any::<u8>(), select(b"0.#%\"[{".to_vec())]), 1..4),
    ) {
        let mut bytes = testdata(name);
        edits.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        exercise(&bytes);
    }

    #[test]
    fn an_address_reads_back_as_it_is_printed(text in r#"(module\.|data\.|provider\.|[a-c1]|\.|\[|\]|"|\\|\*|=|é| ){1,12}"#) {
        if let Ok(target) = text.parse::<statemig::Target>() {
            prop_assert_eq!(target.to_string().parse(), Ok(target));
        }
    }
}
