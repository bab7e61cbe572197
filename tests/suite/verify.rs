//! `statemig verify-plan`. `tests/real` runs it on plans of our own upgrades.

use statemig::plan::{Class, StateInventory, verify};

use crate::support::*;

fn plan(changes: Json) -> Json {
    let mut changes = changes.as_array().unwrap().clone();
    changes.push(change("a_a.untouched", &["no-op"], json!({})));
    json!({"format_version": "1.2", "planned_values": {}, "resource_changes": changes})
}

fn change(address: &str, actions: &[&str], more: Json) -> Json {
    let mut change = json!({"address": address, "mode": "managed", "change": {"actions": actions, "before": {"a": 1}, "after": {"a": 1}}});
    for (name, value) in more.as_object().unwrap() {
        change[name] = value.clone();
    }
    change
}

fn judge(plan: &Json, state: Option<&[u8]>) -> Vec<(Class, &'static str, String)> {
    let inventory = state.map(|state| StateInventory::of(state).unwrap());
    verify(plan.to_string().as_bytes(), inventory.as_ref())
        .unwrap()
        .changes
        .into_iter()
        .map(|change| (change.class, change.action, change.address))
        .collect()
}

#[test]
fn the_official_route_fails_for_the_certificate_and_the_file() {
    let folder = Folder::with(&testdata("estates/util-bootstrap/ladder.tfstate"));
    folder.write(
        "plan.json",
        testdata("estates/util-bootstrap/plan-offline.json"),
    );
    let run = |form: &str| {
        folder
            .statemig(&format!(
                "verify-plan plan.json --state terraform.tfstate --format {form}"
            ))
            .exits(2)
    };
    let verdict = run("json").json();
    let of_class = |class: &str| {
        verdict["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|change| change["class"] == class)
            .map(|change| &change["address"])
            .collect::<Vec<_>>()
    };
    assert_eq!(
        of_class("harmful"),
        ["local_file.motd", "tls_self_signed_cert.admin"]
    );
    assert_eq!(of_class("pending"), ["null_resource.smoke_test"]);
    for form in ["text", "markdown", "json"] {
        insta::assert_snapshot!(format!("verdict_{form}"), run(form).out);
    }
}

#[test]
fn updates_in_place_pass() {
    let folder = Folder::with(&testdata("estates/aws-webstack/plan-offline.json"));
    folder
        .statemig("verify-plan terraform.tfstate")
        .exits(0)
        .says("3 in-place")
        .says("force_destroy");
}

#[test]
fn an_update_that_restarts_a_machine_is_harmful() {
    let before = json!({"user_data": "da39a3ee5e6b4b0d3255bfef95601890afd80708", "public_ip": "203.0.113.7"});
    let values = json!({"actions": ["update"], "before": before, "after": {"user_data": "#!/bin/sh"}, "after_unknown": {"public_ip": true}});
    let entry = json!({"address": "aws_instance.x", "type": "aws_instance", "provider_name": "registry.terraform.io/hashicorp/aws", "change": values});
    Folder::with(plan(json!([entry])).to_string().as_bytes())
        .statemig("verify-plan terraform.tfstate")
        .exits(2)
        .says("stops and starts the machine; it differs in user_data")
        .says("Unknown until the apply: public_ip")
        .says("add user_data to ignore_changes");
}

/// This is what aws 6.46.0 plans where the state has the digest of the configuration's text.
#[test]
fn a_restart_that_shows_only_in_unknown_addresses_is_harmful_too() {
    let verdict = |unknown: Json, expressions: Json| {
        let digest = "8ba27a5c52aadda081f0346f31b2e3044f15894c";
        let before = json!({"user_data": digest, "public_ip": "203.0.113.7", "key_name": "a"});
        let mut after = before.clone();
        if unknown.get("public_ip").is_some() {
            after["timeouts"] = json!({"create": null});
        }
        after
            .as_object_mut()
            .unwrap()
            .retain(|name, _| unknown.get(name).is_none());
        let values = json!({"actions": ["update"], "before": before, "after": after, "after_unknown": unknown});
        let mut document =
            plan(json!([{"address": "aws_instance.x", "type": "aws_instance", "change": values}]));
        document["configuration"] = json!({"root_module": {"resources": [{"address": "aws_instance.x", "expressions": expressions}]}});
        Folder::with(document.to_string().as_bytes()).statemig("verify-plan terraform.tfstate")
    };
    verdict(
        json!({"public_ip": true, "public_dns": true}),
        json!({"user_data": {}}),
    )
    .exits(2)
    .says(
        "stops and starts the machine; it differs in user_data Unknown until the apply: public_ip",
    )
    .says("the state has only a digest of user_data");
    verdict(
        json!({"key_name": true}),
        json!({"user_data": {}, "key_name": {}}),
    )
    .exits(0)
    .says("key_name depends on another change");
}

fn verdict_on(name: &str, flags: &str) -> Run {
    let folder = Folder::with(&testdata("plans/keys.tfstate"));
    folder.write("plan.json", testdata(&format!("plans/{name}.json")));
    folder.statemig(&format!("verify-plan plan.json {flags}"))
}

#[test]
fn a_plan_that_creates_everything_from_nothing_fails() {
    verdict_on("wrong-workspace", "")
        .exits(2)
        .says("check the workspace");
}

#[test]
fn a_targeted_plan_fails_though_it_does_not_say_so() {
    for name in ["target-opentofu", "exclude-opentofu", "target-1.5"] {
        verdict_on(name, "")
            .exits(2)
            .says("leaves out 1 object of its state, such as terraform_data.b");
    }
}

#[test]
fn keys_are_strings_of_the_configuration_language() {
    verdict_on("keys", "--state terraform.tfstate").exits(0);
}

#[test]
fn an_import_is_listed() {
    verdict_on("import", "")
        .exits(0)
        .says("import terraform_data.adopted");
}

#[test]
fn an_object_that_a_refresh_deletes_is_lost() {
    let mut refresh_only = plan(json!([]));
    refresh_only["resource_drift"] = json!([change("a_a.x", &["delete"], json!({}))]);
    assert_eq!(
        judge(&refresh_only, None),
        [(Class::Harmful, "lost", "a_a.x".to_owned())]
    );
}

#[test]
fn an_argument_that_is_not_set_gets_the_line_that_keeps_its_value() {
    let values = json!({
        "actions": ["update"],
        "before": {"check": [{"threshold": 2, "path": "/up", "port": 80, "note": null}], "motd": "s3cret", "ip": "a"},
        "after": {"check": [{"threshold": 3, "path": "/", "port": 81, "note": ""}], "motd": null},
        "after_unknown": {"ip": true},
    });
    let mut document = plan(json!([{"address": "module.m[0].a_a.x[1]", "change": values}]));
    let resource =
        json!({"address": "a_a.x", "expressions": {"check": [{"port": {"constant_value": 81}}]}});
    document["configuration"] =
        json!({"root_module": {"module_calls": {"m": {"module": {"resources": [resource]}}}}});

    let verdict = verify(document.to_string().as_bytes(), None).unwrap();
    let change = &verdict.changes[0];
    assert_eq!(
        change.attributes,
        [
            "check[0].path",
            "check[0].port",
            "check[0].threshold",
            "motd"
        ]
    );
    assert_eq!(change.unknown, ["ip"]);
    assert_eq!(
        change.cures,
        [
            "to keep the stored value, add `path = \"/up\"` to its check block",
            "to keep the stored value, add `threshold = 2` to its check block",
            "to keep the stored value, set motd in the resource. \
         The value may be secret: `terraform state pull` has it under module.m[0].a_a.x[1]",
        ]
    );
}

#[test]
fn what_the_provider_computes_gets_no_line() {
    let cures = |before: Json, after: Json, expressions: Json| {
        let values = json!({"actions": ["update"], "before": before, "after": after});
        let mut document = plan(json!([{"address": "a_a.x", "change": values}]));
        document["configuration"] = json!({"root_module": {"resources": [{"address": "a_a.x", "expressions": expressions}]}});
        let mut verdict = verify(document.to_string().as_bytes(), None).unwrap();
        verdict.changes.remove(0).cures
    };
    let tagged = json!({"tags": {"a": "1"}, "tags_all": {"a": "1"}});
    let retagged = json!({"tags": {"a": "2"}, "tags_all": {"a": "2", "default": "3"}});
    assert_eq!(
        cures(tagged.clone(), retagged, json!({"tags": {}})),
        [""; 0]
    );

    let untagged = cures(tagged, json!({"tags": null, "tags_all": {}}), json!({}));
    assert_eq!(untagged.len(), 1);
    assert!(
        untagged[0].contains("set tags in the resource"),
        "{untagged:?}"
    );

    // A plan's configuration leaves out `dynamic` blocks.
    let one_rule = json!({"rule": [{"port": 1}]});
    let two_rules = json!({"rule": [{"port": 1}, {"port": 2}]});
    assert_eq!(cures(one_rule, two_rules, json!({})), [""; 0]);
}

#[test]
fn each_change_has_its_class() {
    let replace = ["delete", "create"];
    for (entry, class, action) in [
        (
            change("a_a.x[0]", &["no-op"], json!({"previous_address": "a_a.x"})),
            Class::Harmless,
            "move",
        ),
        (
            change("a_a.x", &["update"], json!({})),
            Class::Harmless,
            "update",
        ),
        (
            change("a_a.x", &["delete"], json!({"deposed": "00000001"})),
            Class::Pending,
            "delete",
        ),
        (
            change("a_a.x", &["create"], json!({})),
            Class::Pending,
            "create",
        ),
        (
            change(
                "a_a.x",
                &replace,
                json!({"action_reason": "replace_because_tainted"}),
            ),
            Class::Pending,
            "replace",
        ),
        (
            change("a_a.x", &["create", "delete"], json!({})),
            Class::Harmful,
            "replace",
        ),
        (
            change(
                "a_a.x",
                &["delete"],
                json!({"action_reason": "delete_because_wrong_repetition"}),
            ),
            Class::Harmful,
            "delete",
        ),
        (
            change("a_a.x", &["forget"], json!({})),
            Class::Harmful,
            "forget",
        ),
        (
            change("a_a.x", &["teleport"], json!({})),
            Class::Harmful,
            "incomplete",
        ),
    ] {
        let label = entry["address"].as_str().unwrap().to_owned()
            + if entry["deposed"].is_null() {
                ""
            } else {
                " (deposed 00000001)"
            };
        assert_eq!(judge(&plan(json!([entry])), None), [(class, action, label)]);
    }
    let mut outputs = plan(json!([]));
    outputs["output_changes"] = json!({"a": {"actions": ["update"], "before": ["1"], "after": [1]}, "b": {"actions": ["update"], "before": "1", "after": "2"}});
    assert_eq!(
        judge(&outputs, None),
        [
            (Class::Harmless, "update", "output.a".into()),
            (Class::InPlace, "update", "output.b".into())
        ]
    );
}

#[test]
fn a_plan_of_terraform_0_12_shows_taint_only_in_its_prior_state() {
    let mut old = plan(json!([change(
        "module.a.module.b.a_a.x[1]",
        &["delete", "create"],
        json!({})
    )]));
    let module = json!({"address": "module.a.module.b", "resources": [{"address": "a_a.x", "index": 1, "tainted": true}]});
    (old["format_version"], old["prior_state"]) = (
        json!("0.1"),
        json!({"values": {"root_module": {"child_modules": [{"address": "module.a", "child_modules": [module]}]}}}),
    );
    assert_eq!(judge(&old, None)[0].0, Class::Pending);
}

#[test]
fn lost_objects_are_harmful() {
    let object = json!({"primary": {"id": "1"}});
    let state = legacy(
        json!({"null_resource.moved": object, "m/null_resource.again": object, "null_resource.unknown": object, "data.null_data_source.d": object}),
    );
    let entries = json!([
        change("null_resource.moved[0]", &["no-op"], json!({})),
        change("module.m.null_resource.again[0]", &["create"], json!({}))
    ]);
    let lost = |address: &str| (Class::Harmful, "lost", address.to_owned());
    assert_eq!(
        judge(&plan(entries), Some(&state)),
        [
            lost("module.m.null_resource.again[0]"),
            lost("null_resource.unknown")
        ]
    );

    let mut drifted = plan(json!([change("a_a.x", &["create"], json!({}))]));
    drifted["resource_drift"] = json!([change("a_a.x", &["delete"], json!({}))]);
    assert_eq!(judge(&drifted, None), [lost("a_a.x")]);
}

#[test]
fn a_partial_plan_proves_nothing() {
    for (field, value) in [
        ("errored", json!(true)),
        ("complete", json!(false)),
        ("deferred_changes", json!([{}])),
    ] {
        let mut partial = plan(json!([]));
        partial[field] = value;
        assert_eq!(
            judge(&partial, None),
            [(Class::Harmful, "incomplete", String::new())]
        );
    }
}

#[test]
fn a_changed_default_has_a_cure_and_a_sensitive_key_is_not_named() {
    let values = json!({"actions": ["delete", "create"], "before": {"sku": "Basic", "tags": {"s3cret": "a"}}, "after": {"sku": "Standard", "tags": {}},
        "before_sensitive": {"tags": true}, "replace_paths": [["sku"], ["tags", "s3cret"]]});
    let entry = json!({"address": "azurerm_lb.x", "type": "azurerm_lb", "provider_name": "azurerm.west", "change": values});
    let verdict = verify(plan(json!([entry])).to_string().as_bytes(), None).unwrap();
    assert_eq!(verdict.changes[0].attributes, ["sku", "tags"]);
    assert_eq!(
        verdict.changes[0].cures,
        [
            "unless the configuration sets it: to keep the stored value, add `sku = \"Basic\"` to the resource",
            "unless the configuration sets it: to keep the stored value, set tags in the resource. \
The value may be secret: `terraform state pull` has it under azurerm_lb.x"
        ]
    );
}

#[test]
fn an_empty_value_that_only_the_configuration_has_is_cured_there() {
    let values =
        json!({"actions": ["update"], "before": {"triggers": null}, "after": {"triggers": {}}});
    let entry = json!({"address": "null_resource.x", "type": "null_resource", "change": values});
    let verdict = verify(plan(json!([entry])).to_string().as_bytes(), None).unwrap();
    assert_eq!(
        verdict.changes[0].cures,
        [
            "triggers was never stored and is now empty: if the configuration sets it so, leave it out"
        ]
    );
}

#[test]
fn what_is_no_plan_is_an_error() {
    for (bytes, cause) in [
        (&testdata(WEBSTACK)[..], "not a plan"),
        (br#"{"format_version": "1.0"}"#, "not a plan"),
        (b"", "cut short"),
        (
            br#"{"format_version": "2.0", "planned_values": {}}"#,
            "newer",
        ),
    ] {
        Folder::with(bytes)
            .statemig("verify-plan terraform.tfstate")
            .exits(1)
            .says(cause);
    }
}

#[test]
fn the_values_of_a_change_count_even_where_its_actions_come_last() {
    let verdict = |before: &str| {
        let change =
            format!(r#"{{"before": {before}, "after": {{"a": 2}}, "actions": ["update"]}}"#);
        let entry = format!(r#"{{"address": "a_a.x", "change": {change}}}"#);
        let start = r#""format_version": "1.2", "planned_values": {}"#;
        let plan = format!(r#"{{{start}, "resource_changes": [{entry}]}}"#);
        verify(plan.as_bytes(), None)
    };
    assert_eq!(verdict(r#"{"a": 1}"#).unwrap().changes[0].attributes, ["a"]);

    let error = verdict(r#"{"a": 1, "a": 3}"#).unwrap_err().to_string();
    assert!(error.contains("resource_changes[0].change"), "{error}");
    assert!(error.contains(r#"the key "a" is given twice"#), "{error}");
}
