//! Small states, each with a fault that people have reported. `testdata/README.md` describes them.

use statemig::{Code, Severity, Status};

use crate::support::*;

fn fault(name: &str, flags: &str) -> Upgraded {
    upgrade(&testdata(&format!("faults/{name}.tfstate")), flags)
}

#[test]
fn legacy_provider_address() {
    let refused = fault("legacy-provider-address", "");
    assert_eq!(refused.report.status, Status::Refused);
    let asked = refused.findings(Code::UnknownProvider);
    assert_eq!(
        asked
            .iter()
            .map(|finding| finding.command_line())
            .collect::<Vec<_>>(),
        ["--provider orchard=NAMESPACE/orchard"]
    );

    let result = fault("legacy-provider-address", "--provider orchard=acme/orchard");
    let mut providers: Vec<_> = result
        .addresses()
        .iter()
        .map(|address| {
            result
                .provider(address)
                .replace("registry.terraform.io/", "")
        })
        .collect();
    providers.sort();
    providers.dedup();
    assert_eq!(
        providers,
        [
            r#"module.net.provider["hashicorp/aws"]"#,
            r#"provider["acme/orchard"]"#,
            r#"provider["digitalocean/digitalocean"]"#,
            r#"provider["hashicorp/aws"]"#,
            r#"provider["hashicorp/aws"].dublin"#,
            r#"provider["hashicorp/google-beta"]"#,
        ]
    );
}

#[test]
fn flat_attributes_in_format_4() {
    let result = fault("flat-attributes-in-format-4", "");
    assert_eq!(
        result.attributes("null_resource.reload[0]")["triggers"],
        json!({"revision": "12", "site": "north"})
    );
    assert_eq!(
        *result.attributes("null_resource.done"),
        json!({"id": "4100000000000000001", "triggers": null})
    );
    assert_eq!(
        result.provider("null_resource.done"),
        r#"provider["registry.terraform.io/hashicorp/null"]"#
    );
}

#[test]
fn resource_name_starts_with_digit() {
    let refused = fault("resource-name-starts-with-digit", "");
    assert_eq!(
        refused.findings(Code::InvalidName)[0].command_line(),
        "--rename aws_subnet.1a=aws_subnet._1a_2"
    );
    let collides = fault(
        "resource-name-starts-with-digit",
        "--rename aws_subnet.1a=aws_subnet._1a",
    );
    assert_eq!(
        (collides.report.status, collides.places(Code::RenameFailed)),
        (Status::Refused, vec!["aws_subnet.1a".into()])
    );

    let result = fault(
        "resource-name-starts-with-digit",
        "--rename aws_subnet.1a=aws_subnet.first",
    );
    assert_ne!(
        result.attributes("aws_subnet.first")["id"],
        result.attributes("aws_subnet._1a")["id"]
    );
    let dependencies: Vec<_> = objects(&result.state)
        .iter()
        .flat_map(|(.., instance)| instance["dependencies"].as_array())
        .flatten()
        .cloned()
        .collect();
    assert!(
        dependencies.contains(&json!("aws_subnet.first")),
        "{dependencies:?}"
    );
    assert!(
        !dependencies.contains(&json!("aws_subnet.1a")),
        "{dependencies:?}"
    );
    assert_eq!(
        result.report.renames,
        [("aws_subnet.1a".into(), "aws_subnet.first".into())]
    );
}

#[test]
fn interpolated_provider_alias() {
    let topics = [
        "module.watch.aws_sns_topic.audit",
        "module.watch.aws_sns_topic.billing",
    ];
    let refused = fault("interpolated-provider-alias", "");
    assert_eq!(refused.places(Code::InvalidName), topics);
    let flag =
        "--rename 'module.watch.provider.aws.${var.place}=module.watch.provider.aws.var_place'";
    assert_eq!(refused.findings(Code::InvalidName)[0].command_line(), flag);

    for module in ["module.watch.", ""] {
        let result = fault(
            "interpolated-provider-alias",
            &format!("--rename {module}provider.aws.${{var.place}}={module}provider.aws.west"),
        );
        assert_eq!(
            topics.map(|topic| result.provider(topic)),
            [r#"module.watch.provider["registry.terraform.io/hashicorp/aws"].west"#; 2]
        );
    }
}

#[test]
fn stale_depends_on() {
    let result = fault("stale-depends-on", "");
    assert_eq!(
        result.instance("aws_instance.web")["dependencies"],
        json!(["aws_subnet.app", "module.keys.null_resource.seed"])
    );
    assert_eq!(
        result.instance("aws_subnet.app[0]")["dependencies"],
        json!(["aws_vpc.main"])
    );
    let [note] = result.findings(Code::DependencyDropped)[..] else {
        panic!()
    };
    assert_eq!(note.address, "aws_instance.web", "{note:?}");
    assert!(
        note.message
            .ends_with("aws_security_group.443-in, local.zone"),
        "{note:?}"
    );
}

#[test]
fn bare_and_index_zero() {
    let refused = fault("bare-and-index-zero", "");
    let [clash] = refused.findings(Code::AddressCollision)[..] else {
        panic!()
    };
    let result = upgrade_with(
        &testdata("faults/bare-and-index-zero.tfstate"),
        &refused.suggested(),
    );
    assert_eq!(
        result.addresses(),
        [
            "aws_instance.web",
            "aws_instance.web_0",
            "aws_subnet.app[0]"
        ]
    );
    for machine in ["aws_instance.web", "aws_instance.web_0"] {
        assert!(
            clash
                .message
                .contains(result.attributes(machine)["id"].as_str().unwrap()),
            "{clash:?}"
        );
    }
    assert_eq!(result.places(Code::Merged), ["aws_subnet.app[0]"]);
    assert_eq!(
        fault("bare-and-index-zero", "--forget aws_instance.web[]").addresses(),
        ["aws_instance.web[0]", "aws_subnet.app[0]"]
    );
}

#[test]
fn unknown_value_placeholder() {
    let result = fault("unknown-value-placeholder", "");
    assert!(!String::from_utf8_lossy(&result.bytes).contains("74D93920"));
    let web = result.attributes("aws_instance.web");
    assert_eq!(
        [
            &web["private_ip"],
            &web["vpc_security_group_ids"],
            &web["tags"]
        ],
        [&Json::Null, &Json::Null, &json!({"Name": "web"})]
    );
    assert_eq!(
        result.state["outputs"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["web_id"]
    );
    let places = [
        "output.web_ip",
        "aws_instance.web private_ip",
        "aws_instance.web tags.Peer",
        "aws_instance.web vpc_security_group_ids",
    ];
    assert_eq!(result.places(Code::UnknownValue), places);
    assert!(result.findings(Code::CounterMismatch).is_empty());
}

#[test]
fn utf16_with_bom() {
    let text = String::from_utf8(fault("utf16-with-bom", "").bytes).unwrap();
    assert!(text.starts_with("{\n"));
    assert!(text.contains("Zürich 倉庫"));
    assert!(!text.contains('\r'));
}

#[test]
fn empty_string_for_number() {
    let result = fault("empty-string-for-number", "");
    let (volume, machine) = (
        result.attributes("aws_ebs_volume.logs"),
        result.attributes("aws_instance.web"),
    );
    assert_eq!(
        json!([
            volume["iops"],
            volume["encrypted"],
            volume["snapshot_id"],
            volume["size"]
        ]),
        json!([null, null, "", 20])
    );
    assert_eq!(
        json!([machine["monitoring"], machine["ebs_optimized"]]),
        json!([false, true])
    );
    assert_eq!(
        result.places(Code::BlankValue),
        ["aws_ebs_volume.logs encrypted", "aws_ebs_volume.logs iops"]
    );
}

#[test]
fn count_disagrees_with_elements() {
    let result = fault("count-disagrees-with-elements", "");
    let of_type = |kind: &str| {
        result.attributes(
            result
                .addresses()
                .iter()
                .find(|address| address.starts_with(kind))
                .unwrap(),
        )
    };
    let (group, options) = (
        of_type("aws_security_group."),
        of_type("aws_vpc_dhcp_options."),
    );
    let length = |value: &Json| {
        value
            .as_array()
            .map_or_else(|| value.as_object().unwrap().len(), Vec::len)
    };
    let secure = group["ingress"]
        .as_array()
        .unwrap()
        .iter()
        .find(|rule| rule["from_port"] == 443)
        .unwrap();
    let lengths = [
        &group["ingress"],
        &secure["cidr_blocks"],
        &group["tags"],
        &options["domain_name_servers"],
        &options["ntp_servers"],
    ]
    .map(length);
    assert_eq!(lengths, [2, 2, 1, 1, 1]);
    let warnings = result.findings(Code::CounterMismatch);
    assert_eq!(warnings.len(), 5, "{warnings:#?}");
    assert!(
        warnings
            .iter()
            .all(|finding| finding.severity == Severity::Warning),
        "{warnings:#?}"
    );
}

#[test]
fn dotted_map_keys() {
    let (input, result): (Json, _) = (
        serde_json::from_slice(&testdata("faults/dotted-map-keys.tfstate")).unwrap(),
        fault("dotted-map-keys", ""),
    );
    let mut sizes = Vec::new();
    for (address, resource) in input["modules"][0]["resources"].as_object().unwrap() {
        let name = if address.starts_with("null_") {
            "triggers"
        } else {
            "tags"
        };
        let stored = resource["primary"]["attributes"]
            .as_object()
            .unwrap()
            .iter();
        let entries = stored.filter_map(|(key, value)| {
            Some((
                key.strip_prefix(name)?.strip_prefix('.')?.to_owned(),
                value.clone(),
            ))
        });
        let map: serde_json::Map<_, _> = entries.filter(|(key, _)| key != "%").collect();
        sizes.push(map.len());
        assert_eq!(result.attributes(address)[name], Json::Object(map));
    }
    assert_eq!(sizes, [4, 2]);
}

#[test]
fn removed_attributes() {
    let result = fault("removed-attributes", "");
    let kept = |name: &str| {
        objects(&result.state)
            .iter()
            .any(|(_, resource, instance)| {
                resource["mode"] == "managed" && instance["attributes"][name].is_string()
            })
    };
    assert!(kept("network_interface_id"));
    assert!(kept("b64"));
}

#[test]
fn format_1_tainted_list() {
    let result = fault("format-1-tainted-list", "");
    let summary = |address| {
        json!([
            result.attributes(address)["id"],
            result.instance(address)["status"]
        ])
    };
    assert_eq!(
        summary("aws_instance.broken"),
        json!(["i-0bad0001", "tainted"])
    );
    assert_eq!(summary("aws_instance.retried"), json!(["i-0900d003", null]));
    assert_eq!(
        summary("aws_instance.retried!"),
        json!(["i-0bad0002", null])
    );
    assert_eq!(
        result.instance("aws_instance.retried!")["deposed"],
        "00000001"
    );
}

#[test]
fn attribute_changed_shape() {
    let result = fault("attribute-changed-shape", "");
    assert_eq!(
        result.attributes("aws_cloudfront_distribution.site")["active_trusted_signers"],
        json!({"enabled": "false", "items.#": "0"})
    );
    // The sample leaves out the blocks that a real distribution must have.
    let missing = result.findings(Code::ValueMissing).len();
    assert_eq!(result.report.count(Severity::Warning), missing);
    let findings = &result.report.findings;
    assert!(
        findings
            .iter()
            .all(|finding| !finding.attribute.starts_with("active_trusted_signers")),
        "{findings:?}"
    );
}

#[test]
fn a_provider_of_another_publisher_gets_no_step_and_no_fill_in() {
    let result = fault("other-source", "--provider docker=acme/whale");
    let address = &result.addresses()[0];
    assert_eq!(result.instance(address)["schema_version"], 0);
    assert!(result.instance(address)["attributes_flat"].is_object());
    assert_eq!(result.report.tally.filled, 0);

    let same_name = fault("other-source", "--provider docker=acme/docker");
    assert_eq!(same_name.instance(address), result.instance(address));
    let former_home = fault(
        "other-source",
        "--provider docker=terraform-providers/docker",
    );
    assert_eq!(
        former_home.instance(address),
        fault("other-source", "").instance(address)
    );
}

#[test]
fn a_provider_under_another_name_is_known_by_its_source() {
    let flags = "--provider myaws=hashicorp/aws";
    let result = fault("other-name", flags);
    assert_eq!(result.instance("aws_vpc.x")["schema_version"], 1);
    assert_eq!(result.attributes("aws_vpc.x")["cidr_block"], "10.0.0.0/8");
    assert_eq!(upgrade(&result.bytes, flags).report.status, Status::Current);
}
