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

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut pages = vec![root().join("README.md")];
    for entry in std::fs::read_dir(root().join("docs")).unwrap() {
        pages.push(entry.unwrap().path());
    }
    let mut checked = 0;
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        for after_opening in text.split("](").skip(1) {
            let link = after_opening.split(')').next().unwrap();
            if link.contains("://") {
                continue;
            }
            let (name, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() {
                page.clone()
            } else {
                page.with_file_name(name)
            };
            assert!(target.exists(), "{page:?} links to {link}");
            if !anchor.is_empty() {
                let linked = std::fs::read_to_string(target).unwrap();
                let mut headings = linked.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|heading| anchor_of(heading) == anchor),
                    "{page:?} links to {link}"
                );
            }
            checked += 1;
        }
    }
    assert!(checked > 30);
}

fn anchor_of(heading: &str) -> String {
    let mut anchor = heading
        .trim_start_matches(['#', ' '])
        .to_lowercase()
        .replace(' ', "-");
    anchor.retain(|char| char.is_alphanumeric() || "-_".contains(char));
    anchor
}
