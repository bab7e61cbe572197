//! The aws provider.

mod digests;
mod flow_log;
mod hashes;
mod instance;
mod region;
mod rewrites;
mod scaling;
mod steps;
mod waf;

use super::shared::{nothing, set};
use crate::provider::{Migration, Provider, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["aws"],
    namespace: Some("hashicorp"),
    releases: &["2.70.0", "3.0.0", "3.74.1", "4.67.0", "5.100.0", "6.46.0"],
    tables: tables!(),
    migrations: MIGRATIONS,
    rewrites: rewrites::REWRITES,
    preparations: &[("aws_dx_gateway_association", steps::name_gateway)],
    hashes: hashes::RULES,
    emptied: &[("aws_elasticache_replication_group", &["cluster_mode"])],
    restarts: &[(
        "aws_instance",
        &["instance_type", "user_data", "user_data_base64"],
    )],
    digests: &[
        ("aws_instance", &["user_data"]),
        ("aws_spot_instance_request", &["user_data"]),
    ],
    ..Provider::UNKNOWN
};

const MIGRATIONS: &[Migration] = &[
    Migration::new(
        &["aws_acmpca_certificate_authority"],
        0,
        "set permanent_deletion_time_in_days",
        |object, _| set(object, "permanent_deletion_time_in_days", "30"),
    ),
    Migration::new(
        &["aws_appmesh_virtual_node"],
        0,
        "turn backends into backend blocks, and service_name into hostname",
        steps::virtual_node,
    ),
    Migration::new(
        &["aws_appmesh_virtual_router"],
        0,
        "remove service_names from spec, since the provider dropped it",
        steps::virtual_router,
    ),
    Migration::new(
        &["aws_cloudfront_distribution"],
        0,
        "set wait_for_deployment",
        |object, _| set(object, "wait_for_deployment", "true"),
    ),
    Migration::new(
        &["aws_cloudwatch_metric_alarm"],
        0,
        "set treat_missing_data",
        |object, _| set(object, "treat_missing_data", "missing"),
    ),
    Migration::new(
        &["aws_db_instance"],
        0,
        "set delete_automated_backups",
        |object, _| set(object, "delete_automated_backups", "true"),
    ),
    Migration::new(
        &["aws_dx_gateway_association"],
        0,
        "check that dx_gateway_association_id is stored",
        steps::gateway_association,
    ),
    Migration::new(
        &["aws_dynamodb_table"],
        0,
        "recompute the set keys of global_secondary_index",
        steps::global_indexes,
    ),
    Migration::new(
        &["aws_ecs_task_definition"],
        0,
        "store the text of container_definitions in place of its digest",
        steps::task_definition,
    ),
    Migration::new(
        &["aws_elastic_beanstalk_environment"],
        0,
        "set tier to its default",
        steps::beanstalk_environment,
    ),
    Migration::new(
        &["aws_elasticache_replication_group"],
        0,
        "raise the schema version, and change no value",
        nothing,
    ),
    Migration::new(
        &["aws_instance"],
        0,
        "split block_device into ebs_block_device, ephemeral_block_device and root_block_device",
        instance::split_block_devices,
    ),
    Migration::new(
        &["aws_key_pair"],
        0,
        "remove the white space around public_key",
        steps::key_pair,
    ),
    Migration::new(
        &["aws_kinesis_firehose_delivery_stream"],
        0,
        "move the S3 settings into the s3_configuration block",
        steps::firehose,
    ),
    Migration::new(
        &["aws_kinesis_stream"],
        0,
        "set enforce_consumer_deletion",
        |object, _| set(object, "enforce_consumer_deletion", "false"),
    ),
    Migration::new(
        &["aws_route53_record"],
        0,
        "remove the final dot from name",
        steps::record_name,
    ),
    Migration::new(
        &["aws_route53_record"],
        1,
        "turn weight and failover into routing policies",
        steps::record_policies,
    ),
    Migration::new(
        &["aws_security_group", "aws_default_security_group"],
        0,
        "set revoke_rules_on_delete",
        |object, _| set(object, "revoke_rules_on_delete", "false"),
    ),
    Migration::new(
        &["aws_security_group_rule"],
        0,
        "raise the schema version; the next step sets id",
        nothing,
    ),
    Migration::new(
        &["aws_security_group_rule"],
        1,
        "compute id from the rule's values and security_group_id",
        steps::security_group_rule,
    ),
    Migration::new(
        &["aws_spot_fleet_request"],
        0,
        "set associate_public_ip_address",
        |object, _| set(object, "associate_public_ip_address", "false"),
    ),
    Migration::new(
        &["aws_sqs_queue_policy"],
        0,
        "set id to queue_url",
        steps::queue_policy_id,
    ),
    Migration::new(
        &["aws_ssm_association"],
        0,
        "set id to association_id",
        steps::association_id,
    ),
    Migration::new(
        &["aws_subnet", "aws_default_subnet"],
        0,
        "set assign_ipv6_address_on_creation",
        |object, _| set(object, "assign_ipv6_address_on_creation", "false"),
    ),
    Migration::new(
        &["aws_vpc", "aws_default_vpc"],
        0,
        "set assign_generated_ipv6_cidr_block",
        |object, _| set(object, "assign_generated_ipv6_cidr_block", "false"),
    ),
];
