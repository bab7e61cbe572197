//! The JSON form. Its types are its own, so that the model can change without changing the format.

use serde::Serialize;

use crate::diagnostics::{Cause, Stage};
use crate::diagnostics::{Code, Severity};
use crate::json::Value;
use crate::printable::{is_hidden, printable};
use crate::report::Finding;
use crate::report::{Change, FileReport, ObjectReport, Outcome, Shown, Status, Tally};

/// JSON that is also safe to print. serde_json leaves some characters raw that a terminal acts on.
pub(crate) fn to_json(document: &impl Serialize, pretty: bool) -> String {
    let text = if pretty {
        serde_json::to_string_pretty(document)
    } else {
        serde_json::to_string(document)
    };
    let text = text.unwrap_or_default() + "\n";
    if text.contains(|char| char > '~' && is_hidden(char)) {
        text.lines()
            .flat_map(|line| [printable(line), "\n".into()])
            .collect()
    } else {
        text
    }
}

#[derive(Serialize)]
struct Document<'r> {
    format_version: &'static str,
    files: Vec<File<'r>>,
}

#[derive(Serialize)]
struct File<'r> {
    path: &'r str,
    status: Status,
    format: Option<u8>,
    to_format: u8,
    terraform_version: &'r str,
    serial: u64,
    instances: usize,
    written_to: Option<&'r str>,
    backup: Option<&'r str>,
    counts: Tally,
    renames: Vec<Renamed<'r>>,
    objects: Vec<Object<'r>>,
    changed_outputs: Vec<&'r str>,
    findings: Vec<Noted<'r>>,
}

#[derive(Serialize)]
struct Renamed<'r> {
    from: &'r str,
    to: &'r str,
}

#[derive(Serialize)]
struct Object<'r> {
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'r str>,
    provider: &'r str,
    outcome: Outcome,
    schema_version_before: u64,
    schema_version: u64,
    steps: Vec<Step<'r>>,
}

#[derive(Serialize)]
struct Step<'r> {
    stage: Stage,
    summary: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    versions: Option<(u64, u64)>,
    changes: Vec<Changed<'r>>,
}

#[derive(Serialize)]
struct Changed<'r> {
    action: &'static str,
    attribute: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<&'r Value<'static>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<&'r Value<'static>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
}

#[derive(Serialize)]
struct Noted<'r> {
    code: Code,
    severity: Severity,
    address: &'r str,
    attribute: &'r str,
    message: String,
    flags: Vec<String>,
    configuration: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

fn changed(change: &Change) -> Changed<'_> {
    fn value(side: &Option<Shown>) -> Option<&Value<'static>> {
        if let Some(Shown::Value(value)) = side {
            Some(value)
        } else {
            None
        }
    }
    let Change {
        path,
        moved_from,
        before,
        after,
    } = change;
    let action = match (moved_from, before, after) {
        (Some(_), ..) => "move",
        (_, None, _) => "add",
        (_, _, None) => "remove",
        _ => "change",
    };
    let hidden = [before, after].contains(&&Some(Shown::Hidden));
    Changed {
        action,
        attribute: path,
        from: moved_from.as_deref(),
        before: value(before),
        after: value(after),
        hidden,
    }
}

fn step((cause, changes): &(Cause, Vec<Change>)) -> Step<'_> {
    Step {
        stage: cause.stage,
        summary: cause.summary,
        versions: cause.versions,
        changes: changes.iter().map(changed).collect(),
    }
}

fn object(object: &ObjectReport) -> Object<'_> {
    Object {
        address: object.address.to_string(),
        previous_address: object.previous_address.as_ref().map(ToString::to_string),
        deposed: object.deposed.as_deref(),
        provider: &object.provider,
        outcome: object.outcome,
        schema_version_before: object.versions.0,
        schema_version: object.versions.1,
        steps: object.steps.iter().map(step).collect(),
    }
}

fn noted(finding: &Finding) -> Noted<'_> {
    // The message is whole for a program that shows nothing else.
    let remedies = [finding.command_line(), finding.configuration()];
    Noted {
        file: finding.position.as_ref().map(|position| &*position.file),
        line: finding.position.as_ref().map(|position| position.line),
        code: finding.code,
        severity: finding.severity,
        address: &finding.address,
        attribute: &finding.attribute,
        message: remedies
            .iter()
            .filter(|text| !text.is_empty())
            .fold(finding.message.clone(), |all, text| {
                format!("{all}\n{text}")
            }),
        flags: finding
            .flags()
            .into_iter()
            .flat_map(|(name, value)| [name.to_owned(), value])
            .collect(),
        configuration: finding.configuration(),
    }
}

fn file(
    FileReport {
        path,
        report,
        written_to,
        backup,
    }: &FileReport,
) -> File<'_> {
    File {
        path,
        status: report.status,
        format: report.format,
        to_format: report.to_format,
        terraform_version: &report.terraform_version,
        serial: report.serial,
        instances: report.instances,
        written_to: written_to.as_deref(),
        backup: backup.as_deref(),
        counts: report.tally,
        renames: report
            .renames
            .iter()
            .map(|(from, to)| Renamed { from, to })
            .collect(),
        objects: report.objects.iter().map(object).collect(),
        changed_outputs: report
            .outputs
            .iter()
            .filter(|output| output.changed)
            .map(|output| &*output.name)
            .collect(),
        findings: report.findings.iter().map(noted).collect(),
    }
}

pub(super) fn render(files: &[FileReport]) -> String {
    to_json(
        &Document {
            format_version: "1",
            files: files.iter().map(file).collect(),
        },
        true,
    )
}
