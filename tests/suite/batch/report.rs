//! Where the report goes, and what is said when it cannot go there.

use std::process::Stdio;

use super::small;
use crate::support::*;

#[test]
fn a_report_file_takes_the_place_of_standard_output_and_of_an_earlier_report() {
    let folder = Folder::with(&small(1));
    folder.write("comment.md", "earlier\n".repeat(1000));
    let run = folder
        .statemig("upgrade terraform.tfstate --check --format markdown --report comment.md")
        .exits(2);
    assert_eq!(run.out, "");
    let printed = folder.statemig("upgrade terraform.tfstate --check --format markdown");
    assert_eq!(folder.read("comment.md"), printed.out.as_bytes());
}

#[test]
#[cfg(unix)]
fn a_report_follows_what_its_stream_has_had() {
    let folder = Folder::with(&small(1));
    let report = folder.statemig("upgrade terraform.tfstate --dry-run").out;
    for rest in [
        "/dev/stdout >> summary.md",
        "/dev/stderr 2>> summary.md",
        "/dev/fd/3 3>> summary.md",
        "summary.md >> summary.md",
    ] {
        folder.write("summary.md", "earlier\n");
        folder
            .shell(&format!(
                "statemig upgrade terraform.tfstate --dry-run --report {rest}"
            ))
            .exits(0);
        let summary = String::from_utf8(folder.read("summary.md")).unwrap();
        assert_eq!(summary, format!("earlier\n{report}"), "{rest}");
    }
}

#[test]
#[cfg(unix)]
fn a_report_with_secrets_is_private_even_in_a_file_that_was_not() {
    use std::os::unix::fs::PermissionsExt;
    for (flag, expected) in [("--show-sensitive", 0o600), ("", 0o644)] {
        let folder = Folder::with(&small(1));
        folder.write("r", "");
        std::fs::set_permissions(folder.path("r"), PermissionsExt::from_mode(0o644)).unwrap();
        folder
            .statemig(&format!(
                "upgrade terraform.tfstate --dry-run --report r {flag}"
            ))
            .exits(0);
        let mode = folder.path("r").metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, expected, "{flag}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn when_the_report_is_lost_standard_error_lists_what_was_written() {
    for sink in ["> /dev/full", "--report /dev/full"] {
        let folder = Folder::new();
        folder.write("a.tfstate", small(1));
        folder.write("b.tfstate", small(2));
        folder.write("broken.tfstate", "{");
        folder.write("current.tfstate", super::upgraded(3));
        let run = folder
            .shell(&format!("statemig upgrade *.tfstate {sink}"))
            .exits(1)
            .says("No space left")
            .says("error: broken.tfstate:");
        let written = "These states were written:\n  \
            a.tfstate (backup: a.tfstate.statemig-7.backup)\n  \
            b.tfstate (backup: b.tfstate.statemig-7.backup)\n";
        assert!(run.err.ends_with(written), "{}", run.err);

        folder
            .shell("statemig restore a.tfstate > /dev/full")
            .exits(1)
            .says("written: a.tfstate (backup: a.tfstate.statemig-replaced-8.backup)");
    }
}

#[test]
fn a_closed_pipe_does_not_turn_a_failing_check_into_a_pass() {
    let folder = Folder::with(&testdata(WEBSTACK));
    for (flags, code) in [("--check", 2), ("--out -", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = folder
            .command(BINARY, &format!("upgrade terraform.tfstate {flags}"))
            .stdout(writer)
            .stderr(Stdio::null())
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(code), "{flags}");
    }
}
