//! What real Terraform and OpenTofu plan for an upgraded state.

use crate::lab::*;
use crate::support::*;

#[test]
fn util_bootstrap_keeps_its_certificate_and_its_file() {
    for engine in [TERRAFORM, TOFU] {
        let folder = Folder::estate("util-bootstrap", "terraform.tfstate");
        folder
            .statemig(&format!("upgrade terraform.tfstate {BOOTSTRAP_RENAMES}"))
            .exits(0);
        let expected = [
            "delete+create null_resource.smoke_test",
            "update output.priority",
        ];
        assert_eq!(folder.changes(engine, ""), expected, "{engine}");
        folder
            .statemig("verify-plan plan.json --state terraform.tfstate")
            .exits(0)
            .says("The plan passes");
    }
}

#[test]
fn aws_webstack_plans_no_changes() {
    let moto = Moto::start();
    for (engine, state) in [
        (TERRAFORM, "terraform.tfstate"),
        (TOFU, "terraform.tfstate"),
        (TERRAFORM, "pulled.tfstate"),
    ] {
        let folder = Folder::estate("aws-webstack", state);
        folder.statemig("upgrade terraform.tfstate").exits(0);
        let changes = folder.changes(engine, &format!("-var mock_url={}", moto.url));
        assert_eq!(changes, [""; 0], "{engine} {state}");
        folder
            .statemig("verify-plan plan.json --state terraform.tfstate")
            .exits(0);
    }
}

#[test]
fn a_digest_of_user_data_that_stays_fails_the_plan() {
    let moto = Moto::start();
    let folder = Folder::estate("aws-webstack", "terraform.tfstate");
    folder
        .statemig("upgrade terraform.tfstate --no-config")
        .exits(0);
    let changes = folder.changes(TERRAFORM, &format!("-var mock_url={}", moto.url));
    assert_eq!(changes, ["update aws_instance.bastion"]);
    folder
        .statemig("verify-plan plan.json --state terraform.tfstate")
        .exits(2)
        .says("the update stops and starts the machine")
        .says("the state has only a digest of user_data");
}

#[test]
fn the_handover_release_of_tls_replaces_nothing_either() {
    let folder = Folder::estate("util-bootstrap", "terraform.tfstate");
    folder.shell("rm -r mirror/*/hashicorp/tls; sed -i s/4.3.0/2.2.0/ versions.tf; sed -i 's/^resource \"tls_self_signed_cert\".*/&\\n  key_algorithm = \"RSA\"/' main.tf").exits(0);
    folder.mirror(&["tls-2.2.0"]);
    folder
        .statemig(&format!("upgrade terraform.tfstate {BOOTSTRAP_RENAMES}"))
        .exits(0);
    folder.changes(TERRAFORM, "");
    folder
        .statemig("verify-plan plan.json --state terraform.tfstate")
        .exits(0);
}

#[test]
fn terraform_lists_every_object_of_every_sample() {
    // No state is written for these: one is refused, one is current, and one needs a source that only its owner knows.
    let unwritten = ["pulled-again", "module-key", "other-name"];
    for name in ["faults", "format0"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(root().join("testdata").join(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| {
            !unwritten
                .iter()
                .any(|name| path.file_stem().unwrap() == *name)
        })
    {
        let input = std::fs::read(&name).unwrap();
        let result = upgrade_with(&input, &upgrade(&input, "").suggested());
        let listed = Folder::with(&result.bytes)
            .engine(TERRAFORM, "state list")
            .exits(0)
            .out;
        let mut listed: Vec<_> = listed.lines().collect();
        let mut ours: Vec<_> = result
            .addresses()
            .into_iter()
            .filter(|address| !address.ends_with('!'))
            .collect();
        listed.sort_unstable();
        ours.sort_unstable();
        assert_eq!(listed, ours, "{name:?}");
    }
}

#[test]
fn terraform_0_11_reads_format_3_and_0_12_refuses_format_4() {
    for name in [
        "example.tfstate",
        "format0/tainted-count-extra.tfstate",
        "faults/format-1-tainted-list.tfstate",
    ] {
        let folder = Folder::with(&testdata(name));
        folder.statemig("upgrade terraform.tfstate --to 3").exits(0);
        folder
            .engine("terraform-0.11.14", "show -no-color")
            .exits(0)
            .says("aws_instance.")
            .says("ami = ami-");
    }
    // Were it to load the file, it would drop every resource without a word.
    Folder::with(&upgrade(&testdata(WEBSTACK), "").bytes)
        .engine("terraform-0.12.31", "state list")
        .exits(1)
        .says("newer than current");
}
