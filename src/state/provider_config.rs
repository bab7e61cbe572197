//! Provider addresses, in every spelling that a release wrote.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::address::{Key, ModulePath};
use super::target::{AddressError, Cursor, Target};

const DEFAULT_HOST: &str = "registry.terraform.io";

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
        self.on_default_host().host == DEFAULT_HOST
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
        let host = if self.host == "registry.opentofu.org" {
            DEFAULT_HOST
        } else {
            &self.host
        };
        Self {
            host: host.into(),
            ..self.clone()
        }
    }
}

impl FromStr for Source {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        const MALFORMED: AddressError = AddressError(
            "expected a source such as acme/orchard or example.com/acme/orchard: letters, digits and single dashes",
        );
        let word = |part: &str| {
            part.split('-')
                .all(|run| !run.is_empty() && run.chars().all(char::is_alphanumeric))
        };
        let text = text.to_lowercase();
        let (host, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [namespace, name] => (DEFAULT_HOST, namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => return Err(MALFORMED),
        };
        let (host_name, port) = host.split_once(':').unwrap_or((host, "443"));
        let host_ok = host_name
            .split('.')
            .all(|label| word(&label.replace("--", "-")))
            && port.parse::<u16>().is_ok();
        (host_ok && word(namespace) && word(name) && !name.starts_with("terraform-"))
            .then(|| Self {
                host: host.into(),
                namespace: namespace.into(),
                name: name.into(),
            })
            .ok_or(MALFORMED)
    }
}

impl Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}

/// How the input names a provider.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ProviderId {
    /// By a bare name, which `init` no longer accepts.
    Legacy,
    /// By a bare name, for which we have found this source.
    Resolved(Source),
    /// By its source.
    Qualified(Source),
}

/// One provider configuration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProviderConfig {
    pub module: ModulePath,
    /// Whether the input names the module. Up to 0.10 it did not, and the resource's own is taken.
    pub explicit: bool,
    pub name: String,
    pub id: ProviderId,
    pub alias: Option<String>,
    /// The instance of an OpenTofu provider that has `for_each`.
    pub key: Key,
    /// The spelling to write.
    pub text: String,
}

impl ProviderConfig {
    /// Reads any spelling. What makes no sense becomes a legacy name, which no table will know.
    pub fn parse(text: &str, own_module: &ModulePath, resource_type: &str) -> Self {
        let mut config = Self {
            module: own_module.unkeyed(),
            explicit: false,
            name: String::new(),
            id: ProviderId::Legacy,
            alias: None,
            key: Key::None,
            text: text.to_owned(),
        };
        let mut cursor = Cursor(text.trim());
        let module = cursor.modules();
        let mut rest = text.trim();
        if let Some(module) = module
            .filter(|_| cursor.0.starts_with("provider.") || cursor.0.starts_with("provider["))
        {
            (config.module, config.explicit) = (module.unkeyed(), true);
            rest = cursor.0["provider".len()..].trim_start_matches('.');
            if config.read_bracketed(Cursor(rest)).is_some() {
                return config;
            }
        }
        let (name, alias) = rest
            .split_once('.')
            .filter(|_| !rest.starts_with('['))
            .unwrap_or((rest, ""));
        config.name = Some(name.trim())
            .filter(|name| !name.is_empty())
            .unwrap_or(implied(resource_type))
            .to_owned();
        config.alias = Some(alias.to_owned()).filter(|alias| !alias.is_empty());
        config
    }

    /// `["HOST/NAMESPACE/NAME"].ALIAS`, as 0.13 and later write it.
    fn read_bracketed(&mut self, mut cursor: Cursor) -> Option<()> {
        let Key::Name(address) = cursor.key()?? else {
            return None;
        };
        if cursor.eat(".") {
            let (alias, key) = cursor
                .0
                .split_at(cursor.0.find('[').unwrap_or(cursor.0.len()));
            let mut key = Cursor(key);
            match key.key().filter(|_| key.0.is_empty()) {
                Some(key) => {
                    (self.alias, self.key) = (Some(alias.to_owned()), key.unwrap_or_default())
                }
                None => self.alias = Some(cursor.0.to_owned()),
            }
        } else if !cursor.0.is_empty() {
            return None;
        }
        self.name = address.rsplit('/').next()?.to_owned();
        match address.parse::<Source>() {
            Ok(source) => {
                (self.name, self.id) = (source.name.clone(), ProviderId::Qualified(source))
            }
            // Anything but the legacy namespace is damage, and must not pass for a known provider.
            Err(_)
                if address
                    .rsplit('/')
                    .nth(1)
                    .is_some_and(|namespace| namespace != "-") =>
            {
                self.name = address.into()
            }
            Err(_) => {}
        }
        Some(())
    }

    pub fn source(&self) -> Option<&Source> {
        match &self.id {
            ProviderId::Legacy => None,
            ProviderId::Resolved(source) | ProviderId::Qualified(source) => Some(source),
        }
    }

    pub fn was_legacy(&self) -> bool {
        !matches!(self.id, ProviderId::Qualified(_))
    }

    /// Brings `text` up to date with the other fields.
    pub fn respell(&mut self) {
        let Some(source) = self.source() else { return };
        let alias = self
            .alias
            .as_ref()
            .map(|alias| format!(".{alias}{}", self.key))
            .unwrap_or_default();
        self.text = self
            .module
            .qualify(&format!("provider[\"{source}\"]{alias}"));
    }

    /// The configuration as `--rename` names it.
    pub fn target(&self) -> Target {
        Target::Provider {
            module: self.module.clone(),
            name: self.name.clone(),
            alias: self.alias.clone(),
        }
    }
}

/// The provider of a resource that names none.
pub(crate) fn implied(resource_type: &str) -> &str {
    resource_type
        .split_once('_')
        .map_or(resource_type, |(name, _)| name)
}
