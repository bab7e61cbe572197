//! Makes `schema.txt`, `arguments.txt` and `settle.txt` of each provider, by asking its real releases.

mod arguments;
mod calls;
mod defaults;
mod history;
mod invent;
mod release;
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
use crate::provider::Provider;
use crate::registry;
use crate::schema::Schema;
use crate::state::Mode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Remakes the tables of the named providers, or of all. With `--releases` first, it only lists the
/// releases that this needs. It configures providers, so it runs only with the network cut off.
pub fn run(arguments: &[String]) -> Result<()> {
    let (only_lists, names) = match arguments.split_first() {
        Some((first, names)) if first == "--releases" => (true, names),
        _ => (false, arguments),
    };
    let is_wanted = |provider: &&Provider| {
        names.is_empty() || names.iter().any(|name| name == provider.names[0])
    };
    for provider in registry::all()
        .filter(|provider| provider.tables.is_some())
        .filter(is_wanted)
    {
        if only_lists {
            println!("{}", labels(provider).join("\n"));
        } else {
            remake(provider)?;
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

fn remake(provider: &'static Provider) -> Result<()> {
    if std::env::var_os("STATEMIG_OFFLINE").is_none() {
        return Err("this configures providers, so run it under tools/offline".into());
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("migrations")
        .join(provider.names[0]);
    let binaries = PathBuf::from(std::env::var("STATEMIG_REF")?).join("bin");
    let labels = labels(provider);
    let start = |label: &String| Release::start(&binaries.join(label), provider, &folder);
    let releases = labels.iter().map(start).collect::<Result<Vec<_>>>()?;

    let tables = make(provider, &releases)?;
    let heading = |releases: &[String]| {
        format!(
            "# Made by tools/remake-tables from {}. Do not edit.\n",
            releases.join(", ")
        )
    };
    fs::write(
        folder.join("schema.txt"),
        heading(&labels[..1]) + &tables.schemas,
    )?;
    fs::write(
        folder.join("arguments.txt"),
        heading(&labels) + &tables.arguments,
    )?;
    fs::write(folder.join("settle.txt"), heading(&labels) + &tables.rules)?;
    Ok(())
}

/// The three tables of a provider, without their first line.
#[derive(Default)]
struct Tables {
    schemas: String,
    arguments: String,
    rules: String,
}

fn make(provider: &'static Provider, releases: &[Release]) -> Result<Tables> {
    let (Some(handover), Some(today)) = (releases.first(), releases.last()) else {
        return Err("a provider with tables needs a release".into());
    };
    let mut tables = Tables::default();
    for name in handover.schemas.names(Mode::Data) {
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
        if let Some(successor) = provider
            .reviewed(old)
            .successor
            .filter(|successor| successor.is_converted)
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
