//! Keeps the `dependencies` of a format 4 state in step with renames.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{dropped, spelled};
use crate::diagnostics::{StateChange, StateLog};
use crate::state::{Object, Target};

/// Also drops the entries that would stop the state from loading. One that names nothing is harmless and stays.
pub(in crate::upgrade) fn follow_renames(
    objects: &mut [Object],
    forgotten: &[Object],
    log: &mut StateLog,
) {
    if objects.iter().all(|object| object.dependencies.is_empty()) {
        return;
    }
    let successors = successors(objects, forgotten);
    for object in objects {
        let mut kept = Vec::new();
        let mut invalid = Vec::new();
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

/// For each resource that lost an instance, the resources that its instances are in now.
fn successors(objects: &[Object], forgotten: &[Object]) -> HashMap<Arc<str>, HashSet<Arc<str>>> {
    let mut successors = HashMap::default();
    let moved = objects.iter().filter_map(Object::origin);
    for old in forgotten.iter().map(Object::stored_address).chain(moved) {
        successors.insert(spelled(old), HashSet::default());
    }
    if successors.is_empty() {
        return successors;
    }
    for object in objects {
        if let Some(new) = successors.get_mut(&spelled(object.stored_address())) {
            new.insert(spelled(&object.address));
        }
    }
    successors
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
