//! Values as Terraform's language spells them, and as `terraform fmt` lays them out.

use crate::json::Value;
use crate::state::{Quoted, is_identifier};

/// An expression of one line. Text stays text in it.
pub(crate) fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => Quoted(text).to_string(),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(literal).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(members) if !members.is_empty() => {
            let spell = |(name, value): &(_, _)| format!("{} = {}", key(name), literal(value));
            let members: Vec<_> = members.iter().map(spell).collect();
            format!("{{ {} }}", members.join(", "))
        }
        _ => value.to_string(),
    }
}

fn key(name: &crate::json::Text) -> String {
    const KEYWORDS: [&str; 4] = ["false", "for", "null", "true"];
    if is_identifier(name) && !KEYWORDS.contains(&&**name) {
        name.to_string()
    } else {
        Quoted(name).to_string()
    }
}

fn is_blocks(value: &Value) -> bool {
    matches!(value.items(), [Value::Object(_), ..])
}

/// The lines that set an argument. A list of objects is a block for each.
pub(crate) fn lines(name: &str, value: &Value) -> String {
    if !is_blocks(value) {
        return format!("{name} = {}", literal(value));
    }
    let blocks = value.items().iter().map(|object| {
        let mut arguments = Vec::new();
        let mut nested = Vec::new();
        for (name, member) in object.fields() {
            if is_blocks(member) {
                nested.push(lines(name, member));
            } else {
                arguments.push((&**name, literal(member)));
            }
        }
        let paragraphs = [assignments(&arguments)].into_iter().chain(nested);
        let paragraphs: Vec<_> = paragraphs.filter(|text| !text.is_empty()).collect();
        block(name, &paragraphs.join("\n\n"))
    });
    blocks.collect::<Vec<_>>().join("\n\n")
}

/// A line for each argument, with the equals signs in one column.
pub(crate) fn assignments(arguments: &[(&str, String)]) -> String {
    let width = arguments.iter().map(|(name, _)| name.chars().count()).max();
    let width = width.unwrap_or_default();
    let lines = arguments
        .iter()
        .map(|(name, value)| format!("{name:width$} = {value}"));
    lines.collect::<Vec<_>>().join("\n")
}

/// Some lines, indented and in braces.
pub(crate) fn block(header: &str, inner: &str) -> String {
    if inner.is_empty() {
        return format!("{header} {{}}");
    }
    let mut text = format!("{header} {{\n");
    for line in inner.lines() {
        let indent = if line.is_empty() { "" } else { "  " };
        text.extend([indent, line, "\n"]);
    }
    text + "}"
}
