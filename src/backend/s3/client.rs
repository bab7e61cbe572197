//! The few S3 and DynamoDB calls that a store needs, as blocking functions.

use std::error::Error;
use std::time::Duration;

use aws_sdk_dynamodb::types::AttributeValue;
use aws_sdk_s3::config::http::HttpResponse;
use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_s3::types::{ChecksumAlgorithm, ServerSideEncryption};
use aws_smithy_http_client::tls;
use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};

use crate::backend::{Result, StoreError};
use crate::limits::MAX_BYTES;

const SUCCESSOR: &str = "statemig-successor";

pub(in crate::backend) struct Clients {
    runtime: tokio::runtime::Runtime,
    s3: aws_sdk_s3::Client,
    dynamodb: aws_sdk_dynamodb::Client,
    /// The key of SSE-C and its MD5, both in base64.
    customer_key: Option<[String; 2]>,
}

/// How S3 encrypts an object.
#[derive(Clone, Default)]
pub(super) struct Encryption {
    method: Option<ServerSideEncryption>,
    kms_key: Option<String>,
    bucket_key: Option<bool>,
}

pub(super) struct Object {
    pub bytes: Vec<u8>,
    pub etag: String,
    pub encryption: Encryption,
    pub successor: Option<String>,
}

pub(super) enum Condition<'e> {
    None,
    Absent,
    Unchanged(&'e str),
}

/// Adds the SSE-C headers, which every kind of request has its own methods for.
macro_rules! with_customer_key {
    ($clients:expr, $request:expr) => {
        match &$clients.customer_key {
            Some([key, md5]) => $request
                .sse_customer_algorithm("AES256")
                .sse_customer_key(key)
                .sse_customer_key_md5(md5),
            None => $request,
        }
    };
}

/// The encryption that a response to HEAD or GET reports.
macro_rules! encryption {
    ($response:expr) => {
        Encryption {
            method: $response.server_side_encryption,
            kms_key: $response.ssekms_key_id,
            bucket_key: $response.bucket_key_enabled,
        }
    };
}

fn status<E>(error: &SdkError<E, HttpResponse>) -> u16 {
    error
        .raw_response()
        .map_or(0, |response| response.status().as_u16())
}

fn failed<E: Error + ProvideErrorMetadata + 'static>(
    action: &str,
    error: &SdkError<E, HttpResponse>,
) -> StoreError {
    let why = match (error.code(), status(error)) {
        (_, 301) => "the bucket is in another region; set AWS_REGION to it".to_owned(),
        (Some(code), _) => format!("{code}: {}", error.message().unwrap_or("no details")),
        (None, 0) => {
            let causes =
                std::iter::successors(Some(error as &dyn Error), |error| (*error).source());
            causes
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(": ")
        }
        (None, status) => format!("HTTP status {status}"),
    };
    StoreError::Refused(format!("cannot {action}: {why}"))
}

impl Clients {
    /// Reads the standard AWS settings: credentials, region and endpoints.
    pub fn connect() -> std::result::Result<Self, String> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(|error| error.to_string())?;
        let https = aws_smithy_http_client::Builder::new().build_with_connector_fn(
            |settings, components| {
                let mut builder = aws_smithy_http_client::Connector::builder()
                    .proxy_config(aws_smithy_http_client::proxy::ProxyConfig::from_env());
                builder.set_connector_settings(settings.cloned());
                builder.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
                builder
                    .tls_provider(tls::Provider::Rustls(
                        tls::rustls_provider::CryptoMode::Ring,
                    ))
                    .build()
            },
        );
        let timeouts = aws_config::timeout::TimeoutConfig::builder()
            .connect_timeout(Duration::from_secs(5))
            .operation_attempt_timeout(Duration::from_secs(600))
            .build();
        let config = runtime.block_on(
            aws_config::from_env()
                .http_client(https)
                .timeout_config(timeouts)
                .load(),
        );
        if config.region().is_none() {
            return Err(
                "no AWS region is set; set AWS_REGION, or choose a profile that has one".into(),
            );
        }
        // Stand-ins for S3 seldom have a host name for each bucket.
        let has_own_endpoint =
            config.endpoint_url().is_some() || std::env::var_os("AWS_ENDPOINT_URL_S3").is_some();
        let s3 = aws_sdk_s3::Client::from_conf(
            aws_sdk_s3::config::Builder::from(&config)
                .force_path_style(has_own_endpoint)
                .build(),
        );
        let with_md5 = |key: String| {
            let raw = BASE64_STANDARD
                .decode(&key)
                .map_err(|_| "AWS_SSE_CUSTOMER_KEY is not base64")?;
            Ok::<_, &str>([key, BASE64_STANDARD.encode(Md5::digest(raw))])
        };
        let customer_key = std::env::var("AWS_SSE_CUSTOMER_KEY")
            .ok()
            .filter(|key| !key.is_empty())
            .map(with_md5)
            .transpose()?;
        Ok(Self {
            s3,
            dynamodb: aws_sdk_dynamodb::Client::new(&config),
            customer_key,
            runtime,
        })
    }

    pub(super) fn list(&self, bucket: &str, prefix: &str) -> Result<Vec<String>> {
        let pages = self
            .s3
            .list_objects_v2()
            .bucket(bucket)
            .prefix(prefix)
            .into_paginator()
            .send()
            .try_collect();
        let pages = self
            .runtime
            .block_on(pages)
            .map_err(|error| failed("list the bucket", &error))?;
        Ok(pages
            .into_iter()
            .flat_map(|page| page.contents.unwrap_or_default())
            .filter_map(|object| object.key)
            .collect())
    }

    pub(super) fn encryption_of(&self, bucket: &str, key: &str) -> Result<Encryption> {
        match self.runtime.block_on(
            with_customer_key!(self, self.s3.head_object().bucket(bucket).key(key)).send(),
        ) {
            Ok(head) => Ok(encryption!(head)),
            Err(error) if status(&error) == 404 => Ok(Encryption::default()),
            Err(error) => Err(failed("read the object", &error)),
        }
    }

    pub(super) fn get(&self, bucket: &str, key: &str) -> Result<Option<Object>> {
        let object = match self
            .runtime
            .block_on(with_customer_key!(self, self.s3.get_object().bucket(bucket).key(key)).send())
        {
            Ok(object) if object.content_length > Some(MAX_BYTES.cast_signed()) => {
                return Err(StoreError::TooLarge);
            }
            Ok(object) => object,
            Err(error) if error.code() == Some("NoSuchKey") => return Ok(None),
            Err(error) => return Err(failed("read the object", &error)),
        };
        let body = self
            .runtime
            .block_on(object.body.collect())
            .map_err(|error| StoreError::Io("read the object", error.into()))?;
        let successor = object
            .metadata
            .and_then(|mut metadata| metadata.remove(SUCCESSOR));
        Ok(Some(Object {
            bytes: body.to_vec(),
            etag: object.e_tag.unwrap_or_default(),
            encryption: encryption!(object),
            successor,
        }))
    }

    /// Returns whether the condition held, and so whether the object was written.
    pub(super) fn put(
        &self,
        bucket: &str,
        key: &str,
        bytes: Vec<u8>,
        encryption: &Encryption,
        condition: Condition,
        successor: Option<&str>,
    ) -> Result<bool> {
        let request = with_customer_key!(self, self.s3.put_object().bucket(bucket).key(key))
            .body(bytes.into())
            .content_type("application/json")
            .checksum_algorithm(ChecksumAlgorithm::Sha256)
            .set_server_side_encryption(encryption.method.clone())
            .set_ssekms_key_id(encryption.kms_key.clone())
            .set_bucket_key_enabled(encryption.bucket_key)
            .set_metadata(successor.map(|successor| [(SUCCESSOR.into(), successor.into())].into()));
        let request = match condition {
            Condition::None => request,
            Condition::Absent => request.if_none_match("*"),
            Condition::Unchanged(etag) => request.if_match(etag),
        };
        match self.runtime.block_on(request.send()) {
            Ok(_) => Ok(true),
            Err(error)
                if matches!(status(&error), 409 | 412) || error.code() == Some("NoSuchKey") =>
            {
                Ok(false)
            }
            Err(error) => Err(failed(&format!("write {key}"), &error)),
        }
    }

    pub(super) fn delete(&self, bucket: &str, key: &str) -> Result<()> {
        self.runtime
            .block_on(self.s3.delete_object().bucket(bucket).key(key).send())
            .map(drop)
            .map_err(|error| failed("remove the lock file", &error))
    }

    /// One string attribute of an item.
    pub(super) fn item(&self, table: &str, id: &str, attribute: &str) -> Result<Option<String>> {
        let request = self
            .dynamodb
            .get_item()
            .table_name(table)
            .key("LockID", AttributeValue::S(id.into()))
            .consistent_read(true);
        let answer = self
            .runtime
            .block_on(request.send())
            .map_err(|error| failed("read the lock table", &error))?;
        Ok(answer
            .item
            .and_then(|item| item.get(attribute)?.as_s().ok().cloned()))
    }

    /// Returns whether the item was written.
    pub(super) fn put_item(
        &self,
        table: &str,
        id: &str,
        (name, value): (&str, &str),
        only_if_absent: bool,
    ) -> Result<bool> {
        let request = self
            .dynamodb
            .put_item()
            .table_name(table)
            .item("LockID", AttributeValue::S(id.into()))
            .item(name, AttributeValue::S(value.into()));
        match self.runtime.block_on(
            request
                .set_condition_expression(
                    only_if_absent.then(|| "attribute_not_exists(LockID)".into()),
                )
                .send(),
        ) {
            Ok(_) => Ok(true),
            Err(error) if error.code() == Some("ConditionalCheckFailedException") => Ok(false),
            Err(error) => Err(failed("write to the lock table", &error)),
        }
    }

    pub(super) fn delete_item(&self, table: &str, id: &str) -> Result<()> {
        let request = self
            .dynamodb
            .delete_item()
            .table_name(table)
            .key("LockID", AttributeValue::S(id.into()));
        self.runtime
            .block_on(request.send())
            .map(drop)
            .map_err(|error| failed("release the lock in the table", &error))
    }
}
