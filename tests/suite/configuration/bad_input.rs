//! A configuration that cannot be read never stops the upgrade.

use super::*;

fn upgraded_with(main: &str, other: (&str, &[u8])) -> Outcome {
    let folder = root_with(
        json!({"m/google_compute_network.main": network("false")}),
        main,
    );
    folder.write(other.0, other.1);
    let outcome = folder.patch(UPGRADE);
    assert_eq!(outcome.0["files"][0]["status"], "upgraded");
    assert_eq!(folder.text("edits.patch"), "");
    outcome.says("default-changed", "unless the configuration sets it");
    outcome
}

#[test]
fn a_file_that_cannot_be_used_gets_one_warning_with_its_line() {
    let deep = format!("\n\na = {}{}", "[".repeat(5000), "]".repeat(5000));
    let large = " ".repeat(5 << 20);
    for (name, bytes, line, words) in [
        (
            "m/main.tf",
            &b"\nresource \"a\" \"b\" {\n  tags { \"a\" = 1 }\n}"[..],
            3,
            "0.12upgrade",
        ),
        ("m/main.tf", deep.as_bytes(), 3, "64 levels"),
        ("m/main.tf", large.as_bytes(), 1, "limit of 4 MiB"),
        ("m/main.tf", b"# caf\xe9", 1, "not UTF-8"),
        (
            "m/main.tf.json",
            b"{\n\"resource\": 7}",
            2,
            "does not parse",
        ),
    ] {
        let outcome = upgraded_with("module \"m\" { source = \"./m\" }", (name, bytes));
        assert_eq!(
            outcome.places("configuration-unread"),
            [format!("{name}:{line}")]
        );
        outcome.says("configuration-unread", words);
    }
}

#[test]
fn a_module_that_cannot_be_followed_gets_one_warning_at_its_call() {
    let escape = br#"{"Modules": [{"Key": "m", "Dir": "."}]}"#;
    for (source, words) in [
        ("./missing", "is not where"),
        ("./", "calls itself"),
        ("acme/net/google", "terraform get"),
    ] {
        let outcome = upgraded_with(
            &format!("\nlocals {{}}\nmodule \"m\" {{ source = \"{source}\" }}"),
            (".terraform/modules/modules.json", escape),
        );
        assert_eq!(outcome.places("configuration-unread"), ["main.tf:2"]);
        outcome.says("configuration-unread", words);
    }
}

#[test]
fn values_and_modules_that_double_at_each_step_end_quickly() {
    let mut main = "provider \"aws\" { region = local.a60 }\nmodule \"m\" { source = \"./m0\" }\nlocals {\n  a0 = local.a0\n".to_owned();
    main.extend((1..=60).map(|n| format!("  a{n} = \"${{local.a{0}}}${{local.a{0}}}\"\n", n - 1)));
    let folder = root_with(
        json!({"aws_eip.a": eip()}),
        &(main.replace("a0 = local.a0", "a0 = \"x\"") + "}\n"),
    );
    for n in 0..70 {
        let calls =
            ["a", "b"].map(|name| format!("module \"{name}\" {{ source = \"../m{}\" }}\n", n + 1));
        folder.write(&format!("m{n}/main.tf"), calls.concat());
    }
    folder
        .patch(UPGRADE)
        .says("configuration-unread", "limit of 64 modules");
    assert_eq!(folder.attribute("aws_eip.a", "region"), Json::Null);
}

#[test]
fn flags_that_make_no_sense_write_nothing() {
    let folder = root_with(json!({"aws_eip.a": eip()}), "locals {}\n");
    folder.write("empty/notes.txt", "");
    let before = (folder.files(), folder.state());
    for (flags, words) in [
        ("--config missing", "--config missing"),
        ("--config empty", "no .tf file"),
        ("--no-config --patch a.patch", "cannot be used with"),
        ("--patch a.patch --to 3", "--to 3"),
        ("--patch main.tf", "named like a file of the configuration"),
        ("--patch terraform.tfstate", "is a state"),
        ("--patch a.txt --report a.txt", "the same file"),
        ("--patch - --out -", "needs a file"),
    ] {
        folder
            .statemig(&format!("upgrade terraform.tfstate {flags}"))
            .exits(1)
            .says(words);
        assert!((folder.files(), folder.state()) == before, "{flags}");
    }
}
