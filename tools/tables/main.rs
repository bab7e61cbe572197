//! Makes the generated tables under `migrations/`. `tools/remake-tables` runs it.
//!
//! ```text
//! terraform providers schema -json | tables schema NAME-VERSION
//! tables settle HANDOVER_BINARY [BINARY_IN_BETWEEN...] [TODAYS_BINARY]
//! ```

mod invent;
mod release;
mod reviewed;
mod schemas;
mod settle;
mod tokens;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let table = match arguments.split_first() {
        Some((command, [release])) if command == "schema" => {
            schemas::table(release, &std::io::read_to_string(std::io::stdin())?)?
        }
        Some((command, binaries @ [_, ..])) if command == "settle" => settle::table(binaries)?,
        _ => bail!("usage: tables schema NAME-VERSION < SCHEMAS.json, or tables settle BINARY..."),
    };
    print!("{table}");
    Ok(())
}

/// A table's first line.
fn heading(releases: &str) -> String {
    format!("# Made by tools/remake-tables from {releases}. Do not edit.\n")
}
