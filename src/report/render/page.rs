//! Lines of text for a terminal. Whatever goes in is made printable first.

use anstyle::{AnsiColor, Style};

use crate::printable::printable;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();

const WIDTH: usize = 100;

/// Whether styles are written as ANSI colours.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Colors {
    On,
    Off,
}

impl From<bool> for Colors {
    fn from(color: bool) -> Self {
        if color { Self::On } else { Self::Off }
    }
}

pub(crate) struct Page {
    pub text: String,
    colors: Colors,
}

impl Page {
    pub fn new(colors: Colors) -> Self {
        Self {
            text: String::new(),
            colors,
        }
    }

    /// A line in one style.
    pub fn line(&mut self, indent: usize, style: Style, text: &str) {
        self.spans(indent, &[(style, text)]);
    }

    /// A line in several styles.
    pub fn spans(&mut self, indent: usize, spans: &[(Style, &str)]) {
        self.text.extend(std::iter::repeat_n(' ', indent));
        for (style, text) in spans {
            let text = printable(text);
            if self.colors == Colors::On && !text.is_empty() {
                self.text.push_str(&format!("{style}{text}{style:#}"));
            } else {
                self.text.push_str(&text);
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

    /// Sentences, on as many lines as they need.
    pub fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        self.fill(indent, style, text.split(' '));
    }

    /// Items with commas between them, on as many lines as they need.
    pub fn list(&mut self, indent: usize, style: Style, items: &[String]) {
        let Some((last, others)) = items.split_last() else {
            return;
        };
        let with_commas = others.iter().map(|item| format!("{item},"));
        self.fill(indent, style, with_commas.chain([last.clone()]));
    }

    /// Fills lines with words, none of which is broken.
    fn fill<S: AsRef<str>>(&mut self, indent: usize, style: Style, words: impl Iterator<Item = S>) {
        let mut line = String::new();
        for word in words {
            let word = word.as_ref();
            if !line.is_empty() && indent + line.len() + word.len() > WIDTH {
                self.line(indent, style, line.trim_end());
                line.clear();
            }
            line.push_str(word);
            line.push(' ');
        }
        if !line.is_empty() {
            self.line(indent, style, line.trim_end());
        }
    }

    /// Rows with aligned columns, under a heading.
    pub fn table<const N: usize>(&mut self, heading: [&str; N], rows: &[[String; N]]) {
        let mut widths = heading.map(str::len);
        for row in rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = (*width).max(printable(cell).chars().count());
            }
        }
        self.row(BOLD, &heading.map(str::to_owned), &widths);
        for row in rows {
            self.row(PLAIN, row, &widths);
        }
    }

    fn row(&mut self, style: Style, cells: &[String], widths: &[usize]) {
        let mut line = String::new();
        for (cell, width) in cells.iter().zip(widths) {
            let cell = printable(cell);
            line.push_str(&cell);
            line.push_str(&" ".repeat(width + 2 - cell.chars().count()));
        }
        self.line(0, style, line.trim_end());
    }
}
