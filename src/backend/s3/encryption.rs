//! How S3 is to encrypt what we write.

use aws_sdk_s3::types::ServerSideEncryption;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::backend::remote::md5_in_base64;
use crate::backend::{BackendError, Result, Settings};

/// How S3 encrypts an object with its own keys, or those of KMS.
#[derive(Clone, Default)]
pub(super) struct Encryption {
    pub method: Option<ServerSideEncryption>,
    pub kms_key: Option<String>,
    pub bucket_key: Option<bool>,
}

/// The key of SSE-C. Both fields are in base64.
pub(super) struct CustomerKey {
    pub key: String,
    pub md5: String,
}

/// Terraform uses a key only with `encrypt`. For a URL, to give a key is to ask for its use.
fn uses_keys(settings: &Settings) -> Result<bool> {
    Ok(settings.is_on("encrypt", &[])? || !settings.is_known("encrypt"))
}

impl Encryption {
    /// This, which an object has, with what the settings ask for. It is never made weaker.
    pub fn under(self, settings: &Settings) -> Result<Self> {
        if CustomerKey::of(settings)?.is_some() {
            return Ok(Self::default());
        }
        if let Some(key) = settings.get("kms_key_id")
            && uses_keys(settings)?
        {
            return Ok(Self {
                method: Some(ServerSideEncryption::AwsKms),
                kms_key: Some(key.to_owned()),
                ..self
            });
        }
        if self.method.is_none() && settings.is_on("encrypt", &[])? {
            return Ok(Self {
                method: Some(ServerSideEncryption::Aes256),
                ..self
            });
        }
        Ok(self)
    }
}

impl CustomerKey {
    pub fn of(settings: &Settings) -> Result<Option<Self>> {
        let key = settings.get_or_variable("sse_customer_key", &["AWS_SSE_CUSTOMER_KEY"]);
        let Some(key) = key else {
            return Ok(None);
        };
        if !uses_keys(settings)? {
            return Ok(None);
        }
        let Ok(raw) = BASE64_STANDARD.decode(&key) else {
            return Err(BackendError::other(
                "`sse_customer_key` or AWS_SSE_CUSTOMER_KEY is not base64; set it as for Terraform",
            ));
        };
        let md5 = md5_in_base64(&raw);
        Ok(Some(Self { key, md5 }))
    }
}
