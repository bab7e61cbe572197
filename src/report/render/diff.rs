//! The diff form: each object as one line for each value, before and after.

use similar::{Algorithm, ChangeTag};

use super::text::{BOLD, CYAN, GREEN, PLAIN, Page, RED};
use super::{grouping, text};
use crate::json::Value;
use crate::report::{FileReport, Outcome, Part, View};
use crate::state::is_identifier;

const CONTEXT: usize = 3;

/// A line for each value. Two masked values are never known to be equal, so each says its side.
fn lines(part: &Part, path: &str, side: &str, out: &mut Vec<String>) {
    match part {
        Part::Absent | Part::Value(Value::Null) => {}
        Part::Hidden => out.push(format!("{path} = ({side} value, hidden)")),
        Part::Value(value) | Part::Sensitive(value) => out.push(format!("{path} = {value}")),
        Part::List(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, item)| lines(item, &format!("{path}[{at}]"), side, out)),
        Part::Object(members) => {
            for (name, member) in members {
                let path = if is_identifier(name) {
                    format!("{path}.{name}")
                } else {
                    format!("{path}[{}]", Value::string(&**name))
                };
                lines(member, &path, side, out);
            }
        }
    }
}

/// Where the next hunk starts, in the text that all lines of each side would make.
struct Hunks<'p> {
    page: &'p mut Page,
    position: [usize; 2],
}

impl Hunks<'_> {
    fn push(&mut self, heading: &str, sides: [Vec<String>; 2]) {
        let [before, after] = &sides;
        // The lines are in path order and unique, which is the best case for this algorithm.
        let operations = similar::capture_diff_slices(Algorithm::Patience, before, after);
        for hunk in similar::group_diff_ops(operations, CONTEXT) {
            let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else {
                continue;
            };
            let range = |side: usize, start: usize, end: usize| {
                format!(
                    "{},{}",
                    self.position[side] + start + usize::from(end > start),
                    end - start
                )
            };
            let (old, new) = (
                range(0, first.old_range().start, last.old_range().end),
                range(1, first.new_range().start, last.new_range().end),
            );
            self.page.line(
                0,
                &[(CYAN, &format!("@@ -{old} +{new} @@ ")), (BOLD, heading)],
            );
            for change in hunk
                .iter()
                .flat_map(|operation| operation.iter_changes(before, after))
            {
                let (style, sign) = match change.tag() {
                    ChangeTag::Equal => (PLAIN, " "),
                    ChangeTag::Delete => (RED, "-"),
                    ChangeTag::Insert => (GREEN, "+"),
                };
                self.page
                    .line(0, &[(style, sign), (style, change.value_ref())]);
            }
        }
        self.position = [
            self.position[0] + before.len(),
            self.position[1] + after.len(),
        ];
    }
}

fn sides(view: &View, path: &str) -> [Vec<String>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    lines(&view.before, path, "old", &mut sides[0]);
    lines(&view.after, path, "new", &mut sides[1]);
    sides
}

pub(super) fn render(files: &[FileReport], color: bool) -> String {
    let mut page = Page::new(color);
    for FileReport { path, report, .. } in files {
        // Tools that read diffs pass over what comes before the file names.
        page.line(
            0,
            &[(
                PLAIN,
                &format!(
                    "# {path}: {}, format {}, {}",
                    report.status.as_str(),
                    text::formats(report),
                    report.tally
                ),
            )],
        );
        let mut findings = Page::new(false);
        grouping::findings(report)
            .iter()
            .for_each(|group| findings.findings(group));
        findings
            .text
            .lines()
            .for_each(|line| page.line(0, &[(PLAIN, "#"), (PLAIN, line)]));

        let mut body = Page::new(color);
        let mut hunks = Hunks {
            page: &mut body,
            position: [0, 0],
        };
        for object in &report.objects {
            let label = object.label();
            let mut sides = sides(&object.view, &label);
            let previous = object
                .previous_address
                .as_ref()
                .map(|address| address.label(object.deposed.as_deref()));
            if object.versions.0 != object.versions.1 {
                sides[0].insert(0, format!("{label} (schema version {})", object.versions.0));
                sides[1].insert(0, format!("{label} (schema version {})", object.versions.1));
            }
            if object.outcome == Outcome::Forgotten || previous.is_some() {
                sides[0].insert(0, previous.unwrap_or_else(|| label.clone()));
                sides[1].splice(
                    ..0,
                    (object.outcome != Outcome::Forgotten).then(|| label.clone()),
                );
            }
            hunks.push(&label, sides);
        }
        for output in &report.outputs {
            let label = format!("output.{}", output.name);
            hunks.push(&label, sides(&output.view, &label));
        }
        if !body.text.is_empty() {
            page.line(0, &[(BOLD, &format!("--- {path}"))]);
            page.line(0, &[(BOLD, &format!("+++ {path} (upgraded)"))]);
            page.text.push_str(&body.text);
        }
    }
    page.text
}
