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

/// The elements of the top-level list of this name, and the document without them.
pub fn list<'a, T: Deserialize<'a> + Send>(text: &'a str, name: &str) -> Option<(Vec<T>, String)> {
    let opening = format!("\"{name}\": [");
    let head = memchr::memmem::find(text.as_bytes().get(..2 * PIECE)?, opening.as_bytes())?
        + opening.len();
    // This proves that the list is a member of the outermost object.
    serde_json::from_str::<IgnoredAny>(&format!("{}]}}", &text[..head])).ok()?;

    let first = text.len() - text[head..].trim_start_matches(SPACE).len();
    let line = text
        .as_bytes()
        .get(head + text[head..first].rfind('\n')?..=first)?;
    let finder = memchr::memmem::Finder::new(line);
    let next = |start: &usize| {
        Some(start + PIECE + finder.find(text.as_bytes().get(start + PIECE..)?)? + line.len() - 1)
    };
    let bounds: Vec<_> = std::iter::successors(Some(first), next)
        .chain([text.len()])
        .collect();
    let pieces = crate::parallel::map_tasks(bounds.windows(2).collect(), |piece| {
        elements::<T>(text.get(piece[0]..piece[1])?)
    });

    let mut all = Vec::new();
    for (piece, end) in pieces.into_iter().zip(&bounds[1..]) {
        let (items, rest) = piece?;
        all.extend(items);
        if !rest.is_empty() {
            return rest
                .starts_with(']')
                .then(|| (all, [&text[..head], &text[end - rest.len()..]].concat()));
        }
    }
    None
}

/// Elements with commas between them, and what follows the last. That is empty only after a comma.
fn elements<'a, T: Deserialize<'a>>(mut text: &'a str) -> Option<(Vec<T>, &'a str)> {
    let mut items = Vec::new();
    while !text.is_empty() {
        let mut stream = serde_json::Deserializer::from_str(text).into_iter();
        items.push(stream.next()?.ok()?);
        let after = text[stream.byte_offset()..].trim_start_matches(SPACE);
        match after.strip_prefix(',') {
            Some(more) => text = more.trim_start_matches(SPACE),
            None => return (!after.is_empty()).then_some((items, after)),
        }
    }
    Some((items, text))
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
            let (items, rest) = list::<Value>(&text, "items").unwrap();
            let mut whole: Value = serde_json::from_str(&rest).unwrap();
            assert_eq!(
                std::mem::replace(&mut whole["items"], items.into()),
                json!([])
            );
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
