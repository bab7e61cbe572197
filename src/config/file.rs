//! The text of one file of a configuration.

use std::ops::Range;
use std::sync::OnceLock;

use crate::diagnostics::Position;

/// Why a patch cannot edit a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Json,
    Override,
    Utf16,
    Link,
    OutsideWorkingFolder,
    Installed,
}

impl Obstacle {
    /// Follows "because".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Json => "the file is JSON",
            Self::Override => "an override file takes part",
            Self::Utf16 => "the file is UTF-16, which Terraform does not read",
            Self::Link => "the file is a link, which other modules may share",
            Self::OutsideWorkingFolder => {
                "the file is outside the working folder; run statemig from a folder that holds it"
            }
            Self::Installed => {
                "the module is an installed copy; change it at its source, or take a newer version"
            }
        }
    }
}

/// It has no `Debug`, because a configuration can hold secrets.
pub(crate) struct SourceFile {
    /// Its path, from the working folder if it lies under that.
    pub name: String,
    /// Without a byte-order mark.
    pub text: String,
    pub has_byte_order_mark: bool,
    pub obstacle: Option<Obstacle>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// The file with these bytes, if they are text.
    pub fn decode(name: String, bytes: &[u8], obstacle: Option<Obstacle>) -> Option<Self> {
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return None;
        }
        let is_utf16 = encoding != encoding_rs::UTF_8;
        Some(Self {
            name,
            has_byte_order_mark: text.len() != bytes.len(),
            text: text.into_owned(),
            obstacle: obstacle.or(is_utf16.then_some(Obstacle::Utf16)),
            line_starts: OnceLock::new(),
        })
    }

    /// The line that holds an offset. The first is 0.
    pub fn line_index(&self, offset: usize) -> usize {
        let starts = self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
            ends.map(|end| end + 1).collect()
        });
        starts.partition_point(|start| *start <= offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        Position {
            file: self.name.clone(),
            line: self.line_index(offset) + 1,
        }
    }

    /// What ends its first line.
    pub fn line_ending(&self) -> &'static str {
        match self.text.split_once('\n') {
            Some((first, _)) if first.ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    /// The white space at the start of the line that holds an offset.
    pub fn indent_at(&self, offset: usize) -> &str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The first offset from `offset` on that is neither a space nor in a `/* */` comment.
    pub fn skip_spaces(&self, offset: usize) -> usize {
        let mut rest = self.text[offset..].trim_start_matches([' ', '\t']);
        while let Some(comment) = rest.strip_prefix("/*") {
            let after = comment.split_once("*/").map_or("", |(_, after)| after);
            rest = after.trim_start_matches([' ', '\t']);
        }
        self.text.len() - rest.len()
    }

    /// The start of the line after an offset that only spaces and comments follow.
    pub fn next_line(&self, offset: usize) -> usize {
        let from = self.skip_spaces(offset);
        let end = self.text[from..].find('\n');
        end.map_or(self.text.len(), |end| from + end + 1)
    }

    pub fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }
}
