//! The aws steps that do more than set a default.

use std::collections::BTreeSet;

use super::hashes::GLOBAL_INDEX;
use super::rewrites::type_of_gateway;
use crate::hash::crc;
use crate::migrations::shared::{
    SetKeys, StepResult, id_parts, join_id, move_if_set, rehash, set, set_id,
};
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop, is_sha1};

/// Turns each of a node's `backends` into a block, and renames its DNS name.
///
/// - Before: `backends = ["a"]` and `dns {service_name = "b"}`
/// - After: `backend {virtual_service {virtual_service_name = "a"}}` and `dns {hostname = "b"}`
/// - From: aws 2.3.0
pub(super) fn virtual_node(node: &mut Draft, _: &StateIndex) -> StepResult {
    let mut keys = SetKeys::default();
    for backend in node.members("spec.0.backends") {
        let key = keys.of(&format!("{}-", node.text(&backend)));
        let service = format!("spec.0.backend.{key}.virtual_service");
        node.rename(&backend, &format!("{service}.0.virtual_service_name"));
    }
    node.remove("spec.0.backends");
    if !node.members("spec").is_empty() || node.get("spec.#") == Some("1") {
        node.set_default("spec.0.backend.#", "0");
    }
    node.rename(
        "spec.0.service_discovery.0.dns.0.service_name",
        "spec.0.service_discovery.0.dns.0.hostname",
    );
    Ok(())
}

/// Empties a router's `spec`, since App Mesh dropped all that was in it.
///
/// - Before: `spec {service_names = ["a"]}`
/// - After: `spec {}`
/// - From: aws 2.3.0
pub(super) fn virtual_router(router: &mut Draft, _: &StateIndex) -> StepResult {
    router.remove("spec");
    set(router, "spec.#", "1")
}

/// Makes sure that the association's own id is stored. Releases before 2.8.0 did not store it, and only the API has
/// it.
///
/// - Before: an object with `dx_gateway_association_id`
/// - After: the same object
/// - From: aws 2.34.0
pub(super) fn gateway_association(association: &mut Draft, _: &StateIndex) -> StepResult {
    if association.get("dx_gateway_association_id").is_none() {
        return Err(Stop::Deferred("reads the association's id from the API"));
    }
    Ok(())
}

/// Once the provider has run the deferred step, its next one crashes unless the gateway has a type.
pub(super) fn name_gateway(association: &mut Draft) {
    let gateway = association.text("vpn_gateway_id");
    let Some(gateway_type) = type_of_gateway(&gateway) else {
        return;
    };
    association.set_default("associated_gateway_type", gateway_type);
    if association.is_blank("associated_gateway_id") {
        association.set_private("associated_gateway_id", gateway);
    }
}

/// Stores the container definitions in place of their SHA-1. The provider asks the API for them. Here a template in
/// the same state must have rendered that text.
///
/// - Before: `container_definitions = "97d170e1..."`
/// - After: `container_definitions = "[]"`
/// - From: aws 1.3.0
pub(super) fn task_definition(definition: &mut Draft, index: &StateIndex) -> StepResult {
    let stored = definition.text("container_definitions");
    if stored.is_empty() || is_sha1(&stored) {
        let text = index.with_digest(&stored).ok_or(Stop::Deferred(
            "reads the container definitions from the API",
        ))?;
        definition.set_private("container_definitions", text);
    }
    Ok(())
}

pub(super) fn beanstalk_environment(environment: &mut Draft, _: &StateIndex) -> StepResult {
    environment.set_default("tier", "WebServer");
    Ok(())
}

/// Takes the white space from both ends of the public key.
///
/// - Before: `public_key = "ssh-rsa AAAA\n"`
/// - After: `public_key = "ssh-rsa AAAA"`
/// - From: Terraform 0.6.4
pub(super) fn key_pair(pair: &mut Draft, _: &StateIndex) -> StepResult {
    pair.set_private("public_key", pair.text("public_key").trim());
    Ok(())
}

/// Gathers the S3 settings of a delivery stream in a block.
///
/// - Before: `s3_bucket_arn = "a"` and `s3_buffer_size = 5`
/// - After: `s3_configuration {bucket_arn = "a", buffer_size = 5}`
/// - From: Terraform 0.7.0
pub(super) fn firehose(stream: &mut Draft, _: &StateIndex) -> StepResult {
    for (old, new) in [
        ("role_arn", "role_arn"),
        ("s3_bucket_arn", "bucket_arn"),
        ("s3_buffer_size", "buffer_size"),
        ("s3_buffer_interval", "buffer_interval"),
        ("s3_data_compression", "compression_format"),
        ("s3_prefix", "prefix"),
    ] {
        move_if_set(stream, old, &format!("s3_configuration.0.{new}"));
    }
    stream.set_default("s3_configuration.0.role_arn", "");
    stream.set_default("s3_configuration.0.bucket_arn", "");
    Ok(())
}

/// Drops one dot from the end of a record's name.
///
/// - Before: `name = "www.example.com."`
/// - After: `name = "www.example.com"`
/// - From: Terraform 0.7.0
pub(super) fn record_name(record: &mut Draft, _: &StateIndex) -> StepResult {
    let name = record.text("name");
    record.set_private("name", name.trim_suffix('.'));
    Ok(())
}

/// Turns `weight` and `failover` into routing policies. A weight of -1 meant that there was none.
///
/// - Before: `weight = 10` and `failover = "PRIMARY"`
/// - After: `weighted_routing_policy {weight = 10}` and `failover_routing_policy {type = "PRIMARY"}`
/// - From: Terraform 0.7.0
pub(super) fn record_policies(record: &mut Draft, _: &StateIndex) -> StepResult {
    if record.get("weight") == Some("-1") {
        record.remove("weight");
    }
    move_if_set(record, "weight", "weighted_routing_policy.0.weight");
    move_if_set(record, "failover", "failover_routing_policy.0.type");
    Ok(())
}

/// Makes the id from the rule and its group, so that equal rules of two groups differ. Unlike the provider's own id
/// function, its migration takes the protocol and the group as stored.
///
/// - Before: `id = "sg-"` and a checksum of the rule
/// - After: `id = "sgrule-"` and a checksum of the group and the rule
/// - From: Terraform 0.6.4
pub(super) fn security_group_rule(rule: &mut Draft, _: &StateIndex) -> StepResult {
    let [group, from, to, protocol, direction] = id_parts(
        rule,
        [
            "security_group_id",
            "from_port",
            "to_port",
            "protocol",
            "type",
        ],
    )?;
    let mut pieces = vec![group.clone()];
    for (name, port) in [("from_port", from), ("to_port", to)] {
        let port: i64 = port
            .parse()
            .map_err(|_| Stop::damaged(name, "is not a whole number"))?;
        if port > 0 {
            pieces.push(port.to_string());
        }
    }
    pieces.extend([protocol, direction]);

    let mut blocks: Vec<_> = rule
        .members("cidr_blocks")
        .iter()
        .map(|member| rule.text(member))
        .collect();
    blocks.sort();
    pieces.extend(blocks);

    let mut groups = BTreeSet::new();
    if rule.get("self") == Some("true") {
        groups.insert(group);
    }
    if !rule.is_blank("source_security_group_id") {
        groups.insert(rule.text("source_security_group_id"));
    }
    pieces.extend(groups.into_iter().map(|id| id + "-"));

    let hashed = pieces.join("-") + "-";
    set_id(rule, format!("sgrule-{}", crc(&hashed)))
}

/// Keys each global index by all its fields, and gives the absent ones their zero value.
///
/// - Before: `global_secondary_index.KEY`, where the key hashes the name and the capacities
/// - After: the same index under the hash of all its fields
/// - From: Terraform 0.9.3
pub(super) fn global_indexes(table: &mut Draft, _: &StateIndex) -> StepResult {
    rehash(table, "global_secondary_index", GLOBAL_INDEX)
}

/// Makes the queue's URL the id of its policy.
///
/// - Before: `id = "sqs-policy-https://sqs.../q"`
/// - After: `id = "https://sqs.../q"`
/// - From: aws 1.6.0
pub(super) fn queue_policy_id(policy: &mut Draft, _: &StateIndex) -> StepResult {
    join_id(policy, ["queue_url"])
}

/// Makes the association's own id the id, in place of its document's name.
///
/// - Before: `id = "AWS-UpdateSSMAgent"` and `association_id = "1a2b"`
/// - After: `id = "1a2b"`
/// - From: aws 1.0.0
pub(super) fn association_id(association: &mut Draft, _: &StateIndex) -> StepResult {
    join_id(association, ["association_id"])
}
