//! The source addresses of providers.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::AddressError;

const DEFAULT_HOST: &str = "registry.terraform.io";
const OPENTOFU_HOST: &str = "registry.opentofu.org";

/// Where a provider comes from: `HOST/NAMESPACE/NAME`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    host: String,
    namespace: String,
    name: String,
}

impl Source {
    /// The provider's short name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The publisher, such as `hashicorp`.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Whether it comes from Terraform's or OpenTofu's public registry.
    pub(crate) fn is_public(&self) -> bool {
        self.host == DEFAULT_HOST || self.host == OPENTOFU_HOST
    }

    /// Whether the provider is part of Terraform itself.
    pub fn is_builtin(&self) -> bool {
        self.host == "terraform.io" && self.namespace == "builtin"
    }

    /// The address as a configuration gives it, with no default host.
    pub fn short(&self) -> String {
        if self.host == DEFAULT_HOST {
            format!("{}/{}", self.namespace, self.name)
        } else {
            self.to_string()
        }
    }

    /// The same provider under Terraform's host, if this is OpenTofu's, which reads one as the other.
    pub(crate) fn on_default_host(&self) -> Self {
        let host = if self.host == OPENTOFU_HOST {
            DEFAULT_HOST
        } else {
            &self.host
        };
        Self {
            host: host.into(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
        }
    }
}

impl FromStr for Source {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        const MALFORMED: AddressError = AddressError(
            "expected a source such as acme/orchard or example.com/acme/orchard: letters, digits and single dashes",
        );
        let text = text.to_lowercase();
        let (host, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [namespace, name] => (DEFAULT_HOST, namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => return Err(MALFORMED),
        };
        if !is_host(host) || !is_word(namespace) || !is_word(name) || name.starts_with("terraform-")
        {
            return Err(MALFORMED);
        }
        Ok(Self {
            host: host.into(),
            namespace: namespace.into(),
            name: name.into(),
        })
    }
}

/// Whether this is letters and digits, with single dashes between them.
fn is_word(text: &str) -> bool {
    text.split('-')
        .all(|run| !run.is_empty() && run.chars().all(char::is_alphanumeric))
}

fn is_host(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "443"));
    // An international name has two dashes, as in `xn--bcher-kva`.
    let is_label = |label: &str| is_word(&label.replace("--", "-"));
    name.split('.').all(is_label) && port.parse::<u16>().is_ok()
}

impl Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}
