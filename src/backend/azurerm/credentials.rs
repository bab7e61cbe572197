//! How a request to a storage account is signed: with its key, a SAS token, or a token of Entra ID.

use reqsign_azure_storage::{Credential, RequestSigner, StaticCredentialProvider};
use reqsign_core::Signer;
use serde::Deserialize;

use super::identity;
use crate::backend::remote::{Failure, escape};
use crate::backend::web::{
    Client, Reply, Request, Service, Tls, Transport, not_understood, signing,
};
use crate::backend::{BackendError, Result, Settings};

const STORAGE: &str = "https://storage.azure.com";
const REMEDY: &str = "set ARM_ACCESS_KEY, ARM_SAS_TOKEN or the ARM_ variables of a service \
    principal, or run `az login`";

/// One of Azure's clouds, which the setting `environment` chooses.
pub(super) struct Cloud {
    names: &'static [&'static str],
    pub storage_domain: &'static str,
    pub login: &'static str,
    resource_manager: &'static str,
}

const CLOUDS: &[Cloud] = &[
    Cloud {
        names: &["public", "global", "azurepubliccloud"],
        storage_domain: "core.windows.net",
        login: "https://login.microsoftonline.com",
        resource_manager: "https://management.azure.com",
    },
    Cloud {
        names: &["usgovernment", "azureusgovernmentcloud"],
        storage_domain: "core.usgovcloudapi.net",
        login: "https://login.microsoftonline.us",
        resource_manager: "https://management.usgovcloudapi.net",
    },
    Cloud {
        names: &["china", "azurechinacloud"],
        storage_domain: "core.chinacloudapi.cn",
        login: "https://login.chinacloudapi.cn",
        resource_manager: "https://management.chinacloudapi.cn",
    },
];

impl Cloud {
    pub fn of(settings: &Settings) -> Result<&'static Self> {
        let name = settings.get_or_variable("environment", &["ARM_ENVIRONMENT"]);
        let name = name.as_deref().unwrap_or("public").to_ascii_lowercase();
        let variables = ["ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST"];
        let is_custom = settings.get_or_variable("metadata_host", &variables);
        match CLOUDS.iter().find(|cloud| cloud.names.contains(&&*name)) {
            Some(cloud) if is_custom.is_none() => Ok(cloud),
            _ => Err(BackendError::other(
                "statemig knows only the environments public, usgovernment and china, and takes \
                 no `metadata_host`; follow \"Other backends\" in the manual, docs/backends.md",
            )),
        }
    }
}

pub(super) struct Azure(Signer<Credential>);

#[derive(Deserialize)]
struct Keys {
    keys: Vec<Key>,
}

#[derive(Deserialize)]
struct Key {
    value: String,
}

impl Azure {
    /// The first that the settings allow, in Terraform's order.
    pub fn for_storage(account: &str, cloud: &Cloud, settings: &Settings) -> Result<Self> {
        if let Some(key) = settings.get_or_variable("access_key", &["ARM_ACCESS_KEY"]) {
            let key = StaticCredentialProvider::new_shared_key(account, &key);
            return Ok(Self::with(key));
        }
        if let Some(token) = settings.get_or_variable("sas_token", &["ARM_SAS_TOKEN"]) {
            return Ok(Self::with(StaticCredentialProvider::new_sas_token(&token)));
        }
        if let Some(group) = settings.get("resource_group_name")
            && !settings.is_on("use_azuread_auth", &["ARM_USE_AZUREAD"])?
        {
            let key = fetch_key(account, group, cloud, settings)?;
            let key = StaticCredentialProvider::new_shared_key(account, &key);
            return Ok(Self::with(key));
        }
        Ok(Self(identity::signer(STORAGE, cloud, settings)?))
    }

    fn with(credential: StaticCredentialProvider) -> Self {
        let requests = RequestSigner::new();
        Self(Signer::new(signing::context(), credential, requests))
    }
}

/// Asks Resource Manager for the key of a storage account.
fn fetch_key(account: &str, group: &str, cloud: &Cloud, settings: &Settings) -> Result<String> {
    let service = Azure(identity::signer(cloud.resource_manager, cloud, settings)?);
    let url = format!(
        "{}/subscriptions/{}/resourceGroups/{}/providers/Microsoft.Storage/storageAccounts/\
         {account}/listKeys",
        cloud.resource_manager,
        escape(&identity::subscription(settings)?),
        escape(group),
    );
    let request = Request::new("fetch the key of the storage account", "POST", url)
        .parameter("api-version", "2023-01-01");
    let client = Client::new(Transport::new(Tls::default()), service);
    let Keys { keys } = client.send(request)?.json()?;
    let first = keys.into_iter().next().ok_or_else(not_understood)?;
    Ok(first.value)
}

impl Service for Azure {
    async fn sign(&self, request: &mut http::request::Parts) -> std::result::Result<(), Failure> {
        signing::sign(&self.0, request, REMEDY).await
    }

    /// Only the code: the message of a failed signature quotes it.
    fn detail(reply: &Reply) -> Option<String> {
        if let Some(code) = reply.header("x-ms-error-code") {
            return Some(code.to_owned());
        }
        let body: serde_json::Value = reply.json().ok()?;
        body["error"]["code"].as_str().map(str::to_owned)
    }
}
