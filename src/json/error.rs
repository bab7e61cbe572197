//! Why JSON could not be read, in words that quote no value.

use serde::Deserialize;
use serde_json::error::Category;

/// Why a document could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JsonError {
    /// The text ends inside a value.
    #[error("the JSON is cut short at line {0}")]
    CutShort(usize),
    /// The text is not JSON.
    #[error("this is not JSON: {cause} at line {line}, column {column}")]
    #[allow(missing_docs)]
    Syntax {
        cause: String,
        line: usize,
        column: usize,
    },
    /// The text is JSON, of another shape.
    #[error("at {place} (line {line}): {cause}")]
    #[allow(missing_docs)]
    Shape {
        place: String,
        cause: String,
        line: usize,
    },
}

impl JsonError {
    /// Explains why `text` is no `T`.
    pub(super) fn of<'a, T: Deserialize<'a>>(error: &serde_json::Error, text: &'a str) -> Self {
        let cause = cause(error);
        let line = error.line();
        match error.classify() {
            Category::Eof => Self::CutShort(line),
            Category::Syntax | Category::Io => Self::Syntax {
                cause,
                line,
                column: error.column(),
            },
            Category::Data => Self::Shape {
                place: place_of_error::<T>(text),
                cause,
                line,
            },
        }
    }
}

/// Tracking the path costs time, so only a failed read is repeated with it.
fn place_of_error<'a, T: Deserialize<'a>>(text: &'a str) -> String {
    let mut input = serde_json::Deserializer::from_str(text);
    if let Err(error) = serde_path_to_error::deserialize::<_, T>(&mut input) {
        let path = error.path().to_string();
        if path != "." {
            return path;
        }
    }
    "the top level".to_owned()
}

/// serde's message without its position, and without the value that it quotes.
pub(super) fn cause(error: &serde_json::Error) -> String {
    const QUOTING: [&str; 3] = ["invalid type", "invalid value", "unknown variant"];
    let whole = error.to_string();
    let message = match whole.rsplit_once(" at line ") {
        Some((message, _)) => message,
        None => &whole,
    };
    let quotes_value = QUOTING.iter().any(|start| message.starts_with(start));
    match message.rsplit_once(", expected ") {
        Some((_, "u64")) if quotes_value => "expected a whole number, 0 or more".into(),
        Some((_, expected)) if quotes_value => format!("expected {expected}"),
        _ => message.to_owned(),
    }
}
