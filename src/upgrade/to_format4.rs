//! The stages of a whole state, for today's Terraform and OpenTofu.

use std::ops::Range;

use super::address::Links;
use super::configure::{Setup, splits};
use super::instance::Context;
use super::pipeline::{InstanceResult, inspect_instance, upgrade_instance};
use super::stages::{leftovers, outdated, outputs};
use super::{Options, Progress, address, bump_serial};
use crate::catalog::{Additions, Catalog};
use crate::content::Part;
use crate::diagnostics::StateChange;
use crate::json::Value;
use crate::parallel;
use crate::provider::StateIndex;
use crate::report::{ObjectReport, Outcome};
use crate::state::format4::{self, Body, Run};
use crate::state::{Address, Object, State};

/// 0.12 would load the file but silently drop every resource. This version makes it refuse.
const OLDEST_READER: semver::Version = semver::Version::new(0, 13, 0);

/// The parts of the new file. They count only if the log has a change.
pub(super) fn run(
    state: &mut State,
    options: &Options,
    progress: &mut Progress,
) -> Vec<Part<'static>> {
    let was_current = state.is_current();
    if state.format < 4 {
        progress.log.record(StateChange::Format);
    }
    let forgotten = address::apply_decisions(&mut state.objects, options, &mut progress.log);
    list_forgotten(&forgotten, progress);
    if was_current && !progress.log.has_changes() && options.plugins.is_none() {
        inspect(&state.objects, options, progress);
        return Vec::new();
    }
    splits::adopt(&mut state.objects, options, &mut progress.log);
    address::put_in_order(state, &forgotten, &mut progress.log);

    let (links, catalog) = parallel::both(
        state.objects.len(),
        || address::link(&state.objects, &mut progress.log),
        || {
            progress.report.list_providers(&state.objects);
            let catalog = Catalog::new(&state.objects, options.additions());
            progress.redactor.learn(&state.objects, &catalog);
            catalog
        },
    );
    let setup = set_up(&state.objects, &forgotten, options, progress);
    outputs::run(state, setup.as_ref(), options, progress);
    leftovers::leave_out(state, &mut progress.log);

    let index = StateIndex::new(&state.objects);
    let context = Context {
        options,
        format: state.format,
        index: &index,
        redactor: &progress.redactor,
        setup: setup.as_ref(),
    };
    let objects = &state.objects;
    let (open_decisions, runs) = parallel::both(
        objects.len(),
        || address::check(objects, options),
        || {
            parallel::in_runs(objects.len(), |range| {
                upgrade_run(objects, range, &catalog, &links, &context)
            })
        },
    );
    progress.log.diagnostics.extend(open_decisions);

    let mut parts = Vec::with_capacity(runs.len() + 2);
    let mut results = Vec::with_capacity(runs.len());
    for run in runs {
        parts.push(run.text);
        results.push(run.results);
    }
    parallel::both(
        objects.len(),
        || progress.add(results),
        || drop((index, links)),
    );
    parts.push(format4::tail(state).into());
    outdated::report(&catalog, &mut progress.log);
    if let Some(setup) = setup {
        progress.conclude(setup, objects, &catalog);
    }

    let version = state.terraform_version.parse::<semver::Version>();
    if !version.is_ok_and(|version| version >= OLDEST_READER) {
        state.terraform_version = OLDEST_READER.to_string().into();
    }
    bump_serial(state, format4::head, &parts);
    parts.insert(0, format4::head(state).into());
    parts
}

/// Matches the configuration with the state, if there is one.
fn set_up<'c>(
    objects: &[Object],
    forgotten: &[Object],
    options: &'c Options,
    progress: &mut Progress,
) -> Option<Setup<'c>> {
    let configuration = options.configuration.as_deref()?;
    let report = &mut progress.report;
    report.configuration = Some(configuration.folder().display().to_string());
    report.is_patched = options.patch;
    progress
        .log
        .diagnostics
        .extend(configuration.problems.iter().cloned());

    let mut setup = Setup::new(configuration, objects, options);
    let catalog = Catalog::new(forgotten, Additions::default());
    for (at, object) in forgotten.iter().enumerate() {
        let info = catalog.info(at);
        let may_publish = |id: &String| {
            progress
                .redactor
                .may_publish(object, info, &"id".into(), &Value::string(id))
        };
        if let (Some(successor), Some(id)) = (
            &info.reviewed.successor,
            info.import_id(object).filter(may_publish),
        ) {
            let to = Address {
                resource_type: successor.resource_type.into(),
                ..object.address.owned()
            };
            setup.import_successor(to, id);
        }
    }
    Some(setup)
}

/// A state that is current stays as it is, but its configuration may still need edits.
fn inspect(objects: &[Object], options: &Options, progress: &mut Progress) {
    progress.report.list_providers(objects);
    let Some(setup) = set_up(objects, &[], options, progress) else {
        progress.report.tally.unchanged = objects.len();
        return;
    };
    let catalog = Catalog::new(objects, options.additions());
    progress.redactor.learn(objects, &catalog);
    let context = Context {
        options,
        format: 4,
        index: &StateIndex::new(objects),
        redactor: &progress.redactor,
        setup: Some(&setup),
    };
    let results = parallel::map(objects.len(), |at| {
        inspect_instance(&objects[at], catalog.info(at), &context)
    });
    progress.add(vec![results]);
    progress.conclude(setup, objects, &catalog);
}

fn list_forgotten(forgotten: &[Object], progress: &mut Progress) {
    progress
        .redactor
        .learn(forgotten, &Catalog::new(forgotten, Additions::default()));
    for object in forgotten {
        progress.report.tally.add(Outcome::Forgotten);
        progress
            .report
            .objects
            .push(ObjectReport::of(object, Outcome::Forgotten));
    }
}

/// Consecutive objects, upgraded.
struct UpgradedRun {
    /// Their part of the file.
    text: Part<'static>,
    results: Vec<InstanceResult>,
}

fn upgrade_run(
    objects: &[Object],
    range: Range<usize>,
    catalog: &Catalog,
    links: &Links,
    context: &Context,
) -> UpgradedRun {
    let mut run = Run::new(objects, range.start);
    let mut results = Vec::with_capacity(range.len());
    for at in range {
        let object = &objects[at];
        let write = |body: &Body| run.push(body, &links.dependencies(at, object));
        results.push(upgrade_instance(object, catalog.info(at), context, write));
    }
    UpgradedRun {
        text: Part::of_state(run.finish(), objects.len()),
        results,
    }
}
