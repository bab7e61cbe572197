//! The few S3 calls that the backend needs, as blocking functions.

use std::sync::Arc;
use std::time::SystemTime;

use aws_sdk_s3::error::ProvideErrorMetadata;
use aws_sdk_s3::types::{ChecksumAlgorithm, ServerSideEncryption};

use super::SCHEME;
use super::connection::{Connection, http_status, request_failed};
use crate::backend::error::cannot;
use crate::backend::{BackendError, BackupNote, Location, Result, Url};
use crate::limits::MAX_BYTES;

/// Starts the names of our entries in an object's metadata.
const METADATA_PREFIX: &str = "statemig-";

#[derive(Clone)]
pub(super) struct Bucket {
    connection: Arc<Connection>,
    name: String,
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
    pub note: BackupNote,
    pub modified: Option<SystemTime>,
}

/// An object to write.
pub(super) struct Put<'a> {
    pub bytes: Vec<u8>,
    pub encryption: &'a Encryption,
    pub condition: Condition<'a>,
    pub note: &'a BackupNote,
}

/// What must hold of the object at a key for a write to go ahead.
pub(super) enum Condition<'a> {
    None,
    Absent,
    Unchanged { etag: &'a str },
}

/// The answer to a write that had a condition.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(super) enum Written {
    Yes,
    ConditionFailed,
}

/// Adds the SSE-C headers, which every kind of request has its own methods for.
macro_rules! with_customer_key {
    ($bucket:expr, $request:expr) => {
        match &$bucket.connection.customer_key {
            Some(customer_key) => $request
                .sse_customer_algorithm("AES256")
                .sse_customer_key(&customer_key.key)
                .sse_customer_key_md5(&customer_key.md5),
            None => $request,
        }
    };
}

impl Bucket {
    pub fn new(connection: Arc<Connection>, name: &str) -> Self {
        Self {
            connection,
            name: name.to_owned(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn location(&self, key: &str) -> Location {
        Location::Url(Url::new(SCHEME, &self.name, key))
    }

    /// The keys that start with a prefix.
    pub fn list(&self, prefix: &str) -> Result<Vec<String>> {
        let request = self.connection.s3.list_objects_v2();
        let request = request.bucket(&self.name).prefix(prefix).into_paginator();
        let pages = self
            .connection
            .wait(request.send().try_collect())
            .map_err(|error| request_failed("list the bucket", &error))?;
        let objects = pages
            .into_iter()
            .flat_map(|page| page.contents.unwrap_or_default());
        Ok(objects.filter_map(|object| object.key).collect())
    }

    /// The encryption of an object, if there is one at this key.
    pub fn head(&self, key: &str) -> Result<Option<Encryption>> {
        let request = self.connection.s3.head_object().bucket(&self.name).key(key);
        let request = with_customer_key!(self, request);
        match self.connection.wait(request.send()) {
            Ok(answer) => Ok(Some(Encryption {
                method: answer.server_side_encryption,
                kms_key: answer.ssekms_key_id,
                bucket_key: answer.bucket_key_enabled,
            })),
            Err(error) if http_status(&error) == Some(404) => Ok(None),
            Err(error) => Err(request_failed("read the object", &error)),
        }
    }

    pub fn get(&self, key: &str) -> Result<Option<Object>> {
        let request = self.connection.s3.get_object().bucket(&self.name).key(key);
        let request = with_customer_key!(self, request);
        let answer = match self.connection.wait(request.send()) {
            Ok(answer) => answer,
            Err(error) if error.code() == Some("NoSuchKey") => return Ok(None),
            Err(error) => return Err(request_failed("read the object", &error)),
        };
        if answer.content_length.unwrap_or_default() > MAX_BYTES.cast_signed() {
            return Err(BackendError::TooLarge);
        }
        let body = self
            .connection
            .wait(answer.body.collect())
            .map_err(|error| cannot("read the object")(error.into()))?;
        let metadata = answer.metadata.unwrap_or_default();
        let entry = |name: &str| metadata.get(&format!("{METADATA_PREFIX}{name}")).cloned();
        Ok(Some(Object {
            bytes: body.to_vec(),
            etag: answer.e_tag.unwrap_or_default(),
            encryption: Encryption {
                method: answer.server_side_encryption,
                kms_key: answer.ssekms_key_id,
                bucket_key: answer.bucket_key_enabled,
            },
            note: BackupNote::from_fields(entry),
            modified: answer.last_modified.and_then(|time| time.try_into().ok()),
        }))
    }

    pub fn put(&self, key: &str, put: Put) -> Result<Written> {
        let request = self.connection.s3.put_object().bucket(&self.name).key(key);
        let mut request = with_customer_key!(self, request)
            .body(put.bytes.into())
            .content_type("application/json")
            .checksum_algorithm(ChecksumAlgorithm::Sha256)
            .set_server_side_encryption(put.encryption.method.clone())
            .set_ssekms_key_id(put.encryption.kms_key.clone())
            .set_bucket_key_enabled(put.encryption.bucket_key);
        for (name, value) in put.note.fields() {
            request = request.metadata(format!("{METADATA_PREFIX}{name}"), value);
        }
        let request = match put.condition {
            Condition::None => request,
            Condition::Absent => request.if_none_match("*"),
            Condition::Unchanged { etag } => request.if_match(etag),
        };
        let Err(error) = self.connection.wait(request.send()) else {
            return Ok(Written::Yes);
        };
        let has_changed = matches!(http_status(&error), Some(409 | 412));
        let was_deleted = error.code() == Some("NoSuchKey");
        if has_changed || was_deleted {
            Ok(Written::ConditionFailed)
        } else {
            Err(request_failed(&format!("write {key}"), &error))
        }
    }

    pub fn delete(&self, key: &str) -> Result<()> {
        let request = self.connection.s3.delete_object();
        let request = request.bucket(&self.name).key(key);
        match self.connection.wait(request.send()) {
            Ok(_) => Ok(()),
            Err(error) => Err(request_failed("delete the object", &error)),
        }
    }
}
