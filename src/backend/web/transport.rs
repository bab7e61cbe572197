//! Connections: TLS, proxies and time limits.

use std::net::IpAddr;
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use reqwest::{Certificate, ClientBuilder, Identity};

use super::Reply;
use crate::backend::remote::{
    CONNECT_TIME, Failure, Lazy, answer_time, causes, further_authorities, in_time,
};
use crate::backend::{BackendError, Result};
use crate::limits::MAX_BYTES;

/// What a backend's settings change about TLS. By default it trusts the system's certificates, and
/// those in `SSL_CERT_FILE`.
#[derive(Default, PartialEq)]
pub struct Tls {
    /// The only authorities to trust, in PEM.
    pub authorities: Option<Vec<u8>>,
    /// The client's certificate, in PEM.
    pub certificate: Option<Vec<u8>>,
    /// The key of that certificate, in PEM.
    pub key: Option<Vec<u8>>,
    pub skips_verification: bool,
}

/// Its clones share their connections.
#[derive(Clone)]
pub struct Transport(Arc<Clients>);

#[derive(Default)]
struct Clients {
    tls: Tls,
    /// Follows `HTTPS_PROXY` and the like.
    usual: Lazy<reqwest::Client>,
    /// For this machine, which Terraform never reaches through a proxy.
    direct: Lazy<reqwest::Client>,
}

impl std::fmt::Debug for Transport {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Transport")
    }
}

impl Transport {
    /// Most backends of a fleet change nothing about TLS, and those share one transport.
    pub fn new(tls: Tls) -> Self {
        static SHARED: LazyLock<Arc<Clients>> = LazyLock::new(Arc::default);
        if tls == Tls::default() {
            return Self(SHARED.clone());
        }
        Self(Arc::new(Clients {
            tls,
            ..Clients::default()
        }))
    }

    /// One try of a request, whatever the status of its reply.
    pub async fn exchange(
        &self,
        request: http::Request<Bytes>,
    ) -> std::result::Result<Reply, Failure> {
        let time = answer_time(request.body().len());
        let client = self.client_for(request.uri().host().unwrap_or_default());
        let client = client.map_err(|error| Failure::Refused(error.to_string()))?;
        let request = reqwest::Request::try_from(request).map_err(failure)?;
        let response = in_time(time, client.execute(request)).await?;
        let mut response = response.map_err(failure)?;

        let mut body = Vec::new();
        loop {
            let chunk = in_time(answer_time(0), response.chunk()).await?;
            let Some(chunk) = chunk.map_err(failure)? else {
                break;
            };
            body.extend_from_slice(&chunk);
            if body.len() as u64 > MAX_BYTES {
                return Err(Failure::Refused(BackendError::TooLarge.to_string()));
            }
        }
        Ok(Reply {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body,
        })
    }

    fn client_for(&self, host: &str) -> Result<&reqwest::Client> {
        let Clients { tls, usual, direct } = &*self.0;
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        if host == "localhost" || address.is_ok_and(|address| address.is_loopback()) {
            direct.get(|| build(tls, || reqwest::Client::builder().no_proxy()))
        } else {
            usual.get(|| build(tls, reqwest::Client::builder))
        }
    }
}

fn build(tls: &Tls, start: fn() -> ClientBuilder) -> Result<reqwest::Client> {
    // This fails only if the program has chosen a provider already, and then that one serves.
    #[allow(
        deprecated,
        reason = "the other provider is a large C library, and slow to build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let finish = |builder: ClientBuilder| {
        with_tls(tls, builder)?
            .user_agent(concat!("statemig/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIME)
            // A redirect can turn a write into a read that succeeds, or carry a token elsewhere.
            .redirect(reqwest::redirect::Policy::none())
            .build()
    };
    finish(start())
        // A system with no certificates at all can still use plain HTTP.
        .or_else(|_| finish(start().tls_certs_only([])))
        .map_err(|error| {
            BackendError::Other(format!(
                "TLS cannot be set up ({}); check the backend's certificates, and SSL_CERT_FILE",
                causes(&error)
            ))
        })
}

fn with_tls(tls: &Tls, mut builder: ClientBuilder) -> reqwest::Result<ClientBuilder> {
    builder = match &tls.authorities {
        Some(authorities) => builder.tls_certs_only(Certificate::from_pem_bundle(authorities)?),
        None => builder.tls_certs_merge(Certificate::from_pem_bundle(further_authorities())?),
    };
    if tls.certificate.is_some() || tls.key.is_some() {
        let certificate = tls.certificate.as_deref().unwrap_or_default();
        let key = tls.key.as_deref().unwrap_or_default();
        builder = builder.identity(Identity::from_pem(&[certificate, key].join(&b'\n'))?);
    }
    Ok(builder.tls_danger_accept_invalid_certs(tls.skips_verification))
}

fn failure(error: reqwest::Error) -> Failure {
    // The query of a URL can hold a signature.
    let error = error.without_url();
    let cause = causes(&error);
    if error.is_builder() {
        Failure::Refused(cause)
    } else if error.is_connect() {
        Failure::busy(cause)
    } else {
        Failure::Lost(cause)
    }
}
