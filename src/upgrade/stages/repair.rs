//! Makes counters agree with their elements, and removes values that no provider can read.

use std::borrow::Cow;

use crate::checks::faults::describe;
use crate::diagnostics::{Cause, Edit, InstanceLog, Routine, Stage};
use crate::flatmap::{Branch, FlatMap, Node};
use crate::limits::MAX_KEY_DEPTH;
use crate::path::AttributePath;
use crate::provider::{Counters, Draft};
use crate::schema::Type;
use crate::schema::faults::{Fault, StoredCount, faults};
use crate::upgrade::Format;
use crate::upgrade::instance::Instance;

/// Repairs the attributes as they were stored.
pub(crate) fn run(instance: &mut Instance, flat: &mut Cow<FlatMap>) {
    let faults = faults_to_repair(instance, flat, instance.context.format);
    for (path, fault) in &faults {
        if !matches!(fault, Fault::Counter { .. }) {
            instance
                .unknown
                .push(AttributePath::from(&**path).without_indexes());
        }
    }
    instance.unknown.sort();
    repair(flat, &faults, &mut instance.log);
}

/// Prepares attributes that stay flat for their provider. The next run will repair them again, and
/// must find nothing to do. In badly damaged data one edit can uncover another fault, so repairs
/// go on until none is left.
pub(crate) fn keep_flat(instance: &mut Instance, flat: &mut Cow<FlatMap>) {
    for _ in 0..MAX_KEY_DEPTH {
        let steps_before = instance.log.steps.len();
        if let Some(body) = instance.body()
            && instance.context.options.to == Format::Four
        {
            renumber_lists(flat, body, &mut instance.log);
        }
        if !instance.log.has_changes() {
            return;
        }
        let faults = faults_to_repair(instance, flat, 4);
        if faults.is_empty() && instance.log.steps.len() == steps_before {
            return;
        }
        repair(flat, &faults, &mut instance.log);
    }
}

/// A copy that a provider with this schema can read. Nothing is logged: the provider's answer is
/// compared with what went in.
pub(super) fn for_provider<'f>(flat: &'f FlatMap, body: &Type) -> Cow<'f, FlatMap<'f>> {
    let mut copy = Cow::Borrowed(flat);
    let mut unread = InstanceLog::default();
    repair(&mut copy, &faults(flat, Some(body), 4), &mut unread);
    renumber_lists(&mut copy, body, &mut unread);
    copy
}

fn faults_to_repair(instance: &Instance, flat: &FlatMap, format: u8) -> Vec<(String, Fault)> {
    let mut faults = faults(flat, instance.body(), format);
    if instance.context.options.to == Format::Three {
        // Terraform 0.11 reads the others as they are, but a step would take a placeholder for a value.
        let has_step =
            instance.object.exists && instance.info.migration(instance.version).is_some();
        faults.retain(|(_, fault)| match fault {
            Fault::Counter { .. } => true,
            Fault::Unknown { .. } => has_step,
            Fault::Blank => false,
        });
    }
    faults
}

fn repair(flat: &mut Cow<FlatMap>, faults: &[(String, Fault)], log: &mut InstanceLog) {
    if faults.is_empty() {
        return;
    }
    for (path, fault) in faults {
        log.diagnostics.extend(describe(fault, path));
    }
    log.routine.push(Routine::CounterRespelled);
    // Counters first: removing a value then recounts its collection, with no second finding.
    let mut edits = correct_counters(flat, faults);
    edits.extend(remove_values(flat, faults));
    for edit in edits {
        log.edit(
            Cause::new(Stage::Repair, "repair counters and placeholders"),
            edit,
        );
    }
}

/// Returns the edits of the counters that were wrong, and not only misspelled.
fn correct_counters(flat: &mut Cow<FlatMap>, faults: &[(String, Fault)]) -> Vec<Edit> {
    let mut draft = Draft::new(flat);
    let mut miscounted = foldhash::HashSet::default();
    for (path, fault) in faults {
        let Fault::Counter {
            sign,
            count,
            stored,
            stray,
        } = fault
        else {
            continue;
        };
        draft.set_public(&format!("{path}.{sign}"), count.to_string());
        if *stray {
            let other_sign = if *sign == "#" { "%" } else { "#" };
            draft.remove_leaf(&format!("{path}.{other_sign}"));
        }
        if *stored != StoredCount::Agrees {
            miscounted.insert(&**path);
        }
    }
    let (corrected, mut edits) = draft.finish(flat, Counters::Leave);
    *flat = Cow::Owned(corrected);
    edits.retain(|edit| miscounted.contains(edit.path.parent().as_str()));
    edits
}

fn remove_values(flat: &mut Cow<FlatMap>, faults: &[(String, Fault)]) -> Vec<Edit> {
    let mut draft = Draft::new(flat);
    for (path, fault) in faults {
        match fault {
            Fault::Unknown { key } => draft.remove_leaf(key),
            Fault::Blank => draft.remove_leaf(path),
            Fault::Counter { .. } => {}
        }
    }
    if draft.is_unchanged() {
        return Vec::new();
    }
    let (cleaned, edits) = draft.finish(flat, Counters::Recount);
    *flat = Cow::Owned(cleaned);
    edits
}

/// Moves the members of each list to the indexes 0, 1, 2. A provider that is given flat attributes
/// reads only those, so a set that became a list would lose every member.
fn renumber_lists(flat: &mut Cow<FlatMap>, body: &Type, log: &mut InstanceLog) {
    let mut moves = Vec::new();
    collect_moves(flat.root(), &AttributePath::ROOT, body, &mut moves);
    if moves.is_empty() {
        return;
    }
    let mut draft = Draft::new(flat);
    draft.rename_all(moves);
    let (renumbered, edits) = draft.finish(flat, Counters::Leave);
    *flat = Cow::Owned(renumbered);
    let cause = Cause::new(
        Stage::Rewrite,
        "number the members of lists, so that the provider finds them",
    );
    log.step(cause, edits);
}

/// The moves that put a branch of type `ty` at `target`, with its lists renumbered.
fn collect_moves(
    branch: Branch,
    target: &AttributePath,
    ty: &Type,
    moves: &mut Vec<(String, String)>,
) {
    // A list with a key that is no index has no known order, and is left as it is.
    let is_list = matches!(ty, Type::List(_)) && branch.is_indexed();
    let members = if is_list {
        branch.members()
    } else {
        branch.children().collect()
    };
    // In damaged data one key can have both a value and keys under it. They move together.
    let mut positions = foldhash::HashMap::default();
    for (name, node) in members {
        let next = positions.len();
        let position = *positions.entry(name).or_insert(next);
        let to = if is_list {
            target.element(position)
        } else {
            target.child(name)
        };
        let inner_type = match ty {
            Type::List(element) if is_list => Some(&**element),
            Type::Set(element) => Some(&**element),
            Type::Object(_) => ty.field(name).map(|field| &field.ty),
            _ => None,
        };
        if let (Node::Branch(inner), Some(inner_type)) = (node, inner_type) {
            collect_moves(inner, &to, inner_type, moves);
        }
        // Inner moves come first, so this one takes only what is left.
        let from = branch.key(name);
        if from != to.as_str() {
            moves.push((from, to.into_string()));
        }
    }
}
