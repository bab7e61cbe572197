//! The diff form: every change by object, and then the routine fill-ins, each once.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::change_lines::{self, Action, spelled, telling};
use super::page::{BOLD, CYAN, Colors, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use super::repeats::grouped;
use super::{summary, text};
use crate::diagnostics::Stage;
use crate::json::Value;
use crate::path::AttributePath;
use crate::printable::counted;
use crate::report::{
    Change, FileReport, Finding, ObjectReport, Outcome, OutputReport, Part, Report, Shown,
};
use crate::state::is_identifier;

/// A fill-in names this many types of the objects that got it.
const TYPES_NAMED: usize = 3;

pub(super) fn write(files: &[FileReport], colors: Colors, out: &mut dyn Write) -> io::Result<()> {
    for file in summary::by_urgency(files) {
        let report = &file.report;
        let mut page = Page::new(colors);
        // Tools that colour diffs pass over what comes before the file names.
        let status = report.status.as_str();
        let formats = summary::formats(report);
        page.line(
            0,
            PLAIN,
            &format!(
                "# {}: {status}, format {formats}, {}",
                file.path, report.tally
            ),
        );
        if let Some(configuration) = summary::configuration(report) {
            page.line(0, PLAIN, &format!("# {configuration}"));
        }
        page.text.push_str(&comments(&report.findings));
        let hunks = match &report.condensed {
            Some(condensed) => {
                page.text.push_str(&condensed.findings.read()?);
                condensed.objects.read()?
            }
            None => hunks(report, colors),
        };
        if report.is_patched {
            for edit in &report.edits {
                page.line(0, PLAIN, &format!("# In the patch: {edit}"));
            }
        }
        for used in &report.providers {
            page.line(0, PLAIN, &format!("# Uses {used}"));
        }
        if !hunks.is_empty() {
            page.line(0, BOLD, &format!("--- {}", file.path));
            page.line(0, BOLD, &format!("+++ {} (upgraded)", file.path));
        }
        out.write_all(page.text.as_bytes())?;
        out.write_all(hunks.as_bytes())?;
    }
    Ok(())
}

/// Findings as comment lines.
pub(super) fn comments(findings: &[Finding]) -> String {
    let text = text::findings(findings, Colors::Off);
    text.lines().map(|line| format!("#{line}\n")).collect()
}

/// All that changes in the objects and outputs of a state.
pub(super) fn hunks(report: &Report, colors: Colors) -> String {
    let mut page = Page::new(colors);
    for object in &report.objects {
        if has_real_change(object) {
            object_hunk(&mut page, object);
            if report.shows_sensitive {
                context(&mut page, object);
            }
        }
    }
    for output in report.outputs.iter().filter(|output| output.changed) {
        output_hunk(&mut page, output);
    }
    fill_ins(&mut page, &report.objects);
    page.text
}

fn has_real_change(object: &ObjectReport) -> bool {
    object.outcome == Outcome::Forgotten
        || object.previous_address.is_some()
        || object
            .steps
            .iter()
            .any(|(cause, _)| cause.stage != Stage::Fill)
}

fn heading(page: &mut Page, title: &str) {
    page.spans(0, &[(CYAN, "@@ "), (BOLD, title), (CYAN, " @@")]);
}

fn object_hunk(page: &mut Page, object: &ObjectReport) {
    heading(page, &object.label());
    if object.outcome == Outcome::Forgotten {
        page.line(
            0,
            RED,
            "-the whole object: forgotten, so the state no longer records it",
        );
    }
    if let Some(previous) = &object.previous_address {
        let previous = previous.label(object.deposed.as_deref());
        page.line(0, YELLOW, &format!("!renamed from {previous}"));
    }
    for (cause, changes) in &object.steps {
        if cause.stage == Stage::Fill {
            continue;
        }
        let remark = if changes.is_empty() {
            " (no value changes)"
        } else {
            ""
        };
        page.line(0, DIM, &format!(" # {cause}{remark}"));
        for change in telling(changes) {
            write_change(page, change);
        }
    }
}

/// Two values that are shown get a line each. Any other change is one line.
fn write_change(page: &mut Page, change: &Change) {
    if let (None, Some(Shown::Value(before))) = (&change.moved_from, &change.before)
        && let Some(Shown::Value(_)) = &change.after
    {
        page.line(0, RED, &format!("-{} = {}", change.path, spelled(before)));
        let addition = Change {
            before: None,
            ..change.clone()
        };
        return write_change(page, &addition);
    }
    let line = change_lines::line(change);
    let (style, sign) = match line.action {
        Action::Add => (GREEN, "+"),
        Action::Remove => (RED, "-"),
        Action::Change | Action::Move => (YELLOW, "!"),
    };
    page.spans(0, &[(style, sign), (style, &line.text)]);
}

/// The values that are the same before and after.
fn context(page: &mut Page, object: &ObjectReport) {
    let before: BTreeSet<_> = value_lines(&object.view.before, "").into_iter().collect();
    let mut unchanged = value_lines(&object.view.after, "");
    unchanged.retain(|line| before.contains(line));
    if !unchanged.is_empty() {
        page.line(0, DIM, " # unchanged");
    }
    for line in unchanged {
        page.line(1, PLAIN, &line);
    }
}

fn output_hunk(page: &mut Page, output: &OutputReport) {
    heading(page, &format!("output.{}", output.name));
    if let Some(description) = &output.description {
        page.line(0, YELLOW, &format!("!value: {description}"));
    }
    for line in value_lines(&output.view.before, "value") {
        page.spans(0, &[(RED, "-"), (RED, &line)]);
    }
    for line in value_lines(&output.view.after, "value") {
        page.spans(0, &[(GREEN, "+"), (GREEN, &line)]);
    }
}

/// A line for each value that may be shown.
fn value_lines(part: &Part, path: &str) -> Vec<String> {
    let mut lines = Vec::new();
    match part {
        Part::Absent | Part::Hidden | Part::Value(Value::Null) => {}
        Part::Value(value) | Part::Sensitive(value) => lines.push(format!("{path} = {value}")),
        Part::List(items) => {
            for (index, item) in items.iter().enumerate() {
                lines.extend(value_lines(item, &format!("{path}[{index}]")));
            }
        }
        Part::Object(members) => {
            for (name, member) in members {
                lines.extend(value_lines(member, &member_path(path, name)));
            }
        }
    }
    lines
}

fn member_path(parent: &str, name: &str) -> String {
    if !is_identifier(name) {
        format!("{parent}[{}]", Value::string(name))
    } else if parent.is_empty() {
        name.to_owned()
    } else {
        format!("{parent}.{name}")
    }
}

/// Each fill-in once, with the objects that got it, the commonest first.
fn fill_ins(page: &mut Page, objects: &[ObjectReport]) {
    let mut fills = Vec::new();
    for object in objects {
        for (cause, changes) in &object.steps {
            if cause.stage == Stage::Fill {
                fills.extend(changes.iter().map(|change| (fill_line(change), object)));
            }
        }
    }
    if fills.is_empty() {
        return;
    }
    let title = counted(fills.len(), "routine fill-in");
    heading(
        page,
        &format!("{title}: values that today's provider expects, where the state had none"),
    );

    // Fill-ins that go to the very same objects are listed under one line that names those.
    let mut by_objects = Vec::new();
    for (line, mut objects) in grouped(fills) {
        objects.dedup_by(|next, first| std::ptr::eq(*next, *first));
        by_objects.push((Receivers::of(&objects), line));
    }
    let mut groups = grouped(by_objects);
    groups.sort_by_key(|(receivers, _)| std::cmp::Reverse(receivers.count));
    for (receivers, lines) in groups {
        page.line(0, DIM, &format!(" # {}", receivers.words));
        for line in lines {
            page.spans(0, &[(GREEN, "+"), (GREEN, &line)]);
        }
    }
}

/// The line for a fill-in, which is the same for each element of a list of blocks.
fn fill_line(change: &Change) -> String {
    let path = AttributePath::from(&*change.path)
        .without_indexes()
        .into_string();
    change_lines::line(&Change {
        path,
        before: None,
        ..change.clone()
    })
    .text
}

/// The objects that got a fill-in.
#[derive(PartialEq, Eq, Hash)]
struct Receivers {
    count: usize,
    words: String,
}

impl Receivers {
    fn of(objects: &[&ObjectReport]) -> Self {
        let count = objects.len();
        if let [only] = objects {
            return Self {
                count,
                words: only.label(),
            };
        }
        let types: BTreeSet<_> = objects
            .iter()
            .map(|object| &*object.address.resource_type)
            .collect();
        let named: Vec<_> = types.iter().copied().take(TYPES_NAMED).collect();
        let mut words = format!("{count} objects of {}", named.join(", "));
        if types.len() > named.len() {
            words.push_str(&format!(
                " and {}",
                counted(types.len() - named.len(), "more type")
            ));
        }
        Self { count, words }
    }
}
