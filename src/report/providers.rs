//! The provider configurations that a state uses.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Report;
use crate::printable::counted;
use crate::state::{Object, ProviderConfig, Source};

/// One provider configuration, which the `.tf` files must have as long as an object is under it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProviderUse {
    /// As `--rename` names it, such as `module.net.provider.aws.west`.
    pub address: String,
    /// The provider's source address, if it is known.
    pub source: Option<Source>,
    /// The configuration's alias.
    pub alias: Option<String>,
    /// How many objects are under it.
    pub objects: usize,
}

/// `provider.aws.west (hashicorp/aws, alias west): 3 objects`.
impl std::fmt::Display for ProviderUse {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.source {
            Some(source) => write!(out, "{} ({}", self.address, source.short())?,
            None => write!(out, "{} (source unknown", self.address)?,
        }
        if let Some(alias) = &self.alias {
            write!(out, ", alias {alias}")?;
        }
        write!(out, "): {}", counted(self.objects, "object"))
    }
}

impl Report {
    /// Fills in `providers`.
    pub(crate) fn list_providers(&mut self, objects: &[Object]) {
        let mut counts = foldhash::HashMap::<*const ProviderConfig, _>::default();
        for run in objects.chunk_by(|first, next| Arc::ptr_eq(&first.provider, &next.provider)) {
            let provider = &run[0].provider;
            let (_, count) = counts.entry(Arc::as_ptr(provider)).or_insert((provider, 0));
            *count += run.iter().filter(|object| object.exists).count();
        }
        counts.retain(|_, (_, count)| *count > 0);

        // One configuration can have several spellings.
        let mut uses = BTreeMap::new();
        for (provider, count) in counts.into_values() {
            let address = provider.target().to_string();
            let key = (address.clone(), provider.source());
            let entry = uses.entry(key).or_insert_with(|| ProviderUse {
                address,
                source: provider.source().cloned(),
                alias: provider.alias.clone(),
                objects: 0,
            });
            entry.objects += count;
        }
        self.providers = uses.into_values().collect();
    }
}
