//! `--forget` and `--rename`.
//!
//! The flags name what the input holds. So renames run from the most specific to the most general,
//! whatever their order: instances, resources, provider configurations, then modules from the deepest up.

use super::providers::map_configs;
use crate::decisions::{Forget, Rename};
use crate::diagnostics::{Code, Diagnostic, StateChange, StateLog, message};
use crate::state::{
    Address, Key, ModulePath, ModuleStep, Object, ProviderConfig, ProviderId, Target, is_identifier,
};
use crate::upgrade::Options;

/// Returns the objects that are forgotten.
pub(super) fn apply<'a>(
    objects: &mut Vec<Object<'a>>,
    options: &Options,
    log: &mut StateLog,
) -> Vec<Object<'a>> {
    let mut forgotten = Vec::new();
    let mut renames = in_order(&options.renames);
    for rename in renames.extract_if(.., |rename| !super::types::is_possible(rename)) {
        let message = message!(
            "--rename {} changes the type, and statemig cannot convert the one to the other. \
             Leave the object out with --forget, and import it under the new type",
            rename
        );
        log.report(Diagnostic::new(Code::RenameFailed, message).at(&rename.old));
    }
    let held = results_that_hold(objects, &renames);
    renames.retain(|rename| !held.iter().any(|(done, _)| done == rename));

    for (number, Forget(pattern)) in options.forget.iter().enumerate() {
        // On a second run, what was renamed may have the address of what was forgotten.
        let is_taken_over = held.iter().any(|(_, result)| result == pattern);
        let is_named = |address: &Address| !is_taken_over && matches(pattern, address, true);
        let before = forgotten.len();
        forgotten.extend(objects.extract_if(.., |object| {
            is_named(&object.address) || object.origin().is_some_and(is_named)
        }));
        if forgotten.len() == before
            && !options.forget[..number]
                .iter()
                .any(|earlier| earlier.0 == *pattern)
        {
            log.report(Diagnostic::new(
                Code::FlagUnmatched,
                message!("--forget {} matches nothing", pattern),
            ));
        }
    }

    // A rename may also name what another one leaves, so those that match nothing get a second turn.
    let failed = |rename: &Rename, why: &'static str| {
        Diagnostic::new(Code::RenameFailed, message!("--rename {} {}", rename, why)).at(&rename.old)
    };
    for _ in 0..2 {
        renames.retain(|rename| {
            match run(objects, rename) {
                Ok(false) => return true,
                Ok(true) => log.record(StateChange::Renamed((*rename).clone())),
                Err(Taken) => log.report(failed(
                    rename,
                    "would merge two things, because its new address is taken; choose another name",
                )),
            }
            false
        });
    }
    if !forgotten.is_empty() {
        log.record(StateChange::Forgotten);
    }

    let was_forgotten = |rename: &Rename| {
        forgotten.iter().any(|object| is_subject(rename, object))
            || options
                .forget
                .iter()
                .any(|forget| overlaps(&forget.0, &rename.old))
    };
    log.unmatched_renames = renames
        .into_iter()
        .filter(|rename| !was_forgotten(rename))
        .cloned()
        .collect();
    let errors = log
        .unmatched_renames
        .iter()
        .filter(|_| !options.allow_unmatched_renames);
    log.diagnostics.extend(errors.map(|rename| {
        failed(
            rename,
            "matches nothing, and nothing is at its new address either; check the spelling against a dry run",
        )
    }));
    forgotten
}

fn in_order(given: &[Rename]) -> Vec<&Rename> {
    let mut renames = Vec::new();
    for rename in given {
        if !renames.contains(&rename) {
            renames.push(rename);
        }
    }
    renames.sort_by_key(|rename| match &rename.old {
        Target::Instance(_) => (0, 0),
        Target::Resource(_) => (1, 0),
        Target::Provider { module, .. } => (2, usize::MAX - module.steps().len()),
        Target::Module(module) => (3, usize::MAX - module.steps().len()),
    });
    renames
}

fn overlaps(forgotten: &Target, renamed: &Target) -> bool {
    let holds = |outer, inner: &Target, wild| matches!(inner, Target::Resource(address) | Target::Instance(address) if matches(outer, address, wild));
    holds(forgotten, renamed, true) || holds(renamed, forgotten, false)
}

/// The renames that an earlier run has made, each with the place where its result now lies.
fn results_that_hold<'r>(objects: &[Object], renames: &[&'r Rename]) -> Vec<(&'r Rename, Target)> {
    let exists = |target: &Target| objects.iter().any(|object| contains(target, object));
    let mut held = Vec::<(&Rename, Target)>::new();
    for (number, rename) in renames.iter().enumerate().rev() {
        let later = renames[number + 1..].iter();
        let moved_on = later.fold(rename.new.clone(), |target, next| {
            retarget(&target, next).unwrap_or(target)
        });
        // Its old address may be in use again, by the result of a later rename.
        let is_vacated = !objects.iter().any(|object| is_subject(rename, object))
            || held.iter().any(|(other, _)| other.new == rename.old);
        let result = [moved_on, rename.new.clone()]
            .into_iter()
            .find(|result| exists(result) || aliases_exist(rename, result, objects));
        held.extend(
            result
                .filter(|_| is_vacated)
                .map(|result| (*rename, result)),
        );
    }
    held
}

/// Where a later rename takes a target.
fn retarget(target: &Target, rename: &Rename) -> Option<Target> {
    let module_of = |module| match (&rename.old, &rename.new) {
        (Target::Module(old), Target::Module(new)) => rebase(module, old, new),
        _ => None,
    };
    match target {
        Target::Module(module) => module_of(module).map(Target::Module),
        Target::Resource(address) => moved(address, rename).map(Target::Resource),
        Target::Instance(address) => moved(address, rename).map(Target::Instance),
        Target::Provider {
            module,
            name,
            alias,
        } => module_of(module).map(|module| Target::Provider {
            module,
            name: name.clone(),
            alias: alias.clone(),
        }),
    }
}

/// An invalid alias that is given with no module is renamed in every module.
fn is_everywhere(rename: &Rename) -> bool {
    matches!((&rename.old, &rename.new), (Target::Provider { module, alias: Some(alias), .. }, Target::Provider { module: new, .. })
        if module.is_root() && new.is_root() && !is_identifier(alias))
}

fn has_name_and_alias(target: &Target, config: &ProviderConfig) -> bool {
    matches!(target, Target::Provider { name, alias, .. } if *name == config.name && *alias == config.alias)
}

fn aliases_exist(rename: &Rename, result: &Target, objects: &[Object]) -> bool {
    is_everywhere(rename)
        && objects
            .iter()
            .any(|object| has_name_and_alias(result, &object.provider))
}

fn is_subject(rename: &Rename, object: &Object) -> bool {
    let in_module = || matches!(&rename.old, Target::Module(old) if is_within(&object.provider.module, old, false));
    contains(&rename.old, object)
        || in_module()
        || is_everywhere(rename) && has_name_and_alias(&rename.old, &object.provider)
}

fn contains(target: &Target, object: &Object) -> bool {
    match target {
        Target::Provider { module, .. } => {
            *module == object.provider.module && has_name_and_alias(target, &object.provider)
        }
        _ => matches(target, &object.address, false),
    }
}

/// Whether an address lies in a target. With `wild`, `*` in the target stands for any name.
fn matches(target: &Target, address: &Address, wild: bool) -> bool {
    let same = |pattern: &str, name: &str| pattern == name || wild && pattern == "*";
    let in_resource = |pattern: &Address| {
        same(&pattern.name, &address.name)
            && same(&pattern.resource_type, &address.resource_type)
            && pattern.mode == address.mode
            && pattern.module.steps().len() == address.module.steps().len()
            && is_within(&address.module, &pattern.module, wild)
    };
    match target {
        Target::Module(module) => is_within(&address.module, module, wild),
        Target::Resource(pattern) => in_resource(pattern),
        Target::Instance(pattern) => pattern.key == address.key && in_resource(pattern),
        Target::Provider { .. } => false,
    }
}

/// A call with no key stands for all its instances.
fn is_within(module: &ModulePath, outer: &ModulePath, wild: bool) -> bool {
    let covers = |(pattern, step): (&ModuleStep, &ModuleStep)| {
        (pattern.name == step.name || wild && pattern.name == "*")
            && (pattern.key == Key::None || pattern.key == step.key)
    };
    outer.steps().len() <= module.steps().len()
        && outer.steps().iter().zip(module.steps()).all(covers)
}

/// `module`, with its ancestor `old` put at `new`. Instance keys that neither names are kept.
fn rebase(module: &ModulePath, old: &ModulePath, new: &ModulePath) -> Option<ModulePath> {
    if !is_within(module, old, false) {
        return None;
    }
    let (above, below) = module.steps().split_at(old.steps().len());
    let mut steps = new.steps().to_vec();
    for ((step, actual), pattern) in steps.iter_mut().zip(above).zip(old.steps()) {
        if step.key == Key::None && pattern.key == Key::None {
            step.key = actual.key.clone();
        }
    }
    steps.extend_from_slice(below);
    Some(ModulePath::new(steps))
}

fn moved<'a>(address: &Address<'a>, rename: &Rename) -> Option<Address<'a>> {
    match (&rename.old, &rename.new) {
        _ if !matches(&rename.old, address, false) => None,
        (Target::Module(old), Target::Module(new)) => Some(Address {
            module: rebase(&address.module, old, new)?,
            ..address.clone()
        }),
        (Target::Resource(old), Target::Resource(new)) => Some(Address {
            module: rebase(&address.module, &old.module, &new.module)?,
            key: address.key.clone(),
            ..new.clone()
        }),
        (Target::Instance(old), Target::Instance(new)) => Some(Address {
            module: rebase(&address.module, &old.module, &new.module)?,
            ..new.clone()
        }),
        _ => None,
    }
}

struct Taken;

/// Returns whether the rename matched anything.
fn run(objects: &mut [Object], rename: &Rename) -> Result<bool, Taken> {
    // A more specific rename may have taken an object to the new module already.
    let went_ahead = |object: &Object| {
        matches!(rename.old, Target::Module(_))
            && object
                .origin()
                .is_some_and(|old| matches(&rename.old, old, false))
    };
    let is_moving = |object: &Object| is_subject(rename, object) || went_ahead(object);
    if !objects.iter().any(is_moving) {
        return Ok(false);
    }
    if objects
        .iter()
        .any(|object| matches(&rename.new, &object.address, false) && !is_moving(object))
    {
        return Err(Taken);
    }
    for object in objects.iter_mut() {
        if let Some(address) = moved(&object.address, rename) {
            object.move_to(address);
        }
    }
    if matches!(rename.old, Target::Resource(_) | Target::Instance(_)) {
        return Ok(true);
    }
    map_configs(objects, |config| match (&rename.old, &rename.new) {
        (Target::Module(old), Target::Module(new)) => Some(ProviderConfig {
            module: rebase(&config.module, old, new)?.unkeyed(),
            ..config.clone()
        }),
        (
            Target::Provider { module: old, .. },
            Target::Provider {
                module,
                name,
                alias,
            },
        ) => {
            let module = if is_everywhere(rename) {
                &config.module
            } else {
                (*old == config.module).then_some(module)?
            };
            let id = if *name == config.name {
                config.id.clone()
            } else {
                ProviderId::Legacy
            };
            let renamed = ProviderConfig {
                module: module.clone(),
                explicit: true,
                name: name.clone(),
                alias: alias.clone(),
                id,
                ..config.clone()
            };
            has_name_and_alias(&rename.old, config).then_some(renamed)
        }
        _ => None,
    });
    Ok(true)
}
