//! The JSON form. Its types are its own, so that the model can change without changing the format.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;

use super::change_lines::Action;
use crate::diagnostics::{Cause, Code, Severity, Stage};
use crate::json::Value;
use crate::printable::{is_hidden, printable};
use crate::report::{
    Change, ConfigurationEdit, FileReport, Finding, ObjectReport, Outcome, ProviderUse, Report,
    Shown, Status, Tally,
};

/// JSON on many lines.
pub(crate) fn pretty(document: &impl Serialize) -> String {
    safe_to_print(serde_json::to_string_pretty(document).unwrap_or_default())
}

/// JSON on one line.
pub(super) fn compact(document: &impl Serialize) -> String {
    safe_to_print(serde_json::to_string(document).unwrap_or_default())
}

/// serde_json leaves some characters raw that a terminal acts on.
fn safe_to_print(json: String) -> String {
    let is_plain = json.is_ascii() && !json.as_bytes().contains(&0x7f);
    if is_plain || !json.contains(|char| char > '~' && is_hidden(char)) {
        return json;
    }
    let lines: Vec<_> = json.lines().map(printable).collect();
    lines.join("\n")
}

/// Writes the document one state at a time, since all of it may not fit in memory.
pub(super) fn write(files: &[FileReport], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"{\n  \"format_version\": \"1\",\n  \"files\": [")?;
    let mut separator = "";
    for file in files {
        write!(out, "{separator}\n    ")?;
        out.write_all(indented(&file_text(file)?, 4).as_bytes())?;
        separator = ",";
    }
    out.write_all(b"\n  ]\n}\n")
}

/// JSON that is to stand inside other JSON. No string in it has a raw line break.
fn indented(json: &str, spaces: usize) -> String {
    let indent = " ".repeat(spaces);
    let mut text = String::with_capacity(json.len() + json.len() / 4);
    let mut start = 0;
    for line_break in memchr::memchr_iter(b'\n', json.as_bytes()) {
        text.push_str(&json[start..=line_break]);
        text.push_str(&indent);
        start = line_break + 1;
    }
    text.push_str(&json[start..]);
    text
}

/// The array of a report's objects, as it stands in its file.
pub(super) fn objects(report: &Report) -> String {
    let objects: Vec<_> = report.objects.iter().map(Object::of).collect();
    indented(&pretty(&objects), 2)
}

/// An array of findings, as it stands in its file.
pub(super) fn findings(findings: &[Finding]) -> String {
    let findings: Vec<_> = findings.iter().map(Noted::of).collect();
    indented(&pretty(&findings), 2)
}

pub(super) fn changed_outputs(report: &Report) -> Vec<String> {
    let changed = report.outputs.iter().filter(|output| output.changed);
    changed.map(|output| output.name.clone()).collect()
}

fn file_text(file: &FileReport) -> io::Result<String> {
    let report = &file.report;
    let mut document = File::of(file);
    let Some(condensed) = &report.condensed else {
        return Ok(pretty(&document));
    };
    let objects = condensed.objects.read()?;
    let findings = condensed.findings.read()?;
    let findings: Vec<&RawValue> = serde_json::from_str(&findings)?;
    document.objects = Json::Written(serde_json::from_str(&objects)?);
    document
        .findings
        .extend(findings.into_iter().map(Json::Written));
    document
        .changed_outputs
        .clone_from(&condensed.changed_outputs);
    Ok(pretty(&document))
}

/// A part of the document, which a condensed report has as text already.
#[derive(Serialize)]
#[serde(untagged)]
enum Json<'r, T> {
    Unwritten(T),
    Written(&'r RawValue),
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
    configuration: Option<&'r str>,
    counts: Tally,
    renames: Vec<Renamed<'r>>,
    providers: Vec<Provider<'r>>,
    objects: Json<'r, Vec<Object<'r>>>,
    changed_outputs: Vec<String>,
    edits: Vec<Edit<'r>>,
    patched: bool,
    findings: Vec<Json<'r, Noted<'r>>>,
}

impl<'r> File<'r> {
    fn of(file: &'r FileReport) -> Self {
        let report = &file.report;
        let renames = report.renames.iter();
        let findings = report.findings.iter().map(Noted::of);
        Self {
            path: &file.path,
            status: report.status,
            format: report.format,
            to_format: report.to_format,
            terraform_version: &report.terraform_version,
            serial: report.serial,
            instances: report.instances,
            written_to: file.written_to.as_deref(),
            backup: file.backup.as_deref(),
            configuration: report.configuration.as_deref(),
            counts: report.tally,
            renames: renames.map(|(from, to)| Renamed { from, to }).collect(),
            providers: report.providers.iter().map(Provider::of).collect(),
            objects: Json::Unwritten(report.objects.iter().map(Object::of).collect()),
            changed_outputs: changed_outputs(report),
            edits: report.edits.iter().map(Edit::of).collect(),
            patched: report.is_patched,
            findings: findings.map(Json::Unwritten).collect(),
        }
    }
}

#[derive(Serialize)]
struct Renamed<'r> {
    from: &'r str,
    to: &'r str,
}

#[derive(Serialize)]
struct Provider<'r> {
    address: &'r str,
    source: Option<String>,
    alias: Option<&'r str>,
    objects: usize,
}

impl<'r> Provider<'r> {
    fn of(used: &'r ProviderUse) -> Self {
        Self {
            address: &used.address,
            source: used.source.as_ref().map(ToString::to_string),
            alias: used.alias.as_deref(),
            objects: used.objects,
        }
    }
}

#[derive(Serialize)]
struct Edit<'r> {
    file: &'r str,
    line: usize,
    block: &'r str,
    summary: &'r str,
}

impl<'r> Edit<'r> {
    fn of(edit: &'r ConfigurationEdit) -> Self {
        Self {
            file: &edit.position.file,
            line: edit.position.line,
            block: &edit.block,
            summary: &edit.summary,
        }
    }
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

impl<'r> Object<'r> {
    fn of(object: &'r ObjectReport) -> Self {
        let (schema_version_before, schema_version) = object.versions;
        let steps = object.steps.iter();
        Self {
            address: object.address.to_string(),
            previous_address: object.previous_address.as_ref().map(ToString::to_string),
            deposed: object.deposed.as_deref(),
            provider: &object.provider,
            outcome: object.outcome,
            schema_version_before,
            schema_version,
            steps: steps
                .map(|(cause, changes)| Step::of(cause, changes))
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct Step<'r> {
    stage: Stage,
    summary: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    versions: Option<(u64, u64)>,
    changes: Vec<Changed<'r>>,
}

impl<'r> Step<'r> {
    fn of(cause: &Cause, changes: &'r [Change]) -> Self {
        Self {
            stage: cause.stage,
            summary: cause.summary,
            versions: cause.versions,
            changes: changes.iter().map(Changed::of).collect(),
        }
    }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'r str>,
}

impl<'r> Changed<'r> {
    fn of(change: &'r Change) -> Self {
        let action = match Action::of(change) {
            Action::Move => "move",
            Action::Add => "add",
            Action::Remove => "remove",
            Action::Change => "change",
        };
        Self {
            action,
            attribute: &change.path,
            from: change.moved_from.as_deref(),
            before: change.before.as_ref().and_then(Shown::value),
            after: change.after.as_ref().and_then(Shown::value),
            hidden: change.is_hidden(),
            description: change.description.as_deref(),
        }
    }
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

impl<'r> Noted<'r> {
    fn of(finding: &'r Finding) -> Self {
        let configuration = finding.configuration();
        // The message is whole for a program that shows nothing else.
        let mut message = finding.message.clone();
        for remedy in [&finding.command_line(), &configuration] {
            if !remedy.is_empty() {
                message.push('\n');
                message.push_str(remedy);
            }
        }
        let mut flags = Vec::new();
        for (name, value) in finding.flags() {
            flags.push(name.to_owned());
            flags.push(value);
        }
        let position = finding.position.as_ref();
        Self {
            code: finding.code,
            severity: finding.severity,
            address: &finding.address,
            attribute: &finding.attribute,
            message,
            flags,
            configuration,
            file: position.map(|position| &*position.file),
            line: position.map(|position| position.line),
        }
    }
}
