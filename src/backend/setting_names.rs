//! The settings that each backend has had, from Terraform 0.9 to 1.15.

pub(super) struct SettingNames {
    /// Today's names, with spaces between them. statemig has no use for some.
    current: &'static str,
    /// Old names, each with today's.
    pub renamed: &'static [(&'static str, &'static str)],
    /// Those that say how a state is locked and stored, and name no server and no credential.
    pub storage: &'static [&'static str],
}

impl SettingNames {
    /// A nested setting counts as the one that holds it.
    pub fn has(&self, name: &str) -> bool {
        let outer = name.split('.').next().unwrap_or_default();
        let is_current = self.current.split(' ').any(|known| known == outer);
        is_current || self.renamed.iter().any(|(old, _)| *old == outer)
    }
}

pub(super) const LOCAL: SettingNames = SettingNames {
    current: "path workspace_dir",
    renamed: &[("environment_dir", "workspace_dir")],
    storage: &[],
};

pub(super) const S3: SettingNames = SettingNames {
    current: "access_key acl allowed_account_ids assume_role assume_role_with_web_identity bucket \
        custom_ca_bundle dynamodb_table ec2_metadata_service_endpoint \
        ec2_metadata_service_endpoint_mode encrypt endpoints forbidden_account_ids http_proxy \
        https_proxy insecure key kms_key_id max_retries no_proxy profile region retry_mode \
        secret_key shared_config_files shared_credentials_files skip_credentials_validation \
        skip_get_ec2_platforms skip_metadata_api_check skip_region_validation \
        skip_requesting_account_id skip_s3_checksum sse_customer_key sts_region token \
        use_dualstack_endpoint use_fips_endpoint use_legacy_workflow use_lockfile use_path_style \
        workspace_key_prefix",
    renamed: &[
        ("assume_role_duration_seconds", "assume_role.duration"),
        ("assume_role_policy", "assume_role.policy"),
        ("assume_role_policy_arns", "assume_role.policy_arns"),
        ("assume_role_tags", "assume_role.tags"),
        (
            "assume_role_transitive_tag_keys",
            "assume_role.transitive_tag_keys",
        ),
        ("dynamodb_endpoint", "endpoints.dynamodb"),
        ("endpoint", "endpoints.s3"),
        ("external_id", "assume_role.external_id"),
        ("force_path_style", "use_path_style"),
        ("iam_endpoint", "endpoints.iam"),
        ("lock_table", "dynamodb_table"),
        ("role_arn", "assume_role.role_arn"),
        ("session_name", "assume_role.session_name"),
        ("shared_credentials_file", "shared_credentials_files.0"),
        ("sts_endpoint", "endpoints.sts"),
    ],
    storage: &[
        "acl",
        "dynamodb_table",
        "encrypt",
        "kms_key_id",
        "skip_s3_checksum",
        "use_lockfile",
    ],
};

pub(super) const GCS: SettingNames = SettingNames {
    current: "access_token bucket credentials encryption_key impersonate_service_account \
        impersonate_service_account_delegates kms_encryption_key path prefix project region \
        storage_custom_endpoint",
    renamed: &[],
    storage: &["kms_encryption_key"],
};

pub(super) const AZURERM: SettingNames = SettingNames {
    current: "access_key ado_pipeline_service_connection_id client_certificate \
        client_certificate_password client_certificate_path client_id client_id_file_path \
        client_secret client_secret_file_path container_name endpoint environment key \
        lookup_blob_endpoint metadata_host msi_endpoint oidc_request_token oidc_request_url \
        oidc_token oidc_token_file_path resource_group_name sas_token snapshot \
        storage_account_name subscription_id tenant_id use_aks_workload_identity use_azuread_auth \
        use_cli use_microsoft_graph use_msi use_oidc",
    renamed: &[
        ("arm_client_id", "client_id"),
        ("arm_client_secret", "client_secret"),
        ("arm_subscription_id", "subscription_id"),
        ("arm_tenant_id", "tenant_id"),
    ],
    storage: &["snapshot"],
};

pub(super) const CONSUL: SettingNames = SettingNames {
    current: "access_token address ca_file cert_file datacenter gzip http_auth key_file lock path \
        scheme",
    renamed: &[],
    storage: &["gzip", "lock"],
};

pub(super) const HTTP: SettingNames = SettingNames {
    current: "address client_ca_certificate_pem client_certificate_pem client_private_key_pem \
        lock_address lock_method password retry_max retry_wait_max retry_wait_min \
        skip_cert_verification unlock_address unlock_method update_method username",
    renamed: &[],
    storage: &["lock_method", "unlock_method", "update_method"],
};
