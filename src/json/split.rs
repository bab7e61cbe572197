//! Parses the one long list of a large document on all cores.
//!
//! In an indented document, the lines on which the list's elements start can be guessed. A guess
//! counts only if the parse of all that comes before ends exactly there, so the result is always that
//! of a plain parse. Anything unexpected gives `None`, and the plain parse then says what is wrong.

use serde::Deserialize;
use serde::de::IgnoredAny;

/// About this many bytes go to a thread at a time.
const PIECE: usize = 1 << 18;

const SPACE: [char; 4] = [' ', '\n', '\r', '\t'];

/// A document, taken apart at one list.
pub struct Split<T> {
    pub elements: Vec<T>,
    /// The document with that list empty.
    pub outline: String,
}

/// Parses the top-level list of this name.
pub fn list<'a, T: Deserialize<'a> + Send>(text: &'a str, name: &str) -> Option<Split<T>> {
    let inside = after_opening_bracket(text, name)?;
    let bounds = guess_bounds(text, inside)?;
    let ranges: Vec<_> = bounds
        .array_windows()
        .map(|[start, end]| *start..*end)
        .collect();
    let pieces = crate::parallel::map_tasks(ranges.clone(), |range| Piece::parse(text.get(range)?));

    let mut elements = Vec::new();
    for (piece, range) in pieces.into_iter().zip(ranges) {
        let piece = piece?;
        elements.extend(piece.elements);
        if piece.rest.starts_with(']') {
            let closing = range.end - piece.rest.len();
            let outline = [&text[..inside], &text[closing..]].concat();
            return Some(Split { elements, outline });
        }
        if !piece.rest.is_empty() {
            return None;
        }
    }
    None
}

fn after_opening_bracket(text: &str, name: &str) -> Option<usize> {
    let opening = format!("\"{name}\": [");
    // A shorter document is not worth the threads.
    let start = text.as_bytes().get(..2 * PIECE)?;
    let inside = memchr::memmem::find(start, opening.as_bytes())? + opening.len();
    // This proves that the list is a member of the outermost object.
    let closed = format!("{}]}}", &text[..inside]);
    serde_json::from_str::<IgnoredAny>(&closed).ok()?;
    Some(inside)
}

/// Where each piece starts, and where the text ends. An element is taken to start wherever a line
/// begins just as that of the first element does.
fn guess_bounds(text: &str, inside: usize) -> Option<Vec<usize>> {
    let bytes = text.as_bytes();
    let first = text.len() - text[inside..].trim_start_matches(SPACE).len();
    let line_break = inside + text[inside..first].rfind('\n')?;
    let line_start = bytes.get(line_break..=first)?;
    let finder = memchr::memmem::Finder::new(line_start);

    let mut bounds = vec![first];
    let mut from = first + PIECE;
    while let Some(later) = bytes.get(from..)
        && let Some(offset) = finder.find(later)
    {
        let element = from + offset + line_start.len() - 1;
        bounds.push(element);
        from = element + PIECE;
    }
    bounds.push(text.len());
    Some(bounds)
}

/// Elements with commas between them.
struct Piece<'a, T> {
    elements: Vec<T>,
    /// What follows the last. That is empty only after a comma.
    rest: &'a str,
}

impl<'a, T: Deserialize<'a>> Piece<'a, T> {
    fn parse(mut rest: &'a str) -> Option<Self> {
        let mut elements = Vec::new();
        while !rest.is_empty() {
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
            elements.push(stream.next()?.ok()?);
            rest = rest[stream.byte_offset()..].trim_start_matches(SPACE);
            match rest.strip_prefix(',') {
                Some(more) => rest = more.trim_start_matches(SPACE),
                None if rest.is_empty() => return None,
                None => break,
            }
        }
        Some(Self { elements, rest })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::list;

    fn document() -> String {
        let items: Vec<_> = (0..30_000)
            .map(|number| json!({"number": number, "items": [{}]}))
            .collect();
        format!("{:#}", json!({"a": "b", "items": items, "later": items}))
    }

    #[test]
    fn the_result_is_that_of_a_plain_parse() {
        for text in [document(), document().replace('\n', "\r\n")] {
            let split = list::<Value>(&text, "items").unwrap();
            let mut whole: Value = serde_json::from_str(&split.outline).unwrap();
            assert_eq!(whole["items"], json!([]));
            whole["items"] = split.elements.into();
            assert!(whole == serde_json::from_str::<Value>(&text).unwrap());
        }
    }

    #[test]
    fn a_wrong_guess_or_a_broken_list_gives_nothing() {
        let text = document();
        for other in [
            format!("{{\"outer\": {text}}}"),
            text.replace("\n        {}", "\n    {}"),
            text.replace("},\n    {", "}\n    {"),
            text.replace("}\n  ],", "},\n  ],"),
            text[..text.len() / 3].to_owned(),
        ] {
            assert!(list::<Value>(&other, "items").is_none());
        }
    }
}
