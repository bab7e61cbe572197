//! The credentials that a backend's settings give, in place of the SDK's usual chain.

use std::time::Duration;

use aws_config::SdkConfig;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::web_identity_token::{StaticConfiguration, WebIdentityTokenCredentialsProvider};
use aws_runtime::env_config::file::{EnvConfigFileKind, EnvConfigFiles};
use aws_sdk_s3::config::{Credentials, SharedCredentialsProvider};
use aws_types::origin::Origin;

use super::connection::endpoint;
use crate::backend::{BackendError, Result, Settings};

const SESSION_NAME: &str = "statemig";

pub(super) fn profile_files(settings: &Settings) -> EnvConfigFiles {
    let config_files = settings.list("shared_config_files");
    let credentials_files = settings.list("shared_credentials_files");
    let mut files = EnvConfigFiles::builder()
        .include_default_config_file(config_files.is_empty())
        .include_default_credentials_file(credentials_files.is_empty());
    for file in config_files {
        files = files.with_file(EnvConfigFileKind::Config, settings.file(file));
    }
    for file in credentials_files {
        files = files.with_file(EnvConfigFileKind::Credentials, settings.file(file));
    }
    files.build()
}

/// The configuration with the backend's own credentials, and then with its role.
pub(super) async fn apply(settings: &Settings, mut config: SdkConfig) -> Result<SdkConfig> {
    if let Some(provider) = own_credentials(settings, &config)? {
        config = config.into_builder().credentials_provider(provider).build();
    }
    if let Some(role) = settings.get("assume_role.role_arn") {
        let provider = SharedCredentialsProvider::new(assume(role, settings, &config).await?);
        config = config.into_builder().credentials_provider(provider).build();
    }
    Ok(config)
}

/// As in today's Terraform, these come before the keys in the environment.
fn own_credentials(
    settings: &Settings,
    config: &SdkConfig,
) -> Result<Option<SharedCredentialsProvider>> {
    if let (Some(key), Some(secret)) = (settings.get("access_key"), settings.get("secret_key")) {
        let token = settings.get("token").map(str::to_owned);
        let keys = Credentials::new(key, secret, token, None, "backend");
        return Ok(Some(SharedCredentialsProvider::new(keys)));
    }
    let mut context = ProviderConfig::without_region().with_region(config.region().cloned());
    if let Some(client) = config.http_client() {
        context = context.with_http_client(client);
    }
    if let Some(role) = settings.get("assume_role_with_web_identity.role_arn") {
        let provider = WebIdentityTokenCredentialsProvider::builder()
            .configure(&context)
            .static_configuration(web_identity(role, settings)?);
        return Ok(Some(SharedCredentialsProvider::new(provider.build())));
    }
    let Some(profile) = settings.get("profile") else {
        return Ok(None);
    };
    let provider = ProfileFileCredentialsProvider::builder()
        .configure(&context)
        .profile_files(profile_files(settings))
        .profile_name(profile);
    Ok(Some(SharedCredentialsProvider::new(provider.build())))
}

fn web_identity(role: &str, settings: &Settings) -> Result<StaticConfiguration> {
    let setting = "assume_role_with_web_identity.web_identity_token_file";
    let Some(file) = settings.get_or_variable(setting, &["AWS_WEB_IDENTITY_TOKEN_FILE"]) else {
        return Err(BackendError::other(
            "statemig reads the token of `assume_role_with_web_identity` from a file only; put \
             it in one, and set AWS_WEB_IDENTITY_TOKEN_FILE",
        ));
    };
    let session_name = settings.get("assume_role_with_web_identity.session_name");
    Ok(StaticConfiguration {
        web_identity_token_file: settings.file(&file),
        role_arn: role.to_owned(),
        session_name: session_name.unwrap_or(SESSION_NAME).to_owned(),
    })
}

async fn assume(role: &str, settings: &Settings, config: &SdkConfig) -> Result<AssumeRoleProvider> {
    let mut sts = config.to_builder();
    if let Some(endpoint) = endpoint(settings, "sts") {
        sts = sts.endpoint_url(endpoint);
        // Without this, AWS_ENDPOINT_URL would come before the backend's own setting.
        sts.insert_origin("endpoint_url", Origin::shared_config());
    }
    let session_name = settings.get("assume_role.session_name");
    let mut provider = AssumeRoleProvider::builder(role)
        .configure(&sts.build())
        .session_name(session_name.unwrap_or(SESSION_NAME));
    if let Some(region) = settings.get("sts_region") {
        provider = provider.region(aws_config::Region::new(region.to_owned()));
    }
    if let Some(external_id) = settings.get("assume_role.external_id") {
        provider = provider.external_id(external_id);
    }
    if let Some(policy) = settings.get("assume_role.policy") {
        provider = provider.policy(policy);
    }
    let policies = settings.list("assume_role.policy_arns");
    if !policies.is_empty() {
        provider = provider.policy_arns(policies.into_iter().map(str::to_owned).collect());
    }
    if let Some(duration) = settings.get("assume_role.duration") {
        provider = provider.session_length(parse_duration(duration)?);
    }
    let tags = session_tags(settings);
    if !tags.is_empty() {
        provider = provider.tags(tags);
    }
    Ok(provider.build().await)
}

fn session_tags(settings: &Settings) -> Vec<(&str, &str)> {
    let mut tags = Vec::new();
    for (name, value) in settings.iter() {
        if let Some(key) = name.strip_prefix("assume_role.tags.") {
            tags.push((key, value));
        }
    }
    tags
}

/// The old setting is a number of seconds.
fn parse_duration(text: &str) -> Result<Duration> {
    if let Ok(seconds) = text.parse() {
        return Ok(Duration::from_secs(seconds));
    }
    humantime::parse_duration(text)
        .map_err(|_| BackendError::other("the `duration` of `assume_role` must be such as 1h30m"))
}
