//! The findings that no test of a larger feature brings out.

use statemig::limits::MAX_MODULE_DEPENDENCIES;
use statemig::{Code, Status};

use crate::support::*;

fn object(id: &str) -> Json {
    entry(0, json!({"id": id}))
}

#[test]
fn every_code_is_named_in_a_test() {
    let mut tests = String::new();
    for entry in walkdir::WalkDir::new(root().join("tests")) {
        let path = entry.unwrap().into_path();
        if path
            .extension()
            .is_some_and(|extension| extension == "rs" || extension == "py")
        {
            tests += &std::fs::read_to_string(path).unwrap();
        }
    }
    // As a variant, as the JSON form has it, or as the text form has it.
    let is_named = |code: &&Code| {
        let name = code.as_str();
        let spellings = [
            format!("Code::{code:?}"),
            format!("\"{name}\""),
            format!(": {name})"),
        ];
        spellings.iter().any(|spelling| tests.contains(spelling))
    };
    let unnamed: Vec<_> = Code::ALL.iter().filter(|code| !is_named(code)).collect();
    assert!(unnamed.is_empty(), "no test names {unnamed:?}");
}

#[test]
fn a_file_that_is_no_state_is_unreadable() {
    let report = Folder::with(b"{}")
        .statemig("upgrade terraform.tfstate --format json")
        .exits(1)
        .json();
    assert_eq!(report["files"][0]["status"], "refused");
    assert_eq!(report["files"][0]["findings"][0]["code"], "unreadable");
}

#[test]
fn instances_under_two_providers_are_refused_until_one_is_moved() {
    let input = legacy(json!({
        "aws_vpc.x.0": {"provider": "provider.aws", "primary": {"id": "vpc-1"}},
        "aws_vpc.x.1": {"provider": "provider.aws.west", "primary": {"id": "vpc-2"}},
    }));
    let refused = upgrade(&input, "");
    assert_eq!(refused.report.status, Status::Refused);
    assert_eq!(refused.places(Code::ProviderConflict), ["aws_vpc.x[1]"]);

    let result = upgrade_with(&input, &refused.suggested());
    assert_eq!(result.addresses(), ["aws_vpc.x[0]", "aws_vpc.x_1"]);
    assert!(result.provider("aws_vpc.x_1").ends_with(".west"));
}

#[test]
fn a_step_that_meets_nonsense_is_refused_until_the_object_is_forgotten() {
    let input = legacy(json!({
        "azurerm_storage_account.x": entry(0, json!({"id": "s", "account_type": "nonsense"})),
        "null_resource.other": object("1"),
    }));
    let refused = upgrade(&input, "");
    assert_eq!(
        refused.places(Code::StepFailed),
        ["azurerm_storage_account.x account_type"]
    );
    let result = upgrade_with(&input, &refused.suggested());
    assert_eq!(result.addresses(), ["null_resource.other"]);
}

#[test]
fn a_value_that_nothing_shows_stays_null_and_is_reported() {
    let result = upgrade(
        &legacy(
            json!({"aws_vpc.x": object("vpc-1"), "google_compute_network.x": entry(0, json!({"id": "net", "name": "net"}))}),
        ),
        "",
    );
    assert_eq!(result.places(Code::RegionUnknown), ["aws_vpc.x"]);
    assert_eq!(result.attributes("aws_vpc.x")["region"], Json::Null);
    assert_eq!(
        result.places(Code::ValueMissing),
        ["google_compute_network.x project"]
    );
    assert_eq!(
        result.attributes("google_compute_network.x")["project"],
        Json::Null
    );
}

#[test]
fn a_digest_in_place_of_a_text_is_pointed_out() {
    let result = upgrade(&testdata(WEBSTACK), "");
    assert_eq!(
        result.places(Code::DigestStored),
        ["aws_instance.bastion user_data"]
    );
}

#[test]
fn the_providers_to_declare_are_given_as_a_block() {
    let result = upgrade(&legacy(json!({"digitalocean_tag.x": object("a")})), "");
    let block = result.findings(Code::RequiredProviders)[0].configuration();
    assert!(
        block.contains(r#"digitalocean = { source = "digitalocean/digitalocean" }"#),
        "{block}"
    );
}

#[test]
fn a_remote_state_that_was_a_resource_becomes_a_data_source() {
    let result = upgrade(
        &legacy(json!({"terraform_remote_state.x": object("1")})),
        "",
    );
    assert_eq!(
        result.places(Code::BecameDataSource),
        ["data.terraform_remote_state.x"]
    );
    assert_eq!(result.addresses(), ["data.terraform_remote_state.x"]);
}

#[test]
fn a_packed_output_becomes_a_list() {
    let outputs = json!({"zones": "aB780FFEC-B661-4EB8-9236-A01737AD98B6b"});
    let state =
        json!({"version": 1, "serial": 1, "modules": [{"path": ["root"], "outputs": outputs}]});
    let result = upgrade(state.to_string().as_bytes(), "");
    assert_eq!(result.places(Code::ListOutput), ["output.zones"]);
    assert_eq!(result.state["outputs"]["zones"]["value"], json!(["a", "b"]));
}

#[test]
fn dependencies_on_a_module_stop_at_their_limit() {
    let count = MAX_MODULE_DEPENDENCIES.isqrt() + 1;
    let mut resources = json!({});
    for index in 0..count {
        resources[format!("m/null_resource.r{index}")] = object("1");
        resources[format!("null_resource.user.{index}")] =
            json!({"depends_on": ["module.m"], "primary": {"id": "2"}});
    }
    let result = upgrade(&legacy(resources), "");
    assert_eq!(
        result.places(Code::TooManyDependencies),
        ["null_resource.user"]
    );
    assert_eq!(result.addresses().len(), 2 * count);
}

#[test]
#[cfg(all(unix, feature = "plugins"))]
fn a_provider_that_the_plugin_folder_lacks_is_named() {
    let folder = Folder::with(&legacy(json!({"null_resource.x": object("1")})));
    let place = format!(
        "mirror/registry.terraform.io/acme/other/1.0.0/{}",
        platform()
    );
    folder.script(&format!("{place}/terraform-provider-other"), "exit 1");
    folder
        .statemig("upgrade terraform.tfstate --dry-run --plugin-dir mirror")
        .exits(0)
        .says("(note: plugin-release)")
        .says("no hashicorp/null");
}

#[test]
fn a_byte_order_mark_is_the_one_change_to_a_current_state() {
    let current = upgrade(&testdata("example.tfstate"), "").bytes;
    let result = upgrade(&["\u{feff}".as_bytes(), &current].concat(), "");
    assert_eq!(result.findings(Code::Encoding).len(), 1);
    assert_eq!(result.bytes, current);
}

#[test]
#[cfg(unix)]
fn a_state_that_cannot_be_replaced_is_not_written() {
    let folder = Folder::with(&testdata("example.tfstate"));
    std::fs::hard_link(folder.path("terraform.tfstate"), folder.path("other-name")).unwrap();
    let report = folder
        .statemig("upgrade terraform.tfstate --format json")
        .exits(1)
        .json();
    let findings = report["files"][0]["findings"].as_array().unwrap();
    assert!(
        findings
            .iter()
            .any(|finding| finding["code"] == "not-written"),
        "{findings:?}"
    );
    assert_eq!(folder.state(), testdata("example.tfstate"));
}

#[test]
fn a_provider_that_we_know_only_in_an_old_release_is_pointed_out() {
    let old = upgrade(&legacy(json!({"digitalocean_tag.x": object("a")})), "");
    let message = &old.findings(Code::OldTables)[0].message;
    assert!(message.contains("digitalocean/digitalocean"), "{message}");
    let recent = upgrade(&legacy(json!({"null_resource.x": object("a")})), "");
    assert_eq!(recent.findings(Code::OldTables).len(), 0);
}
