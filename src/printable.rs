//! Keeps text from a state from acting on a terminal or a shell.

use std::borrow::Cow;

/// Whether a character moves the cursor, starts an escape sequence, reorders text or is invisible.
pub(crate) fn is_hidden(char: char) -> bool {
    let is_invisible = matches!(
        char,
        '\u{61c}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{feff}'
            | '\u{e0000}'..='\u{e007f}'
    );
    char.is_control() || is_invisible
}

/// The text on one line, with control and invisible characters spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) || !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::with_capacity(text.len());
    for char in text.chars() {
        if !is_hidden(char) {
            spelled.push(char);
            continue;
        }
        // JSON's escapes, so that a JSON report still reads back the same.
        for unit in char.encode_utf16(&mut [0; 2]) {
            spelled.push_str(&format!("\\u{unit:04x}"));
        }
    }
    Cow::Owned(spelled)
}

/// The text as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> String {
    let text = printable(text);
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./=:@+,".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_safe) {
        return text.into_owned();
    }
    // Always single quotes, in which no shell expands `$`, `!` or `*`.
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A digest in lower-case hexadecimal.
pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// `1 instance`, `2 instances`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
