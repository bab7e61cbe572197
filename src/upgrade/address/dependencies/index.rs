//! Finds the resources that the entries of `depends_on` name.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::checks::names::resources;
use crate::json::compare;
use crate::state::{Address, Mode, ModulePath, Object};

/// The position of a resource among the resources.
pub(super) type Id = u32;

/// Finds resources by the addresses that the input gave them.
pub(super) struct Index<'s, 'a> {
    /// The objects of each resource.
    pub resources: Vec<&'s [Object<'a>]>,
    /// In the order of the addresses. One has several entries if its instances were renamed apart.
    stored: Vec<Stored<'s, 'a>>,
    /// The part of `stored` that each module holds itself.
    modules: HashMap<&'s str, Range<usize>>,
    /// The resources of each module and of all that it calls. Few states need these.
    beneath_module: OnceLock<HashMap<&'s str, Vec<Id>>>,
}

/// An address that the input had for a resource.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stored<'s, 'a> {
    address: &'s Address<'a>,
    id: Id,
}

/// What the `depends_on` entries of some objects name.
#[derive(Default)]
pub(super) struct Named<'i> {
    pub resources: Vec<Id>,
    pub modules: Vec<NamedModule<'i>>,
    /// The entries that name nothing in the state.
    pub nothing: Vec<&'i str>,
}

pub(super) struct NamedModule<'i> {
    pub entry: &'i str,
    pub resources: &'i [Id],
}

/// What an entry names, inside its own module.
enum Reference<'e> {
    Module(&'e str),
    Resource {
        mode: Mode,
        resource_type: &'e str,
        name: &'e str,
    },
}

impl<'e> Reference<'e> {
    /// Reads `t.n`, `t.n.*`, `t.n.1`, `t.n[0]`, `data.t.n`, `module.m` or `module.m.output`.
    fn parse(entry: &'e str) -> Option<Self> {
        let mut parts = entry.split(['.', '[']);
        Some(match parts.next()? {
            "module" => Self::Module(parts.next()?),
            "data" => Self::Resource {
                mode: Mode::Data,
                resource_type: parts.next()?,
                name: parts.next()?,
            },
            resource_type => Self::Resource {
                mode: Mode::Managed,
                resource_type,
                name: parts.next()?,
            },
        })
    }
}

impl<'s, 'a> Index<'s, 'a> {
    /// The objects must be in order.
    pub fn new(objects: &'s [Object<'a>]) -> Self {
        let resources: Vec<_> = resources(objects).collect();
        let has_moved = |object: &Object| object.origin().is_some();
        let mut stored = Vec::with_capacity(resources.len());
        for (id, resource) in (0..).zip(&resources) {
            for run in resource.chunk_by(|first, next| !has_moved(first) && !has_moved(next)) {
                let address = run[0].stored_address();
                stored.push(Stored { address, id });
            }
        }
        if objects.iter().any(has_moved) {
            stored.sort();
        }

        let mut modules = HashMap::default();
        let mut start = 0;
        for run in stored.chunk_by(|first, next| first.address.module == next.address.module) {
            modules.insert(run[0].address.module.as_str(), start..start + run.len());
            start += run.len();
        }
        Self {
            resources,
            stored,
            modules,
            beneath_module: OnceLock::new(),
        }
    }

    /// The address that a resource has now.
    pub fn address(&self, id: Id) -> &'s Address<'a> {
        &self.resources[id as usize][0].address
    }

    pub fn named_by(&self, objects: &'s [Object]) -> Named<'_> {
        let mut entries = Vec::new();
        for object in objects {
            let module = &object.stored_address().module;
            entries.extend(object.depends_on.iter().map(|entry| (module, &**entry)));
        }
        entries.sort_unstable();
        entries.dedup();

        let mut named = Named::default();
        for run in entries.chunk_by(|(first, _), (next, _)| first == next) {
            let (module, _) = run[0];
            let own = self.stored_in(module);
            for &(_, entry) in run {
                match Reference::parse(entry) {
                    Some(Reference::Module(name))
                        if let Some(resources) = self.beneath(module, name) =>
                    {
                        named.modules.push(NamedModule { entry, resources });
                    }
                    Some(Reference::Resource {
                        mode,
                        resource_type,
                        name,
                    }) if let found @ [_, ..] = find(own, mode, resource_type, name) => {
                        named.resources.extend(found.iter().map(|stored| stored.id));
                    }
                    _ => named.nothing.push(entry),
                }
            }
        }
        named
    }

    fn stored_in(&self, module: &ModulePath) -> &[Stored<'s, 'a>] {
        match self.modules.get(module.as_str()) {
            Some(range) => &self.stored[range.clone()],
            None => &[],
        }
    }

    /// The resources of the module that `caller` calls by this name, and of all that it calls in turn.
    fn beneath(&self, caller: &ModulePath, name: &str) -> Option<&[Id]> {
        let by_module = self.beneath_module.get_or_init(|| self.list_beneath());
        let called = caller.qualify(&["module.", name].concat());
        by_module.get(called.as_str()).map(Vec::as_slice)
    }

    fn list_beneath(&self) -> HashMap<&'s str, Vec<Id>> {
        let mut by_module = HashMap::<_, Vec<Id>>::default();
        for (&module, own) in &self.modules {
            let calls = module.match_indices(".module.");
            let ancestors = calls.map(|(end, _)| &module[..end]);
            for holder in ancestors.chain([module]) {
                let ids = self.stored[own.clone()].iter().map(|stored| stored.id);
                by_module.entry(holder).or_default().extend(ids);
            }
        }
        by_module
    }
}

/// The entries of one resource, among those of a module.
fn find<'i, 's, 'a>(
    of_module: &'i [Stored<'s, 'a>],
    mode: Mode,
    resource_type: &str,
    name: &str,
) -> &'i [Stored<'s, 'a>] {
    let order = |Stored { address, .. }: &Stored| {
        let by_type = || compare(&address.resource_type, resource_type);
        let by_name = || compare(&address.name, name);
        address
            .mode
            .cmp(&mode)
            .then_with(by_type)
            .then_with(by_name)
    };
    let from = &of_module[of_module.partition_point(|other| order(other).is_lt())..];
    let count = from.iter().take_while(|other| order(other).is_eq()).count();
    &from[..count]
}
