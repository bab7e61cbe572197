//! The manual against the program. `migrations/manual.rs` checks its generated tables.

use statemig::{Code, Finding};

use crate::support::*;

#[test]
fn every_finding_code_has_a_row() {
    let page = std::fs::read_to_string(root().join("docs/findings.md")).unwrap();
    let rows: Vec<Vec<_>> = page
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split(" | ").collect())
        .collect();
    assert_eq!(rows.len(), Code::ALL.len());
    for (row, code) in rows.iter().zip(Code::ALL) {
        assert_eq!(row.len(), 4, "{code:?} {row:?}");
        assert!(
            row[0].contains(&format!("`{}`", code.as_str())),
            "{code:?} {row:?}"
        );
        assert!(
            row[1].starts_with(Finding::new(*code, "").severity.as_str()),
            "{row:?}"
        );
    }
}

#[test]
fn the_readme_shows_a_real_report_and_its_patch() {
    let folder = Folder::example();
    let run = folder
        .statemig("upgrade terraform.tfstate --patch statemig.patch")
        .exits(0);
    assert_eq!(code_blocks("README.md", "text"), [run.out]);
    let patch = String::from_utf8(folder.read("statemig.patch")).unwrap();
    assert_eq!(code_blocks("README.md", "diff"), [patch]);
}

#[test]
fn every_flag_is_in_the_command_reference() {
    let page = std::fs::read_to_string(root().join("docs/commands.md")).unwrap();
    for command in ["upgrade", "validate", "verify-plan", "restore"] {
        let help = Folder::new()
            .statemig(&format!("{command} -h"))
            .exits(0)
            .out;
        let flags: Vec<_> = help
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|word| word.starts_with("--"))
            .collect();
        assert!(!flags.is_empty(), "{flags:?}");
        assert!(flags.iter().all(|flag| page.contains(flag)), "{flags:?}");
    }
}

#[test]
#[cfg(unix)]
fn the_commands_of_the_reference_run() {
    let folder = Folder::new();
    folder.write("work/terraform.tfstate", testdata(WEBSTACK));
    for commands in code_blocks("docs/commands.md", "sh") {
        folder.shell(&format!("cd work\n{commands}")).exits(0);
    }
    assert!(folder.read("work/terraform.tfstate") == testdata(WEBSTACK));
    assert!(folder.read("upgraded/terraform.tfstate") == folder.read("work/upgraded.json"));
}
