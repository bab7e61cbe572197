//! What is known about each resource type of a state, looked up once.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use crate::config::Configuration;
use crate::parallel;
use crate::path::AttributePath;
use crate::provider::arguments::Arguments;
use crate::provider::reviewed::Reviewed;
use crate::provider::rules::Rules;
use crate::provider::settling::Rewrite;
use crate::provider::{
    Migration, PluginError, PluginSet, Provider, ProviderPlugin, ReleaseInUse, Shaper, entry_for,
};
use crate::registry;
use crate::schema::{Schema, Type};
use crate::state::{Mode, Object, Source, implied};

/// What the caller adds to the bundled knowledge.
#[derive(Clone, Copy, Default)]
pub(crate) struct Additions<'a> {
    pub migrations: &'a [Migration],
    pub plugins: Option<&'a dyn PluginSet>,
    pub configuration: Option<&'a Configuration>,
    /// Whether a patch will make the edits that the configuration needs.
    pub has_patch: bool,
}

impl<'a> Additions<'a> {
    /// The release that the lock file names.
    pub fn locked(&self, source: &Source) -> Option<&'a semver::Version> {
        self.configuration?
            .releases
            .locks
            .get(&source.on_default_host())
    }

    pub fn plugin(&self, source: &Source) -> Option<Arc<dyn ProviderPlugin>> {
        match self.locked(source) {
            Some(version) => self.plugins?.locked_release(source, version),
            None => self.plugins?.release(source),
        }
    }

    /// The releases that may run the state while the configuration stays as it is.
    pub fn release_before_patch(&self, source: &Source) -> ReleaseInUse {
        let any = registry::at(source).any_release();
        match (self.plugin(source), self.configuration) {
            (Some(plugin), _) => ReleaseInUse::exactly(plugin.version().major),
            (None, Some(configuration)) => configuration.releases.in_use(source, any),
            (None, None) => any,
        }
    }

    /// A patch rules out the earlier releases, with a version constraint.
    pub fn release(&self, source: &Source) -> ReleaseInUse {
        let release = self.release_before_patch(source);
        let can_constrain =
            |configuration: &Configuration| configuration.can_constrain(source.name());
        if self.has_patch && self.configuration.is_some_and(can_constrain) {
            ReleaseInUse::exactly(release.planned)
        } else {
            release
        }
    }
}

/// One resource type or data source of one provider.
pub(crate) struct ResourceTypeInfo {
    pub provider: &'static Provider,
    /// The schema of the handover release.
    pub schema: Option<Arc<Schema>>,
    pub shaper: Option<Shaper>,
    pub rules: Option<Arc<Rules>>,
    pub reviewed: Reviewed,
    /// For each reviewed move, whether an object with no configuration has a value that it concerns.
    pub moves_seen: Vec<AtomicBool>,
    pub release: ReleaseInUse,
    today_major: u64,
    /// The name of a managed type, to look up its arguments when they are first needed.
    pub managed_name: Option<String>,
    arguments: OnceLock<Option<Arc<Arguments>>>,
    pub migrations: Vec<Migration>,
    pub rewrites: Vec<&'static Rewrite>,
    /// Paths that reports must hide, by any schema that we have.
    pub secrets: Vec<AttributePath<'static>>,
    pub plugin: Option<PluginInfo>,
}

/// What the provider's own binary says of a type.
pub(crate) struct PluginInfo {
    pub release: Arc<dyn ProviderPlugin>,
    pub schema: Result<Option<Arc<Schema>>, PluginError>,
    pub sensitive: Vec<AttributePath<'static>>,
    /// The sets that hold those.
    pub sets: Vec<AttributePath<'static>>,
}

impl PluginInfo {
    fn of(object: &Object, additions: Additions) -> Option<Self> {
        let release = additions.plugin(object.provider.source()?)?;
        let schema = release.schema(object.address.mode, &object.address.resource_type);
        let mut info = Self {
            release,
            schema,
            sensitive: Vec::new(),
            sets: Vec::new(),
        };
        if let Ok(Some(schema)) = &info.schema {
            info.sensitive = schema.body.sensitive_paths();
            info.sets = schema.body.sets_around(&info.sensitive);
        }
        Some(info)
    }
}

impl ResourceTypeInfo {
    fn of(object: &Object, additions: Additions) -> Self {
        let mode = object.address.mode;
        let name = &*object.address.resource_type;
        let provider = registry::of(&object.provider);
        let plugin = PluginInfo::of(object, additions);

        // A fork of a provider has the same secrets, though none of its steps can be trusted to fit.
        let mut secrets = bundled_secrets(registry::named(implied(name)), mode, name);
        if let Some(plugin) = &plugin {
            secrets.extend(plugin.sensitive.iter().cloned());
        }

        let applies =
            |types: &[&str]| mode == Mode::Managed && (types.is_empty() || types.contains(&name));
        let release = object
            .provider
            .source()
            .map(|source| additions.release(source));
        let managed_name = (mode == Mode::Managed).then(|| name.to_owned());
        let reviewed = managed_name
            .as_ref()
            .map_or_default(|name| provider.reviewed(name));
        let migrations = additions.migrations.iter().chain(provider.migrations);
        Self {
            provider,
            schema: provider.schema(mode, name),
            shaper: entry_for(provider.shapers, name),
            rules: provider.rules(mode, name),
            moves_seen: reviewed
                .moves
                .iter()
                .map(|_| AtomicBool::new(false))
                .collect(),
            reviewed,
            release: release.unwrap_or_else(|| provider.any_release()),
            today_major: provider.any_release().planned,
            managed_name,
            arguments: OnceLock::new(),
            migrations: migrations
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
        let schema = self.schema.as_ref()?;
        let is_known = version <= schema.version || self.migration(version).is_some();
        is_known.then_some(&schema.body)
    }

    pub fn migration(&self, from: u64) -> Option<&Migration> {
        self.migrations.iter().find(|step| step.from == from)
    }

    /// What each release takes in a block of this type.
    pub fn arguments(&self) -> Option<&Arguments> {
        let look_up = || self.provider.arguments(self.managed_name.as_ref()?);
        self.arguments.get_or_init(look_up).as_deref()
    }

    /// The type of an attribute in the release in use, if that is known.
    pub fn known_type(&self, path: &AttributePath) -> Option<Type> {
        match self.plugin_schema() {
            Some(schema) => Some(schema.body.field_at(path)?.ty.clone()),
            None if self.release.lowest == self.release.planned => {
                self.arguments()?.at(path)?.type_in(self.release.planned)
            }
            None => None,
        }
    }

    /// Whether the release that will plan the state is the latest that the tables know, or a later one.
    pub fn is_for_today(&self) -> bool {
        self.release.planned >= self.today_major
    }

    /// Whether the release that will plan the state no longer has the type.
    pub fn is_gone(&self) -> bool {
        let since = self.rules.as_ref().and_then(|rules| rules.gone_since);
        since.is_some_and(|since| since <= self.release.planned)
    }

    /// Whether the release that will plan the state is known to refuse an argument.
    pub fn refuses(&self, path: &AttributePath) -> bool {
        self.arguments()
            .is_some_and(|arguments| arguments.refuses(path, self.release.planned))
    }

    /// The id that an `import` block takes for an object, or for its successor.
    pub fn import_id(&self, object: &Object) -> Option<String> {
        match self.reviewed.import_id {
            Some(template) => template.fill(|name| Some(object.attributes.top(name).to_owned())),
            None if object.id().is_empty() => None,
            None => Some(object.id().to_owned()),
        }
    }

    /// The plugin's schema for this type.
    pub fn plugin_schema(&self) -> Option<&Schema> {
        self.plugin.as_ref()?.schema.as_ref().ok()?.as_deref()
    }
}

fn bundled_secrets(
    provider: &Provider,
    mode: Mode,
    resource_type: &str,
) -> Vec<AttributePath<'static>> {
    let mut secrets = Vec::new();
    if let Some(schema) = provider.schema(mode, resource_type) {
        secrets.extend(schema.body.sensitive_paths());
    }
    if let Some(rules) = provider.rules(mode, resource_type) {
        secrets.extend(rules.sensitive.iter().cloned());
    }
    let unmarked = entry_for(provider.secrets, resource_type).unwrap_or_default();
    secrets.extend(unmarked.iter().copied().map(AttributePath::from));
    secrets
}

/// What is known about the type of each of a list of objects.
pub(crate) struct Catalog {
    infos: Vec<ResourceTypeInfo>,
    of_object: Vec<usize>,
}

/// What objects that share a [`ResourceTypeInfo`] have in common.
#[derive(PartialEq, Eq, Hash)]
struct TypeKey<'o> {
    resource_type: &'o str,
    mode: Mode,
    provider_name: &'o str,
    source: Option<&'o Source>,
}

impl<'o> TypeKey<'o> {
    fn of(object: &'o Object) -> Self {
        Self {
            resource_type: &object.address.resource_type,
            mode: object.address.mode,
            provider_name: &object.provider.name,
            source: object.provider.source(),
        }
    }
}

/// For each object, the position of the first one near it that has the same type.
fn first_of_its_type(objects: &[Object]) -> Vec<usize> {
    let runs = parallel::in_runs(objects.len(), |range| {
        let mut firsts = foldhash::HashMap::default();
        let first = |at| *firsts.entry(TypeKey::of(&objects[at])).or_insert(at);
        range.map(first).collect::<Vec<_>>()
    });
    runs.concat()
}

impl Catalog {
    pub fn new(objects: &[Object], additions: Additions) -> Self {
        let mut infos = Vec::new();
        let mut seen = foldhash::HashMap::default();
        let mut of_object = Vec::with_capacity(objects.len());
        for (object, first) in objects.iter().zip(first_of_its_type(objects)) {
            let position = match of_object.get(first) {
                Some(position) => *position,
                None => *seen.entry(TypeKey::of(object)).or_insert_with(|| {
                    infos.push(ResourceTypeInfo::of(object, additions));
                    infos.len() - 1
                }),
            };
            of_object.push(position);
        }
        Self { infos, of_object }
    }

    pub fn infos(&self) -> &[ResourceTypeInfo] {
        &self.infos
    }

    /// The type of the object at this position.
    pub fn info(&self, object: usize) -> &ResourceTypeInfo {
        &self.infos[self.of_object[object]]
    }
}
