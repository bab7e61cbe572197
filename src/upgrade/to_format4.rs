//! The stages of a whole state, for today's Terraform and OpenTofu.

use std::ops::Range;

use super::instance::Context;
use super::pipeline::{InstanceResult, upgrade_instance};
use super::stages::{leftovers, outputs};
use super::{Options, Progress, address, bump_serial};
use crate::catalog::{Additions, Catalog};
use crate::diagnostics::StateChange;
use crate::parallel;
use crate::provider::StateIndex;
use crate::report::{ObjectReport, Outcome};
use crate::state::format4::{self, Run};
use crate::state::{Object, State};

/// 0.12 would load the file but silently drop every resource. This version makes it refuse.
const OLDEST_READER: semver::Version = semver::Version::new(0, 13, 0);

/// The parts of the new file. They count only if the log has a change.
pub(super) fn run(state: &mut State, options: &Options, progress: &mut Progress) -> Vec<String> {
    let was_current = state.is_current();
    if state.format < 4 {
        progress.log.record(StateChange::Format);
    }
    let forgotten = address::apply_decisions(&mut state.objects, options, &mut progress.log);
    list_forgotten(&forgotten, progress);
    if was_current && !progress.log.has_changes() && options.plugins.is_none() {
        progress.report.list_providers(&state.objects);
        progress.report.tally.unchanged = state.objects.len();
        return Vec::new();
    }
    address::sort_and_link(state, &forgotten, &mut progress.log);

    let catalog = Catalog::new(&state.objects, options.additions());
    progress.redactor.learn(&state.objects, &catalog);
    outputs::run(state, options.detail, progress);
    leftovers::leave_out(state, &mut progress.log);
    progress.report.list_providers(&state.objects);

    let context = Context {
        options,
        format: state.format,
        index: StateIndex::new(&state.objects),
        redactor: &progress.redactor,
    };
    let objects = &state.objects;
    let (open_decisions, runs) = parallel::both(
        objects.len(),
        || address::check(objects, options),
        || {
            parallel::in_runs(objects.len(), |range| {
                upgrade_run(objects, range, &catalog, &context)
            })
        },
    );
    progress.log.diagnostics.extend(open_decisions);

    let mut parts = Vec::with_capacity(runs.len() + 2);
    for run in runs {
        parts.push(run.text);
        progress.add(run.results);
    }
    parts.push(format4::tail(state));

    let version = state.terraform_version.parse::<semver::Version>();
    if !version.is_ok_and(|version| version >= OLDEST_READER) {
        state.terraform_version = OLDEST_READER.to_string().into();
    }
    bump_serial(state, format4::head, &parts);
    parts.insert(0, format4::head(state));
    parts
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
    text: String,
    results: Vec<InstanceResult>,
}

fn upgrade_run(
    objects: &[Object],
    range: Range<usize>,
    catalog: &Catalog,
    context: &Context,
) -> UpgradedRun {
    let mut run = Run::new(objects, range.start);
    let mut results = Vec::with_capacity(range.len());
    for at in range {
        results.push(upgrade_instance(
            &objects[at],
            catalog.info(at),
            context,
            |body| run.push(body),
        ));
    }
    UpgradedRun {
        text: run.finish(),
        results,
    }
}
