//! Steps that do better than the provider's own, and steps that need more than the object holds.

use statemig::{Code, Migration, Status, Stop};

use crate::support::*;
use crate::vectors::{all, flat_after, holds, state_of};

fn vector(name: &str) -> Json {
    all()
        .into_iter()
        .find(|(other, _)| other == name)
        .unwrap()
        .1
}

fn typed(name: &str, others: Json) -> Json {
    let vector = vector(name);
    upgrade(&state_of(&vector, others), "")
        .attributes(&format!("{}.x", vector["type"].as_str().unwrap()))
        .clone()
}

fn storage_account(name: &str, suffix: &str) -> Json {
    let id = format!(
        "/subscriptions/00000000-1111-2222-3333-444444444444/resourceGroups/rg-store/providers/Microsoft.Storage/storageAccounts/{name}"
    );
    json!({"azurerm_storage_account.a": entry(2, json!({"id": id, "name": name, "primary_blob_endpoint": format!("https://{name}.blob.{suffix}/")}))})
}

#[test]
fn each_firewall_rule_keeps_its_ports() {
    let firewall = typed(
        "google_compute_firewall/v0_second_rule_loses_its_ports",
        json!({}),
    );
    let expected = json!({"allow": [{"protocol": "tcp", "ports": ["53", "853"]}, {"protocol": "udp", "ports": ["53"]}]});
    assert!(
        holds("google_compute_firewall", &firewall, &expected),
        "{firewall}"
    );
}

#[test]
fn sets_that_became_lists_keep_their_members() {
    let name = "aws_instance/v0_root_device_is_lost_in_the_typed_value";
    assert_eq!(
        flat_after(&vector(name), json!({})).0,
        vector(name)["flat_after"]
    );
    assert_eq!(
        typed(name, json!({}))["root_block_device"][0]["device_name"],
        "/dev/sda1"
    );
    let ports = &typed(
        "docker_container/v0_ports_stored_as_set_are_lost",
        json!({}),
    )["ports"];
    assert_eq!(
        *ports,
        json!([{"external": 8000, "internal": 80, "ip": "0.0.0.0", "protocol": "tcp"}])
    );
}

#[test]
fn elements_outrank_counters_in_a_step_too() {
    assert_eq!(
        typed(
            "aws_dynamodb_table/v0_zero_count_wins_over_members",
            json!({})
        )["global_secondary_index"][0]["name"],
        "left-over"
    );
    assert_eq!(
        flat_after(
            &vector("google_compute_instance_group/v0_duplicates_collapse"),
            json!({})
        )
        .0["instances.#"],
        "1"
    );
    assert_eq!(
        flat_after(
            &vector("aws_appmesh_virtual_node/v0_backends_count_absent"),
            json!({})
        )
        .0["spec.0.backend.#"],
        "0"
    );
    assert_eq!(
        typed(
            "google_compute_instance_template/v0_two_scheduling_blocks",
            json!({})
        )["scheduling"][0]["automatic_restart"],
        true
    );
}

#[test]
fn two_block_devices_of_one_name_do_not_merge() {
    let stored = json!({"id": "i-1", "block_device.#": "2", "block_device.0.device_name": "/dev/sdf", "block_device.0.volume_size": "1",
        "block_device.1.device_name": "/dev/sdf", "block_device.1.volume_size": "2"});
    let result = upgrade(&legacy(json!({"aws_instance.x": entry(0, stored)})), "");
    assert!(holds(
        "aws_instance",
        result.attributes("aws_instance.x"),
        &json!({"ebs_block_device": [{"volume_size": 1}, {"volume_size": 2}]})
    ));
}

#[test]
fn azurerm_steps_chain() {
    for name in ["v0_stops_after_one_step", "v0_third_part_ignored"]
        .map(|name| format!("azurerm_storage_account/{name}"))
    {
        let account = typed(&name, json!({}));
        let mut expected = vector(&name)["value"].clone();
        if name.ends_with("third_part_ignored") {
            // The step keeps the letter case of `premium_lrs_x`, and settling corrects it.
            expected["account_tier"] = json!("Premium");
            expected["account_replication_type"] = json!("LRS");
        }
        assert!(
            holds("azurerm_storage_account", &account, &expected),
            "{account}"
        );
        assert_eq!(account["account_encryption_source"], "Microsoft.Storage");
    }
    let expected = vector("azurerm_container_registry/v1_account_looked_up")["value"].clone();
    for name in [
        "v0_stops_after_one_step",
        "v0_account_stored_as_set",
        "v1_account_looked_up",
        "v1_account_stored_as_set_is_not_looked_up",
    ] {
        let registry = typed(
            &format!("azurerm_container_registry/{name}"),
            storage_account("regstore", "core.windows.net"),
        );
        assert_eq!(
            [&registry["sku"], &registry["storage_account_id"]],
            [&expected["sku"], &expected["storage_account_id"]],
            "{name}"
        );
        assert!(registry["storage_account"][0]["name"].is_string());
    }
    assert_eq!(
        typed("azurerm_container_registry/v1_no_account_panics", json!({}))["sku"],
        "Classic"
    );
}

#[test]
fn an_id_that_lacks_a_part_stays_with_a_warning() {
    for name in [
        "aws_security_group_rule/v0_port_absent",
        "aws_sqs_queue_policy/v0_queue_url_absent_empties_id",
        "aws_ssm_association/v0_association_id_absent_empties_id",
        "google_container_node_pool/v0_zone_absent",
        "google_sql_user/v0_instance_absent",
    ] {
        assert_eq!(
            typed(name, json!({}))["id"],
            vector(name)["flat"]["id"],
            "{name}"
        );
        assert_eq!(
            flat_after(&vector(name), json!({}))
                .1
                .findings(Code::IdKept)
                .len(),
            1,
            "{name}"
        );
    }
}

#[test]
fn a_template_needs_no_top_level_automatic_restart() {
    assert_eq!(
        typed(
            "google_compute_instance_template/v0_only_nested_value",
            json!({})
        )["scheduling"][0]["automatic_restart"],
        true
    );
    assert_eq!(
        typed("google_compute_instance_template/v0_both_absent", json!({}))["scheduling"],
        json!([])
    );
}

#[test]
fn versions_that_only_change_their_number() {
    let result = upgrade(
        &legacy(
            json!({"google_compute_address.a": entry(1, json!({"id": "a"})), "vsphere_license.l": entry(0, json!({"id": "l"}))}),
        ),
        "",
    );
    assert_eq!(
        ["google_compute_address.a", "vsphere_license.l"]
            .map(|address| &result.instance(address)["schema_version"]),
        [0, 1]
    );
    assert_eq!(result.attributes("google_compute_address.a")["id"], "a");
}

#[test]
fn the_storage_domain_comes_from_the_account_beside() {
    let mut tried = 0;
    for (name, vector) in all().iter().filter(|(name, vector)| {
        name.starts_with("azurerm_storage_")
            && vector["config"].is_object()
            && vector["value"].is_object()
    }) {
        let host = vector["value"]["id"]
            .as_str()
            .unwrap()
            .split('/')
            .nth(2)
            .unwrap();
        let [account, _, suffix] = host.splitn(3, '.').collect::<Vec<_>>()[..] else {
            panic!()
        };
        assert!(
            holds(
                vector["type"].as_str().unwrap(),
                &typed(name, storage_account(account, suffix)),
                &vector["value"]
            ),
            "{name}"
        );
        tried += 1;
    }
    assert_eq!(tried, 17);

    let mut blob = vector("azurerm_storage_blob/v0_china");
    blob["flat"]["url"] = blob["value"]["id"].clone();
    assert_eq!(flat_after(&blob, json!({})).0["id"], blob["value"]["id"]);
}

#[test]
fn disks_are_split_when_the_state_names_them() {
    for name in [
        "v0_metadata_scopes_and_boot_image",
        "v2_boot_scratch_and_attached",
        "v2_boot_from_existing_disk",
    ] {
        let mut vector = vector(&format!("google_compute_instance/{name}"));
        // Store what the API told the provider.
        vector["flat"]["disk.0.disk"] = vector["flat_after"]["boot_disk.0.source"].clone();
        vector["flat"]["disk.0.device_name"] =
            vector["flat_after"]["boot_disk.0.device_name"].clone();
        // The provider keeps the count of one of the maps that it merges.
        if name.starts_with("v0") {
            vector["flat_after"]["metadata.%"] = json!("2");
        }
        assert_eq!(
            flat_after(&vector, json!({})).0,
            vector["flat_after"],
            "{name}"
        );
    }
}

#[test]
fn a_key_ring_s_project_and_a_digest_s_text_are_found_in_the_state() {
    let name = "google_kms_crypto_key/v0_two_part_ring_takes_the_provider_project";
    let ring = json!({"id": "r", "name": "main", "location": "us-east1", "project": vector(name)["config"]["project"]});
    assert_eq!(
        typed(name, json!({"google_kms_key_ring.r": entry(0, ring)}))["key_ring"],
        vector(name)["value"]["key_ring"]
    );

    // printf '[]' | sha1sum
    let definition = entry(
        0,
        json!({"id": "web", "container_definitions": "97d170e1550eee4afc0af065b78cda302a97674c"}),
    );
    let result = upgrade(
        &legacy(
            json!({"aws_ecs_task_definition.web": definition, "template_file.t": entry(0, json!({"id": "t", "rendered": "[]"}))}),
        ),
        "",
    );
    assert_eq!(
        result.attributes("aws_ecs_task_definition.web")["container_definitions"],
        "[]"
    );
}

#[test]
fn a_deferred_object_stays_flat_at_the_version_reached() {
    // Only the API knows the name of an attached disk that was made from an image.
    let mut machine = vector("google_compute_instance/v0_metadata_scopes_and_boot_image");
    machine["flat"]["disk.#"] = json!("2");
    machine["flat"]["disk.1.image"] = json!("data");
    let result = upgrade(&state_of(&machine, json!({})), "");
    let instance = result.instance("google_compute_instance.x");
    assert_eq!(
        json!([
            instance["schema_version"],
            instance["attributes_flat"]["metadata.role"],
            instance["attributes_flat"]["disk.0.image"]
        ]),
        json!([3, "web", "debian-7"])
    );
    assert!(
        result.findings(Code::Deferred)[0]
            .message
            .contains("version 3 to 4 reads the disks from the API")
    );
    assert_eq!(upgrade(&result.bytes, "").report.status, Status::Current);

    let record = upgrade(
        &state_of(&vector("cloudflare_record/v0_needs_the_api"), json!({})),
        "",
    );
    assert!(
        record.findings(Code::Deferred)[0]
            .configuration()
            .contains("to = cloudflare_dns_record.x")
    );
    assert_eq!(
        upgrade(
            &legacy(json!({"vsphere_folder.f": entry(0, json!({"id": "f"}))})),
            ""
        )
        .report
        .tally
        .deferred,
        1
    );
}

#[test]
fn a_step_that_stops_leaves_no_edit() {
    let mut options = options("");
    options
        .migrations
        .push(Migration::new(&["aws_vpc"], 0, "half a step", |vpc, _| {
            vpc.remove("cidr_block");
            Err(Stop::Deferred("needs more"))
        }));
    let result = upgrade_with(
        &legacy(json!({"aws_vpc.x": entry(0, json!({"id": "v", "cidr_block": "10.0.0.0/8"}))})),
        &options,
    );
    assert_eq!(
        result.instance("aws_vpc.x")["attributes_flat"],
        json!({"id": "v", "cidr_block": "10.0.0.0/8"})
    );
}

#[test]
fn the_steps_of_a_type_are_listed() {
    Folder::new()
        .statemig("migrations aws_instance")
        .exits(0)
        .says("aws_instance 0 -> 1 split block_device into");
    Folder::new().statemig("migrations aws_nothing").exits(1);
}

#[test]
fn a_scale_set_whose_id_names_it_needs_no_api() {
    let id = "/subscriptions/s/resourceGroups/SHOP/providers/Microsoft.Compute/virtualMachineScaleSets/web";
    let upgraded = |name| {
        let stored = json!({"id": id, "name": name, "resource_group_name": "shop"});
        let resources = json!({"azurerm_virtual_machine_scale_set.x": entry(0, stored)});
        upgrade(&legacy(resources), "")
    };
    let instance = upgraded("web").state["resources"][0]["instances"][0].clone();
    assert_eq!(instance["schema_version"], 1);
    assert_eq!(instance["attributes"]["id"], id);
    assert_eq!(upgraded("other").findings(Code::Deferred).len(), 1);
}
