//! Prints the reports of a batch, in memory that does not grow with the size of all its states.

use std::io::{self, Write};
use std::sync::Arc;

use super::grouping::Grouping;
use super::page::Colors;
use super::spool::{Spool, Spooled};
use super::{ReportFormat, diff, json, markdown, plan, text};
use crate::diagnostics::Severity;
use crate::report::{FileReport, Finding};

/// Writes reports in one form.
#[derive(Debug)]
pub struct Printer {
    /// Whether the text and diff forms have ANSI colours.
    pub color: bool,
    /// The file that holds the patch, for the report to name in its next step.
    pub patch: Option<String>,
    format: ReportFormat,
    spool: Arc<Spool>,
}

/// What one form needs of a report's objects, outputs, warnings and notes.
#[derive(Debug, Default)]
pub(crate) struct Condensed {
    warnings: usize,
    notes: usize,
    /// For the text and Markdown forms.
    pub(super) grouping: Grouping,
    /// The objects, in the form's own spelling.
    pub(super) objects: Spooled,
    /// The warnings and notes, in the form's own spelling.
    pub(super) findings: Spooled,
    pub(super) changed_outputs: Vec<String>,
    pub(super) has_deep_modules: bool,
}

impl Condensed {
    pub fn count(&self, severity: Severity) -> usize {
        match severity {
            Severity::Error => 0,
            Severity::Warning => self.warnings,
            Severity::Note => self.notes,
        }
    }
}

impl Printer {
    /// A printer with no colours.
    pub fn new(format: ReportFormat) -> Self {
        Self {
            color: false,
            patch: None,
            format,
            spool: Arc::default(),
        }
    }

    pub(super) fn colors(&self) -> Colors {
        self.color.into()
    }

    /// Frees most of the memory of a report that is one of several, and that only this printer will print.
    ///
    /// Its objects, outputs, warnings and notes are summed up, or go to a temporary file.
    /// [`Report::count`](crate::Report::count) still counts them, and findings can still be added.
    pub fn condense(&self, file: &mut FileReport) {
        if file.report.condensed.is_some() {
            return;
        }
        let mut condensed = Condensed {
            warnings: file.report.count(Severity::Warning),
            notes: file.report.count(Severity::Note),
            ..Condensed::default()
        };
        let is_lesser = |finding: &mut Finding| finding.severity != Severity::Error;
        let lesser: Vec<_> = file.report.findings.extract_if(.., is_lesser).collect();
        let report = &file.report;
        match self.format {
            ReportFormat::Text | ReportFormat::Markdown => {
                condensed.grouping = Grouping::of_fleet_member(report, &lesser);
            }
            ReportFormat::Diff => {
                condensed.objects = self.spool.put(diff::hunks(report, self.colors()));
                condensed.findings = self.spool.put(diff::comments(&lesser));
            }
            ReportFormat::Json => {
                condensed.objects = self.spool.put(json::objects(&report.objects));
                condensed.findings = self.spool.put(json::findings(&lesser));
                condensed.changed_outputs = json::changed_outputs(report);
            }
            ReportFormat::Plan => {
                condensed.objects = self.spool.put(plan::line(file));
                condensed.has_deep_modules = plan::has_deep_modules(report);
            }
        }
        let report = &mut file.report;
        report.objects = Vec::new();
        report.outputs = Vec::new();
        report.findings.shrink_to_fit();
        report.condensed = Some(Arc::new(condensed));
    }

    /// Writes the report on these states.
    pub fn write(&self, files: &[FileReport], out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            ReportFormat::Text => out.write_all(text::upgrade(files, self).as_bytes()),
            ReportFormat::Markdown => {
                out.write_all(markdown::render(files, self.patch.as_deref()).as_bytes())
            }
            ReportFormat::Diff => diff::write(files, self.colors(), out),
            ReportFormat::Json => json::write(files, out),
            ReportFormat::Plan => plan::write(files, out),
        }
    }

    /// Where the report meets a limit of its form: a line for each such state.
    pub fn warnings(&self, files: &[FileReport]) -> Vec<String> {
        if self.format != ReportFormat::Plan {
            return Vec::new();
        }
        let deep = files
            .iter()
            .filter(|file| plan::has_deep_modules(&file.report));
        deep.map(|file| format!("{}: {}", file.path, plan::depth_warning()))
            .collect()
    }
}
