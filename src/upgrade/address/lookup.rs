//! Finds what a flag may concern without a look at everything else, so that many flags take linear time.
//!
//! It goes by hashes, and gives too much rather than too little. Callers check what they get.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use crate::state::{Address, ModulePath, Object, Target};

/// Stands for a module, resource, instance or provider configuration. Module instance keys do not count.
type Digest = u64;

fn digest(within: Digest, what: impl Hash) -> Digest {
    FixedState::default().hash_one((within, what))
}

/// The digest of each module on a path. The root's is 0.
fn along(module: &ModulePath) -> impl Iterator<Item = Digest> {
    module.steps().iter().scan(0, |within, step| {
        *within = digest(*within, &step.name);
        Some(*within)
    })
}

fn of_module(module: &ModulePath) -> Digest {
    along(module).last().unwrap_or_default()
}

fn of_resource(address: &Address) -> Digest {
    digest(
        of_module(&address.module),
        (&address.resource_type, &address.name),
    )
}

fn of_provider(module: Digest, name: &str, alias: Option<&str>) -> Digest {
    digest(module, (name, alias))
}

fn of_target(target: &Target) -> Digest {
    match target {
        Target::Module(module) => of_module(module),
        Target::Resource(address) => of_resource(address),
        Target::Instance(address) => digest(of_resource(address), &address.key),
        Target::Provider {
            module,
            name,
            alias,
        } => of_provider(of_module(module), name, alias.as_deref()),
    }
}

/// The digests of all that an address lies in, itself included.
fn around(address: &Address) -> impl Iterator<Item = Digest> {
    let resource = of_resource(address);
    along(&address.module).chain([resource, digest(resource, &address.key)])
}

fn around_target(target: &Target) -> Vec<Digest> {
    match target {
        Target::Resource(address) | Target::Instance(address) => around(address).collect(),
        _ => along(target.module()).collect(),
    }
}

/// Positions in a list of objects or of flags.
#[derive(Default)]
pub(super) struct Lookup(foldhash::HashMap<Digest, Vec<usize>>);

impl Lookup {
    /// Each object is under all that it lies in.
    pub fn of_objects(objects: &[Object]) -> Self {
        let mut lookup = Self::default();
        for (position, object) in objects.iter().enumerate() {
            lookup.add_object(position, object);
        }
        lookup
    }

    /// Adds an object under its present addresses. It stays under its former ones.
    pub fn add_object(&mut self, position: usize, object: &Object) {
        let provider = &object.provider;
        // Under the root too, for an alias that is renamed in every module.
        let configs = [0, of_module(&provider.module)]
            .map(|module| of_provider(module, &provider.name, provider.alias.as_deref()));
        let origin = object.origin().into_iter().flat_map(around);
        self.add(
            position,
            around(&object.address)
                .chain(origin)
                .chain(along(&provider.module))
                .chain(configs),
        );
    }

    /// Each target is under itself alone.
    pub fn of_targets<'t>(targets: impl Iterator<Item = &'t Target>) -> Self {
        let mut lookup = Self::default();
        for (position, target) in targets.enumerate() {
            lookup.add(position, [of_target(target)]);
        }
        lookup
    }

    /// Each target is under all that it lies in.
    pub fn of_nested_targets<'t>(targets: impl Iterator<Item = &'t Target>) -> Self {
        let mut lookup = Self::default();
        for (position, target) in targets.enumerate() {
            lookup.add(position, around_target(target));
        }
        lookup
    }

    fn add(&mut self, position: usize, digests: impl IntoIterator<Item = Digest>) {
        for digest in digests {
            let positions = self.0.entry(digest).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
    }

    fn at(&self, digest: Digest) -> impl Iterator<Item = usize> {
        self.0.get(&digest).into_iter().flatten().copied()
    }

    /// What is under a target. A position can come more than once.
    pub fn under(&self, target: &Target) -> impl Iterator<Item = usize> {
        self.at(of_target(target))
    }

    /// What is under anything that a target lies in.
    pub fn around(&self, target: &Target) -> impl Iterator<Item = usize> {
        around_target(target)
            .into_iter()
            .flat_map(|digest| self.at(digest))
    }
}
