//! Lines for the user's Terraform configuration.

use std::collections::BTreeSet;

use crate::json::Value;
use crate::state::{Address, Source};

/// A value, with nothing that the configuration language would interpolate.
fn literal(text: impl ToString) -> String {
    text.to_string().replace("${", "$${").replace("%{", "%%{")
}

/// Imports an object again, as another type if one has taken the place of its own.
pub(super) fn import(address: &Address, successor: Option<&'static str>) -> String {
    let to = Address {
        resource_type: successor.map_or_else(|| address.resource_type.clone(), Into::into),
        ..address.clone()
    };
    format!(
        "import {{\n  to = {to}\n  id = \"ID\" # in the form that the provider's manual gives\n}}"
    )
}

/// Drops a resource from the state and leaves the real object alone.
pub(super) fn removed(address: &Address) -> String {
    let from = Address {
        module: address.module.unkeyed(),
        ..address.resource()
    };
    format!("removed {{\n  from = {from}\n  lifecycle {{\n    destroy = false\n  }}\n}}")
}

/// Sets an attribute, inside the blocks that its path names.
pub(super) fn argument(path: &str, value: &Value) -> String {
    let mut names: Vec<_> = crate::flatmap::names(path).collect();
    let line = format!("{} = {}", names.pop().unwrap_or_default(), literal(value));
    names.iter().rev().fold(line, |inner, block| {
        format!("{block} {{\n  {}\n}}", inner.replace('\n', "\n  "))
    })
}

pub(super) fn required_providers(sources: &BTreeSet<&Source>) -> String {
    let width = sources
        .iter()
        .map(|source| source.name().len())
        .max()
        .unwrap_or_default();
    let line = |source: &&Source| {
        format!(
            "    {:width$} = {{ source = \"{}\" }}\n",
            source.name(),
            source.short()
        )
    };
    format!(
        "terraform {{\n  required_providers {{\n{}  }}\n}}",
        sources.iter().map(line).collect::<String>()
    )
}
