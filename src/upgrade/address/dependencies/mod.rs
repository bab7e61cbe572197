//! `depends_on` becomes `dependencies`: absolute addresses of resources that exist, with no cycle.

mod index;
mod links;
mod renames;

use std::fmt::Write;
use std::iter::repeat_n;
use std::sync::Arc;

pub(in crate::upgrade) use links::Links;
pub(super) use renames::follow_renames;

use self::index::{Id, Index};
use crate::diagnostics::{Code, Diagnostic, Part, StateChange, StateLog, message};
use crate::limits::MAX_MODULE_DEPENDENCIES;
use crate::parallel;
use crate::state::{Address, Object};

/// The objects must be in order. They are only read, so that other work can go on meanwhile.
pub(in crate::upgrade) fn link(objects: &[Object], log: &mut StateLog) -> Links {
    if objects.iter().all(|object| object.depends_on.is_empty()) {
        return Links::default();
    }
    log.record(StateChange::Dependencies);
    let index = Index::new(objects);
    let mut edges = resolve(&index, log);
    break_cycles(&mut edges, &index, log);

    // The objects of a resource nearly always share its list. The others get lists of their own.
    let own_lists = parallel::map(edges.len(), |id| {
        lists_apart(&index, index.resources[id], &edges[id])
    });
    let mut lists = edges;
    let mut list_of_object = Vec::with_capacity(objects.len());
    for (id, own_lists) in own_lists.into_iter().enumerate() {
        if own_lists.is_empty() {
            list_of_object.extend(repeat_n(id, index.resources[id].len()));
        }
        for own in own_lists {
            list_of_object.extend(repeat_n(lists.len(), own.objects));
            lists.push(own.edges);
        }
    }
    Links::new(&index, lists, list_of_object)
}

/// What some consecutive objects of a resource depend on.
struct OwnList {
    objects: usize,
    edges: Vec<Id>,
}

/// A list for each run of a resource's objects that depend alike, or none if they all do.
fn lists_apart<'s>(index: &Index<'s, '_>, resource: &'s [Object], edges: &[Id]) -> Vec<OwnList> {
    let runs = resource.chunk_by(depend_alike);
    runs.filter(|alike| alike.len() < resource.len())
        .map(|alike| OwnList {
            objects: alike.len(),
            edges: own_edges(index, &alike[..1], edges),
        })
        .collect()
}

fn depend_alike(first: &Object, next: &Object) -> bool {
    first.depends_on == next.depends_on
        && first.stored_address().module == next.stored_address().module
}

/// Those of a resource's edges, which are in order, that some of its objects name.
fn own_edges<'s>(index: &Index<'s, '_>, objects: &'s [Object], edges: &[Id]) -> Vec<Id> {
    let named = index.named_by(objects);
    let is_edge = |id: &Id| edges.binary_search(id).is_ok();
    let mut own: Vec<_> = named.resources.into_iter().filter(is_edge).collect();
    for module in named.modules {
        let ids = module.resources;
        // A module that was past the limit has no edges, and is not gone through again.
        if ids.len() <= edges.len() + 1 || ids.iter().take(2).any(is_edge) {
            own.extend(ids.iter().copied().filter(is_edge));
        }
    }
    own
}

/// The resources that each resource depends on.
fn resolve(index: &Index, log: &mut StateLog) -> Vec<Vec<Id>> {
    let of_resources = parallel::map(index.resources.len(), |id| {
        index.named_by(index.resources[id])
    });
    let mut budget = MAX_MODULE_DEPENDENCIES;
    let mut edges = Vec::with_capacity(of_resources.len());
    for (id, named) in (0..).zip(of_resources) {
        let mut targets = named.resources;
        let mut too_many = Vec::new();
        for module in named.modules {
            let entries = module.resources.len() * index.resources[id as usize].len();
            if entries <= budget {
                budget -= entries;
                targets.extend(module.resources);
            } else {
                too_many.push(module.entry);
            }
        }
        targets.retain(|target| *target != id);
        targets.sort_unstable();
        targets.dedup();
        edges.push(targets);

        if !named.nothing.is_empty() {
            let diagnostic = dropped("name no resource in the state", &named.nothing);
            log.report(diagnostic.at(&index.address(id).resource()));
        }
        if !too_many.is_empty() {
            log.report(past_the_limit(too_many).at(&index.address(id).resource()));
        }
    }
    edges
}

/// A resource on the path of a depth-first walk.
struct Visit {
    id: usize,
    /// How many of its edges have been followed.
    followed: usize,
}

/// Drops each edge that leads back to a resource on the path of a depth-first walk.
fn break_cycles(edges: &mut [Vec<Id>], index: &Index, log: &mut StateLog) {
    let mut is_seen = vec![false; edges.len()];
    let mut is_on_path = vec![false; edges.len()];
    let mut path = Vec::new();
    for id in 0..edges.len() {
        if !is_seen[id] {
            path.push(Visit { id, followed: 0 });
        }
        while let Some(visit) = path.last_mut() {
            let id = visit.id;
            is_seen[id] = true;
            is_on_path[id] = true;
            if let Some(&target) = edges[id].get(visit.followed) {
                visit.followed += 1;
                let id = target as usize;
                if !is_seen[id] {
                    path.push(Visit { id, followed: 0 });
                }
                continue;
            }

            let closing = edges[id].extract_if(.., |target| is_on_path[*target as usize]);
            let names: Vec<_> = closing
                .map(|target| spelled(index.address(target)))
                .collect();
            if !names.is_empty() {
                let resource = index.address(id as Id).resource();
                log.report(dropped("would close a cycle", &names).at(&resource));
            }
            is_on_path[id] = false;
            path.pop();
        }
    }
}

/// The address as `dependencies` spells it: with no instance keys.
fn spelled(address: &Address) -> Arc<str> {
    let mut text = String::new();
    spell(address, &mut text);
    text.into()
}

fn spell(address: &Address, out: &mut String) {
    let resource = Address {
        module: address.module.unkeyed(),
        ..address.resource()
    };
    let _ = write!(out, "{resource}");
}

fn dropped<S: AsRef<str>>(why: &'static str, entries: &[S]) -> Diagnostic {
    let message = message!(
        "dependencies that {} are left out: {}",
        why,
        Part::names(entries)
    );
    Diagnostic::new(Code::DependencyDropped, message)
}

fn past_the_limit(entries: Vec<&str>) -> Diagnostic {
    let message = message!(
        "dependencies on whole modules pass the limit of {} entries, so these are left out: {}. \
         Apply once, which rebuilds them, before you remove resources from the configuration",
        MAX_MODULE_DEPENDENCIES,
        Part::names(entries)
    );
    Diagnostic::new(Code::TooManyDependencies, message)
}
