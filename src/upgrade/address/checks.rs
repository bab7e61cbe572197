//! Addresses that today's Terraform would refuse, skip or destroy. The objects must be in order.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::finding::{Code, Finding};
use crate::report::mask::Mask;
use crate::state::{
    Address, Key, ModulePath, ModuleStep, Object, Target, is_identifier, is_type_name,
};
use crate::upgrade::catalog::Catalog;

/// Suggests names that are valid and not in use.
struct Namer<'s, 'a> {
    objects: &'s [Object<'a>],
    /// Every name of any kind: a suggestion only has to be free, not to be the shortest.
    taken: OnceCell<foldhash::HashSet<String>>,
    /// One old name gets one new name throughout.
    given: BTreeMap<String, String>,
}

impl<'s, 'a> Namer<'s, 'a> {
    fn new(objects: &'s [Object<'a>]) -> Self {
        Self {
            objects,
            taken: OnceCell::new(),
            given: BTreeMap::new(),
        }
    }

    fn suggest(&mut self, name: &str) -> String {
        if let Some(given) = self.given.get(name) {
            return given.clone();
        }
        let names = |object: &'s Object| {
            let modules = object
                .address
                .module
                .steps()
                .iter()
                .map(|step| step.name.clone());
            modules
                .chain([object.address.name.to_string()])
                .chain(object.provider.alias.clone())
        };
        let mut taken = self
            .taken
            .take()
            .unwrap_or_else(|| self.objects.iter().flat_map(names).collect());
        let words: Vec<_> = name
            .split(|char: char| !char.is_ascii_alphanumeric() && char != '-' && char != '_')
            .filter(|word| !word.is_empty())
            .collect();
        let stem = Some(words.join("_"))
            .filter(|stem| is_identifier(stem))
            .unwrap_or_else(|| format!("_{}", words.join("_")));
        let numbered = (self.given.len() + 2..).map(|number| format!("{stem}_{number}"));
        let free = std::iter::once(stem.clone())
            .chain(numbered)
            .find(|name| !taken.contains(name))
            .unwrap_or_default();
        taken.insert(free.clone());
        self.taken = taken.into();
        self.given.insert(name.to_owned(), free.clone());
        free
    }
}

fn resources<'s, 'a>(objects: &'s [Object<'a>]) -> impl Iterator<Item = &'s [Object<'a>]> {
    objects.chunk_by(|a, b| a.address.same_resource(&b.address))
}

fn rename(finding: Finding, old: Target, new: Target) -> Finding {
    finding.flag("--rename", format!("{old}={new}"))
}

/// The module under the names that will be suggested for it, since a new address must be valid throughout.
fn valid_module(module: &ModulePath, namer: &mut Namer) -> ModulePath {
    let step = |step: &ModuleStep| ModuleStep {
        name: if is_identifier(&step.name) {
            step.name.clone()
        } else {
            namer.suggest(&step.name)
        },
        key: step.key.clone(),
    };
    ModulePath::new(module.steps().iter().map(step).collect())
}

pub(super) fn invalid_names(objects: &[Object]) -> Vec<Finding> {
    let (mut namer, mut findings) = (Namer::new(objects), Vec::new());
    let invalid = |what: &str| {
        Finding::new(
            Code::InvalidName,
            format!(
                "this {what} is not valid since Terraform 0.12; choose a new one, here and in the configuration"
            ),
        )
    };
    let (mut last_module, mut reported) = (&ModulePath::default(), foldhash::HashSet::default());
    for resource in resources(objects) {
        let Object {
            address, provider, ..
        } = &resource[0];
        for module in [&address.module, &provider.module] {
            if std::mem::replace(&mut last_module, module) == module {
                continue;
            }
            for (depth, _) in module
                .steps()
                .iter()
                .enumerate()
                .filter(|(_, step)| !is_identifier(&step.name))
            {
                let old = module.ancestor(depth + 1).unkeyed();
                if reported.insert(old.clone()) {
                    let new = valid_module(&old, &mut namer);
                    findings.push(rename(
                        invalid("module name").at(old.as_str()),
                        Target::Module(old),
                        Target::Module(new),
                    ));
                }
            }
        }
        if !is_identifier(&address.name) || !is_type_name(&address.resource_type) {
            let old = address.resource().owned();
            let mut new = Address {
                module: valid_module(&old.module, &mut namer),
                ..old.clone()
            };
            new.name = if is_identifier(&old.name) {
                new.name
            } else {
                namer.suggest(&old.name).into()
            };
            new.resource_type = if is_type_name(&old.resource_type) {
                new.resource_type
            } else {
                "TYPE".into()
            };
            let what = if is_type_name(&old.resource_type) {
                "resource name"
            } else {
                "resource type"
            };
            findings.push(rename(
                invalid(what).at(&old),
                Target::Resource(old),
                Target::Resource(new),
            ));
        }
        for provider in resource
            .chunk_by(|a, b| a.provider == b.provider)
            .map(|run| &run[0].provider)
        {
            let Some(alias) = provider
                .alias
                .as_deref()
                .filter(|alias| !is_identifier(alias))
            else {
                continue;
            };
            let module = valid_module(&provider.module, &mut namer);
            let new = Target::Provider {
                module,
                name: provider.name.clone(),
                alias: Some(namer.suggest(alias)),
            };
            findings.push(rename(
                invalid("provider alias").at(address.resource()),
                provider.target(),
                new,
            ));
        }
    }
    findings
}

/// Whether two neighbours claim one address. No key and index 0 do: a plan destroys one of the two.
pub(super) fn collide(first: &Object, second: &Object) -> bool {
    let keys = (&first.address.key, &second.address.key);
    (keys.0 == keys.1 || keys == (&Key::None, &Key::Index(0)))
        && first.deposed == second.deposed
        && first.address.same_resource(&second.address)
}

/// Keys that a file repeats, which no flag can tell apart.
pub(in crate::upgrade) fn repeated_keys(objects: &[Object]) -> Vec<Finding> {
    let repeated = objects
        .windows(2)
        .filter(|pair| pair[0].order(&pair[1]).is_eq());
    repeated
        .map(|pair| {
            Finding::new(
                Code::AddressCollision,
                "two objects have this address; rename or remove one in the file",
            )
            .at(pair[0].label())
        })
        .collect()
}

pub(crate) fn collisions(objects: &[Object], catalog: &Catalog, mask: &Mask) -> Vec<Finding> {
    let (mut namer, mut findings) = (Namer::new(objects), Vec::new());
    // The current object of each instance, and any deposed one that is repeated.
    let mut previous = None::<&Object>;
    for (at, second) in objects.iter().enumerate() {
        let first = if second.deposed.is_some() {
            objects[..at].last()
        } else {
            previous.replace(second)
        };
        let Some(first) = first.filter(|first| collide(first, second)) else {
            continue;
        };
        let [a, b] = [first, second].map(|object| mask.id(object.id(), catalog.info(at)));
        let finding =
            |message: String| Finding::new(Code::AddressCollision, message).at(second.label());
        let spare = Target::Instance(second.address.owned());
        findings.push(if first.address.key == second.address.key {
            finding(format!("two objects have this address: {a} and {b}; rename or remove one in the file"))
        } else if first.id() == second.id() {
            let message = format!("{a} is stored twice, here and with no index, with other values; a plan would destroy it as a spare. Forget one entry (the other is {})", Target::Instance(first.address.owned()));
            finding(message).flag("--forget", spare)
        } else {
            let message = format!("{} is {a} and {} is {b}; a plan would destroy one of the two. Give one another address, or forget it", first.address, second.address);
            rename(finding(message), spare, split_off(&second.address, &mut namer))
        });
    }
    findings
}

/// A resource of its own for one instance.
fn split_off(address: &Address, namer: &mut Namer) -> Target {
    let name = namer.suggest(&format!(
        "{} {}",
        address.name,
        address.key.to_value().scalar().unwrap_or("only")
    ));
    Target::Resource(Address {
        module: valid_module(&address.module, namer),
        name: name.into(),
        ..address.resource().owned()
    })
}

/// Format 4 has one provider for all instances of a resource.
pub(super) fn provider_conflicts(objects: &[Object]) -> Vec<Finding> {
    let (mut namer, mut findings) = (Namer::new(objects), Vec::new());
    for resource in resources(objects) {
        let usual = &resource[0].provider;
        let differs = |object: &&Object| {
            let own = &object.provider;
            (&own.module, &own.name, own.source(), &own.alias)
                != (&usual.module, &usual.name, usual.source(), &usual.alias)
        };
        for object in resource[1..]
            .iter()
            .filter(|object| object.deposed.is_none())
            .filter(differs)
        {
            let message = format!(
                "this instance is under {}, but {} is under {}, and a resource has one provider. Give it a resource of its own, or rename one configuration to the other",
                object.provider.target(),
                resource[0].address,
                usual.target()
            );
            let finding = Finding::new(Code::ProviderConflict, message).at(object.label());
            findings.push(rename(
                finding,
                Target::Instance(object.address.owned()),
                split_off(&object.address, &mut namer),
            ));
        }
    }
    findings
}
