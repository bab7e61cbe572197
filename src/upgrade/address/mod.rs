//! The address stage: where each object belongs, under which provider, and after which others.

mod checks;
mod dependencies;
mod moves;
mod providers;

use rayon::prelude::*;

pub(crate) use checks::collisions;
pub(super) use checks::repeated_keys;

use super::Options;
use super::catalog::Catalog;
use crate::finding::{Code, Finding, Severity};
use crate::provider::Provider;
use crate::report::mask::Mask;
use crate::report::{ObjectReport, Outcome, Report};
use crate::state::{Address, Attributes, Key, Mode, Object, State};

/// What the stage has done so far.
pub(super) struct Placed<'a> {
    pub changed: bool,
    pub forgotten: Vec<Object<'a>>,
    /// Objects with no id. They were never anything to depend on.
    pub dropped: usize,
}

/// Applies the user's decisions, and gives each provider its source.
pub(super) fn place<'a>(
    state: &mut State<'a>,
    options: &Options,
    report: &mut Report,
) -> Placed<'a> {
    let mut placed = Placed {
        changed: false,
        forgotten: Vec::new(),
        dropped: 0,
    };
    placed.changed |= become_data_sources(&mut state.objects, report);
    moves::apply(&mut state.objects, options, &mut placed, report);
    placed.changed |= providers::resolve(&mut state.objects, options, report);
    for object in &placed.forgotten {
        report.tally.add(Outcome::Forgotten);
        report
            .objects
            .push(ObjectReport::of(object, Outcome::Forgotten));
    }
    placed
}

/// Drops what stands for no object, sorts the rest, and links their dependencies.
pub(super) fn tidy(state: &mut State, placed: &mut Placed, report: &mut Report) {
    for object in state.objects.extract_if(.., |object| !object.exists) {
        report.findings.push(no_id(&object));
        placed.dropped += 1;
    }
    sort(&mut state.objects);
    placed.dropped += merge_twins(&mut state.objects, report);
    report.tally.left_out = placed.dropped;
    providers::unify(&mut state.objects);
    placed.changed |=
        dependencies::link(&mut state.objects, &placed.forgotten, report) || placed.dropped > 0;
}

fn no_id(object: &Object) -> Finding {
    let has_values = matches!(&object.attributes, Attributes::Flat(flat) if flat.iter().any(|(key, _)| key != "id"));
    let finding = Finding::new(
        Code::NoId,
        "the entry has no id, so it stands for no object; it is left out",
    );
    let severity = if has_values {
        Severity::Warning
    } else {
        Severity::Note
    };
    finding.severity(severity).at(object.label())
}

/// Format 3 keeps an entry with no id, unless a tainted object of format 1 needs its place.
/// The objects must be in order.
pub(super) fn drop_displaced(objects: &mut Vec<Object>, report: &mut Report) {
    objects.dedup_by(|second, first| {
        let is_displaced = !first.exists && second.tainted && first.order(second).is_eq();
        if is_displaced {
            std::mem::swap(first, second);
            report.findings.push(no_id(second));
            report.tally.left_out += 1;
        }
        is_displaced
    });
}

/// Lists every decision that only the user can take, and what the configuration needs.
pub(super) fn check(
    objects: &[Object],
    catalog: &Catalog,
    mask: &Mask,
    options: &Options,
) -> Vec<Finding> {
    let mut findings = checks::invalid_names(objects);
    findings.extend(collisions(objects, catalog, mask));
    findings.extend(checks::provider_conflicts(objects));
    findings.extend(providers::findings(objects, options));
    findings
}

/// Puts objects in the order in which Terraform writes them.
pub(crate) fn sort(objects: &mut Vec<Object>) {
    // Objects are large, so their positions are sorted, and then each is moved once.
    let mut order: Vec<usize> = (0..objects.len()).collect();
    let compare = |a: &usize, b: &usize| objects[*a].order(&objects[*b]);
    if order.len() > 4096 {
        order.par_sort_by(compare)
    } else {
        order.sort_by(compare)
    }
    for start in 0..order.len() {
        let mut at = start;
        while order[at] != start {
            let next = std::mem::replace(&mut order[at], at);
            objects.swap(at, next);
            at = next;
        }
        order[at] = at;
    }
}

fn become_data_sources(objects: &mut [Object], report: &mut Report) -> bool {
    let mut changed = false;
    let types: Vec<_> = crate::migrations::PROVIDERS
        .iter()
        .flat_map(|provider| provider.became_data)
        .collect();
    for object in objects.iter_mut().filter(|object| {
        object.address.mode == Mode::Managed && types.contains(&&&*object.address.resource_type)
    }) {
        if Provider::named(&object.provider.name)
            .became_data
            .contains(&&*object.address.resource_type)
        {
            object.move_to(Address {
                mode: Mode::Data,
                ..object.address.clone()
            });
            object.tainted = false;
            let message =
                "this type was a resource and is a data source now; declare it with `data`";
            report
                .findings
                .push(Finding::new(Code::BecameDataSource, message).at(object.label()));
            changed = true;
        }
    }
    changed
}

/// Merges entries that are one object stored twice: destroying the spare would destroy the real one.
fn merge_twins(objects: &mut Vec<Object>, report: &mut Report) -> usize {
    let before = objects.len();
    objects.dedup_by(|second, first| {
        let is_twin = checks::collide(first, second)
            && (&first.attributes, first.schema_version, first.tainted)
                == (&second.attributes, second.schema_version, second.tainted)
            && (&first.provider.text, &first.meta, first.instance_rest())
                == (&second.provider.text, &second.meta, second.instance_rest());
        if is_twin {
            first.depends_on.append(&mut second.depends_on);
            first.dependencies.append(&mut second.dependencies);
            let spare = if first.address.key == second.address.key {
                "a second time"
            } else {
                "with no index too"
            };
            if second.address.key != Key::None {
                first.address.key = second.address.key.clone();
            }
            let message =
                format!("the same object was stored {spare}; the two entries are now one");
            report
                .findings
                .push(Finding::new(Code::Merged, message).at(first.label()));
        }
        is_twin
    });
    before - objects.len()
}
