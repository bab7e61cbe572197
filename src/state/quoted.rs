//! Strings in double quotes, as Terraform's language and its addresses spell them.

use std::fmt::{self, Display, Write};

use crate::printable::is_hidden;

/// A string in quotes, with nothing that Terraform would interpolate or a terminal act on.
pub(crate) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_char('"')?;
        let mut chars = self.0.chars().peekable();
        while let Some(char) = chars.next() {
            let code = u32::from(char);
            match char {
                '"' | '\\' => write!(out, "\\{char}"),
                '\n' => out.write_str("\\n"),
                '\r' => out.write_str("\\r"),
                '\t' => out.write_str("\\t"),
                '$' | '%' if chars.peek() == Some(&'{') => write!(out, "{char}{char}"),
                _ if is_hidden(char) && code > 0xFFFF => write!(out, "\\U{code:08x}"),
                _ if is_hidden(char) => write!(out, "\\u{code:04x}"),
                _ => out.write_char(char),
            }?;
        }
        out.write_char('"')
    }
}

/// Reads the quoted string at the start of a text. Returns it, and what follows it.
pub(super) fn unquote(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?;
    let mut string = String::new();
    loop {
        // The first character of an escaped `${` or `%{` stands for nothing.
        if rest.starts_with("$${") || rest.starts_with("%%{") {
            rest = &rest[1..];
        }
        let char = rest.chars().next()?;
        rest = &rest[char.len_utf8()..];
        match char {
            '"' => return Some((string, rest)),
            '\\' => {
                let (escaped, after) = unescape(rest)?;
                string.push(escaped);
                rest = after;
            }
            _ => string.push(char),
        }
    }
}

/// Reads what follows a backslash. Terraform up to 1.1 wrote Go's escapes, so those are known too.
fn unescape(text: &str) -> Option<(char, &str)> {
    let (letter, rest) = text.split_at_checked(1)?;
    let char = match letter {
        "\"" => '"',
        "\\" => '\\',
        "n" => '\n',
        "r" => '\r',
        "t" => '\t',
        "a" => '\u{7}',
        "b" => '\u{8}',
        "f" => '\u{c}',
        "v" => '\u{b}',
        "x" => return code_point(rest, 2),
        "u" => return code_point(rest, 4),
        "U" => return code_point(rest, 8),
        _ => return None,
    };
    Some((char, rest))
}

fn code_point(text: &str, length: usize) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at_checked(length)?;
    let code = u32::from_str_radix(digits, 16).ok()?;
    Some((char::from_u32(code)?, rest))
}
