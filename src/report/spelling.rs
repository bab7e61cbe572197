//! Fixes as flags, and as lines for the user's configuration.

use crate::config::literal;
use crate::diagnostics::Fix;
use crate::json::Value;
use crate::path::AttributePath;
use crate::state::{Address, Quoted, Source};

/// The flag and its value, if the fix is one.
pub(super) fn flag(fix: &Fix) -> Option<(&'static str, String)> {
    match fix {
        Fix::Rename { old, new } => Some(("--rename", format!("{old}={new}"))),
        Fix::Forget(target) => Some(("--forget", target.to_string().replace("\"*\"", "*"))),
        Fix::ProviderSource { name, source } => Some(("--provider", format!("{name}={source}"))),
        _ => None,
    }
}

/// The lines, if the fix is an edit of the configuration.
pub(super) fn lines(fix: &Fix) -> Option<String> {
    match fix {
        Fix::SetArgument { path, value } => Some(argument(&(&**path).into(), value)),
        Fix::RequireProviders(sources) => Some(required_providers(sources)),
        Fix::Remove(address) => Some(removed(address)),
        Fix::Import { to, id } => Some(import(to, id.as_deref())),
        _ => None,
    }
}

fn removed(address: &Address) -> String {
    let from = Address {
        module: address.module.unkeyed(),
        ..address.resource()
    };
    format!("removed {{\n  from = {from}\n  lifecycle {{\n    destroy = false\n  }}\n}}")
}

/// An `import` block.
pub(crate) fn import(to: &Address, id: Option<&str>) -> String {
    let id = match id {
        Some(id) => Quoted(id).to_string(),
        None => "\"ID\" # in the form that the provider's manual gives".to_owned(),
    };
    literal::block("import", &format!("to = {to}\nid = {id}"))
}

/// Sets an argument, inside the blocks that its path names.
fn argument(path: &AttributePath, value: &Value) -> String {
    let lines = literal::lines(path.last(), value);
    path.parent()
        .names()
        .rev()
        .fold(lines, |inner, block| literal::block(block, &inner))
}

fn required_providers(sources: &[Source]) -> String {
    let width = sources
        .iter()
        .map(|source| source.name().len())
        .max()
        .unwrap_or_default();
    let line = |source: &Source| {
        format!(
            "    {:width$} = {{ source = \"{}\" }}\n",
            source.name(),
            source.short()
        )
    };
    let lines: String = sources.iter().map(line).collect();
    format!("terraform {{\n  required_providers {{\n{lines}  }}\n}}")
}
