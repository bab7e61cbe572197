//! The number of threads changes the time, and nothing else.

use super::small;
use crate::support::*;

/// Enough objects for every step that a small state takes on one thread.
const MANY: usize = 6000;

/// One resource whose instances span many runs of objects, and others that depend on it.
fn large(instances: usize) -> Vec<u8> {
    let mut resources = json!({});
    for index in 0..instances {
        // The wrong counter gives each a finding, whose order shows in the report.
        let attributes = json!({"id": index.to_string(), "triggers.%": "2", "triggers.a": "b"});
        resources[format!("null_resource.many.{index}")] = entry(0, attributes);
    }
    for index in 0..instances / 10 {
        let mut user = entry(0, json!({"id": format!("vpc-{index}")}));
        user["depends_on"] = json!(["null_resource.many"]);
        resources[format!("m{index}/aws_vpc.user")] = user.clone();
        resources[format!("aws_vpc.user_{index}")] = user;
    }
    legacy(resources)
}

/// The report, and the name and bytes of every file, after an upgrade of a folder.
struct Upgrade {
    report: String,
    files: Vec<(String, Vec<u8>)>,
}

fn upgrade_folder(arguments: &str) -> Upgrade {
    let folder = Folder::with(&large(MANY));
    folder.write("webstack.tfstate", testdata(WEBSTACK));
    for number in 0..20 {
        folder.write(&format!("small/{number}.tfstate"), small(number));
    }
    let run = folder.statemig(&format!("upgrade . {arguments}")).exits(0);
    let mut files = Vec::new();
    for name in folder.files() {
        let bytes = folder.read(&name);
        files.push((name, bytes));
    }
    Upgrade {
        report: run.out,
        files,
    }
}

#[test]
fn one_job_and_many_give_the_same_bytes_and_report() {
    for format in ["text", "json"] {
        let one = upgrade_folder(&format!("--jobs 1 --format {format}"));
        let many = upgrade_folder(&format!("--jobs 8 --format {format}"));
        assert_eq!(one.files.len(), 2 * 22, "each state has its backup");
        assert!(one.report == many.report, "the {format} reports differ");
        assert!(one.files == many.files, "the states differ");
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_system_with_no_threads_to_give_gets_the_same_result_or_an_error() {
    let folder = Folder::with(&large(MANY));
    folder.write("other.tfstate", small(1));
    // No thread can have a stack of this size, even for root.
    let without_threads = |arguments| {
        let mut command = folder.command(BINARY, arguments);
        Run::of(command.env("RUST_MIN_STACK", (1u64 << 60).to_string()), b"")
    };
    for arguments in ["upgrade . --check --format json", "validate ."] {
        let usual = folder.statemig(arguments).exits(2);
        assert!(without_threads(arguments).exits(2).out == usual.out);
    }
    without_threads("upgrade .")
        .exits(1)
        .says("nothing was written");
    assert_eq!(folder.files().len(), 2);
}
