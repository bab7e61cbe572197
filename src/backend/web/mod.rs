//! The HTTP client of the gcs, azurerm, consul and http backends.
#![cfg_attr(
    not(feature = "backends"),
    allow(dead_code, reason = "each backend uses a part")
)]

#[cfg(feature = "_signing")]
pub(super) mod signing;
mod transport;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde::de::DeserializeOwned;

pub(super) use self::transport::{Tls, Transport};
use super::remote::{Failure, Written, retry};
use super::{BackendError, Result};

/// A request that can be sent more than once.
pub(super) struct Request {
    action: String,
    method: String,
    url: String,
    headers: Vec<(String, String)>,
    body: Bytes,
    accepted: &'static [u16],
}

impl Request {
    /// `action` completes "cannot ..." in an error. No error shows the URL.
    pub fn new(action: impl Into<String>, method: &str, url: impl Into<String>) -> Self {
        Self {
            action: action.into(),
            method: method.to_owned(),
            url: url.into(),
            headers: Vec::new(),
            body: Bytes::new(),
            accepted: &[],
        }
    }

    /// Adds a parameter to the query.
    pub fn parameter(mut self, name: &str, value: &str) -> Self {
        let separator = if self.url.contains('?') { '&' } else { '?' };
        let value = super::remote::escape(value);
        self.url.push_str(&format!("{separator}{name}={value}"));
        self
    }

    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn body(mut self, body: impl Into<Bytes>) -> Self {
        self.body = body.into();
        self
    }

    /// Makes these statuses replies, as 2xx is, and not errors.
    pub fn accepting(mut self, statuses: &'static [u16]) -> Self {
        self.accepted = statuses;
        self
    }

    fn head(&self) -> std::result::Result<http::request::Parts, Failure> {
        let mut head = http::Request::builder()
            .method(self.method.as_str())
            .uri(&self.url);
        for (name, value) in &self.headers {
            head = head.header(name, value);
        }
        // Azure signs the length, and some servers refuse an empty write without it.
        if !matches!(self.method.as_str(), "GET" | "HEAD") {
            head = head.header("content-length", self.body.len());
        }
        match head.body(()) {
            Ok(request) => Ok(request.into_parts().0),
            Err(cause) => Err(Failure::Refused(format!(
                "{cause}; check the backend's address and credentials for stray characters"
            ))),
        }
    }
}

pub(super) struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// For a write that accepts the statuses of a failed condition.
    pub fn written(&self) -> Written {
        if self.is_success() {
            Written::Yes
        } else {
            Written::ConditionFailed
        }
    }

    /// The parser's error is left out, because it may quote the body.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|_| not_understood())
    }

    /// The failure that this reply is, where it was not wanted.
    fn failure(&self, detail: Option<String>) -> Failure {
        let status = http::StatusCode::from_u16(self.status).unwrap_or_default();
        let mut cause = format!("the server answered {status}");
        if let Some(detail) = detail {
            cause.push_str(&format!(" ({detail})"));
        }
        if status.is_redirection() {
            cause.push_str("; give the address that it redirects to");
        }
        Failure::of_status(self.status, self.header("retry-after"), cause)
    }
}

pub(super) fn not_understood() -> BackendError {
    BackendError::other("the server's answer is not what this backend sends; check its address")
}

/// The value of an `Authorization` header.
pub(super) fn basic_authentication(user_and_password: &[u8]) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(user_and_password))
}

/// What one service adds to each exchange.
pub(super) trait Service: Send + Sync {
    /// Signs a request, just before each try.
    async fn sign(&self, _request: &mut http::request::Parts) -> std::result::Result<(), Failure> {
        Ok(())
    }

    /// What an error reply says. It must not be text that could repeat a credential.
    fn detail(_reply: &Reply) -> Option<String> {
        None
    }
}

/// A service whose requests carry their own credentials.
pub(super) struct Plain;

impl Service for Plain {}

pub(super) struct Client<S> {
    transport: Transport,
    service: S,
}

impl<S: Service> Client<S> {
    pub fn new(transport: Transport, service: S) -> Self {
        Self { transport, service }
    }

    /// Sends a request, under the common policy for retries.
    pub fn send(&self, request: Request) -> Result<Reply> {
        retry(&request.action, async || self.send_once(&request).await)
    }

    pub async fn send_once(&self, request: &Request) -> std::result::Result<Reply, Failure> {
        let mut head = request.head()?;
        self.service.sign(&mut head).await?;
        let signed = http::Request::from_parts(head, request.body.clone());
        let reply = self.transport.exchange(signed).await?;
        if reply.is_success() || request.accepted.contains(&reply.status) {
            return Ok(reply);
        }
        Err(reply.failure(S::detail(&reply)))
    }
}
