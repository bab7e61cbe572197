//! Many states in one run: folders, streams, `--out`, `--report`, URLs, and the library's batches.

mod folders;
#[cfg(unix)]
mod interrupts;
mod library;
mod memory;
mod out;
mod renames;
mod report;
mod threads;
mod urls;

use crate::support::*;

fn small(id: usize) -> Vec<u8> {
    legacy(json!({"null_resource.x": {"primary": {"id": id.to_string()}}}))
}

fn upgraded(id: usize) -> Vec<u8> {
    upgrade(&small(id), "").bytes
}

/// `PATH STATUS` for each file of a JSON report.
fn statuses(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    for file in run.json()["files"].as_array().unwrap() {
        let path = file["path"].as_str().unwrap().replace('\\', "/");
        let status = file["status"].as_str().unwrap();
        lines.push(format!("{path} {status}"));
    }
    lines
}
