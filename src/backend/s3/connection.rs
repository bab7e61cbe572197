//! The AWS clients, and how their errors are told.

use std::error::Error;
use std::time::Duration;

use aws_config::SdkConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_s3::config::SharedHttpClient;
use aws_sdk_s3::config::http::HttpResponse;
use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::{self, rustls_provider::CryptoMode};
use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use tokio::runtime::Runtime;

use crate::backend::{BackendError, hide_password};

pub(super) struct Connection {
    runtime: Runtime,
    pub s3: aws_sdk_s3::Client,
    pub dynamodb: aws_sdk_dynamodb::Client,
    pub customer_key: Option<CustomerKey>,
}

/// The key of SSE-C. Both fields are in base64.
pub(super) struct CustomerKey {
    pub key: String,
    pub md5: String,
}

impl Connection {
    /// Reads the standard AWS settings: credentials, region and endpoints.
    pub fn new() -> Result<Self, String> {
        let runtime = start_runtime().map_err(|cause| {
            format!("cannot start a thread for S3: {cause}; raise the limit on processes")
        })?;
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(Duration::from_secs(5))
            .operation_attempt_timeout(Duration::from_secs(600))
            .build();
        let loader = aws_config::from_env()
            .http_client(https_client())
            .timeout_config(timeouts);
        let config = runtime.block_on(loader.load());
        if config.region().is_none() {
            return Err(
                "no AWS region is set; set AWS_REGION, or choose a profile that has one".into(),
            );
        }
        Ok(Self {
            runtime,
            s3: s3_client(&config),
            dynamodb: aws_sdk_dynamodb::Client::new(&config),
            customer_key: customer_key()?,
        })
    }

    /// Waits for a request.
    pub fn wait<T>(&self, request: impl Future<Output = T>) -> T {
        self.runtime.block_on(request)
    }
}

fn start_runtime() -> std::io::Result<Runtime> {
    // Tokio panics if it cannot have its thread, so we first try for one ourselves.
    let _ = std::thread::Builder::new().spawn(|| {})?.join();
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
}

fn https_client() -> SharedHttpClient {
    aws_smithy_http_client::Builder::new().build_with_connector_fn(|settings, components| {
        let mut builder =
            aws_smithy_http_client::Connector::builder().proxy_config(ProxyConfig::from_env());
        builder.set_connector_settings(settings.cloned());
        builder.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        builder
            .tls_provider(tls::Provider::Rustls(CryptoMode::Ring))
            .build()
    })
}

fn s3_client(config: &SdkConfig) -> aws_sdk_s3::Client {
    // Stand-ins for S3 seldom have a host name for each bucket.
    let has_own_endpoint =
        config.endpoint_url().is_some() || std::env::var_os("AWS_ENDPOINT_URL_S3").is_some();
    let config = aws_sdk_s3::config::Builder::from(config)
        .force_path_style(has_own_endpoint)
        .build();
    aws_sdk_s3::Client::from_conf(config)
}

fn customer_key() -> Result<Option<CustomerKey>, String> {
    let key = std::env::var("AWS_SSE_CUSTOMER_KEY").unwrap_or_default();
    if key.is_empty() {
        return Ok(None);
    }
    let Ok(raw) = BASE64_STANDARD.decode(&key) else {
        return Err("AWS_SSE_CUSTOMER_KEY is not base64; set it as for Terraform".into());
    };
    let md5 = BASE64_STANDARD.encode(Md5::digest(raw));
    Ok(Some(CustomerKey { key, md5 }))
}

/// The status of the answer, if there was one.
pub(super) fn http_status<E>(error: &SdkError<E, HttpResponse>) -> Option<u16> {
    Some(error.raw_response()?.status().as_u16())
}

pub(super) fn request_failed<E: Error + ProvideErrorMetadata + 'static>(
    action: &str,
    error: &SdkError<E, HttpResponse>,
) -> BackendError {
    let status = http_status(error);
    let cause = if status == Some(301) {
        "the bucket is in another region; set AWS_REGION to it".to_owned()
    } else if let Some(code) = error.code() {
        format!("{code}: {}", error.message().unwrap_or("no details"))
    } else if let Some(status) = status {
        format!("HTTP status {status}")
    } else {
        chain_of_causes(error)
    };
    BackendError::Other(format!("cannot {action}: {cause}"))
}

fn chain_of_causes(error: &dyn Error) -> String {
    let mut causes = Vec::new();
    let mut next = Some(error);
    while let Some(cause) = next {
        // It may quote the URL of an endpoint or a proxy.
        causes.push(hide_password(&cause.to_string()).into_owned());
        next = cause.source();
    }
    causes.join(": ")
}
