//! `statemig validate`.

use statemig::Code;

use crate::support::*;

fn findings(state: &[u8]) -> Vec<(Code, String)> {
    statemig::validate(state)
        .unwrap()
        .findings
        .into_iter()
        .map(|finding| (finding.code, finding.attribute))
        .collect()
}

#[test]
fn it_has_nothing_to_say_about_the_estates() {
    for estate in [WEBSTACK, BOOTSTRAP] {
        let folder = Folder::with(&testdata(estate));
        assert_eq!(
            folder.statemig("validate . --format json").exits(0).json()["files"][0]["findings"],
            json!([])
        );
        assert_eq!(folder.files().len(), 1);
        assert!(folder.state() == testdata(estate));
    }
}

#[test]
fn it_notices_every_changed_counter_of_an_estate() {
    let (state, mut tried): (Json, _) = (serde_json::from_slice(&testdata(WEBSTACK)).unwrap(), 0);
    for (address, resource) in state["modules"][0]["resources"].as_object().unwrap() {
        for (key, count) in resource["primary"]["attributes"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| key.ends_with(['#', '%']))
        {
            let mut changed = resource.clone();
            changed["primary"]["attributes"][key] =
                json!((count.as_str().unwrap().parse::<u32>().unwrap() + 2).to_string());
            assert_eq!(
                findings(&legacy(json!({address: changed}))),
                [(Code::CounterMismatch, key[..key.len() - 2].into())]
            );
            tried += 1;
        }
    }
    assert!(tried > 50);
}

#[test]
fn a_changed_key_or_id_is_a_note_with_the_one_expected() {
    let text = String::from_utf8(testdata(WEBSTACK)).unwrap();
    for (start, code) in [
        ("\"listener.", "unknown-set-key"),
        ("\"ingress.", "unknown-set-key"),
        ("\"sgrule-", "unknown-id-hash"),
        ("\"vai-", "unknown-id-hash"),
    ] {
        let sum = text
            .split(start)
            .skip(1)
            .map(|rest| rest.split(['.', '"']).next().unwrap())
            .find(|sum| sum.len() > 5)
            .unwrap();
        let report = Folder::with(text.replace(sum, "12345").as_bytes())
            .statemig("validate terraform.tfstate --format json")
            .exits(0)
            .json();
        let finding = &report["files"][0]["findings"][0];
        assert_eq!(finding["code"], code, "{start} {finding}");
        assert_eq!(finding["severity"], "note", "{start} {finding}");
        assert!(
            finding["message"].as_str().unwrap().contains(sum),
            "{start} {finding}"
        );
    }
}

#[test]
fn keys_of_other_builds_and_of_sets_with_no_rule_pass() {
    let group = |key: &str| {
        legacy(
            json!({"aws_instance.x": entry(1, json!({"id": "i", "security_groups.#": "1", format!("security_groups.{key}"): "a"}))}),
        )
    };
    for key in ["3904355907", "390611389", "-390611389", "0", "~17"] {
        assert_eq!(findings(&group(key)), [], "{key}");
    }
    assert_eq!(
        findings(&group("17")),
        [(Code::UnknownSetKey, "security_groups.17".into())]
    );
    assert_eq!(
        findings(&legacy(
            json!({"aws_elb.x": entry(0, json!({"id": "e", "subnets.#": "1", "subnets.17": "a"}))})
        )),
        []
    );
}

#[test]
fn an_id_made_before_a_refresh_respelled_the_protocol_passes() {
    let id = format!("nacl-{}", crc32fast::hash(b"acl-1-100-false-6-"));
    let rule = json!({"id": id, "network_acl_id": "acl-1", "rule_number": "100", "egress": "false", "protocol": "tcp"});
    assert_eq!(
        findings(&legacy(json!({"aws_network_acl_rule.x": entry(0, rule)}))),
        []
    );
}

#[test]
fn what_can_lose_data_is_damage() {
    let table = json!({"id": "t", "attribute.#": "2", "attribute.11.name": "k", "attribute.11.type": "S", "attribute.12.name": "k", "attribute.12.type": "N"});
    for (state, code) in [
        (
            legacy(json!({"aws_dynamodb_table.x": entry(1, table)})),
            "set-key-collision",
        ),
        (
            legacy(json!({"aws_ebs_volume.x": entry(0, json!({"id": "v", "size": "big"}))})),
            "value-does-not-fit",
        ),
        (
            legacy(
                json!({"aws_vpc.x": entry(0, json!({"id": "v", "enable_dns_support": "maybe"}))}),
            ),
            "value-does-not-fit",
        ),
        (
            testdata("faults/bare-and-index-zero.tfstate"),
            "address-collision",
        ),
        (
            testdata("faults/count-disagrees-with-elements.tfstate"),
            "counter-mismatch",
        ),
        (
            testdata("faults/empty-string-for-number.tfstate"),
            "blank-value",
        ),
    ] {
        Folder::with(&state)
            .statemig("validate terraform.tfstate")
            .exits(2)
            .says(&format!("error: {code}"));
    }
    Folder::with(b"{")
        .statemig("validate terraform.tfstate")
        .exits(1)
        .says("cut short");
}
