//! Looks for damage in a flat state, and changes nothing.

mod hashes;

use crate::finding::{Finding, Severity};
use crate::report::mask::Mask;
use crate::report::{Report, Status};
use crate::schema::typing::{Misfit, misfits};
use crate::state::{Attributes, Input, Object, ReadError, UNKNOWN};
use crate::upgrade::catalog::{Catalog, ResourceTypeInfo};
use crate::upgrade::{self, Options, repair};

/// Reports what can lose data as errors, and keys and ids that no known release computes as notes.
///
/// The status says only whether the state is one to upgrade. Damage is
/// [`report.count(Severity::Error)`](Report::count).
pub fn validate(bytes: &[u8]) -> Result<Report, ReadError> {
    let input = Input::new(bytes)?;
    let Some(mut state) = input.decode()? else {
        return Ok(Report::with_status(Status::Skipped));
    };
    let mut report = Report::of(&state);
    report.status = if upgrade::is_current(&state) {
        Status::Current
    } else {
        Status::Pending
    };

    state.objects.retain(|object| object.exists);
    upgrade::sort(&mut state.objects);
    let options = Options::default();
    let catalog = Catalog::new(&state.objects, &options);
    let mask = Mask::new(&state, &catalog, &[], &options);
    report.findings = upgrade::collisions(&state.objects, &catalog, &mask);
    let runs = crate::parallel::in_runs(state.objects.len(), |range| {
        range
            .flat_map(|at| inspect(&state.objects[at], catalog.info(at), state.format))
            .collect::<Vec<_>>()
    });
    report.findings.extend(runs.into_iter().flatten());
    Ok(report)
}

fn inspect(object: &Object, info: &ResourceTypeInfo, format: u8) -> Vec<Finding> {
    let Attributes::Flat(flat) = &object.attributes else {
        return Vec::new();
    };
    let body = info.body(object.schema_version);
    let faults = repair::faults(flat, body, format);
    let mut findings: Vec<_> = faults
        .iter()
        .filter_map(|(path, fault)| fault.finding(path))
        .collect();
    // Before its steps have run, a collection may rightly have another shape than the schema's.
    let is_current = info
        .schema
        .as_ref()
        .is_some_and(|schema| schema.version == object.schema_version);
    let is_damage = |misfit: &Misfit| {
        flat.get(&misfit.path)
            .map_or(is_current, |scalar| scalar != UNKNOWN)
    };
    findings.extend(
        body.iter()
            .flat_map(|body| misfits(flat, body))
            .filter(is_damage)
            .map(|misfit| upgrade::does_not_fit(&misfit)),
    );
    // Providers refuse each of these, or lose data over it.
    findings
        .iter_mut()
        .for_each(|finding| finding.severity = Severity::Error);
    hashes::check(flat, object, info, &mut findings);
    findings
        .into_iter()
        .map(|finding| finding.at(object.label()))
        .collect()
}
