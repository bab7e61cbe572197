//! What the address in a flag covers, and where a rename takes it.

use crate::decisions::{ANY_NAME, Rename};
use crate::state::{
    Address, Key, ModulePath, ModuleStep, Object, ProviderConfig, ProviderId, Target, is_identifier,
};

/// What `*` means in a target.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Star {
    AnyName,
    Itself,
}

impl Star {
    fn fits(self, pattern: &str, name: &str) -> bool {
        pattern == name || self == Self::AnyName && pattern == ANY_NAME
    }
}

pub(super) fn has_star(target: &Target) -> bool {
    let in_resource = match target {
        Target::Resource(address) | Target::Instance(address) => {
            address.name == ANY_NAME || address.resource_type == ANY_NAME
        }
        _ => false,
    };
    in_resource
        || target
            .module()
            .steps()
            .iter()
            .any(|step| step.name == ANY_NAME)
}

/// Whether an address lies in a target.
pub(super) fn covers(target: &Target, address: &Address, star: Star) -> bool {
    let is_in_resource = |pattern: &Address| {
        star.fits(&pattern.name, &address.name)
            && star.fits(&pattern.resource_type, &address.resource_type)
            && pattern.mode == address.mode
            && pattern.module.steps().len() == address.module.steps().len()
            && is_within(&address.module, &pattern.module, star)
    };
    match target {
        Target::Module(module) => is_within(&address.module, module, star),
        Target::Resource(pattern) => is_in_resource(pattern),
        Target::Instance(pattern) => pattern.key == address.key && is_in_resource(pattern),
        Target::Provider { .. } => false,
    }
}

/// A call with no key stands for all its instances.
pub(super) fn is_within(module: &ModulePath, outer: &ModulePath, star: Star) -> bool {
    let fits = |(pattern, step): (&ModuleStep, &ModuleStep)| {
        star.fits(&pattern.name, &step.name)
            && (pattern.key == Key::None || pattern.key == step.key)
    };
    outer.steps().len() <= module.steps().len()
        && outer.steps().iter().zip(module.steps()).all(fits)
}

/// Whether an object is in a module or resource, or under a provider configuration.
pub(super) fn contains(target: &Target, object: &Object) -> bool {
    match target {
        Target::Provider { module, .. } => {
            *module == object.provider.module && has_name_and_alias(target, &object.provider)
        }
        _ => covers(target, &object.address, Star::Itself),
    }
}

pub(super) fn has_name_and_alias(target: &Target, config: &ProviderConfig) -> bool {
    matches!(target, Target::Provider { name, alias, .. } if *name == config.name && *alias == config.alias)
}

/// An invalid alias that is given with no module is renamed in every module.
pub(super) fn is_everywhere(rename: &Rename) -> bool {
    let has_invalid_alias =
        matches!(&rename.old, Target::Provider { alias: Some(alias), .. } if !is_identifier(alias));
    has_invalid_alias && rename.old.module().is_root() && rename.new.module().is_root()
}

/// Whether a rename changes an object's address, or that of its provider configuration.
pub(super) fn is_subject(rename: &Rename, object: &Object) -> bool {
    contains(&rename.old, object)
        || matches!(&rename.old, Target::Module(old) if is_within(&object.provider.module, old, Star::Itself))
        || is_everywhere(rename) && has_name_and_alias(&rename.old, &object.provider)
}

/// `module`, with its ancestor `old` put at `new`. Instance keys that neither names are kept.
fn rebase(module: &ModulePath, old: &ModulePath, new: &ModulePath) -> Option<ModulePath> {
    if !is_within(module, old, Star::Itself) {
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

pub(super) fn moved_address<'a>(address: &Address<'a>, rename: &Rename) -> Option<Address<'a>> {
    if !covers(&rename.old, address, Star::Itself) {
        return None;
    }
    let module = rebase(&address.module, rename.old.module(), rename.new.module())?;
    Some(match &rename.new {
        Target::Resource(new) => Address {
            module,
            key: address.key.clone(),
            ..new.clone()
        },
        Target::Instance(new) => Address {
            module,
            ..new.clone()
        },
        _ => Address {
            module,
            ..address.clone()
        },
    })
}

pub(super) fn moved_config(config: &ProviderConfig, rename: &Rename) -> Option<ProviderConfig> {
    match (&rename.old, &rename.new) {
        (Target::Module(old), Target::Module(new)) => Some(ProviderConfig {
            module: rebase(&config.module, old, new)?.unkeyed(),
            ..config.clone()
        }),
        (
            old,
            Target::Provider {
                module,
                name,
                alias,
            },
        ) if has_name_and_alias(old, config) => {
            let module = if is_everywhere(rename) {
                &config.module
            } else {
                (*old.module() == config.module).then_some(module)?
            };
            Some(ProviderConfig {
                module: module.clone(),
                explicit: true,
                name: name.clone(),
                alias: alias.clone(),
                id: if *name == config.name {
                    config.id.clone()
                } else {
                    ProviderId::Legacy
                },
                ..config.clone()
            })
        }
        _ => None,
    }
}

/// Where a rename takes another flag's target.
pub(super) fn moved_target(target: &Target, rename: &Rename) -> Option<Target> {
    match (target, &rename.old) {
        (Target::Resource(address), _) => moved_address(address, rename).map(Target::Resource),
        (Target::Instance(address), _) => moved_address(address, rename).map(Target::Instance),
        (_, Target::Module(old)) => {
            Some(target.with_module(rebase(target.module(), old, rename.new.module())?))
        }
        _ => None,
    }
}
