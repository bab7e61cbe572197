//! A repository of root modules: their backends, who reads whom, and files of arguments.
//! Nothing here contacts a backend. `tests/real/backends` does that.

mod argument_files;
mod readers;
mod roots;

use crate::support::*;

fn old_state() -> Vec<u8> {
    legacy(json!({"null_resource.x": {"primary": {"id": "1"}}}))
}

fn files(run: &Run) -> Vec<Json> {
    run.json()["files"].as_array().unwrap().clone()
}

fn path_of(file: &Json) -> String {
    file["path"].as_str().unwrap().replace('\\', "/")
}

/// `PATH STATUS` for each row of a JSON report.
fn rows(run: &Run) -> Vec<String> {
    let row = |file: &Json| format!("{} {}", path_of(file), file["status"].as_str().unwrap());
    files(run).iter().map(row).collect()
}

/// `PATH: MESSAGE` for each finding with this code.
fn findings(run: &Run, code: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for file in files(run) {
        for finding in file["findings"].as_array().unwrap() {
            if finding["code"] == code {
                let message = finding["message"].as_str().unwrap().replace('\\', "/");
                lines.push(format!("{}: {message}", path_of(&file)));
            }
        }
    }
    lines
}

/// Asserts that there is one such finding, and that it has these words.
#[track_caller]
fn assert_one(run: &Run, code: &str, words: &[&str]) {
    let found = findings(run, code);
    assert_eq!(found.len(), 1, "{code}: {found:#?}");
    for part in words {
        assert!(found[0].contains(part), "no {part:?} in {found:?}");
    }
}
