//! The unified diff of one file, in the form that both `git apply` and `patch -p1` take.
//!
//! A line that may hold a secret is shown only if it changes, or directly follows a change: `git
//! apply` takes a hunk with no line after it to be at the end of the file.

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::config::SourceFile;

const CONTEXT: usize = 3;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// New text for the lines of one top-level block.
pub(super) struct NewBlock {
    /// By offsets.
    pub old: Range<usize>,
    pub text: String,
    /// The block's type and labels, for the heads of hunks.
    pub heading: String,
    /// The offsets of the arguments that may hold a secret.
    pub secrets: Vec<Range<usize>>,
}

/// Some lines in the place of others.
struct Replacement<'d> {
    old: Range<usize>,
    new: Vec<&'d str>,
    heading: &'d str,
}

fn lines_of(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// A path as a diff spells it. Both tools read C's escapes between quotes.
fn path(side: &str, name: &str) -> String {
    let is_odd = |byte: u8| byte.is_ascii_control() || b"\"\\".contains(&byte);
    if !name.bytes().any(is_odd) {
        let end = if name.contains(' ') { "\t" } else { "" };
        return format!("{side}/{name}{end}");
    }
    let mut quoted = format!("\"{side}/");
    for byte in name.bytes() {
        if is_odd(byte) || !byte.is_ascii() {
            let _ = write!(quoted, "\\{byte:03o}");
        } else {
            quoted.push(char::from(byte));
        }
    }
    quoted + "\""
}

fn push_lines(diff: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        diff.push(sign);
        diff.push_str(line);
        if !line.ends_with('\n') {
            diff.push_str("\n\\ No newline at end of file\n");
        }
    }
}

pub(super) fn of_new_file(name: &str, text: &str) -> String {
    let lines = lines_of(text);
    let mut diff = format!(
        "--- /dev/null\n+++ {}\n@@ -0,0 +1,{} @@\n",
        path("b", name),
        lines.len()
    );
    push_lines(&mut diff, '+', &lines);
    diff
}

/// `blocks` must be in the order of the file.
pub(super) fn of_file(file: &SourceFile, mut blocks: Vec<NewBlock>) -> String {
    let mark = if file.has_byte_order_mark {
        BYTE_ORDER_MARK
    } else {
        ""
    };
    let text = [mark, &file.text].concat();
    let old = lines_of(&text);
    if let Some(first) = blocks.first_mut().filter(|first| first.old.start == 0) {
        first.text.insert_str(0, mark);
    }
    let lines_at = |range: &Range<usize>| {
        file.line_index(range.start)..file.line_index(range.end.saturating_sub(1)) + 1
    };

    // Outside the edited blocks, only the heads and ends of others are known to be harmless.
    let is_harmless = |line: &&str| !line.contains('=') && !line.starts_with([' ', '\t']);
    let mut may_show: Vec<_> = old.iter().map(is_harmless).collect();
    let mut replacements = Vec::new();
    for block in &blocks {
        let lines = lines_at(&block.old);
        may_show[lines.clone()].fill(true);
        for secret in &block.secrets {
            may_show[lines_at(secret)].fill(false);
        }
        let new = lines_of(&block.text);
        for operation in capture_diff_slices(Algorithm::Patience, &old[lines.clone()], &new) {
            let changed = operation.old_range();
            if operation.tag() != DiffTag::Equal {
                replacements.push(Replacement {
                    old: lines.start + changed.start..lines.start + changed.end,
                    new: new[operation.new_range()].to_vec(),
                    heading: &block.heading,
                });
            }
        }
    }
    if replacements.is_empty() {
        return String::new();
    }
    let hunks = Hunks {
        old: &old,
        may_show: &may_show,
    };
    format!(
        "--- {}\n+++ {}\n{}",
        path("a", &file.name),
        path("b", &file.name),
        hunks.write(&replacements)
    )
}

struct Hunks<'h> {
    old: &'h [&'h str],
    may_show: &'h [bool],
}

impl Hunks<'_> {
    fn context_before(&self, line: usize) -> usize {
        let before = self.may_show[..line].iter().rev().take(CONTEXT);
        before.take_while(|may_show| **may_show).count()
    }

    fn context_after(&self, line: usize) -> usize {
        let after = self.may_show[line..].iter().take(CONTEXT).enumerate();
        after
            .take_while(|(at, may_show)| *at == 0 || **may_show)
            .count()
    }

    fn write(&self, replacements: &[Replacement]) -> String {
        let touch = |a: &Replacement, b: &Replacement| {
            a.old.end + self.context_after(a.old.end) + self.context_before(b.old.start)
                >= b.old.start
        };
        let mut diff = String::new();
        let mut new_lines_before = 0;
        let mut old_lines_before = 0;
        for hunk in replacements.chunk_by(touch) {
            let lines = self.extent(hunk);
            let added: usize = hunk.iter().map(|replacement| replacement.new.len()).sum();
            let removed: usize = hunk.iter().map(|replacement| replacement.old.len()).sum();
            let new_start = new_lines_before + lines.start - old_lines_before;
            let new = new_start..new_start + lines.len() + added - removed;
            let _ = writeln!(
                diff,
                "@@ -{} +{} @@ {}",
                numbers(&lines),
                numbers(&new),
                hunk[0].heading
            );
            let mut at = lines.start;
            for replacement in hunk {
                push_lines(&mut diff, ' ', &self.old[at..replacement.old.start]);
                push_lines(&mut diff, '-', &self.old[replacement.old.clone()]);
                push_lines(&mut diff, '+', &replacement.new);
                at = replacement.old.end;
            }
            push_lines(&mut diff, ' ', &self.old[at..lines.end]);
            old_lines_before = lines.end;
            new_lines_before = new.end;
        }
        diff
    }

    /// The old lines of a hunk. `patch` takes one with less context after than before to be at the end.
    fn extent(&self, hunk: &[Replacement]) -> Range<usize> {
        let start = hunk[0].old.start;
        let end = hunk[hunk.len() - 1].old.end;
        let after = self.context_after(end);
        let is_at_end = end + after == self.old.len();
        let most_before = if is_at_end { CONTEXT } else { after };
        start - self.context_before(start).min(most_before)..end + after
    }
}

/// An empty range is given by the line before it.
fn numbers(lines: &Range<usize>) -> String {
    format!(
        "{},{}",
        lines.start + usize::from(!lines.is_empty()),
        lines.len()
    )
}
