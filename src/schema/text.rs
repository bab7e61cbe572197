//! The bundled form of a schema: a line for each field, indented by depth.
//!
//! ```text
//! resource aws_instance 1
//!  ebs_block_device set object block
//!   iops number
//!  tags map string
//! ```

use std::fmt::{self, Display};

use super::table::{Section, count_at, depth_of};
use super::{Field, Schema, Type};

impl Section for Schema {
    fn parse(version: &'static str, mut lines: &[&'static str]) -> Option<Self> {
        let body = Type::Object(parse_fields(&mut lines, 1)?);
        lines.is_empty().then_some(Self {
            version: version.parse().ok()?,
            body,
        })
    }
}

fn parse_fields(lines: &mut &[&'static str], depth: usize) -> Option<Vec<Field>> {
    let mut fields = Vec::with_capacity(count_at(lines, depth));
    while let [line, rest @ ..] = *lines
        && depth_of(line) == depth
    {
        *lines = rest;
        let mut words = line[depth..].split_ascii_whitespace();
        let name = words.next()?;
        let inner_fields = parse_fields(lines, depth + 1)?;
        let mut field = Field::new(name, Type::from_words(&mut words, inner_fields)?);
        for flag in words {
            match flag {
                "block" => field.block = true,
                "sensitive" => field.sensitive = true,
                _ => return None,
            }
        }
        fields.push(field);
    }
    Some(fields)
}

impl Type {
    /// Reads a type such as `list object`, and no more words than it has. An object gets these fields.
    pub(crate) fn from_words<'w>(
        words: &mut impl Iterator<Item = &'w str>,
        fields: Vec<Field>,
    ) -> Option<Self> {
        match words.next()? {
            "object" => Some(Self::Object(fields)),
            name @ ("list" | "set" | "map") => Self::named(name, Self::from_words(words, fields)),
            name => Self::named(name, None),
        }
    }
}

/// The type in words, such as `list string`. An object's fields are not given.
impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::String => out.write_str("string"),
            Self::Number => out.write_str("number"),
            Self::Bool => out.write_str("bool"),
            Self::Dynamic => out.write_str("dynamic"),
            Self::List(element) => write!(out, "list {element}"),
            Self::Set(element) => write!(out, "set {element}"),
            Self::Map(element) => write!(out, "map {element}"),
            Self::Object(_) => out.write_str("object"),
        }
    }
}
