//! The JSON form. Its types are its own, so that the model can change without changing the format.

use std::io::{self, Write};

use serde::Serialize;

use super::change_lines::Action;
use super::json_text::between_brackets;
use crate::diagnostics::{Cause, Code, Severity, Stage};
use crate::json::Value;
use crate::parallel;
use crate::report::{
    Change, ConfigurationEdit, FileReport, Finding, ObjectReport, Outcome, ProviderUse, Report,
    Shown, Status, Tally,
};

/// How many arrays and objects are open around a file, and around its lists.
const FILE_DEPTH: usize = 2;
const LIST_DEPTH: usize = 3;

/// Writes the document a part at a time, since all of it may not fit in memory.
pub(super) fn write(files: &[FileReport], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"{\n  \"format_version\": \"1\",\n  \"files\": [")?;
    let mut separator = "";
    for file in files {
        write!(out, "{separator}\n    {{")?;
        write_members(file, out)?;
        out.write_all(b"\n    }")?;
        separator = ",";
    }
    out.write_all(b"\n  ]\n}\n")
}

fn write_members(file: &FileReport, out: &mut dyn Write) -> io::Result<()> {
    let report = &file.report;
    let mut condensed_objects = None;
    let mut condensed_findings = None;
    if let Some(condensed) = &report.condensed {
        condensed_objects = Some(condensed.objects.read()?);
        condensed_findings = Some(condensed.findings.read()?);
    }
    let objects = in_parts(&report.objects, objects).chain(condensed_objects);
    let findings = in_parts(&report.findings, findings).chain(condensed_findings);

    out.write_all(between_brackets(&Summary::of(file), FILE_DEPTH).as_bytes())?;
    write_list("objects", objects, out)?;
    write!(
        out,
        ",{}",
        between_brackets(&OtherChanges::of(report), FILE_DEPTH)
    )?;
    write_list("findings", findings, out)
}

/// The text of a long list, which is made on all cores, and only as it is asked for.
fn in_parts<T: Sync>(items: &[T], spell: fn(&[T]) -> String) -> impl Iterator<Item = String> {
    const AT_A_TIME: usize = 16 * parallel::RUN;
    items
        .chunks(AT_A_TIME)
        .flat_map(move |items| parallel::in_runs(items.len(), |run| spell(&items[run])))
}

/// Writes a member of a file. Each part holds any number of the list's elements.
fn write_list(
    name: &str,
    parts: impl Iterator<Item = String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, ",\n      \"{name}\": [")?;
    let mut separator = "";
    let mut closing = "]";
    for part in parts.filter(|part| !part.is_empty()) {
        write!(out, "{separator}{part}")?;
        separator = ",";
        closing = "\n      ]";
    }
    out.write_all(closing.as_bytes())
}

/// Elements of a file's `objects`.
pub(super) fn objects(objects: &[ObjectReport]) -> String {
    let objects: Vec<_> = objects.iter().map(Object::of).collect();
    between_brackets(&objects, LIST_DEPTH)
}

/// Elements of a file's `findings`.
pub(super) fn findings(findings: &[Finding]) -> String {
    let findings: Vec<_> = findings.iter().map(Noted::of).collect();
    between_brackets(&findings, LIST_DEPTH)
}

pub(super) fn changed_outputs(report: &Report) -> Vec<String> {
    if let Some(condensed) = &report.condensed {
        return condensed.changed_outputs.clone();
    }
    let changed = report.outputs.iter().filter(|output| output.changed);
    changed.map(|output| output.name.clone()).collect()
}

/// The members of a file that come before its `objects`.
#[derive(Serialize)]
struct Summary<'r> {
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
}

impl<'r> Summary<'r> {
    fn of(file: &'r FileReport) -> Self {
        let report = &file.report;
        let renames = report.renames.iter();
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
        }
    }
}

/// The members of a file between its `objects` and its `findings`.
#[derive(Serialize)]
struct OtherChanges<'r> {
    changed_outputs: Vec<String>,
    edits: Vec<Edit<'r>>,
    patched: bool,
}

impl<'r> OtherChanges<'r> {
    fn of(report: &'r Report) -> Self {
        Self {
            changed_outputs: changed_outputs(report),
            edits: report.edits.iter().map(Edit::of).collect(),
            patched: report.is_patched,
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
