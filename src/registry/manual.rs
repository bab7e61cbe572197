//! Keeps the manual's tables in step with the registry. `UPDATE_DOCS=1 cargo test` rewrites them.

use super::PROVIDERS;
use crate::provider::Migration;

fn check(page: &str, name: &str, head: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    let row = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let head: Vec<_> = head.iter().map(ToString::to_string).collect();
    let table = row(&head)
        + &row(&vec!["---".into(); head.len()])
        + &rows.map(|cells| row(&cells)).collect::<String>();

    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let marker = format!("<!-- generated: {name} -->\n");
    let (before, rest) = text.split_once(&marker).unwrap();
    let (present, after) = rest.split_once("<!-- end -->").unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{before}{marker}{table}<!-- end -->{after}")).unwrap();
    } else {
        assert!(
            present == table,
            "the table of {name} in docs/{page} is stale: run UPDATE_DOCS=1 cargo test"
        );
    }
}

fn listed(types: &[&str]) -> String {
    types
        .iter()
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn the_tables_are_current() {
    let steps = Migration::bundled().map(|step| {
        vec![
            listed(step.types),
            format!("{} → {}", step.from, step.to),
            step.summary.into(),
        ]
    });
    check(
        "migrations.md",
        "steps",
        &["Type", "Versions", "What it does"],
        steps,
    );

    let rewrites = PROVIDERS
        .iter()
        .flat_map(|provider| provider.rewrites)
        .filter(|rewrite| !rewrite.types.is_empty());
    check(
        "providers.md",
        "rewrites",
        &["Type", "Rewrite"],
        rewrites.map(|rewrite| vec![listed(rewrite.types), rewrite.summary.into()]),
    );

    let with_tables = PROVIDERS
        .iter()
        .filter(|provider| provider.tables.is_some());
    let releases =
        with_tables.map(|provider| vec![provider.names[0].into(), provider.releases.join(", ")]);
    check(
        "providers.md",
        "releases",
        &["Provider", "Releases"],
        releases,
    );
}
