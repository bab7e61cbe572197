//! Folders, streams, `--out`, `--report` and `--check`.

use std::process::Stdio;

use crate::support::*;

fn small(id: usize) -> Vec<u8> {
    legacy(json!({"null_resource.x": {"primary": {"id": id.to_string()}}}))
}

fn statuses(run: &Run) -> Vec<String> {
    let line = |file: &Json| {
        format!(
            "{} {}",
            file["path"].as_str().unwrap().replace('\\', "/"),
            file["status"].as_str().unwrap()
        )
    };
    run.json()["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn an_upgrade_keeps_an_exact_backup_and_a_second_run_changes_nothing() {
    let folder = Folder::with(&testdata(WEBSTACK));
    folder
        .statemig("upgrade terraform.tfstate --dry-run")
        .exits(0)
        .says("Nothing was written");
    folder
        .statemig("upgrade terraform.tfstate --check")
        .exits(2);
    assert!(folder.files().len() == 1 && folder.state() == testdata(WEBSTACK));

    folder
        .statemig("upgrade terraform.tfstate")
        .exits(0)
        .says("Backup: terraform.tfstate.statemig-");
    let (files, upgraded) = (folder.files(), folder.state());
    assert!(files.len() == 2 && folder.read(&files[1]) == testdata(WEBSTACK));
    assert!(upgraded == upgrade(&testdata(WEBSTACK), "").bytes);

    folder
        .statemig("upgrade terraform.tfstate")
        .exits(0)
        .says("Nothing to change");
    folder
        .statemig("upgrade terraform.tfstate --check")
        .exits(0);
    assert!(folder.files() == files && folder.state() == upgraded);
}

#[test]
fn streams_carry_the_state_and_the_report_apart() {
    let folder = Folder::new();
    let run = Run::of(&mut folder.command(BINARY, "upgrade -"), &small(1)).exits(0);
    assert!(run.out.as_bytes() == upgrade(&small(1), "").bytes && run.err.contains("1 typed"));
    // A state that needs nothing passes through, so that a pipe never comes out empty.
    assert_eq!(
        Run::of(&mut folder.command(BINARY, "upgrade -"), run.out.as_bytes())
            .exits(0)
            .out,
        run.out
    );
    assert_eq!(
        Run::of(
            &mut folder.command(BINARY, "upgrade -"),
            &testdata(BOOTSTRAP)
        )
        .exits(1)
        .out,
        ""
    );
    assert!(folder.files().is_empty());
}

#[test]
fn folders_are_walked_in_path_order() {
    let folder = Folder::new();
    for name in [
        "b/terraform.tfstate",
        "a/terraform.tfstate.d/prod/terraform.tfstate",
        "a/.terraform/terraform.tfstate",
        "b/terraform.tfstate.backup",
        "odd.json",
    ] {
        folder.write(name, small(1));
    }
    folder.write(".gitignore", "*.tfstate");
    folder.write("c/empty.tfstate", "");
    let run = folder
        .statemig("upgrade odd.json c b a b/terraform.tfstate b/../b --format json")
        .exits(0);
    let expected = [
        "a/terraform.tfstate.d/prod/terraform.tfstate upgraded",
        "b/../b/terraform.tfstate upgraded",
        "c/empty.tfstate skipped",
        "odd.json upgraded",
    ];
    assert_eq!(statuses(&run), expected);
    assert_eq!(folder.read("a/.terraform/terraform.tfstate"), small(1));
    folder
        .statemig("upgrade . --dry-run")
        .exits(0)
        .says("State Format Terraform Instances Result")
        .says("3 states: 2 current, 1 skipped.");
}

#[test]
fn a_rename_must_match_in_one_state_of_a_batch() {
    let folder = Folder::with(&testdata(BOOTSTRAP));
    folder.write("other.tfstate", small(1));
    folder
        .statemig(&format!(
            "upgrade . {BOOTSTRAP_RENAMES} --rename module.typo=module.x"
        ))
        .exits(1)
        .says("module.typo");
    assert_eq!(folder.files().len(), 2);
    folder
        .statemig(&format!("upgrade . {BOOTSTRAP_RENAMES}"))
        .exits(0)
        .says("2 upgraded");
    folder
        .statemig(&format!("upgrade . {BOOTSTRAP_RENAMES} --check"))
        .exits(0);
}

#[test]
fn finding_no_state_is_an_error() {
    Folder::new()
        .statemig("upgrade . --check")
        .exits(1)
        .says("no state found");
}

#[test]
fn one_bad_file_among_1000_leaves_999_upgraded() {
    let folder = Folder::new();
    (0..1000).for_each(|number| {
        folder.write(
            &format!("{number:04}/terraform.tfstate"),
            if number == 500 {
                b"{".into()
            } else {
                small(number)
            },
        )
    });
    let run = folder.statemig("upgrade . --jobs 8 --format json").exits(1);
    assert_eq!(
        statuses(&run)
            .iter()
            .filter(|line| line.ends_with(" upgraded"))
            .count(),
        999
    );
    assert!(statuses(&run).is_sorted() && run.err.contains("0500"));
    for number in (0..1000).filter(|number| *number != 500) {
        assert!(
            folder.read(&format!("{number:04}/terraform.tfstate"))
                == upgrade(&small(number), "").bytes
        );
    }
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
    assert!(
        folder.read("in/two.tfstate") == small(2)
            && folder.read("out/two.tfstate.statemig-7.backup") == small(3)
    );
    assert!(folder.read("out/two.tfstate") == upgrade(&small(2), "").bytes);
}

#[test]
fn out_and_report_never_replace_an_input() {
    let folder = Folder::new();
    folder.write("a/state.json", small(1));
    folder.write("b/state.json", small(2));
    for flags in [
        "--out a/state.json",
        "--out new/../a/state.json",
        "--out a",
        "--report ./a/state.json",
        "--report other.tfstate",
        "--out x --report x",
        "b/state.json --out out",
        "b/state.json --out -",
    ] {
        folder
            .statemig(&format!("upgrade a/state.json {flags}"))
            .exits(1);
        assert!(
            folder.files().len() == 2 && folder.read("a/state.json") == small(1),
            "{flags}"
        );
    }
    assert_eq!(
        folder
            .statemig("upgrade a/state.json --check --format markdown --report comment.md")
            .exits(2)
            .out,
        ""
    );
    assert!(folder.read("comment.md").starts_with(b"### statemig"));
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
