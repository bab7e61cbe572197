//! Google's credentials, from where Terraform takes them and in its order.

use std::sync::Arc;

use reqsign_core::{Context, ProvideCredential, ProvideCredentialDyn, Signer};
use reqsign_google::{
    Credential, DefaultCredentialProvider, EnvCredentialProvider, RequestSigner,
    ServiceAccountImpersonationCredentialProvider, ServiceAccountImpersonationGrant,
    ServiceAccountTokenCredentialProvider, StaticCredentialProvider, TokenCredentialProvider,
};

use crate::backend::remote::Failure;
use crate::backend::settings::variable;
use crate::backend::web::{Reply, Service, signing};
use crate::backend::{BackendError, Result, Settings};

const SCOPE: &str = "https://www.googleapis.com/auth/devstorage.read_write";
const REMEDY: &str = "set GOOGLE_CREDENTIALS, or run `gcloud auth application-default login`";

type Source = Arc<dyn ProvideCredentialDyn<Credential = Credential>>;

pub(super) struct Google(Signer<Credential>);

impl Google {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut source: Source = Arc::new(Tokens(source(settings)?));
        let variables = [
            "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT",
            "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",
        ];
        if let Some(account) = settings.get_or_variable("impersonate_service_account", &variables) {
            let delegates = settings.list("impersonate_service_account_delegates");
            let grant =
                ServiceAccountImpersonationGrant::new(account, [SCOPE]).with_delegates(delegates);
            source = Arc::new(ServiceAccountImpersonationCredentialProvider::new(
                source, grant,
            ));
        }
        let requests = RequestSigner::new("storage");
        Ok(Self(Signer::new(signing::context(), source, requests)))
    }
}

fn source(settings: &Settings) -> Result<Source> {
    if let Some(token) = settings.get_or_variable("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]) {
        return Ok(Arc::new(TokenCredentialProvider::new(token)));
    }
    let variables = ["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS"];
    if let Some(value) = settings.get_or_variable("credentials", &variables) {
        let json = file_or_text(settings, value);
        if !json.trim_start().starts_with('{') {
            return Err(BackendError::other(
                "`credentials` or GOOGLE_CREDENTIALS is neither JSON nor a file of JSON that can \
                 be read; correct it",
            ));
        }
        return Ok(Arc::new(StaticCredentialProvider::new(json)));
    }
    // The usual chain would pass over a file that it cannot use, and go on as someone else.
    if variable("GOOGLE_APPLICATION_CREDENTIALS").is_some() {
        return Ok(Arc::new(EnvCredentialProvider::new()));
    }
    Ok(Arc::new(DefaultCredentialProvider::new()))
}

/// Terraform takes some values as the name of a file if there is one, and else as they are.
pub(super) fn file_or_text(settings: &Settings, value: String) -> String {
    std::fs::read_to_string(settings.file(&value)).unwrap_or(value)
}

/// Exchanges the key of a service account for a token, which lasts for many requests.
#[derive(Debug)]
struct Tokens(Source);

impl ProvideCredential for Tokens {
    type Credential = Credential;

    async fn provide_credential(
        &self,
        context: &Context,
    ) -> reqsign_core::Result<Option<Credential>> {
        let credential = self.0.provide_credential(context).await?;
        let Some(account) = credential.as_ref().and_then(Credential::service_account) else {
            return Ok(credential);
        };
        let mut exchange = ServiceAccountTokenCredentialProvider::new(account.clone());
        if let Some(token_uri) = account.token_uri() {
            exchange = exchange.with_token_uri(token_uri)?;
        }
        exchange.provide_credential(context).await
    }
}

impl Service for Google {
    async fn sign(&self, request: &mut http::request::Parts) -> std::result::Result<(), Failure> {
        signing::sign(&self.0, request, REMEDY).await
    }

    fn detail(reply: &Reply) -> Option<String> {
        // The message of a 401 is about the token.
        if reply.status == 401 {
            return None;
        }
        let body: serde_json::Value = reply.json().ok()?;
        body["error"]["message"].as_str().map(str::to_owned)
    }
}
