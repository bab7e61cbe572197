//! The addresses of provider configurations, in every spelling that a release wrote.

use super::Source;
use super::address::{Key, ModulePath};
use super::target::{Cursor, Target};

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
        let mut rest = text.trim();
        let mut cursor = Cursor::new(rest);
        if let Some(module) = cursor.modules()
            && cursor.eat("provider")
            && cursor.rest.starts_with(['.', '['])
        {
            config.module = module.unkeyed();
            config.explicit = true;
            rest = cursor.rest.trim_start_matches('.');
            if config.read_bracketed(Cursor::new(rest)).is_some() {
                return config;
            }
        }
        config.read_dotted(rest, resource_type);
        config
    }

    /// `NAME.ALIAS`, as releases up to 0.12 write it.
    fn read_dotted(&mut self, text: &str, resource_type: &str) {
        let (name, alias) = match text.split_once('.') {
            Some(parts) if !text.starts_with('[') => parts,
            _ => (text, ""),
        };
        self.name = match name.trim() {
            "" => implied(resource_type).to_owned(),
            name => name.to_owned(),
        };
        if !alias.is_empty() {
            self.alias = Some(alias.to_owned());
        }
    }

    /// `["HOST/NAMESPACE/NAME"].ALIAS`, as 0.13 and later write it.
    fn read_bracketed(&mut self, mut cursor: Cursor) -> Option<()> {
        let Key::Name(address) = cursor.key()? else {
            return None;
        };
        if cursor.eat(".") {
            self.read_alias(cursor);
        } else if !cursor.is_at_end() {
            return None;
        }
        if let Ok(source) = address.parse::<Source>() {
            self.name = source.name().to_owned();
            self.id = ProviderId::Qualified(source);
            return Some(());
        }
        let mut parts = address.rsplit('/');
        let name = parts.next()?;
        self.name = match parts.next() {
            None | Some("-") => name.to_owned(),
            // Anything but the legacy namespace is damage, and must not pass for a known provider.
            Some(_) => address.to_string(),
        };
        Some(())
    }

    /// `ALIAS[KEY]`. If no key ends it, all of it is the alias.
    fn read_alias(&mut self, mut cursor: Cursor) {
        let whole = cursor.rest;
        let alias = cursor.until(&['[']);
        match cursor.key() {
            Some(key) if cursor.is_at_end() => {
                self.alias = Some(alias.to_owned());
                self.key = key;
            }
            _ => self.alias = Some(whole.to_owned()),
        }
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
            .map_or_default(|alias| format!(".{alias}{}", self.key));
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
