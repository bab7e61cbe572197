//! Fixes as flags, and as lines for the user's configuration.

use crate::diagnostics::Fix;
use crate::json::Value;
use crate::path::AttributePath;
use crate::state::{Address, Source};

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
        Fix::Import { to } => Some(format!(
            "import {{\n  to = {to}\n  id = \"ID\" # in the form that the provider's manual gives\n}}"
        )),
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

/// Sets an attribute, inside the blocks that its path names.
fn argument(path: &AttributePath, value: &Value) -> String {
    let literal = value.to_string().replace("${", "$${").replace("%{", "%%{");
    let line = format!("{} = {literal}", path.last());
    path.parent().names().rev().fold(line, |inner, block| {
        format!("{block} {{\n  {}\n}}", inner.replace('\n', "\n  "))
    })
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
