//! Indented JSON, byte for byte as Terraform lays it out.

use std::fmt::Write;

use super::Value;

/// Appends JSON to a buffer. It can start at any depth, so that threads write parts of one file.
pub struct Writer {
    out: String,
    indent: usize,
    depth: usize,
    /// Whether the innermost open container already has a member.
    filled: bool,
}

const LINE_BREAK: &str = "\n                               ";

impl Writer {
    /// A writer for a whole document.
    pub fn new(indent: usize) -> Self {
        Self::inside(indent, 0)
    }

    /// A writer that goes on inside `depth` open containers, of which the innermost is still empty.
    pub fn inside(indent: usize, depth: usize) -> Self {
        Self {
            out: String::new(),
            indent,
            depth,
            filled: false,
        }
    }

    /// Notes that another writer has put a member into the innermost container.
    pub fn follow_a_member(&mut self) {
        self.filled = true;
    }

    /// Makes room for this many bytes.
    pub fn reserve(&mut self, bytes: usize) {
        self.out.reserve_exact(bytes);
    }

    /// The text written.
    pub fn finish(mut self) -> String {
        if self.depth == 0 {
            self.out.push('\n');
        }
        self.out
    }

    /// Opens an object or array.
    pub fn open(&mut self, bracket: char) -> &mut Self {
        self.out.push(bracket);
        self.depth += 1;
        self.filled = false;
        self
    }

    /// Closes the innermost object or array.
    pub fn close(&mut self, bracket: char) -> &mut Self {
        self.depth -= 1;
        if self.filled {
            self.line();
        }
        self.out.push(bracket);
        self.filled = true;
        self
    }

    /// Starts an element of an array.
    #[inline]
    pub fn item(&mut self) -> &mut Self {
        if self.filled {
            self.out.push(',');
        }
        self.filled = true;
        self.line();
        self
    }

    /// Starts a member of an object.
    #[inline]
    pub fn key(&mut self, name: &str) -> &mut Self {
        self.item().string(name);
        self.out.push_str(": ");
        self
    }

    #[inline]
    fn line(&mut self) {
        let length = 1 + self.depth * self.indent;
        if length <= LINE_BREAK.len() {
            // A copy of a fixed size needs no call, which is worth cutting off what is too much.
            let end = self.out.len() + length;
            self.out.push_str(LINE_BREAK);
            self.out.truncate(end);
        } else {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(' ', length - 1));
        }
    }

    /// Writes a number or boolean.
    pub fn literal(&mut self, value: impl std::fmt::Display) {
        let _ = write!(self.out, "{value}");
    }

    /// Writes a string.
    #[inline]
    pub fn string(&mut self, text: &str) {
        self.out.push('"');
        if may_need_escapes(text) {
            self.escaped(text);
        } else {
            self.out.push_str(text);
        }
        self.out.push('"');
    }

    #[inline(never)]
    fn escaped(&mut self, mut rest: &str) {
        while let Some(position) = rest.bytes().position(|byte| !is_plain(byte)) {
            let (plain, special) = rest.split_at(position);
            let mut chars = special.chars();
            self.out.push_str(plain);
            if let Some(char) = chars.next() {
                self.char(char);
            }
            rest = chars.as_str();
        }
        self.out.push_str(rest);
    }

    /// Escapes what Go's encoder does.
    fn char(&mut self, char: char) {
        match char {
            '"' => self.out.push_str("\\\""),
            '\\' => self.out.push_str("\\\\"),
            '\n' => self.out.push_str("\\n"),
            '\r' => self.out.push_str("\\r"),
            '\t' => self.out.push_str("\\t"),
            '\u{8}' => self.out.push_str("\\b"),
            '\u{c}' => self.out.push_str("\\f"),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                self.literal(format_args!("\\u{:04x}", u32::from(char)));
            }
            _ => self.out.push(char),
        }
    }

    /// Writes an array of strings.
    pub fn strings<'s>(&mut self, items: impl IntoIterator<Item = &'s str>) {
        self.open('[');
        for item in items {
            self.item().string(item);
        }
        self.close(']');
    }

    /// Writes an object of strings.
    pub fn string_map<'s>(&mut self, members: impl IntoIterator<Item = (&'s str, &'s str)>) {
        self.open('{');
        for (name, value) in members {
            self.key(name).string(value);
        }
        self.close('}');
    }

    /// Writes members into the open object.
    pub fn members<'s, 'v: 's>(
        &mut self,
        fields: impl IntoIterator<Item = &'s (super::Text<'v>, Value<'v>)>,
    ) {
        for (name, value) in fields {
            self.key(name).value(value);
        }
    }

    /// Writes any value.
    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.out.push_str("null"),
            Value::Bool(value) => self.out.push_str(if *value { "true" } else { "false" }),
            Value::Number(text) => self.out.push_str(text),
            Value::String(text) => self.string(text),
            Value::List(items) => {
                self.open('[');
                for item in items {
                    self.item().value(item);
                }
                self.close(']');
            }
            Value::Object(fields) if is_dynamic(fields) => {
                self.open('{').members(fields.iter().rev());
                self.close('}');
            }
            Value::Object(fields) => {
                self.open('{').members(fields);
                self.close('}');
            }
        }
    }
}

/// Whether an object is a value with its type, which alone Terraform does not write in name order.
fn is_dynamic(fields: &[(super::Text, Value)]) -> bool {
    let [(first, ty), (second, _)] = fields else {
        return false;
    };
    if first != "type" || second != "value" {
        return false;
    }
    ty.items().len() == 2 || ty.as_str() == Some("number")
}

/// For each byte, whether it is a character that needs no escape.
const IS_PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = b' ';
    while byte <= b'~' {
        table[byte as usize] = !matches!(byte, b'"' | b'\\' | b'<' | b'>' | b'&');
        byte += 1;
    }
    table
};

#[inline]
fn is_plain(byte: u8) -> bool {
    IS_PLAIN[usize::from(byte)]
}

/// Nearly all texts need none, so it is faster not to stop at the first.
#[inline]
fn may_need_escapes(text: &str) -> bool {
    let mut is_all_plain = true;
    for byte in text.bytes() {
        is_all_plain &= is_plain(byte);
    }
    !is_all_plain
}

#[cfg(test)]
mod tests {
    use super::Writer;

    #[test]
    fn a_special_character_is_escaped_at_any_place_in_a_text_of_any_length() {
        let spellings = [
            ('"', "\\\""),
            ('\\', "\\\\"),
            ('\n', "\\n"),
            ('\u{1f}', "\\u001f"),
            ('<', "\\u003c"),
            ('&', "\\u0026"),
            ('\u{2028}', "\\u2028"),
            ('%', "%"),
            ('é', "é"),
        ];
        for (char, spelling) in spellings {
            for before in 0..20 {
                for after in 0..20 {
                    let (before, after) = ("a".repeat(before), "b".repeat(after));
                    let mut out = Writer::inside(2, 1);
                    out.string(&format!("{before}{char}{after}"));
                    assert_eq!(out.finish(), format!("\"{before}{spelling}{after}\""));
                }
            }
        }
    }
}
