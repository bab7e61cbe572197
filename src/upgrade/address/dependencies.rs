//! `depends_on` becomes `dependencies`: absolute addresses of resources that exist, with no cycle.

use std::cell::OnceCell;
use std::fmt::Write;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::finding::{Code, Finding};
use crate::limits::MAX_MODULE_DEPENDENCIES;
use crate::report::Report;
use crate::state::{Address, Mode, Object, Target};

/// The position of a resource among the resources.
type Id = u32;

/// Finds resources by the addresses that the input gave them.
struct Index<'s, 'a> {
    resources: Vec<&'s [Object<'a>]>,
    /// More than one, if instances were renamed apart.
    by_old_name: HashMap<(&'s str, Mode, &'s str, &'s str), (Id, Vec<Id>)>,
    beneath_module: OnceCell<HashMap<String, Vec<Id>>>,
}

fn stored_address<'s, 'a>(object: &'s Object<'a>) -> &'s Address<'a> {
    object.origin().unwrap_or(&object.address)
}

/// The address as `dependencies` spells it: with no instance keys.
fn spelled(address: &Address) -> Arc<str> {
    let mut text = String::with_capacity(128);
    let _ = write!(text, "{}", Address { module: address.module.unkeyed(), ..address.resource() });
    text.into()
}

impl<'s, 'a> Index<'s, 'a> {
    fn new(objects: &'s [Object<'a>]) -> Self {
        let resources: Vec<_> = objects.chunk_by(|a, b| a.address.same_resource(&b.address)).collect();
        let mut by_old_name =
            HashMap::<_, (Id, Vec<Id>)>::with_capacity_and_hasher(resources.len(), Default::default());
        for (id, resource) in (0..).zip(&resources) {
            for old in resource.iter().map(stored_address) {
                let (first, more) = by_old_name
                    .entry((old.module.as_str(), old.mode, &*old.kind, &*old.name))
                    .or_insert((id, Vec::new()));
                if *first != id && more.last() != Some(&id) {
                    more.push(id);
                }
            }
        }
        Self { resources, by_old_name, beneath_module: OnceCell::new() }
    }

    fn beneath(&self, module: &str) -> Option<&Vec<Id>> {
        let build = || {
            let mut index = HashMap::<String, Vec<Id>>::default();
            for (id, resource) in (0..).zip(&self.resources) {
                let module = stored_address(&resource[0]).module.as_str();
                for end in module.match_indices(".module.").map(|(at, _)| at).chain([module.len()]) {
                    match index.get_mut(&module[..end]) {
                        Some(ids) => ids.push(id),
                        None => drop(index.insert(module[..end].to_owned(), vec![id])),
                    }
                }
            }
            index
        };
        self.beneath_module.get_or_init(build).get(module)
    }

    /// What one entry names: `t.n`, `t.n.*`, `t.n.1`, `t.n[0]`, `data.t.n`, `module.m` or `module.m.output`.
    fn find(&self, module: &'s str, entry: &'s str) -> Option<(Option<Id>, &[Id])> {
        let mut parts = entry.split('[').next()?.split('.');
        let (mode, kind) = match parts.next()? {
            "module" => {
                return Some((None, self.beneath(&crate::json::joined(module, &format!("module.{}", parts.next()?)))?));
            }
            "data" => (Mode::Data, parts.next()?),
            kind => (Mode::Managed, kind),
        };
        let (first, more) = self.by_old_name.get(&(module, mode, kind, parts.next()?))?;
        Some((Some(*first), more))
    }
}

/// Returns whether any object's dependencies changed.
pub(super) fn link(objects: &mut [Object], forgotten: &[Object], report: &mut Report) -> bool {
    let changed = follow_renames(objects, forgotten, report);
    if objects.iter().all(|object| object.depends_on.is_empty()) {
        return changed;
    }
    let index = Index::new(objects);
    let mut edges = resolve(&index, report);
    break_cycles(&mut edges, &index, report);

    let names: Vec<OnceCell<Arc<str>>> = vec![OnceCell::new(); edges.len()];
    let name = |id: &Id| names[*id as usize].get_or_init(|| spelled(&index.resources[*id as usize][0].address)).clone();
    let lists: Vec<(usize, Vec<_>)> = index
        .resources
        .iter()
        .zip(&edges)
        .map(|(resource, ids)| (resource.len(), ids.iter().map(name).collect()))
        .collect();
    let mut rest = objects;
    for (count, list) in lists {
        for (object, list) in rest.split_off_mut(..count).into_iter().flatten().zip(std::iter::repeat_n(list, count)) {
            if object.dependencies.is_empty() {
                object.dependencies = list
            } else {
                object.dependencies.extend(list)
            }
            object.dependencies.sort_unstable();
            object.dependencies.dedup();
        }
    }
    true
}

/// The resources that each resource depends on. As in a configuration, its instances share them.
fn resolve(index: &Index, report: &mut Report) -> Vec<Vec<Id>> {
    let mut budget = MAX_MODULE_DEPENDENCIES;
    let mut edges = Vec::with_capacity(index.resources.len());
    let mut entries = Vec::new();
    for (id, resource) in (0..).zip(&index.resources) {
        let address = || resource[0].address.resource();
        let (mut targets, mut stale, mut too_many) = (Vec::new(), Vec::new(), Vec::new());
        entries.clear();
        entries.extend(resource.iter().flat_map(|object| {
            object.depends_on.iter().map(|entry| (stored_address(object).module.as_str(), &**entry))
        }));
        entries.sort_unstable();
        entries.dedup();
        for (module, entry) in &entries {
            match index.find(module, entry) {
                None => stale.push(*entry),
                Some((None, many)) if many.len() * resource.len() > budget => too_many.push(*entry),
                Some((one, many)) => {
                    budget = budget.saturating_sub(many.len() * resource.len());
                    targets.extend(one.iter().chain(many).filter(|target| **target != id));
                }
            }
        }
        targets.sort_unstable();
        targets.dedup();
        edges.push(targets);
        if !stale.is_empty() {
            report.findings.push(dropped("name no resource in the state", &stale).at(address()));
        }
        if !too_many.is_empty() {
            let message = format!(
                "dependencies on whole modules pass the limit of {MAX_MODULE_DEPENDENCIES} entries, so these are left out: {}. Apply once, which rebuilds them, before you remove resources from the configuration",
                too_many.join(", ")
            );
            report.findings.push(Finding::new(Code::TooManyDependencies, message).at(address()));
        }
    }
    edges
}

fn dropped<S: std::borrow::Borrow<str>>(why: &str, entries: &[S]) -> Finding {
    Finding::new(Code::DependencyDropped, format!("dependencies that {why} are left out: {}", entries.join(", ")))
}

/// Drops each edge that leads back to a resource on the path of a depth-first walk.
fn break_cycles(edges: &mut [Vec<Id>], index: &Index, report: &mut Report) {
    let (mut seen, mut on_path) = (vec![false; edges.len()], vec![false; edges.len()]);
    let mut path = Vec::new();
    for start in 0..edges.len() {
        if !seen[start] {
            path.push((start, 0));
        }
        while let Some((id, next)) = path.pop() {
            (seen[id], on_path[id]) = (true, true);
            if let Some(at) = edges[id][next..].iter().position(|target| !seen[*target as usize]) {
                path.extend([(id, next + at + 1), (edges[id][next + at] as usize, 0)]);
                continue;
            }
            let closing: Vec<_> = edges[id].extract_if(.., |target| on_path[*target as usize]).collect();
            on_path[id] = false;
            if !closing.is_empty() {
                let names: Vec<_> =
                    closing.iter().map(|target| spelled(&index.resources[*target as usize][0].address)).collect();
                report
                    .findings
                    .push(dropped("would close a cycle", &names).at(index.resources[id][0].address.resource()));
            }
        }
    }
}

/// Keeps the `dependencies` of a format 4 state in step with renames, and drops those that would
/// stop it from loading. One that names nothing is harmless and stays.
fn follow_renames(objects: &mut [Object], forgotten: &[Object], report: &mut Report) -> bool {
    if objects.iter().all(|object| object.dependencies.is_empty()) {
        return false;
    }
    let mut successors: HashMap<Arc<str>, HashSet<Arc<str>>> =
        forgotten.iter().map(|object| (spelled(stored_address(object)), HashSet::default())).collect();
    successors.extend(objects.iter().filter_map(Object::origin).map(|old| (spelled(old), HashSet::default())));
    if !successors.is_empty() {
        for object in &*objects {
            successors.entry(spelled(stored_address(object))).and_modify(|new| new.extend([spelled(&object.address)]));
        }
    }
    let mut changed = false;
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
            (object.dependencies, changed) = (kept, true);
        }
        if !invalid.is_empty() {
            report.findings.push(dropped("are not valid resource addresses", &invalid).at(object.label()));
        }
    }
    changed
}

fn loads(entry: &str) -> bool {
    matches!(entry.parse(), Ok(Target::Resource(address)) if address.is_valid())
}
