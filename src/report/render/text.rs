//! The text form.

use super::next_step::next_steps;
use super::outline::{self, Room};
use super::page::{BOLD, CYAN, Colors, DIM, PLAIN, Page, RED};
use super::{Printer, grouping, summary};
use crate::diagnostics::{Code, Severity};
use crate::printable::counted;
use crate::report::{FileReport, Finding, Status};

const ROOM: Room = Room {
    objects: 40,
    lines: 85,
};

pub(super) fn upgrade(files: &[FileReport], printer: &Printer) -> String {
    let mut page = Page::new(printer.colors());
    match files {
        [only] => one_state(&mut page, only, printer.colors()),
        _ => fleet(&mut page, files, printer.colors()),
    }
    let mut label = "Next: ";
    for step in next_steps(files, printer.patch.as_deref()) {
        if step.words.is_empty() || step.command.is_empty() {
            page.spans(
                0,
                &[(BOLD, label), (BOLD, &step.words), (CYAN, &step.command)],
            );
        } else {
            page.spans(0, &[(BOLD, label), (BOLD, &step.words), (BOLD, ":")]);
            page.line(2, CYAN, &step.command);
        }
        label = "Then: ";
    }
    page.text
}

fn one_state(page: &mut Page, file: &FileReport, colors: Colors) {
    let report = &file.report;
    page.line(0, BOLD, &summary::heading(file, &summary::formats(report)));
    if let Some(configuration) = summary::configuration(report) {
        page.line(0, PLAIN, &configuration);
    }
    page.gap();
    sections(page, std::slice::from_ref(file), colors);
    match report.status {
        Status::Skipped => {}
        Status::Refused | Status::NotReached => page.line(0, RED, &summary::conclusion(file)),
        _ => page.line(0, PLAIN, &summary::conclusion(file)),
    }
}

fn fleet(page: &mut Page, files: &[FileReport], colors: Colors) {
    sections(page, files, colors);
    let rows: Vec<_> = summary::by_urgency(files)
        .into_iter()
        .map(summary::row)
        .collect();
    page.table(summary::COLUMNS, &rows);
    page.gap();
    page.line(0, PLAIN, &summary::totals(files));
    for line in summary::fleet_files(files) {
        page.line(0, PLAIN, &line);
    }
    // A state that has been upgraded has nothing more to report, but its backup has.
    let hint = if files.iter().any(|file| file.backup.is_some()) {
        "For every change and finding of one state, upgrade its backup with --dry-run."
    } else {
        "--format diff lists every change and finding of each state."
    };
    page.line(0, DIM, hint);
}

fn sections(page: &mut Page, files: &[FileReport], colors: Colors) {
    for section in outline::sections(files, &ROOM, colors) {
        page.line(0, BOLD, &format!("{}:", section.title));
        for entry in section.entries {
            page.text.push_str(&entry.text);
        }
        page.gap();
    }
}

/// These findings of one state, the gravest first.
pub(super) fn findings(findings: &[Finding], colors: Colors) -> String {
    outline::all_of(&grouping::findings(findings, usize::MAX), colors)
}

pub(super) fn validation(files: &[FileReport], colors: Colors) -> String {
    let mut page = Page::new(colors);
    for file in files {
        let report = &file.report;
        let heading = summary::heading(file, &report.format.unwrap_or_default().to_string());
        let verdict = match report.count(Severity::Error) {
            _ if report.format.is_none() => String::new(),
            0 => ", no damage".to_owned(),
            errors => format!(", damage in {}", counted(errors, "place")),
        };
        page.spans(0, &[(BOLD, &heading), (PLAIN, &verdict)]);
        if !report.findings.is_empty() {
            page.gap();
            page.text.push_str(&findings(&report.findings, colors));
            page.gap();
        }
    }
    page.text
}

pub(super) fn errors(file: &FileReport, colors: Colors) -> String {
    let mut page = Page::new(colors);
    let mut error = |message: &str| {
        page.spans(
            0,
            &[
                (RED.bold(), "error: "),
                (BOLD, &file.path),
                (PLAIN, ": "),
                (PLAIN, message),
            ],
        );
    };
    let mut decisions = Vec::new();
    for finding in &file.report.findings {
        match finding.code {
            _ if finding.severity != Severity::Error => {}
            Code::Unreadable | Code::NotWritten | Code::NotReached | Code::LockNotReleased => {
                error(&finding.message);
            }
            _ => decisions.push(finding.clone()),
        }
    }
    if !decisions.is_empty() {
        error("nothing was written, because these need a decision:");
        page.text.push_str(&findings(&decisions, colors));
    }
    page.text
}
