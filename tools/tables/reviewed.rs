//! What the generator cannot find out by itself, from the providers' upgrade guides and error messages.

/// Renames that the names alone do not show: the type, the old name and the new one, in any block.
pub const RENAMES: &[(&str, &str, &str)] = &[
    (
        "aws_autoscaling_attachment",
        "alb_target_group_arn",
        "lb_target_group_arn",
    ),
    ("aws_db_instance", "name", "db_name"),
    (
        "aws_elasticache_replication_group",
        "number_cache_clusters",
        "num_cache_clusters",
    ),
    (
        "aws_elasticache_replication_group",
        "replication_group_description",
        "description",
    ),
    (
        "aws_kinesis_firehose_delivery_stream",
        "buffer_interval",
        "buffering_interval",
    ),
    (
        "aws_kinesis_firehose_delivery_stream",
        "buffer_size",
        "buffering_size",
    ),
    (
        "aws_spot_instance_request",
        "instance_interruption_behaviour",
        "instance_interruption_behavior",
    ),
    (
        "azurerm_automation_runbook",
        "account_name",
        "automation_account_name",
    ),
    (
        "azurerm_batch_pool",
        "environment",
        "common_environment_properties",
    ),
    (
        "azurerm_batch_pool",
        "max_task_retry_count",
        "task_retry_maximum",
    ),
    ("azurerm_kubernetes_cluster", "availability_zones", "zones"),
    (
        "azurerm_kubernetes_cluster",
        "private_link_enabled",
        "private_cluster_enabled",
    ),
    (
        "azurerm_kubernetes_cluster_node_pool",
        "availability_zones",
        "zones",
    ),
    (
        "azurerm_public_ip",
        "public_ip_address_allocation",
        "allocation_method",
    ),
    (
        "azurerm_servicebus_subscription",
        "dead_lettering_on_filter_evaluation_exceptions",
        "dead_lettering_on_filter_evaluation_error",
    ),
    ("google_compute_instance", "address", "network_ip"),
    ("google_compute_instance_template", "address", "network_ip"),
    (
        "google_container_cluster",
        "additional_zones",
        "node_locations",
    ),
    (
        "google_storage_bucket",
        "bucket_policy_only",
        "uniform_bucket_level_access",
    ),
];

/// Arguments without which a type cannot be planned: the end of its name, and JSON by dotted path.
pub const ARGUMENTS: &[(&str, &str)] = &[
    ("aws_api_gateway_authorizer", r#"{"authorizer_uri": "zq"}"#),
    (
        "aws_kinesis_firehose_delivery_stream",
        r#"{"destination": "extended_s3", "extended_s3_configuration": [{"bucket_arn": "zq", "role_arn": "zq"}]}"#,
    ),
    ("aws_kinesis_stream", r#"{"shard_count": 7}"#),
    (
        "aws_lambda_function",
        r#"{"handler": "zq", "runtime": "zq"}"#,
    ),
    (
        "aws_lightsail_instance",
        r#"{"availability_zone": "us-east-1a"}"#,
    ),
    ("aws_workspaces_directory", r#"{"directory_id": "zq"}"#),
    (
        "lb_target_group",
        r#"{"port": 7, "protocol": "HTTP", "vpc_id": "zq"}"#,
    ),
    ("_authorization_rule", r#"{"listen": true}"#),
    (
        "azurerm_api_management_api",
        r#"{"display_name": "zq", "protocols": ["https"]}"#,
    ),
    (
        "azurerm_backup_policy_file_share",
        r#"{"backup.frequency": "Daily"}"#,
    ),
    (
        "azurerm_backup_policy_vm",
        r#"{"backup.frequency": "Daily", "retention_daily": [{"count": 7}]}"#,
    ),
    (
        "azurerm_bastion_host",
        r#"{"ip_configuration": [{"name": "zq", "subnet_id": "zq", "public_ip_address_id": "zq"}]}"#,
    ),
    (
        "azurerm_iothub_shared_access_policy",
        r#"{"registry_read": true}"#,
    ),
    (
        "azurerm_monitor_activity_log_alert",
        r#"{"location": "global"}"#,
    ),
    (
        "azurerm_mssql_elasticpool",
        r#"{"sku.name": "GP_Gen5", "sku.tier": "GeneralPurpose", "sku.family": "Gen5", "sku.capacity": 4, "max_size_gb": 32,
        "per_database_settings.min_capacity": 0, "per_database_settings.max_capacity": 2}"#,
    ),
    (
        "azurerm_redis_cache",
        r#"{"sku_name": "Premium", "family": "P", "capacity": 1}"#,
    ),
    ("google_compute_firewall", r#"{"source_tags": ["zq"]}"#),
];

/// Settings with which a release configures itself offline, by the start of its name. The others
/// plan unconfigured. `TOKENS` stands for the address of our own stand-in for Azure's token service.
pub const SETTINGS: &[(&str, &str)] = &[
    (
        "aws-",
        r#"{"region": "us-east-1", "access_key": "zq", "secret_key": "zq", "max_retries": 1, "skip_credentials_validation": true,
        "skip_requesting_account_id": true, "skip_metadata_api_check": true, "skip_get_ec2_platforms": true}"#,
    ),
    (
        "azurerm-4.",
        r#"{"use_cli": false, "use_msi": true, "msi_endpoint": "TOKENS", "subscription_id": "00000000-0000-0000-0000-000000000000",
        "resource_provider_registrations": "none", "features": [{}]}"#,
    ),
    (
        "google-",
        r#"{"access_token": "zq", "project": "zq-project", "region": "zq-central1", "zone": "zq-central1-a"}"#,
    ),
];
