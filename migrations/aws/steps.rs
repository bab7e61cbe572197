//! The aws steps that take more than a line.

use std::collections::BTreeSet;

use crate::hash::crc;
use crate::migrations::shared::{SetKeys, StepResult, id_parts, move_if_set, set, set_id};
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop, is_sha1};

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

pub(super) fn virtual_router(router: &mut Draft, _: &StateIndex) -> StepResult {
    router.remove("spec");
    set(router, "spec.#", "1")
}

pub(super) fn gateway_association(association: &mut Draft, _: &StateIndex) -> StepResult {
    association
        .get("dx_gateway_association_id")
        .map(drop)
        .ok_or(Stop::Deferred("reads the association's id from the API"))
}

/// Version 0 stored the SHA-1 of the JSON. A template in the same state may have rendered that text.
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

pub(super) fn key_pair(pair: &mut Draft, _: &StateIndex) -> StepResult {
    pair.set_private("public_key", pair.text("public_key").trim());
    Ok(())
}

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

pub(super) fn record_name(record: &mut Draft, _: &StateIndex) -> StepResult {
    let name = record.text("name");
    record.set_private("name", name.strip_suffix('.').unwrap_or(&name));
    Ok(())
}

pub(super) fn record_policies(record: &mut Draft, _: &StateIndex) -> StepResult {
    if record.get("weight") == Some("-1") {
        record.remove("weight");
    }
    move_if_set(record, "weight", "weighted_routing_policy.0.weight");
    move_if_set(record, "failover", "failover_routing_policy.0.type");
    Ok(())
}

/// Unlike the provider's own id function, its migration takes the protocol and the group as stored.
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
        pieces.extend((port > 0).then(|| port.to_string()));
    }
    pieces.extend([protocol, direction]);

    let mut blocks: Vec<_> = rule
        .members("cidr_blocks")
        .iter()
        .map(|member| rule.text(member))
        .collect();
    blocks.sort();
    pieces.extend(blocks);
    let own = (rule.get("self") == Some("true")).then_some(group);
    let groups: BTreeSet<_> = own
        .into_iter()
        .chain([rule.text("source_security_group_id")])
        .filter(|id| !id.is_empty())
        .collect();
    pieces.extend(groups.into_iter().map(|id| id + "-"));
    set_id(rule, format!("sgrule-{}", crc(&(pieces.join("-") + "-"))))
}
