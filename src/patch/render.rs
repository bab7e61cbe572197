//! Turns an edited block back into text. What no edit touched comes out as the file has it.

use std::collections::BTreeMap;
use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::Expression;

use super::Splice;
use crate::config::literal::{assignments, literal};
use crate::config::{Body, Change, Content, Expr, Item, Place, SourceFile};
use crate::state::Quoted;

pub(super) struct Renderer<'r> {
    file: &'r SourceFile,
    splices: Option<&'r BTreeMap<usize, Splice>>,
    line_ending: &'static str,
    /// One level of indentation.
    unit: &'static str,
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn without_leading_blank_lines(text: &str) -> &str {
    let blank = text.split_inclusive('\n').take_while(|line| is_blank(line));
    &text[blank.map(str::len).sum()..]
}

fn is_one_argument(lines: &str) -> bool {
    !lines.contains('\n') && lines.contains(" = ")
}

/// An item's span and its whole lines, unless it is new or shares a line with its block.
fn in_own_lines(item: &Item) -> Option<(&Range<usize>, &Range<usize>)> {
    let place = item.place.as_ref()?;
    Some((&place.span, place.lines.as_ref()?))
}

/// The lines of a body so far.
struct Lines {
    text: String,
    line_ending: &'static str,
    /// Whether a blank line must come before the next.
    owes_blank: bool,
    /// Whether the first items are gone, so that the blank lines after them must go too.
    starts_late: bool,
}

impl Lines {
    fn push(&mut self, lines: &str) {
        let content = without_leading_blank_lines(lines);
        if self.text.is_empty() && self.starts_late {
            self.text.push_str(content);
        } else {
            if self.owes_blank && !self.text.is_empty() && content.len() == lines.len() {
                self.text.push_str(self.line_ending);
            }
            self.text.push_str(lines);
        }
        self.owes_blank = false;
    }

    fn push_paragraph(&mut self, lines: &str) {
        self.owes_blank = true;
        self.push(lines);
        self.owes_blank = true;
    }
}

impl<'r> Renderer<'r> {
    pub fn new(file: &'r SourceFile, splices: Option<&'r BTreeMap<usize, Splice>>) -> Self {
        Self {
            file,
            splices,
            line_ending: file.line_ending(),
            unit: if file.text.contains("\n\t") {
                "\t"
            } else {
                "  "
            },
        }
    }

    /// The whole lines of a top-level block, and of the new blocks that follow it.
    pub fn top_level(&self, block: &Item, following: &[String]) -> String {
        let mut text = match block.change {
            Change::Removed => self.remains(block, ""),
            _ => self.item(block, ""),
        };
        for lines in following {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push_str(self.line_ending);
            }
            text.push_str(self.line_ending);
            text.push_str(&self.new_lines(lines, ""));
        }
        text
    }

    /// A part of the file, with the splices in it.
    fn source(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        let mut at = range.start;
        let splices = self.splices.iter();
        for (start, splice) in splices.flat_map(|splices| splices.range(range.clone())) {
            text.extend([self.file.slice(at..*start), &splice.text]);
            at = splice.end;
        }
        text + self.file.slice(at..range.end)
    }

    /// Lines of our own, in the file's indentation and line endings.
    fn new_lines(&self, lines: &str, indent: &str) -> String {
        let mut text = String::new();
        for line in lines.lines() {
            let words = line.trim_start();
            if !words.is_empty() {
                let levels = (line.len() - words.len()) / 2;
                text.extend([indent, &self.unit.repeat(levels), words]);
            }
            text.push_str(self.line_ending);
        }
        text
    }

    /// The comments and blank lines before an item.
    fn above(&self, item: &Item) -> &str {
        let Some((span, lines)) = in_own_lines(item) else {
            return "";
        };
        self.file
            .slice(lines.start..self.file.line_start(span.start))
    }

    fn comments_above(&self, item: &Item) -> &str {
        let above = self.above(item);
        if is_blank(above) { "" } else { above }
    }

    /// The comment after an item on its last line, with the space before it.
    fn comment_after(&self, item: &Item) -> &str {
        let Some((span, lines)) = in_own_lines(item) else {
            return "";
        };
        self.file.slice(span.end..lines.end).trim_end()
    }

    /// What stays of an item that is removed: the comments around it, as whole lines.
    fn remains(&self, item: &Item, indent: &str) -> String {
        match self.comment_after(item).trim_start() {
            "" => self.comments_above(item).to_owned(),
            comment => [self.above(item), indent, comment, self.line_ending].concat(),
        }
    }

    /// An item's whole lines. It takes `indent` unless it stays in lines of its own.
    fn item(&self, item: &Item, indent: &str) -> String {
        let Some((span, lines)) = in_own_lines(item) else {
            return [indent, &self.bare_item(item, indent), self.line_ending].concat();
        };
        let own_indent = self.file.indent_at(span.start);
        let middle = match &item.change {
            Change::Replaced(new) => self.new_lines(new, own_indent).trim().to_owned(),
            _ => self.bare_item(item, own_indent),
        };
        let text = [
            self.file.slice(lines.start..span.start),
            &middle,
            self.file.slice(span.end..lines.end),
        ]
        .concat();
        if item.change == Change::Arrived {
            reindent(without_leading_blank_lines(&text), own_indent, indent)
        } else {
            text
        }
    }

    /// An item from its name to its last character.
    fn bare_item(&self, item: &Item, indent: &str) -> String {
        if let Change::Replaced(new) = &item.change {
            return self.new_lines(new, indent).trim().to_owned();
        }
        let mut text = item.name.clone();
        match &item.place {
            Some(place) if item.change != Change::Relabelled => {
                text.push_str(self.file.slice(place.name_end..place.labels_end));
            }
            _ => text.extend(
                item.labels
                    .iter()
                    .map(|label| format!(" {}", Quoted(label))),
            ),
        }
        match &item.content {
            Content::Value(value) => {
                let equals = item
                    .place
                    .as_ref()
                    .and_then(|place| Some(place.name_end..place.inside.as_ref()?.start));
                text.push_str(equals.map_or(" = ", |equals| self.file.slice(equals)));
                text.push_str(&self.value(value, indent));
            }
            Content::Body(body) if item.change == Change::AsList => {
                text.push_str(&self.list(body, indent))
            }
            Content::Body(body) => {
                let braces = self.braces(body, item.place.as_ref(), indent);
                if item.change == Change::AsObject {
                    text.extend([" = ", braces.trim_start()]);
                } else {
                    text.push_str(&braces);
                }
            }
        }
        text
    }

    /// Blocks as the objects of a list, each with the comments above it.
    fn list(&self, blocks: &Body, indent: &str) -> String {
        let mut text = [" = [", self.line_ending].concat();
        for block in &blocks.items {
            let (Content::Body(body), Some(place)) = (&block.content, &block.place) else {
                continue;
            };
            let own_indent = self.file.indent_at(place.span.start);
            let comments = without_leading_blank_lines(self.comments_above(block));
            let braces = self.braces(body, Some(place), own_indent);
            let lines = [
                comments,
                own_indent,
                braces.trim_start(),
                ",",
                self.comment_after(block),
                self.line_ending,
            ]
            .concat();
            text.push_str(&reindent(&lines, own_indent, &[indent, self.unit].concat()));
        }
        text + indent + "]"
    }

    /// An expression of the file, for an argument that has this indentation.
    fn expression(&self, expression: &Expression, indent: &str) -> String {
        let span = expression.span().unwrap_or_default();
        let text = self.source(span.clone());
        if !text.contains('\n') {
            return text;
        }
        let own_indent = self.file.indent_at(span.start);
        if own_indent == indent {
            return text;
        }
        let moved = reindent(&[own_indent, &text].concat(), own_indent, indent);
        moved.trim_prefix(indent).to_owned()
    }

    fn value(&self, value: &Expr, indent: &str) -> String {
        match value {
            Expr::Source(expression) => self.expression(expression, indent),
            Expr::Wrapped {
                before,
                inner,
                after,
            } => [before, &*self.expression(inner, indent), after].concat(),
            Expr::Literal(value) => literal(value),
            Expr::Text(lines) => self.new_lines(lines, indent).trim().to_owned(),
        }
    }

    /// A block from the end of its labels to its closing brace.
    fn braces(&self, body: &Body, place: Option<&Place>, indent: &str) -> String {
        if let Some(place) = place {
            if let Some(inside) = &place.inside {
                let opening = self.file.slice(place.labels_end..inside.start);
                let closing = self.file.slice(inside.end..place.span.end);
                return [opening, &self.body(body, indent), closing].concat();
            }
            if let Some(text) = self.one_line(body, place, indent) {
                return text;
            }
        }
        match self.body(body, indent) {
            lines if lines.is_empty() => " {}".to_owned(),
            lines => [" {", self.line_ending, &lines, indent, "}"].concat(),
        }
    }

    /// A block of one line stays so if it has neither gained nor lost an item.
    fn one_line(&self, body: &Body, block: &Place, indent: &str) -> Option<String> {
        match &body.items[..] {
            _ if !body.added.is_empty() => None,
            [] => Some(self.source(block.labels_end..block.span.end)),
            [only] if matches!(only.change, Change::None | Change::Stuck) => {
                let inner = &only.place.as_ref()?.span;
                let opening = self.file.slice(block.labels_end..inner.start);
                let closing = self.file.slice(inner.end..block.span.end);
                Some([opening, &self.bare_item(only, indent), closing].concat())
            }
            _ => None,
        }
    }

    fn inner_indent(&self, body: &Body, outer: &str) -> String {
        let resident = body
            .items
            .iter()
            .filter(|item| item.change != Change::Arrived);
        let mut places = resident.filter_map(|item| item.place.as_ref());
        match places.find(|place| place.lines.is_some()) {
            Some(place) => self.file.indent_at(place.span.start).to_owned(),
            None => [outer, self.unit].concat(),
        }
    }

    /// New arguments get a paragraph of their own, so that no other line has to be realigned.
    fn body(&self, body: &Body, outer_indent: &str) -> String {
        let indent = self.inner_indent(body, outer_indent);
        let mut lines = Lines {
            text: String::new(),
            line_ending: self.line_ending,
            owes_blank: false,
            starts_late: false,
        };
        let (arguments, blocks): (Vec<_>, Vec<_>) =
            body.added.iter().partition(|new| is_one_argument(new));
        let arguments = arguments.iter().filter_map(|line| line.split_once(" = "));
        let arguments: Vec<_> = arguments
            .map(|(name, value)| (name, value.to_owned()))
            .collect();

        let last_argument = body
            .items
            .iter()
            .rposition(|item| item.is_present() && !item.is_block());
        let (first, later) = body.items.split_at(last_argument.map_or(0, |at| at + 1));
        self.push_items(&mut lines, first, &indent);
        if !arguments.is_empty() {
            lines.push_paragraph(&self.new_lines(&assignments(&arguments), &indent));
        }
        self.push_items(&mut lines, later, &indent);
        for block in blocks {
            lines.push_paragraph(&self.new_lines(block, &indent));
        }
        lines.text
    }

    fn push_items(&self, lines: &mut Lines, items: &[Item], indent: &str) {
        let mut follows_arrival = false;
        for item in items {
            let has_arrived = item.change == Change::Arrived;
            let is_new = has_arrived || item.place.is_none();
            lines.owes_blank |= has_arrived && !follows_arrival;
            follows_arrival = has_arrived;
            if item.change == Change::Removed
                && let remains = self.remains(item, indent)
                && !remains.is_empty()
            {
                lines.push(&remains);
            } else if !item.is_present() {
                lines.owes_blank |= !self.above(item).is_empty();
                lines.starts_late = true;
            } else if is_new && item.is_block() {
                lines.push_paragraph(&self.item(item, indent));
            } else {
                lines.push(&self.item(item, indent));
            }
        }
    }
}

/// Changes the indentation of each line, except in a heredoc, where it is a part of the text.
fn reindent(text: &str, old: &str, new: &str) -> String {
    let mut result = String::new();
    let mut heredoc_end = None;
    for line in text.split_inclusive('\n') {
        if heredoc_end.is_some() || is_blank(line) {
            result.push_str(line);
            heredoc_end = heredoc_end.filter(|end| *end != line.trim());
            continue;
        }
        result.extend([new, line.trim_prefix(old)]);
        let marker = line
            .rsplit_once("<<")
            .map(|(_, marker)| marker.trim_end().trim_start_matches('-'));
        heredoc_end = marker.filter(|marker| crate::state::is_identifier(marker));
    }
    result
}
