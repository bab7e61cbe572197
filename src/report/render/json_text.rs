//! JSON text that is safe to print.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};

use crate::printable::{is_hidden, printable};

/// JSON on many lines.
pub(crate) fn pretty(document: &impl Serialize) -> String {
    nested(document, 0)
}

/// JSON on one line.
pub(super) fn compact(document: &impl Serialize) -> String {
    safe_to_print(serde_json::to_string(document).unwrap_or_default())
}

/// The elements of an array or the members of an object, each after a line break. They are
/// indented as if `depth` other arrays and objects were open around it.
pub(super) fn between_brackets(container: &impl Serialize, depth: usize) -> String {
    let text = nested(container, depth);
    let inside = text.strip_circumfix(['[', '{'], [']', '}']);
    inside.unwrap_or_default().trim_end().to_owned()
}

fn nested(value: &impl Serialize, depth: usize) -> String {
    // The formatter learns its depth only from the containers that it opens.
    let mut formatter = PrettyFormatter::new();
    for _ in 0..depth {
        let _ = formatter.begin_array(&mut io::sink());
    }
    let mut bytes = Vec::new();
    let _ = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
    safe_to_print(String::from_utf8(bytes).unwrap_or_default())
}

/// serde_json leaves some characters raw that a terminal acts on.
fn safe_to_print(json: String) -> String {
    let is_plain = json.is_ascii() && !json.as_bytes().contains(&0x7f);
    if is_plain || !json.contains(|char| char > '~' && is_hidden(char)) {
        return json;
    }
    let lines: Vec<_> = json.lines().map(printable).collect();
    lines.join("\n")
}
