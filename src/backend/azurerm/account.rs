//! The few calls of the Blob service that the backend needs.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::Deserialize;

use super::credentials::{Azure, Cloud};
use crate::backend::remote::{Condition, Written, escape_path, md5_in_base64};
use crate::backend::web::{Client, Reply, Request, Tls, Transport, not_understood};
use crate::backend::{BackendError, Backup, BackupNote, Result, Settings, Url};

/// The first that takes a blob of any size that we allow in one request.
const API_VERSION: &str = "2019-12-12";

const METADATA_HEADER: &str = "x-ms-meta-";

/// Starts the names of our entries in a blob's metadata. Those can hold no hyphen.
const NOTE_PREFIX: &str = "statemig";

pub(super) const LEASE_ID: &str = "x-ms-lease-id";

pub(super) type Metadata = BTreeMap<String, String>;

pub(super) struct Account {
    client: Client<Azure>,
    endpoint: String,
}

pub(super) struct Properties {
    pub etag: String,
    pub is_leased: bool,
    pub metadata: Metadata,
    modified: Option<SystemTime>,
}

pub(super) struct Blob {
    pub properties: Properties,
    pub bytes: Vec<u8>,
}

/// A blob to write.
pub(super) struct Put<'a> {
    pub bytes: &'a [u8],
    pub metadata: &'a Metadata,
    pub condition: Condition<'a>,
    pub lease_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page {
    blobs: Blobs,
    next_marker: Option<String>,
}

#[derive(Deserialize)]
struct Blobs {
    #[serde(default, rename = "Blob")]
    items: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Item {
    name: String,
}

pub(super) fn metadata_of(note: &BackupNote) -> Metadata {
    let entry = |(name, value): (&str, &str)| (format!("{NOTE_PREFIX}{name}"), value.to_owned());
    note.fields().into_iter().map(entry).collect()
}

pub(super) fn with_metadata(mut request: Request, metadata: &Metadata) -> Request {
    for (name, value) in metadata {
        request = request.header(format!("{METADATA_HEADER}{name}"), value);
    }
    request
}

impl Blob {
    fn of(reply: Reply) -> Self {
        let mut metadata = Metadata::new();
        for header in reply.headers.keys().map(http::HeaderName::as_str) {
            if let Some(name) = header.strip_prefix(METADATA_HEADER)
                && let Some(value) = reply.header(header)
            {
                metadata.insert(name.to_owned(), value.to_owned());
            }
        }
        let modified = reply.header("last-modified").unwrap_or_default();
        Self {
            properties: Properties {
                etag: reply.header("etag").unwrap_or_default().to_owned(),
                is_leased: reply.header("x-ms-lease-status") == Some("locked"),
                metadata,
                modified: httpdate::parse_http_date(modified).ok(),
            },
            bytes: reply.body,
        }
    }

    pub fn into_backup(self) -> Backup {
        let metadata = self.properties.metadata;
        let entry = |name: &str| metadata.get(&format!("{NOTE_PREFIX}{name}")).cloned();
        Backup {
            bytes: self.bytes,
            note: BackupNote::from_fields(entry),
            modified: self.properties.modified,
        }
    }
}

impl Account {
    pub fn new(name: &str, settings: &Settings) -> Result<Self> {
        // The name becomes part of a host name, to which the credentials are sent.
        if name.is_empty() || !name.chars().all(|char| char.is_ascii_alphanumeric()) {
            return Err(BackendError::other(
                "the name of a storage account has only letters and digits; a URL is \
                 azurerm://ACCOUNT/CONTAINER/KEY",
            ));
        }
        let cloud = Cloud::of(settings)?;
        let service = Azure::for_storage(name, cloud, settings)?;
        Ok(Self {
            client: Client::new(Transport::new(Tls::default()), service),
            endpoint: format!("https://{name}.blob.{}", cloud.storage_domain),
        })
    }

    /// A request about a blob. The path of its URL is `CONTAINER/KEY`.
    pub fn request(&self, action: &str, method: &str, blob: &Url) -> Request {
        let url = format!("{}/{}", self.endpoint, escape_path(blob.path()));
        Request::new(action, method, url).header("x-ms-version", API_VERSION)
    }

    pub fn send(&self, request: Request) -> Result<Reply> {
        self.client.send(request)
    }

    pub fn list(&self, prefix: &Url) -> Result<Vec<Url>> {
        let path = prefix.path();
        let (container, start) = path.split_once('/').unwrap_or((path, ""));
        if container.is_empty() {
            return Err(BackendError::other(
                "the URL names no container; give azurerm://ACCOUNT/CONTAINER/",
            ));
        }
        let mut blobs = Vec::new();
        let mut marker = String::new();
        loop {
            let mut request = self
                .request("list the container", "GET", &prefix.with_path(container))
                .parameter("restype", "container")
                .parameter("comp", "list");
            for (name, value) in [("prefix", start), ("marker", &marker)] {
                if !value.is_empty() {
                    request = request.parameter(name, value);
                }
            }
            let reply = self.send(request)?;
            let page: Page =
                quick_xml::de::from_reader(&reply.body[..]).map_err(|_| not_understood())?;
            for item in page.blobs.items {
                blobs.push(prefix.with_path(&format!("{container}/{}", item.name)));
            }
            marker = page.next_marker.unwrap_or_default();
            if marker.is_empty() {
                return Ok(blobs);
            }
        }
    }

    pub fn properties(&self, blob: &Url) -> Result<Option<Properties>> {
        Ok(self.fetch("HEAD", blob)?.map(|blob| blob.properties))
    }

    pub fn get(&self, blob: &Url) -> Result<Option<Blob>> {
        self.fetch("GET", blob)
    }

    fn fetch(&self, method: &str, blob: &Url) -> Result<Option<Blob>> {
        let request = self.request("read the blob", method, blob);
        let reply = self.send(request.accepting(&[404]))?;
        if reply.header("x-ms-error-code") == Some("ContainerNotFound") {
            return Err(BackendError::other(
                "there is no such container; check its name",
            ));
        }
        Ok(reply.is_success().then(|| Blob::of(reply)))
    }

    /// Whether a blob has exactly these bytes.
    pub fn holds(&self, blob: &Url, bytes: &[u8]) -> Result<bool> {
        Ok(self.get(blob)?.is_some_and(|blob| blob.bytes == bytes))
    }

    pub fn put(&self, blob: &Url, put: &Put) -> Result<Written> {
        let request = self
            .request(&format!("write {}", blob.path()), "PUT", blob)
            .header("x-ms-blob-type", "BlockBlob")
            .header("content-type", "application/json")
            .header("content-md5", md5_in_base64(put.bytes))
            .body(put.bytes.to_vec());
        let mut request = with_metadata(request, put.metadata);
        if let Some(lease_id) = put.lease_id {
            request = request.header(LEASE_ID, lease_id);
        }
        let request = match put.condition {
            Condition::None => request,
            Condition::Absent => request.header("if-none-match", "*").accepting(&[409, 412]),
            Condition::Unchanged(etag) => request.header("if-match", etag).accepting(&[412]),
        };
        Ok(self.send(request)?.written())
    }
}
