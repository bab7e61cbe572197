//! The few S3 calls that the backend needs, as blocking functions.

use std::sync::Arc;

use aws_sdk_s3::operation::get_object::GetObjectOutput;
use aws_sdk_s3::operation::put_object::builders::PutObjectFluentBuilder;
use aws_sdk_s3::primitives::ByteStream;
use aws_sdk_s3::types::{ChecksumAlgorithm, Grant, Tag};

use super::access::{Access, grants_to_keep};
use super::connection::Connection;
use super::encryption::Encryption;
use super::failure::answer;
use crate::backend::remote::{Condition, Failure, Written, answer_time, causes, in_time, retry};
use crate::backend::{BackendError, Backup, BackupNote, Result};
use crate::limits::MAX_BYTES;

/// Starts the names of our entries in an object's metadata.
const METADATA_PREFIX: &str = "statemig-";

/// How a stand-in for S3 says that it has no ACLs or no tags.
const NO_SUCH_FEATURE: &[&str] = &["405", "501", "NoSuchTagSet", "NotImplemented"];

#[derive(Clone)]
pub(super) struct Bucket {
    connection: Arc<Connection>,
    name: String,
}

pub(super) struct Object {
    pub content: Backup,
    pub etag: String,
    pub encryption: Encryption,
}

/// An object to write.
#[derive(Clone, Copy)]
pub(super) struct Put<'a> {
    pub bytes: &'a [u8],
    pub encryption: &'a Encryption,
    pub access: &'a Access,
    pub condition: Condition<'a>,
    pub note: &'a BackupNote,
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

    /// The keys that start with a prefix.
    pub fn list(&self, prefix: &str) -> Result<Vec<String>> {
        let request = self.connection.s3.list_objects_v2();
        let mut request = request.bucket(&self.name).prefix(prefix);
        let mut keys = Vec::new();
        loop {
            let send = async || answer(request.clone().send(), 0, &[]).await;
            let Some(page) = retry("list the bucket", send)? else {
                return Ok(keys);
            };
            let objects = page.contents.unwrap_or_default();
            keys.extend(objects.into_iter().filter_map(|object| object.key));
            match page.next_continuation_token {
                Some(token) if !token.is_empty() => request = request.continuation_token(token),
                _ => return Ok(keys),
            }
        }
    }

    /// The encryption of an object, if there is one at this key.
    pub fn head(&self, key: &str) -> Result<Option<Encryption>> {
        let request = self.connection.s3.head_object().bucket(&self.name).key(key);
        let request = with_customer_key!(self, request);
        let send = async || answer(request.clone().send(), 0, &["404"]).await;
        let found = self.none_if_absent(key, retry("read the object", send))?;
        Ok(found.map(|found| Encryption {
            method: found.server_side_encryption,
            kms_key: found.ssekms_key_id,
            bucket_key: found.bucket_key_enabled,
        }))
    }

    pub fn get(&self, key: &str) -> Result<Option<Object>> {
        let request = self.connection.s3.get_object().bucket(&self.name).key(key);
        let request = with_customer_key!(self, request);
        let send = async || match answer(request.clone().send(), 0, &["NoSuchKey"]).await? {
            Some(found) => download(found).await.map(Some),
            None => Ok(None),
        };
        self.none_if_absent(key, retry("read the object", send))
    }

    /// Under a policy that limits listing to a prefix, to get a missing key is "access denied".
    fn none_if_absent<T>(&self, key: &str, found: Result<Option<T>>) -> Result<Option<T>> {
        if let Err(BackendError::Denied(_)) = found
            && let Ok(keys) = self.list(key)
            && !keys.iter().any(|listed| listed == key)
        {
            return Ok(None);
        }
        found
    }

    pub fn grants(&self, key: &str) -> Result<Vec<Grant>> {
        let request = self.connection.s3.get_object_acl();
        let request = request.bucket(&self.name).key(key);
        let send = async || answer(request.clone().send(), 0, NO_SUCH_FEATURE).await;
        let acl = retry("read the object's ACL", send)?;
        Ok(acl.map_or_default(grants_to_keep))
    }

    pub fn tags(&self, key: &str) -> Result<Vec<Tag>> {
        let request = self.connection.s3.get_object_tagging();
        let request = request.bucket(&self.name).key(key);
        let send = async || answer(request.clone().send(), 0, NO_SUCH_FEATURE).await;
        let tagging = retry("read the object's tags", send)?;
        Ok(tagging.map_or_default(|tagging| tagging.tag_set))
    }

    pub fn put(&self, key: &str, put: Put) -> Result<Written> {
        // The object is there already, has changed, or has been deleted.
        const CONDITION_FAILED: &[&str] = &["409", "412", "NoSuchKey"];
        let send = async || {
            let request = self.put_request(key, put).send();
            answer(request, put.bytes.len(), CONDITION_FAILED).await
        };
        match retry(&format!("write {key}"), send)? {
            Some(_) => Ok(Written::Yes),
            None => Ok(Written::ConditionFailed),
        }
    }

    fn put_request(&self, key: &str, put: Put) -> PutObjectFluentBuilder {
        let request = self.connection.s3.put_object().bucket(&self.name).key(key);
        let mut request = with_customer_key!(self, put.access.add_to(request))
            .body(ByteStream::from(put.bytes.to_vec()))
            .content_type("application/json")
            .set_server_side_encryption(put.encryption.method.clone())
            .set_ssekms_key_id(put.encryption.kms_key.clone())
            .set_bucket_key_enabled(put.encryption.bucket_key);
        if !self.connection.skips_checksum {
            request = request.checksum_algorithm(ChecksumAlgorithm::Sha256);
        }
        for (name, value) in put.note.fields() {
            request = request.metadata(format!("{METADATA_PREFIX}{name}"), value);
        }
        match put.condition {
            Condition::None => request,
            Condition::Absent => request.if_none_match("*"),
            Condition::Unchanged(etag) => request.if_match(etag),
        }
    }

    /// Whether the object at a key has exactly these bytes.
    pub fn holds(&self, key: &str, bytes: &[u8]) -> Result<bool> {
        let object = self.get(key)?;
        Ok(object.is_some_and(|object| object.content.bytes == bytes))
    }

    pub fn delete(&self, key: &str) -> Result<()> {
        let request = self.connection.s3.delete_object();
        let request = request.bucket(&self.name).key(key);
        let send = async || answer(request.clone().send(), 0, &["NoSuchKey"]).await;
        retry("delete the object", send).map(drop)
    }
}

async fn download(mut found: GetObjectOutput) -> std::result::Result<Object, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = in_time(answer_time(0), found.body.next()).await? {
        bytes.extend_from_slice(&chunk.map_err(|error| Failure::Lost(causes(&error)))?);
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Failure::Refused(BackendError::TooLarge.to_string()));
        }
    }
    let metadata = found.metadata.unwrap_or_default();
    let entry = |name: &str| metadata.get(&format!("{METADATA_PREFIX}{name}")).cloned();
    Ok(Object {
        content: Backup {
            bytes,
            note: BackupNote::from_fields(entry),
            modified: found.last_modified.and_then(|time| time.try_into().ok()),
        },
        etag: found.e_tag.unwrap_or_default(),
        encryption: Encryption {
            method: found.server_side_encryption,
            kms_key: found.ssekms_key_id,
            bucket_key: found.bucket_key_enabled,
        },
    })
}
