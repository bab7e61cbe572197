//! Looks for damage in a flat state, and changes nothing.

mod hashes;

use crate::catalog::{Additions, Catalog, ResourceTypeInfo};
use crate::checks::collisions::collisions;
use crate::checks::faults::{describe, does_not_fit};
use crate::diagnostics::{Diagnostic, Severity};
use crate::flatmap::{FlatMap, UNKNOWN};
use crate::parallel;
use crate::redact::{Policy, Redactor};
use crate::report::{Finding, Report, Status};
use crate::schema::faults::faults;
use crate::schema::typing::misfits;
use crate::state::{Input, Object, ReadError};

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
    report.status = if state.is_current() {
        Status::Current
    } else {
        Status::Pending
    };

    state.objects.retain(|object| object.exists);
    state.sort();
    let catalog = Catalog::new(&state.objects, Additions::default());
    let mut redactor = Redactor::new(&state, Policy::Hide);
    redactor.learn(&state.objects, &catalog);

    for diagnostic in collisions(&state.objects) {
        report.findings.push(redactor.finding(diagnostic));
    }
    let of_objects = parallel::map(state.objects.len(), |at| {
        inspect(
            &state.objects[at],
            catalog.info(at),
            state.format,
            &redactor,
        )
    });
    report.findings.extend(of_objects.into_iter().flatten());
    Ok(report)
}

fn inspect(
    object: &Object,
    info: &ResourceTypeInfo,
    format: u8,
    redactor: &Redactor,
) -> Vec<Finding> {
    let Some(flat) = object.attributes.as_flat() else {
        return Vec::new();
    };
    let mut diagnostics = damage(flat, object.schema_version, info, format);
    // Providers refuse each of these, or lose data over it.
    for diagnostic in &mut diagnostics {
        diagnostic.severity = Severity::Error;
    }
    hashes::check(flat, object, info, &mut diagnostics);
    let redactor = redactor.of_object(object, info);
    diagnostics
        .into_iter()
        .map(|diagnostic| redactor.finding(diagnostic))
        .collect()
}

fn damage(flat: &FlatMap, version: u64, info: &ResourceTypeInfo, format: u8) -> Vec<Diagnostic> {
    let body = info.body(version);
    let mut diagnostics = Vec::new();
    for (path, fault) in faults(flat, body, format) {
        diagnostics.extend(describe(&fault, &path));
    }
    let Some(body) = body else {
        return diagnostics;
    };
    // Before its steps have run, a collection may rightly have another shape than the schema's.
    let has_no_step = info
        .schema
        .as_ref()
        .is_some_and(|schema| schema.version == version);
    for misfit in misfits(flat, body) {
        let is_damage = match flat.get(&misfit.path) {
            Some(scalar) => scalar != UNKNOWN,
            None => has_no_step,
        };
        if is_damage {
            diagnostics.push(does_not_fit(&misfit));
        }
    }
    diagnostics
}
