//! Lines up equals signs and comments as `terraform fmt` does.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, ObjectKey, ObjectValue};
use hcl_edit::structure::Attribute;
use hcl_edit::visit::{Visit, visit_attr, visit_object_item};

/// A `name = value` that starts its line, and opens no bracket that a later line closes.
struct Assignment {
    line_start: usize,
    /// The spaces before the equals sign.
    gap: Range<usize>,
    /// The end of the value, or of the comma after it.
    end: usize,
    /// The start of a comment on the same line.
    comment: Option<usize>,
    next_line: usize,
}

struct Finder<'t> {
    text: &'t str,
    assignments: Vec<Assignment>,
}

impl Finder<'_> {
    fn note(&mut self, key: Option<Range<usize>>, value: &Expression) -> Option<()> {
        let text = self.text;
        let key = key?;
        let span = value.span()?;
        let indent = text[..key.start].trim_end_matches([' ', '\t']);
        let is_first = indent.is_empty() || indent.ends_with('\n');
        let is_heredoc = matches!(value, Expression::HeredocTemplate(_));
        let equals = text.len() - text[key.end..].trim_start_matches(' ').len();
        if !is_first
            || !text[equals..].starts_with('=')
            || text[span.clone()].contains('\n') && !is_heredoc
        {
            return None;
        }
        let end = span.end + usize::from(text[span.end..].starts_with(','));
        let rest = text[end..].trim_start_matches(' ');
        self.assignments.push(Assignment {
            line_start: indent.len(),
            gap: key.end..equals,
            end,
            comment: (rest.starts_with('#') || rest.starts_with("//"))
                .then_some(text.len() - rest.len()),
            next_line: text[end..].find('\n').map_or(text.len(), |at| end + at + 1),
        });
        Some(())
    }
}

impl Visit for Finder<'_> {
    fn visit_attr(&mut self, attribute: &Attribute) {
        self.note(attribute.key.span(), &attribute.value);
        visit_attr(self, attribute);
    }

    fn visit_object_item(&mut self, key: &ObjectKey, value: &ObjectValue) {
        self.note(key.span(), value.expr());
        visit_object_item(self, key, value);
    }
}

/// The text with each run of assignments lined up. There is none if it does not parse.
pub(super) fn aligned(text: &str) -> Option<String> {
    let mut finder = Finder {
        text,
        assignments: Vec::new(),
    };
    finder.visit_body(&hcl_edit::parser::parse_body(text).ok()?);
    let width = |range: Range<usize>| text[range].chars().count();

    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    let are_adjacent = |first: &Assignment, next: &Assignment| first.next_line == next.line_start;
    for run in finder.assignments.chunk_by(are_adjacent) {
        let name_width = |line: &Assignment| width(line.line_start..line.gap.start);
        let value_width = |line: &Assignment| width(line.gap.end..line.end);
        let widest_name = run.iter().map(name_width).max()?;
        for lines in run.chunk_by(|a, b| a.comment.is_some() == b.comment.is_some()) {
            let widest_value = lines.iter().map(value_width).max()?;
            for line in lines {
                result.push_str(text.get(copied..line.gap.start)?);
                result.push_str(&" ".repeat(widest_name - name_width(line) + 1));
                copied = line.gap.end;
                if let Some(comment) = line.comment {
                    result.push_str(&text[copied..line.end]);
                    result.push_str(&" ".repeat(widest_value - value_width(line) + 1));
                    copied = comment;
                }
            }
        }
    }
    Some(result + &text[copied..])
}
