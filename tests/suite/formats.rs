//! What each format holds arrives in format 4.

use base64::prelude::{BASE64_STANDARD, Engine};
use statemig::{Code, Status};

use crate::support::*;

#[test]
fn an_estate_arrives_whole() {
    let result = upgrade(&testdata(BOOTSTRAP), BOOTSTRAP_RENAMES);
    // Terraform's own rewrap of the same state is the reference for all but the attributes.
    let pulled: Json =
        serde_json::from_slice(&testdata("estates/util-bootstrap/pulled.tfstate")).unwrap();
    assert_eq!(
        result.addresses(),
        objects(&pulled)
            .into_iter()
            .map(|(address, ..)| address)
            .collect::<Vec<_>>()
    );
    for (address, resource, instance) in objects(&pulled) {
        let provider = resource["provider"].as_str().unwrap().replace(
            "registry.terraform.io/-/terraform",
            "terraform.io/builtin/terraform",
        );
        assert_eq!(
            result.provider(&address),
            provider.replace("/-/", "/hashicorp/")
        );
        assert_eq!(result.instance(&address)["status"], instance["status"]);
        assert!(result.attributes(&address).is_object());
    }
    for (name, output) in pulled["outputs"].as_object().unwrap() {
        let ours = &result.state["outputs"][name];
        assert_eq!(
            [&ours["value"], &ours["sensitive"]],
            [&output["value"], &output["sensitive"]]
        );
    }
    assert_eq!(result.state["lineage"], pulled["lineage"]);
    assert_eq!(
        (
            result.state["serial"].as_u64(),
            &result.state["terraform_version"]
        ),
        (Some(result.report.serial + 1), &json!("0.13.0"))
    );
    assert_eq!(result.state["outputs"]["nodes"]["type"][0], "tuple");
}

#[test]
fn the_layout_is_terraform_s() {
    // Renaming there and back makes us write a file that Terraform 1.15.5 wrote.
    for (estate, resource) in [
        ("aws-webstack", "aws_instance.bastion"),
        ("util-bootstrap", "tls_private_key.ssh"),
    ] {
        let written =
            String::from_utf8(testdata(&format!("estates/{estate}/ladder.tfstate"))).unwrap();
        let there = upgrade(
            written.as_bytes(),
            &format!("--rename {resource}={resource}2"),
        );
        let back = upgrade(&there.bytes, &format!("--rename {resource}2={resource}"));
        let serial = |serial| format!("\"serial\": {serial},");
        assert_eq!(
            String::from_utf8(back.bytes).unwrap(),
            written.replace(
                &serial(there.report.serial),
                &serial(there.report.serial + 2)
            )
        );
    }
}

#[test]
fn format_0_gives_what_its_format_1_twin_gives_and_its_dependencies() {
    for name in ["simple", "tainted-count-extra"] {
        let [mut binary, mut twin] = ["tfstate", "expected.json"]
            .map(|ending| upgrade(&testdata(&format!("format0/{name}.{ending}")), "").state);
        for state in [&mut binary, &mut twin] {
            state["lineage"].take();
            let instances = state["resources"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .flat_map(|resource| resource["instances"].as_array_mut().unwrap());
            for instance in instances {
                instance.as_object_mut().unwrap().remove("dependencies");
            }
        }
        assert_eq!(binary, twin);
    }
    let result = upgrade(&testdata("format0/tainted-count-extra.tfstate"), "");
    assert_eq!(
        result.instance("aws_eip.web")["dependencies"],
        json!(["aws_instance.web"])
    );
    assert_eq!(
        result.instance("aws_instance.web[0]")["dependencies"],
        json!(["aws_security_group.web"])
    );
    assert_eq!(result.places(Code::LeftOut), ["aws_instance.web[1]"]);
}

#[test]
fn deposed_objects_and_timeouts_survive() {
    let timeouts = r#"{"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0":{"create":600000000000123456789}}"#;
    let resource = json!({"primary": {"id": "1", "meta": "META", "tainted": true}, "deposed": [{"id": "2"}, null, {"id": "3"}]});
    let input = String::from_utf8(legacy(json!({"null_resource.x": resource}))).unwrap();
    let result = upgrade(
        input
            .replace(
                "\"META\"",
                &timeouts.replace("}}", "},\"schema_version\":0}"),
            )
            .as_bytes(),
        "",
    );
    let instances = result.state["resources"][0]["instances"]
        .as_array()
        .unwrap();
    let summary: Vec<_> = instances
        .iter()
        .map(|instance| {
            json!([
                instance["attributes"]["id"],
                instance["deposed"],
                instance["status"]
            ])
        })
        .collect();
    assert_eq!(
        summary,
        [
            json!(["1", null, "tainted"]),
            json!(["2", "00000001", null]),
            json!(["3", "00000002", null])
        ]
    );
    assert_eq!(
        BASE64_STANDARD
            .decode(instances[0]["private"].as_str().unwrap())
            .unwrap(),
        timeouts.as_bytes()
    );
}

#[test]
fn format_4_fields_that_we_do_not_know_survive() {
    let input = r#"{"version": 4, "terraform_version": "1.11.5", "serial": 1, "lineage": "l", "later": {"n": 1e400},
        "outputs": {"o": {"value": 123456789012345678901234567890.5, "type": "number", "deprecated": "why"}},
        "resources": [{"module": "module.m[\"a.b\"]", "mode": "managed", "type": "null_resource", "name": "x", "new_here": true, "instances": [
            {"index_key": "k", "provider": "provider[\"registry.opentofu.org/hashicorp/null\"].by[\"k\"]", "attributes_flat": {"id": "1"},
             "skip_destroy": true, "private": "bnVsbA==", "create_before_destroy": true, "dependencies": ["a_b.gone"]}]}]}"#;
    let text = String::from_utf8(
        statemig::upgrade(input.as_bytes(), &options(""))
            .unwrap()
            .state
            .unwrap()
            .to_vec(),
    )
    .unwrap();
    for kept in [
        r#""terraform_version": "1.11.5""#,
        r#""n": 1e400"#,
        "123456789012345678901234567890.5",
        r#""deprecated": "why""#,
        r#""module": "module.m[\"a.b\"]""#,
        r#""new_here": true"#,
        r#"          "provider": "provider[\"registry.opentofu.org/hashicorp/null\"].by[\"k\"]""#,
        r#""skip_destroy": true"#,
        r#""private": "bnVsbA==""#,
        r#""create_before_destroy": true"#,
        r#""a_b.gone""#,
    ] {
        assert!(text.contains(kept), "no {kept} in {text}");
    }
}

#[test]
fn every_spelling_of_a_provider_is_read() {
    for (stored, expected) in [
        ("", "module.m.P"),
        ("null", "module.m.P"),
        ("null.west", "module.m.P.west"),
        ("provider.null", "P"),
        ("provider. null", "P"),
        ("provider.null.west", "P.west"),
        ("module.m.provider.null.west", "module.m.P.west"),
        (r#"provider["registry.terraform.io/-/null"].west"#, "P.west"),
        (
            r#"module.m.provider["registry.terraform.io/hashicorp/null"]"#,
            "module.m.P",
        ),
    ] {
        let result = upgrade(
            &legacy(json!({"m/null_resource.x": {"primary": {"id": "1"}, "provider": stored}})),
            "",
        );
        assert_eq!(
            result.provider("module.m.null_resource.x"),
            expected.replace('P', r#"provider["registry.terraform.io/hashicorp/null"]"#),
            "{stored}"
        );
    }
    // Terraform would skip this resource without a word.
    let damaged = upgrade(
        &legacy(
            json!({"null_resource.x": {"primary": {"id": "1"}, "provider": r#"provider["a/b_c/null"]"#}}),
        ),
        "",
    );
    assert_eq!(damaged.places(Code::UnknownProvider), ["null_resource.x"]);
}

#[test]
fn lists_that_were_packed_into_strings_are_lists_again() {
    let packed = |text: &str| text.replace('|', "B780FFEC-B661-4EB8-9236-A01737AD98B6");
    let outputs = json!({"old": packed("a|b"), "new": packed("|a|b|"), "none": packed("|"), "blank": packed("||"), "plain": "a,b"});
    let result = upgrade(
        json!({"version": 1, "modules": [{"outputs": outputs}]})
            .to_string()
            .as_bytes(),
        "",
    );
    let values = ["old", "new", "none", "blank", "plain"]
        .map(|name| &result.state["outputs"][name]["value"]);
    assert_eq!(
        json!(values),
        json!([["a", "b"], ["a", "b"], [], [""], "a,b"])
    );
}

#[test]
fn all_that_is_left_out_is_named() {
    let child = json!({"path": ["root", "m"], "outputs": {"address": "x"}, "resources": {"null_resource.never": {"primary": null}}});
    let result = upgrade(
        json!({"version": 1, "remote": {"type": "s3"}, "modules": [child]})
            .to_string()
            .as_bytes(),
        "",
    );
    assert_eq!(result.places(Code::NoId), ["module.m.null_resource.never"]);
    let [outputs, remote] = result.findings(Code::LeftOut)[..] else {
        panic!()
    };
    assert_eq!(outputs.address, "module.m");
    assert!(outputs.message.ends_with(": address"));
    assert!(remote.message.contains("`remote`"));
    assert_eq!(
        (
            result.state["resources"].clone(),
            result.state.get("remote")
        ),
        (json!([]), None)
    );
}

#[test]
fn a_remote_state_gets_its_later_shape() {
    let ladder: Json =
        serde_json::from_slice(&testdata("estates/util-bootstrap/ladder.tfstate")).unwrap();
    let address = "data.terraform_remote_state.upstream";
    let real = &objects(&ladder)
        .into_iter()
        .find(|(other, ..)| other == address)
        .unwrap()
        .2["attributes"];
    let result = upgrade(&testdata(BOOTSTRAP), BOOTSTRAP_RENAMES);
    let ours = result.attributes(address);
    assert!(
        ours.as_object()
            .unwrap()
            .keys()
            .eq(real.as_object().unwrap().keys())
    );
    assert_eq!(
        [&ours["config"], &ours["outputs"]["value"]],
        [&real["config"], &real["outputs"]["value"]]
    );

    let stored = json!({"id": "now", "backend": "s3", "config.#": "1", "config.bucket": "b", "output.#": "1", "output.vpc": "vpc-1"});
    let user = json!({"primary": {"id": "1"}, "depends_on": ["terraform_remote_state.net"]});
    let result = upgrade(
        &legacy(
            json!({"terraform_remote_state.net": entry(0, stored), "null_resource.user": user}),
        ),
        "",
    );
    assert_eq!(
        result.attributes("data.terraform_remote_state.net")["outputs"]["value"],
        json!({"vpc": "vpc-1"})
    );
    assert_eq!(
        result.instance("null_resource.user")["dependencies"],
        json!(["data.terraform_remote_state.net"])
    );
}

#[test]
fn cycles_and_self_references_are_dropped() {
    let after = |targets: &[&str]| json!({"primary": {"id": "1"}, "depends_on": targets});
    let resources = json!({"null_resource.a.0": after(&["null_resource.a.1", "null_resource.b"]), "null_resource.a.1": after(&[]),
        "null_resource.b": after(&["null_resource.c"]), "null_resource.c": after(&["null_resource.a.*"])});
    let result = upgrade(&legacy(resources), "");
    let dependencies = ["a[0]", "b", "c"]
        .map(|name| &result.instance(&format!("null_resource.{name}"))["dependencies"]);
    assert_eq!(
        json!(dependencies),
        json!([["null_resource.b"], ["null_resource.c"], null])
    );
    assert_eq!(result.places(Code::DependencyDropped), ["null_resource.c"]);
}

#[test]
fn two_ids_are_both_reported() {
    let result = upgrade(
        &legacy(
            json!({"null_resource.x": {"primary": {"id": "outer", "attributes": {"id": "inner"}}}}),
        ),
        "",
    );
    assert_eq!(result.attributes("null_resource.x")["id"], "inner");
    assert!(
        result.findings(Code::IdConflict)[0]
            .message
            .contains("\"outer\"")
    );
}

#[test]
fn to_3_changes_nothing_but_counters_and_steps() {
    assert_eq!(
        upgrade(&testdata(BOOTSTRAP), "--to 3").report.status,
        Status::Current
    );
    // Terraform 0.11.14 wrote this file, so with one step undone we must write it again.
    let written = String::from_utf8(testdata(WEBSTACK)).unwrap();
    let mut older: Json = serde_json::from_str(&written).unwrap();
    older["modules"][1]["resources"]["aws_vpc.this"]["primary"]["meta"] = json!({});
    older["serial"] = json!(older["serial"].as_u64().unwrap() - 1);
    assert_eq!(
        String::from_utf8(upgrade(older.to_string().as_bytes(), "--to 3").bytes).unwrap(),
        written
    );

    let old = upgrade(&testdata("faults/format-1-tainted-list.tfstate"), "--to 3");
    let resources = &old.state["modules"][0]["resources"];
    assert_eq!(
        json!([
            resources["aws_instance.broken"]["primary"]["tainted"],
            resources["aws_instance.retried"]["deposed"][0]["id"]
        ]),
        json!([true, "i-0bad0002"])
    );
    assert!(
        statemig::upgrade(
            &testdata("estates/aws-webstack/pulled.tfstate"),
            &options("--to 3")
        )
        .is_err()
    );
}

/// Threads write the file in runs of 256 objects.
#[test]
fn a_resource_that_spans_parallel_runs_is_written_once_and_whole() {
    // The runs end inside `b`, just before its end, at its end and just after it.
    for count in [254, 255, 256, 700] {
        let mut resources = json!({"null_resource.a": entry(0, json!({"id": "a"})), "null_resource.c": entry(0, json!({"id": "c"}))});
        for index in 0..count {
            resources[format!("null_resource.b.{index}")] =
                entry(0, json!({"id": format!("b{index}")}));
        }
        let result = upgrade(&legacy(resources), "");
        let resources = result.state["resources"].as_array().unwrap();
        let names: Vec<_> = resources.iter().map(|resource| &resource["name"]).collect();
        assert_eq!(names, ["a", "b", "c"]);
        let instances = resources[1]["instances"].as_array().unwrap();
        assert_eq!(instances.len(), count);
        for (index, instance) in instances.iter().enumerate() {
            assert_eq!(instance["index_key"], index);
            assert_eq!(instance["attributes"]["id"], format!("b{index}"));
        }

        // No seam shows in the layout: each line is indented by its depth.
        let mut depth = 0;
        for line in str::from_utf8(&result.bytes).unwrap().lines() {
            let text = line.trim_start();
            depth -= usize::from(text.starts_with(['}', ']']));
            assert_eq!(line.len() - text.len(), 2 * depth, "{line}");
            depth += usize::from(text.ends_with(['{', '[']));
        }
    }
}
