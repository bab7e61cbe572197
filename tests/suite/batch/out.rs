//! `--out`, and states on the standard streams.

use super::{small, upgraded};
use crate::support::*;

fn through_streams(folder: &Folder, input: &[u8]) -> Run {
    Run::of(&mut folder.command(BINARY, "upgrade -"), input)
}

#[test]
fn streams_carry_the_state_and_the_report_apart() {
    let folder = Folder::new();
    let first = through_streams(&folder, &small(1)).exits(0);
    assert_eq!(first.out.as_bytes(), upgraded(1));
    assert!(first.err.contains("1 typed"), "{}", first.err);

    // A state that needs nothing passes through, so that a pipe never comes out empty.
    let second = through_streams(&folder, first.out.as_bytes()).exits(0);
    assert_eq!(second.out, first.out);

    let refused = through_streams(&folder, &testdata(BOOTSTRAP)).exits(1);
    assert_eq!(refused.out, "");
    assert!(folder.files().is_empty());
}

#[test]
#[cfg(unix)]
fn standard_output_carries_only_the_state_under_any_of_its_names() {
    for rest in [
        "--out /dev/stdout | cat > new",
        "--out /dev/stdout > new",
        "--out /dev/fd/1 | cat > new",
        "--out link | cat > new",
        "--out new > new",
        "--out - --report /dev/stdout | cat > new",
    ] {
        let folder = Folder::with(&small(1));
        std::os::unix::fs::symlink("/dev/stdout", folder.path("link")).unwrap();
        folder
            .shell(&format!("statemig upgrade terraform.tfstate {rest}"))
            .exits(0)
            .says("1 typed");
        assert_eq!(folder.read("new"), upgraded(1), "{rest}");
        assert_eq!(folder.files(), ["link", "new", "terraform.tfstate"]);
    }
}

#[test]
#[cfg(unix)]
fn a_state_goes_neither_to_standard_error_nor_onto_its_input() {
    let folder = Folder::with(&small(1));
    folder
        .statemig("upgrade terraform.tfstate --out /dev/stderr")
        .exits(1)
        .says("is standard error");
    folder
        .shell("statemig upgrade terraform.tfstate --out terraform.tfstate >> terraform.tfstate")
        .exits(1)
        .says("would replace the input");
    assert_eq!(folder.state(), small(1));
}

#[test]
fn out_mirrors_the_tree_and_backs_up_what_it_replaces() {
    let folder = Folder::new();
    folder.write("in/a/one.tfstate", small(1));
    folder.write("in/two.tfstate", small(2));
    folder.write("out/two.tfstate", small(3));
    for _ in 0..2 {
        folder.statemig("upgrade in --out out").exits(0);
        assert_eq!(
            folder.files(),
            [
                "in/a/one.tfstate",
                "in/two.tfstate",
                "out/a/one.tfstate",
                "out/two.tfstate",
                "out/two.tfstate.statemig-7.backup"
            ]
        );
    }
    assert_eq!(folder.read("in/two.tfstate"), small(2));
    assert_eq!(folder.read("out/two.tfstate"), upgraded(2));
    assert_eq!(folder.read("out/two.tfstate.statemig-7.backup"), small(3));
}

#[test]
fn out_and_report_never_replace_an_input() {
    let folder = Folder::new();
    folder.write("a/state.json", small(1));
    folder.write("b/state.json", small(2));
    for (flags, why) in [
        ("--out a/state.json", "would replace the input"),
        ("--out new/../a/state.json", "would replace the input"),
        ("--out a", "would replace the input"),
        ("--report ./a/state.json", "this is a state"),
        ("--report other.tfstate", "is named like one"),
        ("--out x --report x", "this is a state"),
        ("b/state.json --out out", "would both go to"),
        ("b/state.json --out -", "only one state"),
    ] {
        folder
            .statemig(&format!("upgrade a/state.json {flags}"))
            .exits(1)
            .says(why);
        assert_eq!(folder.files().len(), 2, "{flags}");
        assert_eq!(folder.read("a/state.json"), small(1), "{flags}");
    }
}
