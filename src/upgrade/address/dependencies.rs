//! `depends_on` becomes `dependencies`: absolute addresses of resources that exist, with no cycle.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::diagnostics::{Code, Diagnostic, Part, StateChange, StateLog, message};
use crate::json::compare;
use crate::limits::MAX_MODULE_DEPENDENCIES;
use crate::parallel;
use crate::state::{Address, Mode, Object, Target};

/// The position of a resource among the resources.
type Id = u32;

/// Finds resources by the addresses that the input gave them.
struct Index<'s, 'a> {
    resources: Vec<&'s [Object<'a>]>,
    /// In the order of the addresses. One has several entries if its instances were renamed apart.
    stored: Vec<(&'s Address<'a>, Id)>,
    /// The part of `stored` that each module holds itself.
    modules: HashMap<&'s str, Range<usize>>,
    beneath_module: OnceLock<HashMap<&'s str, Vec<Id>>>,
}

/// The address as `dependencies` spells it: with no instance keys.
fn spelled(address: &Address) -> Arc<str> {
    let mut text = String::with_capacity(128);
    let _ = write!(
        text,
        "{}",
        Address {
            module: address.module.unkeyed(),
            ..address.resource()
        }
    );
    text.into()
}

/// What the `depends_on` entries of some objects name.
#[derive(Default)]
struct Named<'i> {
    resources: Vec<Id>,
    modules: Vec<(&'i str, &'i [Id])>,
    nothing: Vec<&'i str>,
}

impl<'s, 'a> Index<'s, 'a> {
    fn new(objects: &'s [Object<'a>]) -> Self {
        let resources: Vec<_> = objects
            .chunk_by(|a, b| a.address.same_resource(&b.address))
            .collect();
        let mut stored = Vec::with_capacity(resources.len());
        for (id, resource) in (0..).zip(&resources) {
            let runs = resource.chunk_by(|a, b| a.origin().is_none() && b.origin().is_none());
            stored.extend(runs.map(|run| (run[0].stored_address(), id)));
        }
        if objects.iter().any(|object| object.origin().is_some()) {
            stored.sort();
        }
        let (mut modules, mut start) = (HashMap::default(), 0);
        for run in stored.chunk_by(|a, b| a.0.module == b.0.module) {
            modules.insert(run[0].0.module.as_str(), start..start + run.len());
            start += run.len();
        }
        Self {
            resources,
            stored,
            modules,
            beneath_module: OnceLock::new(),
        }
    }

    fn beneath(&self, module: &str) -> Option<&Vec<Id>> {
        let build = || {
            let mut index = HashMap::<_, Vec<Id>>::default();
            for (module, own) in &self.modules {
                for end in module
                    .match_indices(".module.")
                    .map(|(at, _)| at)
                    .chain([module.len()])
                {
                    index
                        .entry(&module[..end])
                        .or_default()
                        .extend(self.stored[own.clone()].iter().map(|(_, id)| id));
                }
            }
            index
        };
        self.beneath_module.get_or_init(build).get(module)
    }

    /// Reads one entry: `t.n`, `t.n.*`, `t.n.1`, `t.n[0]`, `data.t.n`, `module.m` or `module.m.output`.
    fn read<'i>(&'i self, module: &str, entry: &'i str, named: &mut Named<'i>) -> Option<()> {
        let mut parts = entry.split(['.', '[']);
        let (mode, resource_type) = match parts.next()? {
            "module" => {
                let called = match module {
                    "" => format!("module.{}", parts.next()?),
                    _ => format!("{module}.module.{}", parts.next()?),
                };
                return self
                    .beneath(&called)
                    .map(|ids| named.modules.push((entry, ids)));
            }
            "data" => (Mode::Data, parts.next()?),
            resource_type => (Mode::Managed, resource_type),
        };
        let (name, own) = (
            parts.next()?,
            &self.stored[self.modules.get(module)?.clone()],
        );
        let order = |(address, _): &(&Address, Id)| {
            let by_type = || compare(&address.resource_type, resource_type);
            let by_name = || compare(&address.name, name);
            address
                .mode
                .cmp(&mode)
                .then_with(by_type)
                .then_with(by_name)
        };
        let from = &own[own.partition_point(|other| order(other).is_lt())..];
        let count = from.iter().take_while(|other| order(other).is_eq()).count();
        (count > 0).then(|| {
            named
                .resources
                .extend(from[..count].iter().map(|(_, id)| id))
        })
    }

    /// Those of a resource's edges, which are in order, that some of its objects name.
    fn own_edges(&self, objects: &'s [Object], edges: &[Id]) -> Vec<Id> {
        let named = self.named_by(objects);
        let is_edge = |id: &Id| edges.binary_search(id).is_ok();
        let mut own: Vec<_> = named.resources.into_iter().filter(is_edge).collect();
        for (_, ids) in named.modules {
            // A module that was past the limit has no edges, and is not gone through again.
            if ids.len() <= edges.len() + 1 || ids.iter().take(2).any(is_edge) {
                own.extend(ids.iter().copied().filter(is_edge));
            }
        }
        own
    }

    fn named_by(&self, resource: &'s [Object]) -> Named<'_> {
        let own = |object: &'s Object| {
            object
                .depends_on
                .iter()
                .map(|entry| (object.stored_address().module.as_str(), &**entry))
        };
        let (mut entries, mut named): (Vec<_>, _) =
            (resource.iter().flat_map(own).collect(), Named::default());
        entries.sort_unstable();
        entries.dedup();
        for (module, entry) in entries {
            if self.read(module, entry, &mut named).is_none() {
                named.nothing.push(entry);
            }
        }
        named
    }
}

/// What `depends_on` comes to, for each object in order. It is empty if no object has any.
#[derive(Default)]
pub(in crate::upgrade) struct Links(Vec<Vec<Vec<Arc<str>>>>);

impl Links {
    /// Gives each object its `dependencies`.
    pub fn store_in(self, objects: &mut [Object]) {
        for (object, list) in objects.iter_mut().zip(self.0.into_iter().flatten()) {
            if object.dependencies.is_empty() {
                object.dependencies = list;
            } else {
                let all: BTreeSet<_> = object.dependencies.drain(..).chain(list).collect();
                object.dependencies = all.into_iter().collect();
            }
        }
    }
}

/// The objects must be in order. They are only read, so that other work can go on meanwhile.
pub(in crate::upgrade) fn link(objects: &[Object], log: &mut StateLog) -> Links {
    if objects.iter().all(|object| object.depends_on.is_empty()) {
        return Links::default();
    }
    log.record(StateChange::Dependencies);
    let index = Index::new(objects);
    let mut edges = resolve(&index, log);
    break_cycles(&mut edges, &index, log);

    let names = vec![OnceLock::new(); edges.len()];
    let name = |id: &Id| {
        names[*id as usize]
            .get_or_init(|| spelled(&index.resources[*id as usize][0].address))
            .clone()
    };
    let spell = |ids: &[Id]| {
        let mut list: Vec<_> = ids.iter().map(name).collect();
        list.sort_unstable();
        list.dedup();
        list
    };
    let of_resource = |id: usize| {
        let resource = index.resources[id];
        let runs = resource.chunk_by(|a, b| {
            a.depends_on == b.depends_on && a.stored_address().module == b.stored_address().module
        });
        let (spell, index, edges) = (&spell, &index, &edges[id]);
        runs.flat_map(move |run| {
            let list = if run.len() == resource.len() {
                spell(edges)
            } else {
                spell(&index.own_edges(&run[..1], edges))
            };
            std::iter::repeat_n(list, run.len())
        })
    };
    Links(parallel::in_runs(edges.len(), |ids| {
        ids.flat_map(of_resource).collect()
    }))
}

/// The resources that each resource depends on.
fn resolve(index: &Index, log: &mut StateLog) -> Vec<Vec<Id>> {
    let named = parallel::map(index.resources.len(), |id| {
        index.named_by(index.resources[id])
    });
    let mut budget = MAX_MODULE_DEPENDENCIES;
    let mut edges = Vec::with_capacity(named.len());
    for (
        (id, resource),
        Named {
            resources: mut targets,
            modules,
            nothing,
        },
    ) in (0..).zip(&index.resources).zip(named)
    {
        let (address, mut too_many) = (|| resource[0].address.resource(), Vec::new());
        for (entry, ids) in modules {
            match budget.checked_sub(ids.len() * resource.len()) {
                Some(left) => {
                    budget = left;
                    targets.extend(ids);
                }
                None => too_many.push(entry),
            }
        }
        targets.retain(|target| *target != id);
        targets.sort_unstable();
        targets.dedup();
        edges.push(targets);
        if !nothing.is_empty() {
            log.report(dropped("name no resource in the state", &nothing).at(&address()));
        }
        if !too_many.is_empty() {
            let message = message!(
                "dependencies on whole modules pass the limit of {} entries, so these are left out: {}. \
                 Apply once, which rebuilds them, before you remove resources from the configuration",
                MAX_MODULE_DEPENDENCIES,
                Part::names(too_many)
            );
            log.report(Diagnostic::new(Code::TooManyDependencies, message).at(&address()));
        }
    }
    edges
}

fn dropped<S: AsRef<str>>(why: &'static str, entries: &[S]) -> Diagnostic {
    let message = message!(
        "dependencies that {} are left out: {}",
        why,
        Part::names(entries)
    );
    Diagnostic::new(Code::DependencyDropped, message)
}

/// Drops each edge that leads back to a resource on the path of a depth-first walk.
fn break_cycles(edges: &mut [Vec<Id>], index: &Index, log: &mut StateLog) {
    let (mut seen, mut on_path) = (vec![false; edges.len()], vec![false; edges.len()]);
    let mut path = Vec::new();
    for start in 0..edges.len() {
        if !seen[start] {
            path.push((start, 0));
        }
        while let Some((id, next)) = path.pop() {
            (seen[id], on_path[id]) = (true, true);
            if let Some(at) = edges[id][next..]
                .iter()
                .position(|target| !seen[*target as usize])
            {
                path.extend([(id, next + at + 1), (edges[id][next + at] as usize, 0)]);
                continue;
            }
            let closing: Vec<_> = edges[id]
                .extract_if(.., |target| on_path[*target as usize])
                .collect();
            on_path[id] = false;
            if !closing.is_empty() {
                let names: Vec<_> = closing
                    .iter()
                    .map(|target| spelled(&index.resources[*target as usize][0].address))
                    .collect();
                log.report(
                    dropped("would close a cycle", &names)
                        .at(&index.resources[id][0].address.resource()),
                );
            }
        }
    }
}

/// Keeps the `dependencies` of a format 4 state in step with renames, and drops those that would
/// stop it from loading. One that names nothing is harmless and stays.
pub(super) fn follow_renames(objects: &mut [Object], forgotten: &[Object], log: &mut StateLog) {
    if objects.iter().all(|object| object.dependencies.is_empty()) {
        return;
    }
    let mut successors: HashMap<Arc<str>, HashSet<Arc<str>>> = forgotten
        .iter()
        .map(|object| (spelled(object.stored_address()), HashSet::default()))
        .collect();
    successors.extend(
        objects
            .iter()
            .filter_map(Object::origin)
            .map(|old| (spelled(old), HashSet::default())),
    );
    if !successors.is_empty() {
        for object in &*objects {
            successors
                .entry(spelled(object.stored_address()))
                .and_modify(|new| new.extend([spelled(&object.address)]));
        }
    }

    for object in objects {
        let (mut kept, mut invalid) = (Vec::new(), Vec::new());
        for entry in &object.dependencies {
            match successors.get(entry) {
                Some(new) => kept.extend(new.iter().cloned()),
                None if loads(entry) => kept.push(entry.clone()),
                None => invalid.push(entry.clone()),
            }
        }
        if kept != object.dependencies {
            kept.sort_unstable();
            kept.dedup();
            object.dependencies = kept;
            log.record(StateChange::Dependencies);
        }
        if !invalid.is_empty() {
            log.report(dropped("are not valid resource addresses", &invalid).at(&*object));
        }
    }
}

fn loads(entry: &str) -> bool {
    // Terraform 1.10 added a third mode, whose objects are never stored but can be depended on.
    let entry = if entry.contains("ephemeral.") {
        &entry.replace("ephemeral.", "data.")
    } else {
        entry
    };
    matches!(entry.parse(), Ok(Target::Resource(address)) if address.is_valid())
}
