//! Signs in to Entra ID, by the first way that the settings allow, in Terraform's order.

use std::sync::Arc;

use reqsign_azure_storage::{
    AzureCliCredentialProvider, AzurePipelinesCredentialProvider,
    ClientCertificateCredentialProvider, ClientSecretCredentialProvider, Credential,
    ImdsCredentialProvider, RequestSigner, WorkloadIdentityCredentialProvider,
};
use reqsign_core::{ProvideCredentialDyn, Signer, StaticEnv};
use serde::Deserialize;

use super::credentials::Cloud;
use crate::backend::remote::{answer_time, in_time, wait};
use crate::backend::settings::variable;
use crate::backend::web::{Client, Plain, Request, Tls, Transport, signing};
use crate::backend::{BackendError, Result, Settings};

type Source = Arc<dyn ProvideCredentialDyn<Credential = Credential>>;

/// Each of these settings can also be given as `ARM_` and its name in capitals.
fn variable_of(setting: &str) -> String {
    format!("ARM_{}", setting.to_ascii_uppercase())
}

fn value(settings: &Settings, name: &str) -> Option<String> {
    settings.get_or_variable(name, &[&variable_of(name)])
}

fn is_on(settings: &Settings, name: &str) -> Result<bool> {
    settings.is_on(name, &[&variable_of(name)])
}

/// A setting, or else the content of the file that `NAME_file_path` names.
fn value_or_file(settings: &Settings, name: &str) -> Result<Option<String>> {
    if let Some(value) = value(settings, name) {
        return Ok(Some(value));
    }
    let file = format!("{name}_file_path");
    let content = settings.read_file(&file, &[&variable_of(&file)])?;
    Ok(content.map(|content| String::from_utf8_lossy(&content).trim().to_owned()))
}

/// What signs requests with tokens for a resource, such as `https://storage.azure.com`.
pub(super) fn signer(
    resource: &str,
    cloud: &Cloud,
    settings: &Settings,
) -> Result<Signer<Credential>> {
    // Every way of `reqsign` reads the tenant and the client from these variables.
    let mut environment = StaticEnv::default();
    for (name, value) in std::env::vars_os() {
        if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string()) {
            environment.envs.insert(name, value);
        }
    }
    for (name, value) in [
        ("AZURE_TENANT_ID", value(settings, "tenant_id")),
        ("AZURE_CLIENT_ID", value_or_file(settings, "client_id")?),
        ("AZURE_AUTHORITY_HOST", Some(cloud.login.to_owned())),
    ] {
        if let Some(value) = value {
            environment.envs.insert(name.to_owned(), value);
        }
    }
    let context = signing::context().with_env(environment);
    let source = source(resource, settings)?;
    Ok(Signer::new(context, source, RequestSigner::new()))
}

fn source(resource: &str, settings: &Settings) -> Result<Source> {
    let scope = format!("{resource}/.default");
    if let Some(file) = value(settings, "client_certificate_path") {
        let provider = ClientCertificateCredentialProvider::new()
            .with_certificate_path(&settings.file(&file).to_string_lossy());
        return Ok(Arc::new(provider.with_scope(scope)));
    }
    if let Some(secret) = value_or_file(settings, "client_secret")? {
        let provider = ClientSecretCredentialProvider::new().with_client_secret(secret);
        return Ok(Arc::new(provider.with_scope(scope)));
    }
    if is_on(settings, "use_oidc")? || is_on(settings, "use_aks_workload_identity")? {
        return federated_source(scope, settings);
    }
    if is_on(settings, "use_msi")? {
        let mut provider = ImdsCredentialProvider::new().with_resource(format!("{resource}/"));
        if let Some(endpoint) = value(settings, "msi_endpoint") {
            provider = provider.with_endpoint(endpoint);
        }
        return Ok(Arc::new(provider));
    }
    if settings.switch("use_cli", &["ARM_USE_CLI"])? == Some(false) {
        return Err(BackendError::other(
            "the backend has no credentials, and `use_cli` is off; set ARM_ACCESS_KEY, or the \
             ARM_ variables of a service principal",
        ));
    }
    Ok(Arc::new(
        AzureCliCredentialProvider::new().with_scope(scope),
    ))
}

fn federated_source(scope: String, settings: &Settings) -> Result<Source> {
    let provider = WorkloadIdentityCredentialProvider::new().with_scope(&scope);
    if let Some(token) = value_or_file(settings, "oidc_token")? {
        return Ok(Arc::new(provider.with_subject_token(token)));
    }
    let connection = value(settings, "ado_pipeline_service_connection_id")
        .or_else(|| variable("ARM_OIDC_AZURE_SERVICE_CONNECTION_ID"));
    if let Some(connection) = connection {
        let provider =
            AzurePipelinesCredentialProvider::new().with_service_connection_id(&connection);
        return Ok(Arc::new(provider.with_scope(scope)));
    }
    match token_of_github_actions(settings)? {
        Some(token) => Ok(Arc::new(provider.with_subject_token(token))),
        // AKS names a file in AZURE_FEDERATED_TOKEN_FILE.
        None => Ok(Arc::new(provider)),
    }
}

fn token_of_github_actions(settings: &Settings) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Token {
        value: String,
    }
    let url =
        value(settings, "oidc_request_url").or_else(|| variable("ACTIONS_ID_TOKEN_REQUEST_URL"));
    let bearer = value(settings, "oidc_request_token")
        .or_else(|| variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN"));
    let (Some(url), Some(bearer)) = (url, bearer) else {
        return Ok(None);
    };
    let request = Request::new("fetch the OIDC token", "GET", url)
        .parameter("audience", "api://AzureADTokenExchange")
        .header("authorization", format!("Bearer {bearer}"));
    let client = Client::new(Transport::new(Tls::default()), Plain);
    let token: Token = client.send(request)?.json()?;
    Ok(Some(token.value))
}

/// The subscription of the settings, or else the one that the Azure CLI has chosen.
pub(super) fn subscription(settings: &Settings) -> Result<String> {
    if let Some(subscription) = value(settings, "subscription_id") {
        return Ok(subscription);
    }
    let context = signing::context();
    let arguments = ["account", "show", "--query", "id", "--output", "tsv"];
    let command = context.command_execute("az", &arguments);
    match wait(in_time(answer_time(0), command))? {
        Ok(Ok(output)) if output.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        }
        _ => Err(BackendError::other(
            "the key of the storage account cannot be fetched without its subscription; set \
             ARM_SUBSCRIPTION_ID or ARM_ACCESS_KEY, or run `az login`",
        )),
    }
}
