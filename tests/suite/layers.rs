//! Imports run one way, and general modules know no one provider. `docs/architecture.md` has the layers.

use std::fs;
use std::path::PathBuf;

use crate::support::root;

/// A module may import only those that come before it.
const LAYERS: [&str; 29] = [
    "limits",
    "parallel",
    "content",
    "printable",
    "interrupt",
    "json",
    "path",
    "flatmap",
    "state",
    "schema",
    "hash",
    "decisions",
    "diagnostics",
    "provider",
    "migrations",
    "registry",
    "config",
    "catalog",
    "checks",
    "report",
    "redact",
    "patch",
    "upgrade",
    "validate",
    "plan",
    "plugin",
    "backend",
    "run",
    "cli",
];

struct SourceFile {
    path: PathBuf,
    module: String,
    /// Its lines, less comments and unit tests.
    code: String,
}

fn source_files() -> Vec<SourceFile> {
    let mut files = Vec::new();
    for folder in ["src", "migrations"] {
        for entry in walkdir::WalkDir::new(root().join(folder)) {
            let path = entry
                .unwrap()
                .path()
                .strip_prefix(root())
                .unwrap()
                .to_owned();
            let is_test = path.ends_with("tests.rs") || path.ends_with("manual.rs");
            let is_crate_root = path.ends_with("lib.rs") || path.ends_with("main.rs");
            if path.extension().is_none_or(|extension| extension != "rs")
                || is_test
                || is_crate_root
            {
                continue;
            }
            let text = fs::read_to_string(root().join(&path)).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines: Vec<_> = product
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect();
            let top = path
                .strip_prefix("src")
                .unwrap_or(&path)
                .iter()
                .next()
                .unwrap();
            let module = top.to_str().unwrap().trim_end_matches(".rs").to_owned();
            files.push(SourceFile {
                path,
                module,
                code: lines.join("\n"),
            });
        }
    }
    files
}

fn layer(module: &str) -> usize {
    let position = LAYERS.iter().position(|layer| *layer == module);
    position.unwrap_or_else(|| panic!("`{module}` is not a module with a layer"))
}

fn imports(file: &SourceFile) -> impl Iterator<Item = &str> {
    let paths = file.code.split("crate::").skip(1);
    paths.map(|path| {
        path.split(|char: char| !char.is_alphanumeric() && char != '_')
            .next()
            .unwrap()
    })
}

#[test]
fn imports_run_one_way() {
    for file in source_files() {
        for imported in imports(&file) {
            assert!(
                layer(imported) <= layer(&file.module),
                "{:?} imports `{imported}`",
                file.path
            );
        }
    }
}

#[test]
fn only_the_registry_imports_the_providers() {
    for file in source_files() {
        let may_import = ["migrations", "registry"].contains(&&*file.module);
        assert!(
            may_import || imports(&file).all(|imported| imported != "migrations"),
            "{:?}",
            file.path
        );
    }
}

#[test]
fn general_modules_name_no_provider() {
    // A backend is named after its cloud, and a provider is started without that cloud's credentials.
    let is_general = |file: &SourceFile| {
        !["migrations", "backend", "cli", "plugin", "run"].contains(&&*file.module)
    };
    for file in source_files().into_iter().filter(is_general) {
        for name in [
            "aws",
            "azurerm",
            "google",
            "kubernetes",
            "docker",
            "tls",
            "random",
        ] {
            let mentions = [format!("\"{name}\""), format!("\"{name}_")];
            assert!(
                !mentions.iter().any(|mention| file.code.contains(mention)),
                "{:?} names {name}",
                file.path
            );
        }
    }
}

/// A stage that built a finding or a change itself could put a stored value in it.
#[test]
fn only_the_redaction_turns_what_the_stages_found_into_a_report() {
    let stages = [
        "migrations",
        "provider",
        "config",
        "checks",
        "upgrade",
        "validate",
    ];
    for file in source_files()
        .into_iter()
        .filter(|file| stages.contains(&&*file.module))
    {
        for maker in ["Finding::new", "Finding {", "Shown::", "Part::Plain"] {
            assert!(!file.code.contains(maker), "{:?} has {maker}", file.path);
        }
    }
}
