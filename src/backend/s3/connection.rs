//! The AWS clients that a backend's settings describe.

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{Region, SdkConfig};
use aws_sdk_s3::config::{
    RequestChecksumCalculation, ResponseChecksumValidation, SharedHttpClient,
    StalledStreamProtectionConfig,
};
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{self, TlsContext, TrustStore};

use super::credentials;
use super::encryption::CustomerKey;
use crate::backend::remote::{
    CONNECT_TIME, Lazy, causes, further_authorities, is_list_of_authorities, wait,
};
use crate::backend::settings::variable;
use crate::backend::{BackendError, Result, Settings};

pub(super) struct Connection {
    pub s3: aws_sdk_s3::Client,
    pub dynamodb: aws_sdk_dynamodb::Client,
    pub customer_key: Option<CustomerKey>,
    /// Some stand-ins for S3 refuse a write that has a checksum.
    pub skips_checksum: bool,
}

impl Connection {
    /// What the settings do not give is read as by the AWS CLI.
    pub fn new(settings: &Settings) -> Result<Self> {
        let config = wait(Box::pin(load(settings)))??;
        let skips_checksum = settings.is_on("skip_s3_checksum", &[])?;

        let mut s3 = aws_sdk_s3::config::Builder::from(&config)
            .force_path_style(uses_path_style(settings, &config)?);
        if let Some(endpoint) = s3_endpoint(settings) {
            s3 = s3.endpoint_url(endpoint);
        }
        if skips_checksum {
            s3 = s3
                .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
                .response_checksum_validation(ResponseChecksumValidation::WhenRequired);
        }
        let mut dynamodb = aws_sdk_dynamodb::config::Builder::from(&config);
        if let Some(endpoint) = endpoint(settings, "dynamodb") {
            dynamodb = dynamodb.endpoint_url(endpoint);
        }
        Ok(Self {
            s3: aws_sdk_s3::Client::from_conf(s3.build()),
            dynamodb: aws_sdk_dynamodb::Client::from_conf(dynamodb.build()),
            customer_key: CustomerKey::of(settings)?,
            skips_checksum,
        })
    }
}

async fn load(settings: &Settings) -> Result<SdkConfig> {
    let timeouts = TimeoutConfig::builder().connect_timeout(CONNECT_TIME);
    let mut loader = aws_config::from_env()
        .http_client(https_client(settings)?)
        .timeout_config(timeouts.build())
        .profile_files(credentials::profile_files(settings));
    if let Some(region) = settings.get("region") {
        loader = loader.region(Region::new(region.to_owned()));
    }
    if let Some(profile) = settings.get("profile") {
        loader = loader.profile_name(profile);
    }
    if let Some(uses_fips) = settings.switch("use_fips_endpoint", &[])? {
        loader = loader.use_fips(uses_fips);
    }
    if let Some(uses_dual_stack) = settings.switch("use_dualstack_endpoint", &[])? {
        loader = loader.use_dual_stack(uses_dual_stack);
    }
    let config = loader.load().await;
    if config.region().is_none() {
        return Err(BackendError::other(
            "no AWS region is set; set AWS_REGION, or choose a profile that has one",
        ));
    }
    let config = credentials::apply(settings, config).await?;
    // Our own policy retries requests and limits their time.
    let config = config
        .into_builder()
        .retry_config(RetryConfig::disabled())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
    Ok(config.build())
}

/// The endpoint of a service, from the settings or from either variable that Terraform reads.
pub(super) fn endpoint(settings: &Settings, service: &str) -> Option<String> {
    let upper = service.to_ascii_uppercase();
    let new_variable = format!("AWS_ENDPOINT_URL_{upper}");
    let old_variable = format!("AWS_{upper}_ENDPOINT");
    let setting = format!("endpoints.{service}");
    let endpoint = settings.get_or_variable(&setting, &[&new_variable, &old_variable])?;
    // Old releases took a bare host name.
    if endpoint.contains("://") {
        Some(endpoint)
    } else {
        Some(format!("https://{endpoint}"))
    }
}

pub(super) fn s3_endpoint(settings: &Settings) -> Option<String> {
    let endpoint = endpoint(settings, "s3").or_else(|| variable("AWS_ENDPOINT_URL"))?;
    Some(endpoint.trim_end_matches('/').to_owned())
}

fn uses_path_style(settings: &Settings, config: &SdkConfig) -> Result<bool> {
    const SETTING: &str = "use_path_style";
    if settings.is_known(SETTING) {
        return settings.is_on(SETTING, &[]);
    }
    // Stand-ins for S3 seldom have a host name for each bucket.
    Ok(config.endpoint_url().is_some() || s3_endpoint(settings).is_some())
}

/// Most backends of a fleet trust no authority of their own, and those share one client.
fn https_client(settings: &Settings) -> Result<SharedHttpClient> {
    static SHARED: Lazy<SharedHttpClient> = Lazy::new();
    match settings.read_file("custom_ca_bundle", &["AWS_CA_BUNDLE"])? {
        None => SHARED.get(|| client_trusting(Vec::new())).cloned(),
        // The SDK panics on any other file.
        Some(bundle) if is_list_of_authorities(&bundle) => client_trusting(bundle),
        Some(_) => Err(BackendError::other(
            "the file that `custom_ca_bundle` or AWS_CA_BUNDLE names is no list of certificates \
             in PEM; correct it",
        )),
    }
}

fn client_trusting(bundle: Vec<u8>) -> Result<SharedHttpClient> {
    let trusted = TrustStore::default()
        .with_pem_certificate(further_authorities())
        .with_pem_certificate(bundle);
    match TlsContext::builder().with_trust_store(trusted).build() {
        Ok(context) => Ok(client_with(context)),
        Err(error) => Err(BackendError::Other(format!(
            "TLS cannot be set up: {}",
            causes(&error)
        ))),
    }
}

fn client_with(context: TlsContext) -> SharedHttpClient {
    aws_smithy_http_client::Builder::new().build_with_connector_fn(move |settings, components| {
        let mut builder =
            aws_smithy_http_client::Connector::builder().proxy_config(ProxyConfig::from_env());
        builder.set_connector_settings(settings.cloned());
        builder.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        builder
            .tls_provider(tls::Provider::Rustls(CryptoMode::Ring))
            .tls_context(context.clone())
            .build()
    })
}
