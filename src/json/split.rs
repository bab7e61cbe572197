//! Parses the one long list or object of a large document on all cores.
//!
//! In an indented document, the lines on which its elements start can be guessed. A guess counts
//! only if the parse of all that comes before ends exactly there, so the result is always that of a
//! plain parse. Anything unexpected gives `None`, and the plain parse then says what is wrong.

use memchr::memmem;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Text;
use super::read::Str;

/// About this many bytes go to a thread at a time.
const PIECE: usize = 1 << 18;

const SPACE: [char; 4] = [' ', '\n', '\r', '\t'];

/// A document, taken apart at one list or object.
pub struct Split<T> {
    /// Its elements, as the threads parsed them.
    pub pieces: Vec<Vec<T>>,
    /// The text with that list or object empty.
    pub outline: String,
}

/// What was at the start of a text, and the text that follows it.
pub type Parsed<'a, T> = Option<(T, &'a str)>;

/// Parses the value at the start of a text.
pub fn value<'a, T: Deserialize<'a>>(text: &'a str) -> Parsed<'a, T> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let value = stream.next()?.ok()?;
    Some((value, &text[stream.byte_offset()..]))
}

fn member<'a, T: Deserialize<'a>>(text: &'a str) -> Parsed<'a, (Text<'a>, T)> {
    if !text.starts_with('"') {
        return None;
    }
    let (Str(name), rest) = value(text)?;
    let (value, rest) = value(rest.trim_start_matches(SPACE).strip_prefix(':')?)?;
    Some(((name, value), rest))
}

/// Parses the top-level list of this name. `large` gets the first try at an element that may be
/// worth several threads by itself.
pub fn list<'a, T: Deserialize<'a> + Send>(
    text: &'a str,
    name: &str,
    large: fn(&'a str) -> Parsed<'a, T>,
) -> Option<Split<T>> {
    let container = Container {
        opening: '[',
        closing: ']',
        element: value,
        large,
    };
    container.split(text, name)
}

/// Parses the top-level object of this name. Other text may follow the document.
pub fn object<'a, T: Deserialize<'a> + Send>(
    text: &'a str,
    name: &str,
) -> Option<Split<(Text<'a>, T)>> {
    let container = Container {
        opening: '{',
        closing: '}',
        element: member,
        large: |_| None,
    };
    container.split(text, name)
}

/// How a list or an object is written.
struct Container<'a, T> {
    opening: char,
    closing: char,
    element: fn(&'a str) -> Parsed<'a, T>,
    large: fn(&'a str) -> Parsed<'a, T>,
}

/// Elements with commas between them.
struct Piece<'a, T> {
    elements: Vec<T>,
    /// What follows the last. That is empty only after a comma.
    rest: &'a str,
}

impl<'a, T: Send> Container<'a, T> {
    fn split(&self, text: &'a str, name: &str) -> Option<Split<T>> {
        let inside = self.after_opening_bracket(text, name)?;
        let bounds = guess_bounds(text, inside)?;
        let ranges: Vec<_> = bounds
            .array_windows()
            .map(|[start, end]| *start..*end)
            .collect();
        let pieces =
            crate::parallel::map_tasks(ranges.clone(), |range| self.piece(text.get(range)?));

        let mut proven = Vec::with_capacity(pieces.len());
        for (piece, range) in pieces.into_iter().zip(ranges) {
            let piece = piece?;
            proven.push(piece.elements);
            if piece.rest.starts_with(self.closing) {
                let closing = range.end - piece.rest.len();
                let outline = [&text[..inside], &text[closing..]].concat();
                return Some(Split {
                    pieces: proven,
                    outline,
                });
            }
            if !piece.rest.is_empty() {
                return None;
            }
        }
        None
    }

    fn after_opening_bracket(&self, text: &str, name: &str) -> Option<usize> {
        let opening = format!("\"{name}\": {}", self.opening);
        // A shorter document is not worth the threads.
        let start = text.as_bytes().get(..2 * PIECE)?;
        let key = memmem::find(start, opening.as_bytes())?;
        // After a backslash, it would only be the end of another name.
        if !text[..key].ends_with(SPACE) {
            return None;
        }
        let inside = key + opening.len();
        // This proves that the container is a member of the outermost object.
        let closed = format!("{}{}}}", &text[..inside], self.closing);
        serde_json::from_str::<IgnoredAny>(&closed).ok()?;
        Some(inside)
    }

    fn piece(&self, mut rest: &'a str) -> Option<Piece<'a, T>> {
        let mut elements = Vec::new();
        // A large element starts a piece. A try at each of the others could take quadratic time.
        let mut large = (self.large)(rest);
        while !rest.is_empty() {
            let (element, after) = large.take().or_else(|| (self.element)(rest))?;
            elements.push(element);
            rest = after.trim_start_matches(SPACE);
            match rest.strip_prefix(',') {
                Some(more) => rest = more.trim_start_matches(SPACE),
                None if rest.is_empty() => return None,
                None => break,
            }
        }
        Some(Piece { elements, rest })
    }
}

/// Where each piece starts, and where the text ends. An element is taken to start wherever a line
/// begins just as that of the first element does. One that is longer than a piece gets its own.
fn guess_bounds(text: &str, inside: usize) -> Option<Vec<usize>> {
    let bytes = text.as_bytes();
    let first = text.len() - text[inside..].trim_start_matches(SPACE).len();
    let line_break = inside + text[inside..first].rfind('\n')?;
    let line_start = bytes.get(line_break..=first)?;
    let indent = first - line_break;
    let finder = memmem::Finder::new(line_start);

    let mut bounds = vec![first];
    let mut start = first;
    while start < text.len() {
        let later = bytes.get(start + PIECE..).unwrap_or_default();
        let end = match finder.find(later) {
            Some(offset) => start + PIECE + offset + indent,
            None => text.len(),
        };
        if end - start > 2 * PIECE
            && let Some(offset) = memmem::rfind(&bytes[start..start + PIECE], line_start)
        {
            bounds.push(start + offset + indent);
        }
        bounds.push(end);
        start = end;
    }
    Some(bounds)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{list, object};
    use crate::parallel::joined;

    fn document() -> String {
        let items: Vec<_> = (0..30_000)
            .map(|number| json!({"number": number, "items": [{}]}))
            .collect();
        format!("{:#}", json!({"a": "b", "items": items, "later": items}))
    }

    #[test]
    fn the_result_is_that_of_a_plain_parse() {
        for text in [document(), document().replace('\n', "\r\n")] {
            let split = list::<Value>(&text, "items", |_| None).unwrap();
            let mut whole: Value = serde_json::from_str(&split.outline).unwrap();
            assert_eq!(whole["items"], json!([]));
            whole["items"] = joined(split.pieces).into();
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
            text.replacen("\"items\"", "\"other\\\"items\"", 1),
        ] {
            assert!(list::<Value>(&other, "items", |_| None).is_none());
        }
    }

    fn members() -> String {
        let members: serde_json::Map<_, _> = (0..30_000)
            .map(|number| (format!("n{number:05}"), json!({"number": number})))
            .collect();
        format!("{:#}", json!({"items": members, "later": members}))
    }

    #[test]
    fn an_object_gives_the_members_of_a_plain_parse() {
        let text = members();
        let split = object::<Value>(&text, "items").unwrap();
        let mut whole: Value = serde_json::from_str(&split.outline).unwrap();
        assert_eq!(whole["items"], json!({}));
        whole["items"] = joined(split.pieces).into_iter().collect();
        assert!(whole == serde_json::from_str::<Value>(&text).unwrap());
    }

    #[test]
    fn a_broken_object_gives_nothing() {
        for broken in ["20000:", "null:", "\"n20000\"", "\"n20000\"::"] {
            let text = members().replace("\"n20000\":", broken);
            assert!(object::<Value>(&text, "items").is_none(), "{broken}");
        }
    }

    #[test]
    fn a_large_element_is_offered_apart_wherever_it_stands() {
        let large = json!({"large": vec![0; 200_000]});
        let items = json!([{}, large, {}, {}, large, large]);
        let text = format!("{:#}", json!({"items": items}));
        let split = list(&text, "items", |text| {
            let (element, rest) = super::value::<Value>(text)?;
            Some((json!(element.get("large").is_some()), rest))
        });
        let elements = joined(split.unwrap().pieces).into_iter();
        let offered: Vec<_> = elements.map(|element| element == true).collect();
        assert_eq!(offered, [false, true, false, false, true, true]);
    }
}
