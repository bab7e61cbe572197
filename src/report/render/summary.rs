//! A state in one line or one row, and the totals of several.

use super::repeats::grouped;
use crate::diagnostics::Severity;
use crate::printable::counted;
use crate::report::{FileReport, Report, Status};

pub(super) const COLUMNS: [&str; 6] = [
    "State",
    "Format",
    "Terraform",
    "Instances",
    "Result",
    "Findings",
];

/// `3 -> 4`.
pub(super) fn formats(report: &Report) -> String {
    match report.format {
        Some(format) if format != report.to_format => format!("{format} -> {}", report.to_format),
        Some(format) => format.to_string(),
        None => "-".to_owned(),
    }
}

/// `terraform.tfstate: format 3 -> 4, 32 instances`.
pub(super) fn heading(file: &FileReport, formats: &str) -> String {
    let path = &file.path;
    if file.report.format.is_some() {
        let instances = counted(file.report.instances, "instance");
        return format!("{path}: format {formats}, {instances}");
    }
    match file.report.status {
        Status::Skipped if file.report.count(Severity::Warning) == 0 => {
            format!("{path}: empty, so no state")
        }
        Status::Skipped => format!("{path}: no state"),
        Status::NotReached => format!("{path}: not reached"),
        _ => format!("{path}: not read"),
    }
}

/// Which configuration was read beside a state.
pub(super) fn configuration(report: &Report) -> Option<String> {
    report.format?;
    Some(match report.configuration.as_deref() {
        Some(".") => "Configuration: read from the working folder".to_owned(),
        Some(folder) => format!("Configuration: read from {folder}"),
        None => "Configuration: none was read".to_owned(),
    })
}

/// `2 errors, 1 warning`, or nothing.
fn attention(report: &Report) -> String {
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning] {
        let count = report.count(severity);
        if count > 0 {
            counts.push(counted(count, severity.as_str()));
        }
    }
    counts.join(", ")
}

/// What became of one state.
pub(super) fn conclusion(file: &FileReport) -> String {
    let report = &file.report;
    let mut sentences = Vec::new();
    if report.format.is_some() {
        sentences.push(format!("{}.", report.tally));
    }
    let attention = attention(report);
    if !attention.is_empty() {
        sentences.push(format!("{attention}."));
    }
    let verdict = match report.status {
        Status::Pending if report.is_patched => Some("The state was not written."),
        Status::Pending => Some("Nothing was written."),
        // One that was read is not reached only if nobody knows whether its write arrived.
        Status::NotReached if report.format.is_none() => Some("Nothing was written."),
        Status::Refused => Some("Refused: nothing was written."),
        Status::Current if !report.edits.is_empty() => Some("The state needs no change."),
        Status::Current if file.written_to.is_none() => Some("Nothing to change."),
        _ => None,
    };
    sentences.extend(verdict.map(str::to_owned));
    if let Some(path) = &file.written_to {
        sentences.push(format!("Written to: {path}"));
    }
    if let Some(path) = &file.backup {
        sentences.push(format!("Backup: {path}"));
    }
    sentences.join(" ")
}

/// How soon a reader should see a state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    Refused,
    OtherError,
    Warning,
    Changed,
    Unchanged,
}

impl Urgency {
    pub fn of(report: &Report) -> Self {
        match report.status {
            Status::Refused => Self::Refused,
            _ if report.count(Severity::Error) > 0 => Self::OtherError,
            _ if report.count(Severity::Warning) > 0 => Self::Warning,
            Status::Pending | Status::Upgraded => Self::Changed,
            _ => Self::Unchanged,
        }
    }
}

/// The states, the most urgent first, and otherwise in their order.
pub(super) fn by_urgency(files: &[FileReport]) -> Vec<&FileReport> {
    let mut sorted: Vec<_> = files.iter().collect();
    sorted.sort_by_cached_key(|file| Urgency::of(&file.report));
    sorted
}

/// A state's cells under [`COLUMNS`].
pub(super) fn row(file: &FileReport) -> [String; 6] {
    let report = &file.report;
    let instances = match report.format {
        Some(_) => report.instances.to_string(),
        None => String::new(),
    };
    let cells = [
        file.path.clone(),
        formats(report),
        report.terraform_version.clone(),
        instances,
        report.status.as_str().to_owned(),
        attention(report),
    ];
    cells.map(|cell| {
        if cell.is_empty() {
            "-".to_owned()
        } else {
            cell
        }
    })
}

/// `3 states: 2 upgraded, 1 refused.`
pub(super) fn totals(files: &[FileReport]) -> String {
    let by_status = files.iter().map(|file| (file.report.status.as_str(), file));
    let mut parts = Vec::new();
    for (status, files) in grouped(by_status) {
        parts.push(format!("{} {status}", files.len()));
    }
    format!("{}: {}.", counted(files.len(), "state"), parts.join(", "))
}

/// How many configurations were read for several states, and where the results and backups are.
pub(super) fn fleet_files(files: &[FileReport]) -> Vec<String> {
    let mut lines = Vec::new();
    let configured = files
        .iter()
        .filter(|file| file.report.configuration.is_some());
    match configured.count() {
        0 => {}
        count => lines.push(format!(
            "A configuration was read for {}.",
            counted(count, "state")
        )),
    }
    let results: Vec<_> = files
        .iter()
        .filter_map(|file| file.written_to.as_deref())
        .collect();
    lines.extend(some_of("Written to", &results));
    let backups: Vec<_> = files
        .iter()
        .filter_map(|file| file.backup.as_deref())
        .collect();
    lines.extend(some_of("Backup", &backups));
    lines
}

fn some_of(label: &str, paths: &[&str]) -> Vec<String> {
    const MOST: usize = 5;
    match paths {
        [first, others @ ..] if paths.len() > MOST => {
            vec![format!(
                "{label}: {first}, and {} more that are named in the same way.",
                others.len()
            )]
        }
        _ => paths
            .iter()
            .map(|path| format!("{label}: {path}"))
            .collect(),
    }
}
