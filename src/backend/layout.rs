//! Where each backend keeps the state of each workspace. The settings alone decide that, so it is
//! known with no request, and in a build that lacks the backend.

use std::fmt;
use std::path::{Path, PathBuf};

use super::{BackendError, Location, Result, Settings, Url, Workspace};

/// The name of a local state, unless the setting `path` gives another.
pub(super) const STATE_NAME: &str = "terraform.tfstate";

/// What stands before the name of a workspace in azurerm and consul.
pub(super) const WORKSPACE_MARK: &str = "env:";

/// The places of the workspaces of one root module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(super) default: Location,
    pub(super) others: Others,
}

/// The places of the workspaces other than the default one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Others {
    /// The backend has no workspaces.
    None,
    /// Each has a folder in this one.
    Folders(PathBuf),
    /// The key of each is its name between these.
    Keys { before: Url, after: String },
}

impl Layout {
    /// Where the state of a workspace is or would be.
    pub fn state_of(&self, workspace: &str) -> Option<Location> {
        if workspace == Workspace::DEFAULT {
            return Some(self.default.clone());
        }
        match &self.others {
            Others::None => None,
            Others::Folders(folder) => {
                Some(Location::Path(folder.join(workspace).join(STATE_NAME)))
            }
            Others::Keys { before, after } => Some(Location::Url(
                before.with_suffix(&format!("{workspace}{after}")),
            )),
        }
    }

    /// The workspace whose state lies at this URL, if it is one of these.
    pub fn workspace_at<'u>(&self, url: &'u Url) -> Option<&'u str> {
        if matches!(&self.default, Location::Url(default) if default == url) {
            return Some(Workspace::DEFAULT);
        }
        let Others::Keys { before, after } = &self.others else {
            return None;
        };
        let name = url.after(before)?.strip_suffix(after)?;
        let is_name = !name.is_empty() && !name.contains('/');
        is_name.then_some(name)
    }

    /// Whether the backend can have more workspaces than the default one.
    pub fn has_workspaces(&self) -> bool {
        self.others != Others::None
    }

    /// The state of the default workspace, which need not exist.
    pub fn default_state(&self) -> &Location {
        &self.default
    }

    fn of_keys(default: Url, before: &str, after: &str) -> Self {
        Self {
            others: Others::Keys {
                before: default.with_path(before),
                after: after.to_owned(),
            },
            default: Location::Url(default),
        }
    }
}

/// The default state, and the pattern of the others.
impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.default)?;
        match self.state_of("WORKSPACE") {
            Some(others) => write!(out, " (and {others})"),
            None => Ok(()),
        }
    }
}

fn missing(name: &str) -> BackendError {
    BackendError::Other(format!(
        "the backend's setting `{name}` is not known; run `terraform init` in the root module, or \
         give --backend-config as you give -backend-config to that"
    ))
}

fn required<'s>(settings: &'s Settings, name: &str) -> Result<&'s str> {
    settings.get(name).ok_or_else(|| missing(name))
}

pub(super) fn local(settings: &Settings) -> Result<Layout> {
    let root_module = settings.root_module().unwrap_or(Path::new(""));
    let path = settings.get("path").unwrap_or(STATE_NAME);
    let workspace_dir = settings.get("workspace_dir");
    let workspace_dir = workspace_dir.unwrap_or("terraform.tfstate.d");
    Ok(Layout {
        default: Location::Path(root_module.join(path)),
        others: Others::Folders(root_module.join(workspace_dir)),
    })
}

/// What the keys of the workspaces in an S3 bucket start with.
pub(super) fn s3_workspace_prefix(settings: &Settings) -> String {
    match settings.get_even_if_empty("workspace_key_prefix") {
        None => format!("{WORKSPACE_MARK}/"),
        Some("") => String::new(),
        Some(prefix) => format!("{}/", prefix.trim_matches('/')),
    }
}

pub(super) fn s3(settings: &Settings) -> Result<Layout> {
    let bucket = required(settings, "bucket")?;
    let key = required(settings, "key")?;
    // Old releases dropped the extra slashes from the object's key, but not from that of its lock.
    if key.starts_with('/') || key.contains("//") {
        return Err(BackendError::other(
            "the backend's `key` starts with / or holds //, which today's Terraform refuses; \
             remove the extra slashes, and run `terraform init -reconfigure`",
        ));
    }
    let default = Url::new("s3", bucket, key);
    let before = s3_workspace_prefix(settings);
    Ok(Layout::of_keys(default, &before, &format!("/{key}")))
}

pub(super) fn gcs(settings: &Settings) -> Result<Layout> {
    let bucket = required(settings, "bucket")?;
    let prefix = settings.get("prefix").unwrap_or_default();
    let folders = prefix.split('/').filter(|name| !matches!(*name, "" | "."));
    let before: String = folders.map(|name| format!("{name}/")).collect();
    let default = match settings.get("path") {
        Some(path) => path.trim_start_matches('/').to_owned(),
        None => format!("{before}{}.tfstate", Workspace::DEFAULT),
    };
    let default = Url::new("gs", bucket, &default);
    Ok(Layout::of_keys(default, &before, ".tfstate"))
}

pub(super) fn azurerm(settings: &Settings) -> Result<Layout> {
    let account = required(settings, "storage_account_name")?;
    let container = required(settings, "container_name")?;
    let path = format!("{container}/{}", required(settings, "key")?);
    let default = Url::new("azurerm", account, &path);
    let before = format!("{path}{WORKSPACE_MARK}");
    Ok(Layout::of_keys(default, &before, ""))
}

/// The address of the Consul agent, which may start with a scheme.
pub(super) fn consul_address(settings: &Settings) -> String {
    let address = settings.get_or_variable("address", &["CONSUL_HTTP_ADDR"]);
    address.unwrap_or_else(|| "127.0.0.1:8500".to_owned())
}

pub(super) fn consul(settings: &Settings) -> Result<Layout> {
    let path = required(settings, "path")?.trim_start_matches('/');
    let address = consul_address(settings);
    let host = match Url::parse(&address) {
        Some(url) if matches!(url.scheme(), "http" | "https") => url.authority().to_owned(),
        Some(_) => {
            return Err(BackendError::other(
                "statemig reaches Consul by HTTP or HTTPS only; give such an address with \
                 --backend-config address=HOST:PORT",
            ));
        }
        None => address.trim_end_matches('/').to_owned(),
    };
    let default = Url::new("consul", &host, path);
    let before = format!("{path}-{WORKSPACE_MARK}");
    Ok(Layout::of_keys(default, &before, ""))
}

pub(super) fn http(settings: &Settings) -> Result<Layout> {
    let address = settings.get_or_variable("address", &["TF_HTTP_ADDRESS"]);
    let address = address.ok_or_else(|| missing("address"))?;
    match Url::parse(&address) {
        Some(url) if url.is_web_address() => Ok(Layout {
            default: Location::Url(url),
            others: Others::None,
        }),
        _ => Err(BackendError::other(
            "the backend's `address` must start with http:// or https://",
        )),
    }
}
