//! The few calls of Cloud Storage's JSON API that the backend needs.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqsign_crypto_rustcrypto::RustCryptoProvider;
use serde::Deserialize;
use serde_json::json;

use super::credentials::{Google, file_or_text};
use crate::backend::remote::{
    Condition, Written, authority_without_credentials, escape, md5_in_base64,
};
use crate::backend::web::{Client, Reply, Request, Tls, Transport};
use crate::backend::{BackendError, Backup, BackupNote, Result, Settings, Url};

/// Starts the names of our entries in an object's metadata.
const METADATA_PREFIX: &str = "statemig-";

pub(super) struct Objects {
    client: Client<Google>,
    endpoint: String,
    /// The headers of a customer-supplied key, or none.
    customer_key: Vec<(&'static str, String)>,
}

/// What the API says of an object.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Description {
    pub generation: String,
    kms_key_name: Option<String>,
    metadata: Option<BTreeMap<String, String>>,
    updated: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    items: Option<Vec<Item>>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
struct Item {
    name: String,
}

/// An object to write.
pub(super) struct Put<'a> {
    pub bytes: &'a [u8],
    pub kms_key: Option<&'a str>,
    pub condition: Condition<'a>,
    pub note: &'a BackupNote,
}

impl Description {
    /// Its KMS key, without the version, which a write must not name.
    pub fn kms_key(&self) -> Option<String> {
        let key = self.kms_key_name.as_ref()?.split("/cryptoKeyVersions/");
        key.map(str::to_owned).next()
    }

    pub fn into_backup(self, bytes: Vec<u8>) -> Backup {
        let metadata = self.metadata.unwrap_or_default();
        let entry = |name: &str| metadata.get(&format!("{METADATA_PREFIX}{name}")).cloned();
        let updated = self.updated.unwrap_or_default();
        Backup {
            bytes,
            note: BackupNote::from_fields(entry),
            modified: humantime::parse_rfc3339_weak(&updated).ok(),
        }
    }
}

/// The server's URL, up to `/storage/v1`.
pub(super) fn endpoint(settings: &Settings) -> String {
    let variables = [
        "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
        "GOOGLE_STORAGE_CUSTOM_ENDPOINT",
    ];
    let custom = settings.get_or_variable("storage_custom_endpoint", &variables);
    let endpoint = custom.as_deref();
    let endpoint = endpoint.unwrap_or("https://storage.googleapis.com");
    let server = endpoint.split("/storage/v1").next().unwrap_or_default();
    server.trim_end_matches('/').to_owned()
}

fn customer_key(settings: &Settings) -> Result<Vec<(&'static str, String)>> {
    let Some(value) = settings.get_or_variable("encryption_key", &["GOOGLE_ENCRYPTION_KEY"]) else {
        return Ok(Vec::new());
    };
    let unusable = || {
        BackendError::other(
            "`encryption_key` or GOOGLE_ENCRYPTION_KEY is not base64; set it as for Terraform",
        )
    };
    let key = file_or_text(settings, value).trim().to_owned();
    let raw = BASE64_STANDARD.decode(&key).map_err(|_| unusable())?;
    let digest = reqsign_core::hash::sha256(&RustCryptoProvider::new(), &raw);
    let digest = BASE64_STANDARD.encode(digest.map_err(|_| unusable())?);
    Ok(vec![
        ("x-goog-encryption-algorithm", "AES256".to_owned()),
        ("x-goog-encryption-key", key),
        ("x-goog-encryption-key-sha256", digest),
    ])
}

/// The lock of a state. Terraform does not encrypt it with the state's key.
pub(super) fn lock_of(state: &Url) -> Url {
    let stem = state.path().trim_suffix(".tfstate");
    state.with_path(&format!("{stem}.tflock"))
}

/// The reply, unless it says that there is no such object.
fn found(reply: Reply) -> Result<Option<Reply>> {
    if reply.is_success() {
        return Ok(Some(reply));
    }
    if String::from_utf8_lossy(&reply.body).contains("bucket does not exist") {
        return Err(BackendError::other(
            "there is no such bucket; check its name",
        ));
    }
    Ok(None)
}

impl Objects {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            client: Client::new(Transport::new(Tls::default()), Google::new(settings)?),
            endpoint: endpoint(settings),
            customer_key: customer_key(settings)?,
        })
    }

    /// `api` is `storage` or `upload/storage`.
    fn bucket_url(&self, api: &str, object: &Url) -> Result<String> {
        let bucket = escape(authority_without_credentials(object)?);
        Ok(format!("{}/{api}/v1/b/{bucket}/o", self.endpoint))
    }

    fn object_url(&self, object: &Url) -> Result<String> {
        let bucket = self.bucket_url("storage", object)?;
        Ok(format!("{bucket}/{}", escape(object.path())))
    }

    fn with_customer_key(&self, mut request: Request, object: &Url) -> Request {
        if !object.path().ends_with(".tflock") {
            for (name, value) in &self.customer_key {
                request = request.header(*name, value);
            }
        }
        request
    }

    pub fn has_customer_key(&self) -> bool {
        !self.customer_key.is_empty()
    }

    pub fn list(&self, prefix: &Url) -> Result<Vec<Url>> {
        let mut objects = Vec::new();
        let mut token = String::new();
        loop {
            let url = self.bucket_url("storage", prefix)?;
            let mut request = Request::new("list the bucket", "GET", url)
                .parameter("prefix", prefix.path())
                .parameter("fields", "items(name),nextPageToken");
            if !token.is_empty() {
                request = request.parameter("pageToken", &token);
            }
            let page: Page = self.client.send(request)?.json()?;
            let items = page.items.unwrap_or_default();
            objects.extend(items.iter().map(|item| prefix.with_path(&item.name)));
            token = page.next_page_token.unwrap_or_default();
            if token.is_empty() {
                return Ok(objects);
            }
        }
    }

    pub fn describe(&self, object: &Url) -> Result<Option<Description>> {
        let request = Request::new("read the object", "GET", self.object_url(object)?);
        let reply = found(self.client.send(request.accepting(&[404]))?)?;
        reply.map(|reply| reply.json()).transpose()
    }

    pub fn download(&self, object: &Url) -> Result<Option<Vec<u8>>> {
        let request = Request::new("read the object", "GET", self.object_url(object)?)
            .parameter("alt", "media")
            .accepting(&[404]);
        let reply = found(self.client.send(self.with_customer_key(request, object))?)?;
        Ok(reply.map(|reply| reply.body))
    }

    /// The description is read first. If the object changes in between, its generation is the
    /// earlier one, and a write on condition of that fails.
    pub fn get(&self, object: &Url) -> Result<Option<(Description, Vec<u8>)>> {
        let Some(description) = self.describe(object)? else {
            return Ok(None);
        };
        Ok(self.download(object)?.map(|bytes| (description, bytes)))
    }

    /// Whether an object has exactly these bytes.
    pub fn holds(&self, object: &Url, bytes: &[u8]) -> Result<bool> {
        Ok(self.download(object)?.as_deref() == Some(bytes))
    }

    pub fn put(&self, object: &Url, put: &Put) -> Result<Written> {
        let boundary = uuid::Uuid::new_v4().simple().to_string();
        let url = self.bucket_url("upload/storage", object)?;
        let mut request = Request::new(format!("write {}", object.path()), "POST", url)
            .parameter("uploadType", "multipart")
            .parameter("name", object.path())
            .header(
                "content-type",
                format!("multipart/related; boundary={boundary}"),
            )
            .body(multipart(object, put, &boundary))
            .accepting(&[412]);
        if let Some(key) = put.kms_key {
            request = request.parameter("kmsKeyName", key);
        }
        let request = match put.condition {
            Condition::None => request,
            Condition::Absent => request.parameter("ifGenerationMatch", "0"),
            Condition::Unchanged(generation) => request.parameter("ifGenerationMatch", generation),
        };
        let reply = self.client.send(self.with_customer_key(request, object))?;
        Ok(reply.written())
    }

    /// Deletes an object, if it is still of this generation.
    pub fn delete(&self, object: &Url, generation: &str) -> Result<()> {
        let request = Request::new("delete the object", "DELETE", self.object_url(object)?)
            .parameter("ifGenerationMatch", generation)
            .accepting(&[404, 412]);
        self.client.send(request).map(drop)
    }
}

/// The body of an upload: the object's description, and then its bytes.
fn multipart(object: &Url, put: &Put, boundary: &str) -> Vec<u8> {
    let mut metadata = BTreeMap::new();
    for (name, value) in put.note.fields() {
        metadata.insert(format!("{METADATA_PREFIX}{name}"), value);
    }
    let description = json!({
        "name": object.path(),
        "contentType": "application/json",
        "md5Hash": md5_in_base64(put.bytes),
        "metadata": metadata,
    });
    let part = format!("--{boundary}\r\nContent-Type: application/json\r\n\r\n");
    let start = format!("{part}{description}\r\n{part}");
    let end = format!("\r\n--{boundary}--\r\n");
    [start.as_bytes(), put.bytes, end.as_bytes()].concat()
}
