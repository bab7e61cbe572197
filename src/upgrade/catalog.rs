//! What is known about each resource type of a state, looked up once.

use std::sync::Arc;

use super::{Options, PluginError, ProviderPlugin};
use crate::provider::rules::Rules;
use crate::provider::settling::Rewrite;
use crate::provider::{Migration, Provider, Shaper, entry_for};
use crate::schema::{Schema, Type};
use crate::state::{Mode, Object, Source};

/// One resource type or data source of one provider.
pub(crate) struct ResourceTypeInfo {
    pub provider: &'static Provider,
    pub schema: Option<Arc<Schema>>,
    pub shaper: Option<Shaper>,
    pub rules: Option<Arc<Rules>>,
    pub migrations: Vec<Migration>,
    pub rewrites: Vec<&'static Rewrite>,
    /// Paths that reports must mask, by any schema that we have.
    pub secrets: Vec<String>,
    pub plugin: Option<Plugin>,
}

pub(crate) struct Plugin {
    pub release: Arc<dyn ProviderPlugin>,
    pub schema: Result<Option<Arc<Schema>>, PluginError>,
    pub sensitive: Vec<String>,
}

impl ResourceTypeInfo {
    fn of(object: &Object, options: &Options) -> Self {
        let (mode, name) = (object.address.mode, &*object.address.resource_type);
        let provider = Provider::named(&object.provider.name);
        let (schema, rules) = (provider.schema(mode, name), provider.rules(mode, name));
        let plugin = options
            .plugins
            .as_ref()
            .zip(object.provider.source())
            .and_then(|(plugins, source)| {
                let release = plugins.release(source)?;
                let schema = release.schema(mode, name);
                let sensitive = schema
                    .iter()
                    .flatten()
                    .flat_map(|schema| schema.body.sensitive_paths())
                    .collect();
                Some(Plugin {
                    release,
                    schema,
                    sensitive,
                })
            });

        let mut secrets: Vec<_> = schema
            .iter()
            .flat_map(|schema| schema.body.sensitive_paths())
            .collect();
        secrets.extend(
            rules
                .iter()
                .flat_map(|rules| &rules.sensitive)
                .map(|path| path.to_string()),
        );
        secrets.extend(
            entry_for(provider.secrets, name)
                .into_iter()
                .flatten()
                .map(|path| path.to_string()),
        );
        secrets.extend(plugin.iter().flat_map(|plugin| plugin.sensitive.clone()));

        let applies =
            |types: &[&str]| mode == Mode::Managed && (types.is_empty() || types.contains(&name));
        Self {
            provider,
            schema,
            shaper: entry_for(provider.shapers, name),
            rules,
            migrations: options
                .migrations
                .iter()
                .chain(provider.migrations)
                .filter(|step| applies(step.types))
                .copied()
                .collect(),
            rewrites: provider
                .rewrites
                .iter()
                .filter(|rewrite| applies(rewrite.types))
                .collect(),
            secrets,
            plugin,
        }
    }

    /// The handover type, unless the object was stored by a release that came after it.
    pub fn body(&self, version: u64) -> Option<&Type> {
        let is_known =
            |schema: &&Arc<Schema>| version <= schema.version || self.migration(version).is_some();
        self.schema
            .as_ref()
            .filter(is_known)
            .map(|schema| &schema.body)
    }

    pub fn migration(&self, from: u64) -> Option<&Migration> {
        self.migrations.iter().find(|step| step.from == from)
    }

    /// The plugin's schema for this type.
    pub fn plugin_schema(&self) -> Option<&Schema> {
        self.plugin.as_ref()?.schema.as_ref().ok()?.as_deref()
    }
}

/// The kind of each of a list of objects.
pub(crate) struct Catalog {
    infos: Vec<ResourceTypeInfo>,
    of_object: Vec<usize>,
}

impl Catalog {
    pub fn new(objects: &[Object], options: &Options) -> Self {
        let mut infos = Vec::new();
        let mut seen = foldhash::HashMap::<(&str, Mode, &str, Option<&Source>), usize>::default();
        let mut of_object = Vec::with_capacity(objects.len());
        for object @ Object {
            address, provider, ..
        } in objects
        {
            let source = options.plugins.as_ref().and(provider.source());
            of_object.push(
                *seen
                    .entry((&address.resource_type, address.mode, &provider.name, source))
                    .or_insert_with(|| {
                        infos.push(ResourceTypeInfo::of(object, options));
                        infos.len() - 1
                    }),
            );
        }
        Self { infos, of_object }
    }

    pub fn info(&self, object: usize) -> &ResourceTypeInfo {
        &self.infos[self.of_object[object]]
    }
}
