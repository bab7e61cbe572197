//! Source addresses for providers that a state names by a bare name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::finding::{Code, Finding};
use crate::migrations::sources;
use crate::report::Report;
use crate::state::{Mode, Object, ProviderConfig, ProviderId, Source};
use crate::upgrade::{Options, snippets};

/// Replaces each configuration for which `change` has a new one. It is asked once for each.
pub(super) fn map_configs(
    objects: &mut [Object],
    mut change: impl FnMut(&ProviderConfig) -> Option<ProviderConfig>,
) {
    // The old configuration is kept in the entry, so that its address is not reused meanwhile.
    let mut seen = foldhash::HashMap::<*const ProviderConfig, [Arc<ProviderConfig>; 2]>::default();
    for object in objects {
        let [_, new] = seen
            .entry(Arc::as_ptr(&object.provider))
            .or_insert_with(|| {
                let changed = change(&object.provider).map(|mut config| {
                    config.respell();
                    Arc::new(config)
                });
                [
                    object.provider.clone(),
                    changed.unwrap_or_else(|| object.provider.clone()),
                ]
            });
        object.provider = new.clone();
    }
}

/// The user's word counts first, then the layout of the plugin folder, then our table.
fn source_of(name: &str, options: &Options) -> Option<Source> {
    let given = options
        .providers
        .iter()
        .rev()
        .find(|given| given.name == name)
        .map(|given| given.source.clone());
    let known = sources::known(name);
    let installed = options
        .plugins
        .as_ref()
        .map(|plugins| plugins.sources(name))
        .unwrap_or_default();
    match &installed[..] {
        [only] => given.or(Some(only.clone())),
        _ => given.or(known),
    }
}

/// Returns whether any provider got a source.
pub(super) fn resolve(objects: &mut [Object], options: &Options, report: &mut Report) -> bool {
    let mut by_name = BTreeMap::<String, Option<Source>>::new();
    map_configs(objects, |config| {
        let name = Some(&config.name).filter(|_| config.id == ProviderId::Legacy)?;
        let source = by_name
            .entry(name.clone())
            .or_insert_with(|| source_of(name, options))
            .clone()?;
        Some(ProviderConfig {
            id: ProviderId::Resolved(source),
            ..config.clone()
        })
    });
    for given in options
        .providers
        .iter()
        .filter(|given| !by_name.contains_key(&given.name))
    {
        let message = format!(
            "--provider {} matches nothing: no provider of that name lacks a source",
            given.name
        );
        report
            .findings
            .push(Finding::new(Code::FlagUnmatched, message));
    }
    !by_name.is_empty()
}

/// Where one instance of a resource names its configuration's module, the others need no guess.
pub(super) fn unify(objects: &mut [Object]) {
    for resource in objects
        .chunk_by_mut(|a, b| a.address.same_resource(&b.address))
        .filter(|resource| resource.len() > 1)
    {
        let Some(named) = resource
            .iter()
            .find(|object| object.provider.explicit)
            .map(|object| object.provider.clone())
        else {
            continue;
        };
        for object in resource
            .iter_mut()
            .filter(|object| !object.provider.explicit)
        {
            if (&object.provider.name, &object.provider.alias) == (&named.name, &named.alias) {
                object.provider = named.clone();
            }
        }
    }
}

/// What the user must decide or declare about each provider.
pub(super) fn findings(objects: &[Object], options: &Options) -> Vec<Finding> {
    let mut users = foldhash::HashMap::<(&str, Option<&Source>), Vec<&Object>>::default();
    for run in objects.chunk_by(|a, b| Arc::ptr_eq(&a.provider, &b.provider)) {
        users
            .entry((&run[0].provider.name, run[0].provider.source()))
            .or_default()
            .extend(run);
    }
    let (mut findings, mut to_declare) = (Vec::new(), BTreeSet::new());
    for ((name, source), objects) in users.into_iter().collect::<BTreeMap<_, _>>() {
        let only_data = objects
            .iter()
            .all(|object| object.address.mode == Mode::Data);
        match source {
            None if only_data && sources::is_discontinued(name) => {
                let message = format!(
                    "the provider {name} no longer exists, and only data sources use it; leave them out"
                );
                findings.push(forget_all(
                    Finding::new(Code::UnknownProvider, message).at(objects[0].label()),
                    &objects,
                ));
            }
            None => findings.extend(
                objects
                    .iter()
                    .map(|object| unknown(name).at(object.label())),
            ),
            Some(source) if source.is_builtin() => {}
            Some(source) => {
                findings.extend(release_note(source, options));
                if !objects.iter().any(|object| object.provider.was_legacy()) {
                    continue;
                }
                to_declare.insert(source);
                if only_data {
                    let message = format!(
                        "only data sources keep {} in the state, so `init` must install it. If the configuration no longer has them, leave them out",
                        source.short()
                    );
                    findings.push(forget_all(
                        Finding::new(Code::DataOnlyProvider, message),
                        &objects,
                    ));
                }
            }
        }
    }
    if !to_declare.is_empty() {
        let finding = Finding::new(
            Code::RequiredProviders,
            "the configuration must name the same providers, in each module that uses them",
        );
        findings.push(finding.configure(snippets::required_providers(&to_declare)));
    }
    findings
}

fn unknown(name: &str) -> Finding {
    let (hint, source) = match sources::likely(name) {
        Some(source) => ("It may be this archived one", source.to_owned()),
        None => {
            let word: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
            let valid = [name, &word]
                .into_iter()
                .find_map(|name| format!("x/{name}").parse::<Source>().ok());
            (
                "Put its namespace in this flag",
                format!(
                    "NAMESPACE/{}",
                    valid.as_ref().map_or("provider", Source::name)
                ),
            )
        }
    };
    let message = format!("the provider {name} has no known source address. {hint}");
    Finding::new(Code::UnknownProvider, message).flag("--provider", format!("{name}={source}"))
}

/// Adds one `--forget` for each type, at each depth of modules.
fn forget_all(finding: Finding, objects: &[&Object]) -> Finding {
    let places: BTreeSet<_> = objects
        .iter()
        .map(|object| {
            (
                object.address.module.steps().len(),
                &object.address.resource_type,
            )
        })
        .collect();
    places.into_iter().fold(finding, |finding, (depth, kind)| {
        finding.flag(
            "--forget",
            format!("{}data.{kind}.*", "module.*.".repeat(depth)),
        )
    })
}

fn release_note(source: &Source, options: &Options) -> Option<Finding> {
    let message = match options.plugins.as_ref()?.release(source) {
        None => format!(
            "the plugin folder has no {} for this platform, so its objects are upgraded as without it",
            source.short()
        ),
        Some(release) => {
            let older: Vec<_> = release
                .passed_over()
                .iter()
                .map(ToString::to_string)
                .collect();
            let choice = if older.is_empty() {
                String::new()
            } else {
                format!(", the newest there (not {})", older.join(", "))
            };
            format!(
                "finished with {} {}{choice}; the state now needs that release or a later one",
                source.short(),
                release.version()
            )
        }
    };
    Some(Finding::new(Code::PluginRelease, message))
}
