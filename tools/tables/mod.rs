//! Makes `schema.txt`, `arguments.txt` and `settle.txt` of each provider, by asking its real releases.

mod arguments;
mod calls;
mod defaults;
mod fills;
mod history;
mod invent;
mod release;
mod scope;
mod settle;
#[cfg(test)]
mod tests;
mod tokens;
mod validation;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use self::history::TypeHistory;
use self::release::Release;
use self::scope::Scope;
use crate::provider::Provider;
use crate::registry;
use crate::schema::Schema;
use crate::state::{Mode, implied};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Remakes the tables of the named providers, or only the sections of the named resource types, or
/// with no name, everything. With `--releases` first, it only lists the releases that this needs.
/// It configures providers, so it runs only with the network cut off.
pub fn run(arguments: &[String]) -> Result<()> {
    let (only_lists, names) = match arguments.split_first() {
        Some((first, names)) if first == "--releases" => (true, names),
        _ => (false, arguments),
    };
    let providers: Vec<_> = registry::all()
        .filter(|provider| provider.tables.is_some())
        .collect();
    for name in names {
        let mut names = providers.iter().map(|provider| provider.names[0]);
        if !names.any(|provider| provider == implied(name)) {
            return Err(
                format!("{name} is neither a provider with tables nor a type of one").into(),
            );
        }
    }
    for provider in providers {
        let Some(scope) = Scope::of(provider.names[0], names) else {
            continue;
        };
        if only_lists {
            println!("{}", labels(provider).join("\n"));
        } else {
            remake(provider, &scope)?;
        }
    }
    Ok(())
}

/// `NAME-VERSION` of each release.
fn labels(provider: &Provider) -> Vec<String> {
    provider
        .releases
        .iter()
        .map(|version| format!("{}-{version}", provider.names[0]))
        .collect()
}

fn folder(provider: &Provider) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("migrations")
        .join(provider.names[0])
}

fn remake(provider: &'static Provider, scope: &Scope) -> Result<()> {
    if std::env::var_os("STATEMIG_OFFLINE").is_none() {
        return Err("this configures providers, so run it under tools/offline".into());
    }
    let binaries = PathBuf::from(std::env::var("STATEMIG_REF")?).join("bin");
    let labels = labels(provider);
    let start = |label: &String| Release::start(&binaries.join(label), provider);
    let releases = labels.iter().map(start).collect::<Result<Vec<_>>>()?;

    let tables = make(provider, &releases, scope)?;
    let write = |file: &str, labels: &[String], sections: &str| -> Result<()> {
        let path = folder(provider).join(file);
        let present = fs::read_to_string(&path).unwrap_or_default();
        let heading = format!(
            "# Made by tools/remake-tables from {}. Do not edit.\n",
            labels.join(", ")
        );
        Ok(fs::write(path, heading + &scope.merge(&present, sections))?)
    };
    write("schema.txt", &labels[..1], &tables.schemas)?;
    write("arguments.txt", &labels, &tables.arguments)?;
    write("settle.txt", &labels, &tables.rules)
}

/// The three tables of a provider, without their first line.
#[derive(Default)]
struct Tables {
    schemas: String,
    arguments: String,
    rules: String,
}

fn make(provider: &'static Provider, releases: &[Release], scope: &Scope) -> Result<Tables> {
    let (Some(handover), Some(today)) = (releases.first(), releases.last()) else {
        return Err("a provider with tables needs a release".into());
    };
    let mut tables = Tables::default();
    for name in handover.schemas.names(Mode::Data) {
        if !scope.has(name) {
            continue;
        }
        if let Some(schema) = handover.schemas.get(Mode::Data, name)? {
            write_schema(&mut tables.schemas, "data", name, &schema)?;
        }
        if let Some(schema) = today.schemas.get(Mode::Data, name)? {
            write_section(
                &mut tables.rules,
                "data",
                name,
                &settle::sensitive(&schema.body),
            )?;
        }
    }
    for (name, stored_as) in resource_types(provider, handover) {
        if !scope.has(name) {
            continue;
        }
        let Some(history) = TypeHistory::gather(name, stored_as, provider, releases) else {
            continue;
        };
        write_schema(&mut tables.schemas, "resource", name, &history.stored)?;
        write_section(
            &mut tables.arguments,
            "resource",
            name,
            &arguments::lines(&history),
        )?;
        write_section(
            &mut tables.rules,
            "resource",
            name,
            &settle::lines(&history),
        )?;
        for problem in history.problems() {
            eprintln!("{name}: {problem}");
        }
    }
    Ok(tables)
}

/// Each type that gets a section, with the handover type that its objects are stored as. Those
/// differ for the successor of a type that is gone.
fn resource_types<'r>(provider: &Provider, handover: &'r Release) -> BTreeMap<&'r str, &'r str> {
    let mut types: BTreeMap<_, _> = handover
        .schemas
        .names(Mode::Managed)
        .map(|name| (name, name))
        .collect();
    let reviewed = provider
        .tables
        .iter()
        .flat_map(|tables| tables.reviewed.types());
    for old in reviewed {
        if let Some(successor) = provider.reviewed(old).successor
            && successor.is_converted
        {
            types.entry(successor.resource_type).or_insert(old);
        }
    }
    types
}

fn write_schema(table: &mut String, word: &str, name: &str, schema: &Schema) -> std::fmt::Result {
    writeln!(table, "{word} {name} {}", schema.version)?;
    for (path, field) in schema.body.paths() {
        let indent = " ".repeat(path.steps().count());
        let block = if field.block { " block" } else { "" };
        let sensitive = if field.sensitive { " sensitive" } else { "" };
        writeln!(
            table,
            "{indent}{} {}{block}{sensitive}",
            field.name, field.ty
        )?;
    }
    Ok(())
}

fn write_section(table: &mut String, word: &str, name: &str, lines: &[String]) -> std::fmt::Result {
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(table, "{word} {name}\n {}", lines.join("\n "))
}
