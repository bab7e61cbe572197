//! Source addresses for providers that a state names by a bare name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::config::{Configuration, Module, Requirement, Scope};
use crate::diagnostics::{Code, Diagnostic, Fix, Name, Part, StateChange, StateLog, message};
use crate::registry;
use crate::state::{
    Address, Key, Mode, ModulePath, ModuleStep, Object, ProviderConfig, ProviderId, Source, Target,
};
use crate::upgrade::Options;

/// Changes the provider configurations of objects, and works each one out once.
#[derive(Default)]
pub(super) struct ConfigChanges(foldhash::HashMap<*const ProviderConfig, ConfigChange>);

struct ConfigChange {
    /// It is kept so that its address is not reused meanwhile.
    _old: Arc<ProviderConfig>,
    new: Arc<ProviderConfig>,
}

impl ConfigChanges {
    /// Replaces the object's configuration, if `change` has a new one.
    pub fn apply(
        &mut self,
        object: &mut Object,
        change: impl FnOnce(&ProviderConfig) -> Option<ProviderConfig>,
    ) {
        let old = &object.provider;
        let known = self.0.entry(Arc::as_ptr(old)).or_insert_with(|| {
            let new = change(old).map_or(old.clone(), |mut config| {
                config.respell();
                Arc::new(config)
            });
            ConfigChange {
                _old: old.clone(),
                new,
            }
        });
        object.provider = known.new.clone();
    }
}

fn map_configs(
    objects: &mut [Object],
    mut change: impl FnMut(&ProviderConfig) -> Option<ProviderConfig>,
) {
    let mut changes = ConfigChanges::default();
    for object in objects {
        changes.apply(object, &mut change);
    }
}

/// The source of the provider that has this name in some modules, the nearest first. The user's word
/// counts first, then the configuration, then the layout of the plugin folder, then our table.
pub(in crate::upgrade) fn source_of<'m>(
    name: &str,
    modules: impl IntoIterator<Item = &'m Module>,
    options: &Options,
) -> Option<Source> {
    let given = options.providers.iter().rfind(|given| given.name == name);
    let required = || {
        let requirements = modules.into_iter().flat_map(Module::requirements);
        requirements
            .filter(|requirement| requirement.entry.name == name)
            .find_map(Requirement::source)
    };
    let installed = || match &options.plugins.as_ref()?.sources(name)[..] {
        [only] => Some(only.clone()),
        _ => None,
    };
    given
        .map(|given| given.source.clone())
        .or_else(required)
        .or_else(|| options.configuration.as_ref()?.releases.source(name))
        .or_else(installed)
        .or_else(|| registry::known_source(name))
}

/// Binds each object of an old state to the provider configuration that Terraform will use for it.
/// Up to 0.10 a state named none, and 0.11 named one in each module that inherited it.
pub(super) fn bind(objects: &mut [Object], configuration: &Configuration) {
    map_configs(objects, |config| {
        if !config.was_legacy() {
            return None;
        }
        let scope = configuration.scope(&config.module)?;
        let binding = scope.bind(&config.name, config.alias.as_deref())?;
        let is_elsewhere = binding.depth < config.module.steps().len();
        is_elsewhere.then(|| ProviderConfig {
            module: config.module.ancestor(binding.depth),
            explicit: true,
            alias: binding.alias,
            ..config.clone()
        })
    });
}

/// Gives a source to each provider that has only a name.
pub(super) fn resolve(objects: &mut [Object], options: &Options, log: &mut StateLog) {
    let mut names = BTreeSet::new();
    let mut sources = foldhash::HashMap::default();
    map_configs(objects, |config| {
        if config.id != ProviderId::Legacy {
            return None;
        }
        let name = &config.name;
        names.insert(name.clone());
        let scope = options
            .configuration
            .as_ref()
            .and_then(|configuration| configuration.scope(&config.module));
        let look_up = || source_of(name, scope.iter().flat_map(Scope::modules), options);
        let key = (name.clone(), scope.as_ref().map(Scope::module_id));
        let source = sources.entry(key).or_insert_with(look_up).clone()?;
        Some(ProviderConfig {
            id: ProviderId::Resolved(source),
            ..config.clone()
        })
    });
    for given in &options.providers {
        if names.contains(&given.name) {
            continue;
        }
        let message = message!(
            "--provider {} matches nothing: no provider of that name lacks a source",
            Name(&given.name)
        );
        log.report(Diagnostic::new(Code::FlagUnmatched, message));
    }
    if !names.is_empty() {
        log.record(StateChange::ProviderSource);
    }
}

/// Where one instance of a resource names its configuration's module, the others need no guess.
pub(super) fn unify(objects: &mut [Object]) {
    for resource in objects.chunk_by_mut(|first, next| first.address.same_resource(&next.address)) {
        if resource.len() == 1 {
            continue;
        }
        let Some(explicit) = resource.iter().find(|object| object.provider.explicit) else {
            continue;
        };
        let named = explicit.provider.clone();
        for object in resource {
            let own = &object.provider;
            if !own.explicit && own.name == named.name && own.alias == named.alias {
                object.provider = named.clone();
            }
        }
    }
}

/// What the user must decide or declare about each provider.
pub(super) fn diagnostics(objects: &[Object], options: &Options) -> Vec<Diagnostic> {
    let mut users = BTreeMap::<(&str, Option<&Source>), Vec<&Object>>::new();
    for run in objects.chunk_by(|a, b| Arc::ptr_eq(&a.provider, &b.provider)) {
        let provider = &run[0].provider;
        users
            .entry((&provider.name, provider.source()))
            .or_default()
            .extend(run);
    }
    let mut diagnostics = Vec::new();
    let mut to_declare = BTreeSet::new();
    for ((name, source), objects) in users {
        let Some(source) = source else {
            diagnostics.extend(without_source(name, &objects));
            continue;
        };
        if source.is_builtin() {
            continue;
        }
        diagnostics.extend(release_note(source, options));
        if objects.iter().any(|object| object.provider.was_legacy()) {
            to_declare.insert(source);
            diagnostics.extend(old_tables(source, options));
            diagnostics.extend(data_only(source, &objects));
        }
    }
    // Where the configuration is known, the entries that it lacks are edits.
    let is_known = |configuration: &Arc<Configuration>| {
        configuration.root().is_known && configuration.problems.is_empty()
    };
    if !to_declare.is_empty() && !options.configuration.as_ref().is_some_and(is_known) {
        let message =
            "the configuration must name the same providers, in each module that uses them";
        let fix = Fix::RequireProviders(to_declare.into_iter().cloned().collect());
        diagnostics.push(Diagnostic::new(Code::RequiredProviders, message).fix(fix));
    }
    diagnostics
}

/// Some providers' tables end with a release that is years old.
fn old_tables(source: &Source, options: &Options) -> Option<Diagnostic> {
    let provider = registry::at(source);
    let year = provider.outdated_since?;
    if options.additions().plugin(source).is_some() {
        return None;
    }
    let message = message!(
        "the latest release of {} that statemig knows is {}, from {}. It cannot foresee what a later one plans: \
         check the plan with verify-plan, or finish with --plugin-dir",
        source,
        &provider.today()?,
        u64::from(year)
    );
    Some(Diagnostic::new(Code::OldTables, message))
}

fn are_all_data(objects: &[&Object]) -> bool {
    objects
        .iter()
        .all(|object| object.address.mode == Mode::Data)
}

fn data_only(source: &Source, objects: &[&Object]) -> Option<Diagnostic> {
    let message = message!(
        "only data sources keep {} in the state, so `init` must install it. \
         If the configuration no longer has them, leave them out",
        source
    );
    are_all_data(objects)
        .then(|| forget_all(Diagnostic::new(Code::DataOnlyProvider, message), objects))
}

fn without_source(name: &str, objects: &[&Object]) -> Vec<Diagnostic> {
    if are_all_data(objects) && registry::is_discontinued(name) {
        let message = message!(
            "the provider {} no longer exists, and only data sources use it; leave them out",
            Name(name)
        );
        let diagnostic = Diagnostic::new(Code::UnknownProvider, message).at(objects[0]);
        return vec![forget_all(diagnostic, objects)];
    }
    let (hint, source) = match registry::likely_source(name) {
        Some(source) => ("It may be this archived one", source.to_owned()),
        None => ("Put its namespace in this flag", source_pattern(name)),
    };
    let message = message!(
        "the provider {} has no known source address. {}",
        Name(name),
        hint
    );
    let fix = Fix::ProviderSource {
        name: name.to_owned(),
        source,
    };
    let diagnostic = Diagnostic::new(Code::UnknownProvider, message).fix(fix);
    objects
        .iter()
        .map(|object| diagnostic.clone().at(*object))
        .collect()
}

/// A valid source for a provider of this name, with a word for the user to replace.
fn source_pattern(name: &str) -> String {
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    let valid = [name, &letters]
        .into_iter()
        .find_map(|name| format!("x/{name}").parse::<Source>().ok());
    format!(
        "NAMESPACE/{}",
        valid.as_ref().map_or("provider", Source::name)
    )
}

/// Adds one fix for each type of data source, at each depth of modules.
fn forget_all(mut diagnostic: Diagnostic, objects: &[&Object]) -> Diagnostic {
    let addresses = objects.iter().map(|object| &object.address);
    let places: BTreeSet<_> = addresses
        .map(|address| (address.module.steps().len(), &address.resource_type))
        .collect();
    let any_module = ModuleStep {
        name: "*".into(),
        key: Key::None,
    };
    for (depth, resource_type) in places {
        diagnostic = diagnostic.fix(Fix::Forget(Target::Resource(Address {
            module: ModulePath::new(vec![any_module.clone(); depth]),
            mode: Mode::Data,
            resource_type: resource_type.to_string().into(),
            name: "*".into(),
            key: Key::None,
        })));
    }
    diagnostic
}

fn release_note(source: &Source, options: &Options) -> Option<Diagnostic> {
    options.plugins.as_ref()?;
    let locked = options.additions().locked(source);
    let Some(release) = options.additions().plugin(source) else {
        let version = locked.map_or(message!(""), |version| {
            message!(" {}, the release in the lock file,", version)
        });
        let message = message!(
            "the plugin folder has no {}{} for this platform, so its objects are upgraded as without it",
            source,
            version
        );
        return Some(Diagnostic::new(Code::PluginRelease, message));
    };
    let choice = match release.passed_over() {
        _ if locked.is_some() => message!(", as the lock file says"),
        [] => message!(""),
        older => message!(
            ", the newest there (not {})",
            Part::names(older.iter().map(ToString::to_string))
        ),
    };
    let message = message!(
        "finished with {} {}{}; the state now needs that release or a later one",
        source,
        release.version(),
        choice
    );
    Some(Diagnostic::new(Code::PluginRelease, message))
}
