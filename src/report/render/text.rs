//! The text form.

use anstyle::{AnsiColor, Style};

use super::grouping::{self, Variant};
use crate::diagnostics::Cause;
use crate::diagnostics::{Code, Severity};
use crate::printable::counted;
use crate::printable::{printable, shell_word};
use crate::report::Finding;
use crate::report::{FileReport, Report, Status};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();

const WIDTH: usize = 100;

/// Up to this many changed objects, all are listed. Past it, each step shows a few examples.
const LISTED_IN_FULL: usize = 40;
const EXAMPLES: usize = 3;

/// Lines of text. Whatever goes in is made printable first.
pub(crate) struct Page {
    pub text: String,
    color: bool,
}

impl Page {
    pub fn new(color: bool) -> Self {
        Self {
            text: String::new(),
            color,
        }
    }

    pub fn line(&mut self, indent: usize, spans: &[(Style, &str)]) {
        self.text.extend(std::iter::repeat_n(' ', indent));
        for (style, text) in spans.iter().filter(|(_, text)| !text.is_empty()) {
            match printable(text) {
                text if self.color => self.text.push_str(&format!("{style}{text}{style:#}")),
                text => self.text.push_str(&text),
            }
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// Ends a paragraph.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Fills lines with words, none of which is broken.
    pub fn wrapped<S: AsRef<str>>(
        &mut self,
        indent: usize,
        style: Style,
        words: impl IntoIterator<Item = S>,
    ) {
        let mut line = String::new();
        for word in words {
            if !line.is_empty() && indent + line.len() + word.as_ref().len() > WIDTH {
                self.line(indent, &[(style, std::mem::take(&mut line).trim_end())]);
            }
            line.extend([word.as_ref(), " "]);
        }
        if !line.is_empty() {
            self.line(indent, &[(style, line.trim_end())]);
        }
    }

    /// Rows with aligned columns, the first row as their heading.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        let width = |column: usize| {
            rows.iter()
                .map(|row| printable(&row[column]).chars().count())
                .max()
                .unwrap_or_default()
        };
        let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        for (number, row) in rows.iter().enumerate() {
            let pad = |(cell, width): (&String, &usize)| {
                format!(
                    "{}{}",
                    printable(cell),
                    " ".repeat(width + 2 - printable(cell).chars().count())
                )
            };
            let cells: String = row.iter().zip(&widths).map(pad).collect();
            self.line(
                0,
                &[(if number == 0 { BOLD } else { PLAIN }, cells.trim_end())],
            );
        }
    }

    /// Findings that differ only in their place.
    pub(super) fn findings(&mut self, group: &[&Finding]) {
        let first = group[0];
        let (sign, style) = match first.severity {
            Severity::Note => ("i ", DIM),
            Severity::Warning => ("! ", YELLOW.bold()),
            Severity::Error => ("x ", RED.bold()),
        };
        let (heading, code) = (
            place(first),
            format!("({}: {})", first.severity.as_str(), first.code.as_str()),
        );
        self.line(
            2,
            &[
                (style, sign),
                (BOLD, &heading),
                (PLAIN, if heading.is_empty() { "" } else { "  " }),
                (style, &code),
            ],
        );
        self.places(&group[1..]);
        self.wrapped(6, PLAIN, first.message.split(' '));
        if !first.flags().is_empty() {
            self.line(8, &[(CYAN, &first.command_line())]);
        }
        first
            .configuration()
            .lines()
            .for_each(|line| self.line(8, &[(CYAN, line)]));
    }

    fn places(&mut self, findings: &[&Finding]) {
        let listed = |(at, finding): (usize, &&Finding)| {
            place(finding) + if at + 1 < findings.len() { "," } else { "" }
        };
        self.wrapped(4, BOLD, findings.iter().enumerate().map(listed));
    }

    /// Further places of the findings just written.
    pub(super) fn more_places(&mut self, findings: &[&Finding]) {
        self.line(4, &[(PLAIN, "also at")]);
        self.places(findings);
    }

    /// Renames and forgotten objects, which are the user's own doing and always listed.
    pub(super) fn decisions(&mut self, report: &Report) {
        for (old, new) in &report.renames {
            self.line(
                2,
                &[(CYAN, "> "), (BOLD, old), (PLAIN, "  ->  "), (BOLD, new)],
            );
        }
        for object in grouping::forgotten(report) {
            self.line(
                2,
                &[
                    (RED, "- "),
                    (BOLD, &object.label()),
                    (PLAIN, "  (forgotten)"),
                ],
            );
        }
    }

    /// The objects that a step changed in one way, up to `most` of them, and the changes.
    pub(super) fn variant(
        &mut self,
        cause: Cause,
        (changes, objects): &Variant,
        most: usize,
        whole: bool,
    ) {
        self.line(
            2,
            &[
                (YELLOW, "~ "),
                (BOLD, &objects[0].label()),
                (PLAIN, &format!("  ({cause})")),
            ],
        );
        objects
            .iter()
            .take(most)
            .skip(1)
            .for_each(|object| self.line(4, &[(BOLD, &object.label())]));
        if objects.len() > most {
            self.line(4, &[(PLAIN, &format!("and {} more", objects.len() - most))]);
        }
        let lines = grouping::lines(changes, whole);
        let aligned = lines
            .iter()
            .filter(|line| !line.rest.is_empty())
            .map(|line| line.path.chars().count());
        let width = aligned
            .filter(|width| *width <= WIDTH / 2)
            .max()
            .unwrap_or_default();
        for line in lines {
            let style = match line.sign {
                '+' => GREEN,
                '-' => RED,
                '>' => CYAN,
                _ => YELLOW,
            };
            self.line(
                6,
                &[
                    (style, &format!("{} ", line.sign)),
                    (PLAIN, &format!("{:width$}  {}", line.path, line.rest)),
                ],
            );
        }
    }

    fn changes(&mut self, report: &Report) {
        self.decisions(report);
        let steps = grouping::steps(report);
        let count = |variants: &[Variant]| {
            variants
                .iter()
                .map(|(_, objects)| objects.len())
                .sum::<usize>()
        };
        let in_full = report.shows_sensitive
            || steps
                .iter()
                .map(|(_, variants)| count(variants))
                .sum::<usize>()
                <= LISTED_IN_FULL;
        let most = if in_full { usize::MAX } else { EXAMPLES };
        for (cause, variants) in &steps {
            let (shown, cut) = variants.split_at(variants.len().min(most));
            shown
                .iter()
                .for_each(|variant| self.variant(*cause, variant, most, report.shows_sensitive));
            if !cut.is_empty() {
                self.line(
                    2,
                    &[
                        (YELLOW, "~ "),
                        (
                            PLAIN,
                            &format!("{}  ({cause})", counted(count(cut), "more object")),
                        ),
                    ],
                );
            }
        }
        if !in_full {
            self.line(
                2,
                &[(
                    DIM,
                    "(These are examples. --format diff shows every object.)",
                )],
            );
        }
    }

    fn all_findings(&mut self, report: &Report) {
        self.gap();
        grouping::findings(report)
            .iter()
            .for_each(|group| self.findings(group));
        self.gap();
    }
}

fn place(finding: &Finding) -> String {
    match &*finding.attribute {
        "" => finding.address.clone(),
        attribute => format!("{}: {attribute}", finding.address),
    }
}

pub(super) fn formats(report: &Report) -> String {
    match report.format {
        Some(format) if format != report.to_format => format!("{format} -> {}", report.to_format),
        Some(format) => format.to_string(),
        None => "-".to_owned(),
    }
}

fn heading(file: &FileReport, formats: &str) -> String {
    match file.report.format {
        Some(_) => format!(
            "{}: format {formats}, {}",
            file.path,
            counted(file.report.instances, "instance")
        ),
        None if file.report.status == Status::Skipped => {
            format!("{}: empty, so no state", file.path)
        }
        None => format!("{}: not read", file.path),
    }
}

/// `2 errors, 1 warning`.
pub(super) fn attention(report: &Report) -> String {
    let counts = [Severity::Error, Severity::Warning]
        .map(|severity| (report.count(severity), severity.as_str()));
    counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(*count, noun))
        .collect::<Vec<_>>()
        .join(", ")
}

fn summary(file: &FileReport) -> String {
    let report = &file.report;
    let mut sentences = Vec::new();
    sentences.extend(report.format.map(|_| format!("{}.", report.tally)));
    sentences.extend(
        Some(attention(report))
            .filter(|text| !text.is_empty())
            .map(|text| format!("{text}.")),
    );
    sentences.extend(match report.status {
        Status::Pending => Some("Nothing was written.".to_owned()),
        Status::Refused => Some("Refused: nothing was written.".to_owned()),
        Status::Current if file.written_to.is_none() => Some("Nothing to change.".to_owned()),
        _ => None,
    });
    sentences.extend(
        file.written_to
            .as_ref()
            .map(|path| format!("Written to: {path}")),
    );
    sentences.extend(file.backup.as_ref().map(|path| format!("Backup: {path}")));
    sentences.join(" ")
}

/// One row for each file, under a heading.
pub(super) fn inventory(files: &[FileReport]) -> Vec<Vec<String>> {
    let row = |FileReport { path, report, .. }: &FileReport| {
        let or_dash = |text: String| {
            if text.is_empty() {
                "-".to_owned()
            } else {
                text
            }
        };
        let instances = report
            .format
            .map(|_| report.instances.to_string())
            .unwrap_or_default();
        [
            path.clone(),
            formats(report),
            report.terraform_version.clone(),
            instances,
            report.status.as_str().into(),
            attention(report),
        ]
        .map(or_dash)
        .into()
    };
    std::iter::once(
        [
            "State",
            "Format",
            "Terraform",
            "Instances",
            "Result",
            "Findings",
        ]
        .map(String::from)
        .into(),
    )
    .chain(files.iter().map(row))
    .collect()
}

/// `3 states: 2 upgraded, 1 refused.`
pub(super) fn totals(files: &[FileReport]) -> String {
    let by_status = grouping::grouped(files.iter().map(|file| (file.report.status.as_str(), ())));
    let parts: Vec<_> = by_status
        .iter()
        .map(|(status, files)| format!("{} {status}", files.len()))
        .collect();
    format!("{}: {}.", counted(files.len(), "state"), parts.join(", "))
}

pub(super) fn next_step(files: &[FileReport]) -> Option<String> {
    let with = |status| files.iter().find(|file| file.report.status == status);
    if with(Status::Refused).is_some() {
        return Some(
            "Next: settle each error, with the flag that it gives if it has one, and run again."
                .into(),
        );
    }
    if with(Status::Pending).is_some() {
        return Some("Next: run the same command without --dry-run or --check.".into());
    }
    let upgraded = with(Status::Upgraded)?;
    if upgraded.report.to_format == 3 {
        return Some(
            "Next: run `terraform plan` with Terraform 0.11 and the handover releases of its providers.".into(),
        );
    }
    let state = upgraded.written_to.as_ref().unwrap_or(&upgraded.path);
    let state = if files.len() > 1 || state == "-" || state.contains("://") {
        "STATE".to_owned()
    } else {
        shell_word(state)
    };
    Some(format!(
        "Next: terraform init && terraform plan -out=plan && terraform show -json plan | statemig verify-plan - --state {state}"
    ))
}

pub(super) fn upgrade(files: &[FileReport], color: bool) -> String {
    let mut page = Page::new(color);
    for file in files {
        let report = &file.report;
        let is_quiet = matches!(report.status, Status::Current | Status::Skipped)
            && report.findings.is_empty();
        if files.len() > 1 && is_quiet {
            continue;
        }
        page.line(0, &[(BOLD, &heading(file, &formats(report)))]);
        page.gap();
        page.changes(report);
        page.all_findings(report);
        if report.status != Status::Skipped {
            page.line(
                0,
                &[(
                    if report.status == Status::Refused {
                        RED
                    } else {
                        PLAIN
                    },
                    &summary(file),
                )],
            );
        }
        if files.len() > 1 {
            page.gap();
        }
    }
    if files.len() > 1 {
        page.table(&inventory(files));
        page.gap();
        page.line(0, &[(PLAIN, &totals(files))]);
    }
    next_step(files)
        .iter()
        .for_each(|next| page.line(0, &[(BOLD, next)]));
    page.text
}

pub(super) fn validation(files: &[FileReport], color: bool) -> String {
    let mut page = Page::new(color);
    for file in files {
        let report = &file.report;
        let heading = heading(file, &report.format.unwrap_or_default().to_string());
        let verdict = match report.count(Severity::Error) {
            _ if report.format.is_none() => String::new(),
            0 => ", no damage".to_owned(),
            errors => format!(", damage in {}", counted(errors, "place")),
        };
        page.line(0, &[(BOLD, &heading), (PLAIN, &verdict)]);
        if !report.findings.is_empty() {
            page.all_findings(report);
        }
    }
    page.text
}

pub(super) fn errors(file: &FileReport, color: bool) -> String {
    let mut page = Page::new(color);
    let groups = grouping::findings(&file.report);
    let (plain, decisions): (Vec<_>, Vec<_>) = groups
        .iter()
        .filter(|group| group[0].severity == Severity::Error)
        .partition(|group| matches!(group[0].code, Code::Unreadable | Code::NotWritten));
    let mut error = |message: &str| {
        page.line(
            0,
            &[
                (RED.bold(), "error: "),
                (BOLD, &file.path),
                (PLAIN, ": "),
                (PLAIN, message),
            ],
        )
    };
    plain.iter().for_each(|group| error(&group[0].message));
    if !decisions.is_empty() {
        error("nothing was written, because these need a decision:");
        decisions.iter().for_each(|group| page.findings(group));
    }
    page.text
}
