//! The bundled form of a schema: a line for each field, indented by depth.
//!
//! ```text
//! resource aws_instance 1
//!  ebs_block_device set object block
//!   iops number
//!  tags map string
//! ```

use std::fmt::{self, Display};

use super::table::Section;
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
    let mut fields = Vec::new();
    while let Some(line) = lines
        .first()
        .filter(|line| line.len() - line.trim_start().len() == depth)
    {
        let mut words = line[depth..].split(' ');
        *lines = &lines[1..];
        let mut field = Field::new(
            words.next()?,
            parse_type(&mut words, parse_fields(lines, depth + 1)?)?,
        );
        for flag in words {
            *match flag {
                "block" => &mut field.block,
                "sensitive" => &mut field.sensitive,
                _ => return None,
            } = true;
        }
        fields.push(field);
    }
    Some(fields)
}

fn parse_type<'w>(words: &mut impl Iterator<Item = &'w str>, fields: Vec<Field>) -> Option<Type> {
    match words.next()? {
        "object" => Some(Type::Object(fields)),
        name @ ("list" | "set" | "map") => Type::named(name, parse_type(words, fields)),
        name => Type::named(name, None),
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

/// The bundled form, from the version on.
impl Display for Schema {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.version)?;
        self.body.paths().into_iter().try_for_each(|(path, field)| {
            let indent = " ".repeat(path.split('.').count());
            let block = if field.block { " block" } else { "" };
            let sensitive = if field.sensitive { " sensitive" } else { "" };
            writeln!(out, "{indent}{} {}{block}{sensitive}", field.name, field.ty)
        })
    }
}
