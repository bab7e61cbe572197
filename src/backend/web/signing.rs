//! Runs the credential chains of `reqsign`, for gcs and azurerm, on our own transport.

use bytes::Bytes;
use reqsign_command_execute_tokio::TokioCommandExecute;
use reqsign_core::{Context, Error, HttpSend, OsEnv, Signer, SigningCredential};
use reqsign_crypto_rustcrypto::RustCryptoProvider;
use reqsign_file_read_tokio::TokioFileRead;

use super::{Tls, Transport};
use crate::backend::hide_password;
use crate::backend::remote::{Failure, answer_time, in_time};

/// What a credential chain may use: files, the environment, commands and the network.
pub fn context() -> Context {
    Context::new()
        .with_env(OsEnv)
        .with_file_read(TokioFileRead)
        .with_command_execute(TokioCommandExecute)
        .with_crypto(RustCryptoProvider::new())
        .with_http_send(Transport::new(Tls::default()))
}

/// `remedy` says how this backend is given credentials.
pub async fn sign<K: SigningCredential>(
    signer: &Signer<K>,
    request: &mut http::request::Parts,
    remedy: &str,
) -> Result<(), Failure> {
    let Ok(signed) = in_time(answer_time(0), signer.sign(request, None)).await else {
        let cause = format!("the source of the credentials gave no answer; {remedy}");
        return Err(Failure::Refused(cause));
    };
    signed.map_err(|error| {
        // Its sources are left out: a parser's error can quote a file of credentials.
        let cause = hide_password(&error.to_string()).into_owned();
        if error.is_retryable() {
            Failure::busy(format!("no credentials could be had ({cause})"))
        } else {
            Failure::Refused(format!("no credentials could be had ({cause}); {remedy}"))
        }
    })
}

impl HttpSend for Transport {
    async fn http_send(
        &self,
        request: http::Request<Bytes>,
    ) -> reqsign_core::Result<http::Response<Bytes>> {
        let may_pass = |failure: Failure| Error::unexpected(failure.cause()).set_retryable(true);
        let reply = self.exchange(request).await.map_err(may_pass)?;
        if let failure @ (Failure::Busy { .. } | Failure::Lost(_)) = reply.failure(None) {
            return Err(may_pass(failure));
        }
        let mut response = http::Response::new(Bytes::from(reply.body));
        *response.status_mut() = http::StatusCode::from_u16(reply.status).unwrap_or_default();
        *response.headers_mut() = reply.headers;
        Ok(response)
    }
}
