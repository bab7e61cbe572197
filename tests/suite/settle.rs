//! Fill-ins and rewrites. `tests/real` shows that real providers then plan a no-op.

use statemig::{Code, Status};

use crate::support::*;

/// The objects of a refreshed state, by the addresses that they have before Terraform gives `count = 1` an index.
fn refreshed<'s>(state: &'s Json, ours: &Upgraded) -> Vec<(String, &'s Json)> {
    let known = |address: String| {
        if ours.addresses().contains(&address) {
            address
        } else {
            address.replace("[0]", "")
        }
    };
    objects(state)
        .into_iter()
        .map(|(address, _, instance)| (known(address), instance))
        .collect()
}

#[test]
fn nulls_get_the_defaults_that_providers_gained() {
    // What a refresh with today's providers stored is the reference.
    let ladder: Json =
        serde_json::from_slice(&testdata("estates/aws-webstack/ladder.tfstate")).unwrap();
    let result = upgrade(&testdata(WEBSTACK), "");
    let mut compared = 0;
    for (address, refreshed) in refreshed(&ladder, &result) {
        for name in ["region", "tags_all", "ipv6_native", "fifo_topic", "name"] {
            if !refreshed["attributes"][name].is_null() {
                assert_eq!(
                    result.attributes(&address)[name],
                    refreshed["attributes"][name],
                    "{address} {name}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 50);
}

#[test]
fn sensitive_attributes_are_marked_as_terraform_marks_them() {
    let ladder: Json =
        serde_json::from_slice(&testdata("estates/util-bootstrap/ladder.tfstate")).unwrap();
    let result = upgrade(&testdata(BOOTSTRAP), BOOTSTRAP_RENAMES);
    for (address, refreshed) in refreshed(&ladder, &result) {
        assert_eq!(
            result.instance(&address)["sensitive_attributes"],
            refreshed["sensitive_attributes"],
            "{address}"
        );
    }
}

fn regions(resources: Json) -> Vec<Json> {
    let result = upgrade(&legacy(resources), "");
    objects(&result.state)
        .iter()
        .map(|(.., instance)| instance["attributes"]["region"].clone())
        .collect()
}

#[test]
fn a_region_is_filled_in_only_on_evidence() {
    let subnet = |zone: &str| entry(1, json!({"id": "s", "availability_zone": zone}));
    let (unknown, mut elsewhere) = (entry(0, json!({"id": "r"})), entry(0, json!({"id": "r"})));
    elsewhere["provider"] = json!("aws.other");
    let agreeing = json!({"aws_route.a": unknown, "aws_route.b": elsewhere, "aws_subnet.a": subnet("us-west-2-lax-1a"), "aws_subnet.b": subnet("us-west-2b")});
    assert_eq!(
        json!(regions(agreeing)),
        json!(["us-west-2", null, "us-west-2", "us-west-2"])
    );

    let topic = entry(0, json!({"id": "arn:aws-us-gov:sns:us-gov-west-1:1:t"}));
    let disagreeing = json!({"aws_route.a": unknown, "aws_sns_topic.t": topic, "aws_subnet.a": subnet("eu-west-1a")});
    assert_eq!(
        json!(regions(disagreeing)),
        json!([null, "us-gov-west-1", "eu-west-1"])
    );

    // A bucket can lie in another region than its provider's.
    let bucket = entry(
        0,
        json!({"id": "b", "region": "eu-west-1", "arn": "arn:aws:s3:::b"}),
    );
    assert_eq!(
        json!(regions(
            json!({"aws_route.a": unknown, "aws_s3_bucket.b": bucket})
        )),
        json!([null, "eu-west-1"])
    );
}

#[test]
fn a_changed_default_keeps_its_old_value_and_gets_a_finding() {
    let result = upgrade(
        &legacy(
            json!({"azurerm_lb.old": entry(0, json!({"id": "1"})), "azurerm_lb.new": entry(0, json!({"id": "2", "sku": "Standard"})),
        "aws_redshift_cluster.c": entry(0, json!({"id": "c", "encrypted": "false", "publicly_accessible": "false"}))}),
        ),
        "",
    );
    assert_eq!(result.attributes("azurerm_lb.old")["sku"], "Basic");
    let lines: Vec<_> = result
        .findings(Code::DefaultChanged)
        .iter()
        .map(|finding| format!("{} {}", finding.address, finding.configuration()))
        .collect();
    assert_eq!(
        lines,
        [
            "aws_redshift_cluster.c encrypted = false",
            "azurerm_lb.old sku = \"Basic\""
        ]
    );
}

#[test]
fn reviewed_rewrites() {
    let queue = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ServiceBus/namespaces/n";
    for (kind, version, stored, expected) in [
        (
            "aws_db_instance",
            1,
            json!({"id": "db", "name": "shop"}),
            json!({"resource_id": "db", "db_name": "shop", "name": "shop"}),
        ),
        (
            "aws_flow_log",
            0,
            json!({"id": "f"}),
            json!({"log_group_name": ""}),
        ),
        (
            "aws_network_acl_rule",
            0,
            json!({"id": "n", "icmp_type": "", "icmp_code": "8"}),
            json!({"icmp_type": null, "icmp_code": "8"}),
        ),
        (
            "aws_sns_sms_preferences",
            0,
            json!({"id": "s", "monthly_spend_limit": ""}),
            json!({"monthly_spend_limit": null}),
        ),
        (
            "aws_default_vpc_dhcp_options",
            0,
            json!({"id": "d", "netbios_name_servers.#": "0"}),
            json!({"netbios_name_servers": null}),
        ),
        (
            "aws_dx_gateway_association",
            1,
            json!({"id": "d", "vpn_gateway_id": "vgw-1"}),
            json!({"associated_gateway_type": "virtualPrivateGateway"}),
        ),
        (
            "aws_autoscaling_group",
            0,
            json!({"id": "g", "tags.#": "1", "tags.0.%": "3", "tags.0.key": "k", "tags.0.value": "v", "tags.0.propagate_at_launch": "1"}),
            json!({"tags": null, "tag": [{"key": "k", "value": "v", "propagate_at_launch": true}]}),
        ),
        (
            "azurerm_servicebus_queue",
            0,
            json!({"id": format!("{queue}/queues/q"), "enable_express": "true"}),
            json!({"namespace_id": queue, "express_enabled": true}),
        ),
        (
            "azurerm_route_table",
            0,
            json!({"id": "t", "disable_bgp_route_propagation": "true"}),
            json!({"bgp_route_propagation_enabled": false}),
        ),
        (
            "google_container_cluster",
            1,
            json!({"id": "c", "zone": "europe-west1-b"}),
            json!({"location": "europe-west1-b", "project": null}),
        ),
        (
            "google_storage_bucket",
            0,
            json!({"id": "b", "labels.%": "1", "labels.a": "b"}),
            json!({"effective_labels": {"a": "b"}, "terraform_labels": {"a": "b"}}),
        ),
        (
            "random_string",
            1,
            json!({"id": "s", "number": "false"}),
            json!({"numeric": false}),
        ),
    ] {
        let result = upgrade(
            &legacy(json!({format!("{kind}.x"): entry(version, stored)})),
            "",
        );
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(
                result.attributes(&format!("{kind}.x"))[name],
                *value,
                "{kind} {name}"
            );
        }
    }
}

#[test]
fn what_an_earlier_release_would_refuse_waits_with_a_finding() {
    let result = upgrade(
        &legacy(json!({
            "aws_autoscaling_attachment.x": entry(0, json!({"id": "a", "alb_target_group_arn": "arn"})),
            "aws_batch_job_queue.x": entry(0, json!({"id": "q"})),
            "aws_default_vpc_dhcp_options.x": entry(0, json!({"id": "d", "netbios_name_servers.#": "1", "netbios_name_servers.0": "10.0.0.2"})),
        })),
        "",
    );
    let places = [
        "aws_autoscaling_attachment.x lb_target_group_arn",
        "aws_batch_job_queue.x",
        "aws_default_vpc_dhcp_options.x netbios_name_servers",
    ];
    assert_eq!(result.places(Code::NeedsPlugin), places);
    assert_eq!(
        result.attributes("aws_default_vpc_dhcp_options.x")["netbios_name_servers"],
        json!(["10.0.0.2"])
    );
}

#[test]
fn a_type_that_is_gone_gets_the_blocks_to_write() {
    let state = legacy(json!({"azurerm_mysql_server.x.1": entry(0, json!({"id": "1"}))}));
    let lines = upgrade(&state, "").findings(Code::TypeGone)[0].configuration();
    assert!(lines.contains("from = azurerm_mysql_server.x\n"), "{lines}");
    assert!(
        lines.contains("to = azurerm_mysql_flexible_server.x[1]\n"),
        "{lines}"
    );
}

#[test]
fn what_a_current_terraform_has_typed_is_left_alone() {
    let ladder = String::from_utf8(testdata("estates/util-bootstrap/ladder.tfstate")).unwrap();
    assert_eq!(
        upgrade(ladder.as_bytes(), "").report.status,
        Status::Current
    );
    // The same values under the provider address of Terraform 0.12 are settled.
    let older = upgrade(
        ladder
            .replace(
                r#"provider[\"registry.terraform.io/hashicorp/local\"]"#,
                "provider.local",
            )
            .as_bytes(),
        "",
    );
    assert_eq!(
        (
            &older.attributes("local_file.motd")["file_permission"],
            older.report.tally.settled
        ),
        (&json!("0777"), 1)
    );
}
