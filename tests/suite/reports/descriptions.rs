//! What a report says of a change whose values it hides.

use statemig::Detail;
use statemig::report::ReportFormat;

use super::{assert_has, assert_in_order, file_report, rendered};
use crate::support::*;

#[test]
fn every_hidden_change_is_described() {
    let mut states = vec![testdata(WEBSTACK), testdata(BOOTSTRAP)];
    for (_, vector) in crate::vectors::all() {
        let key = format!("{}.x", vector["type"].as_str().unwrap());
        let version = vector["version"].as_u64().unwrap();
        states.push(legacy(json!({key: entry(version, vector["flat"].clone())})));
    }
    let mut hidden = 0;
    for state in states {
        let files = [file_report("x", &state, Detail::Values)];
        let steps = files[0]
            .report
            .objects
            .iter()
            .flat_map(|object| &object.steps);
        for change in steps
            .flat_map(|(_, changes)| changes)
            .filter(|change| change.is_hidden())
        {
            assert!(change.description.is_some(), "{change:?}");
            hidden += 1;
        }
        let diff = ReportFormat::Diff.render(&files, false);
        let mut changes = diff.lines().filter(|line| !line.starts_with('#'));
        assert_eq!(changes.find(|line| line.contains("hidden")), None);
    }
    assert!(hidden > 100, "only {hidden} hidden changes were checked");
}

#[test]
fn the_diff_has_real_changes_first_and_each_fill_in_once() {
    let diff = rendered(ReportFormat::Diff, &testdata(WEBSTACK));
    let parts = [
        "@@ aws_route53_zone.main @@",
        "!name: final dot removed",
        "routine fill-ins",
        "+tags_all: copied from tags",
    ];
    assert_in_order(&diff, &parts);
    assert_in_order(
        &diff,
        &[" # 3 objects of aws_subnet\n", "+ipv6_native = false"],
    );
    assert_eq!(diff.matches("+ipv6_native").count(), 1);
    let json = rendered(ReportFormat::Json, &testdata(WEBSTACK));
    assert_eq!(json.matches(r#""attribute": "ipv6_native""#).count(), 3);
}

#[test]
fn a_description_says_nothing_of_a_sensitive_value() {
    let key_pair = entry(0, json!({"id": "k", "public_key": " ssh-rsa AAAA "}));
    let open = legacy(json!({"aws_key_pair.x": key_pair}));
    assert_has(
        &rendered(ReportFormat::Text, &open),
        &["public_key: white space trimmed"],
    );

    let mut state: Json = serde_json::from_slice(&open).unwrap();
    state["modules"][0]["outputs"] = json!({"key": {"sensitive": true, "value": "ssh-rsa AAAA"}});
    let text = rendered(ReportFormat::Text, state.to_string().as_bytes());
    assert_has(&text, &["public_key: a sensitive value rewritten"]);
}
