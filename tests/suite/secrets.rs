//! Secrets are planted in every kind of place, and no form or error may show one.

use crate::support::*;

/// Each has this in it, and so does the number below.
const MARK: &str = "hunter2";
const PIN: &str = "90210977";

fn planted() -> Vec<u8> {
    let secret = |place: &str| format!("{MARK}-{place}");
    let mut state: Json = serde_json::from_slice(&legacy(json!({
        // Untouched, moved, dropped and copied values.
        "aws_instance.x": entry(0, json!({"id": "i-1", "user_data": secret("untouched"), "cpu_core_count": PIN, "tags.%": "1", "tags.Token": secret("copied"),
            "block_device.#": "1", "block_device.0.device_name": "/dev/sdf", "block_device.0.snapshot_id": secret("moved"),
            "block_device.0.volume_size": PIN, "block_device.0.virtual_name": secret("dropped")})),
        "azurerm_servicebus_namespace.x": entry(0, json!({"id": "n", "capacity": PIN})),
        "google_compute_instance.x": entry(0, json!({"id": "g", "metadata.#": "1", "metadata.0.ssh": secret("metadata")})),
        "consul_keys.x": entry(0, json!({"id": "c", "key.#": "1", "key.1.value": secret("consul")})),
        "data.terraform_remote_state.x": entry(0, json!({"id": "r", "password": secret("remote"), "config.%": "1", "config.token": secret("config")})),
        // Changed values, one of them a number in a string.
        "aws_key_pair.x": entry(0, json!({"id": "k", "public_key": format!(" {} ", secret("changed"))})),
        "aws_cloudwatch_metric_alarm.x": entry(0, json!({"id": "a", "treat_missing_data": PIN})),
        "google_endpoints_service.x": entry(0, json!({"id": "e", "protoc_output": secret("encoded")})),
        // Values that a step declares safe, but that are, or hold, a secret from elsewhere.
        "aws_db_instance.x": entry(0, json!({"id": "db", "password": secret("password"), "name": secret("renamed")})),
        "aws_ssm_association.equal": entry(0, json!({"id": "old", "association_id": secret("password")})),
        "aws_sqs_queue_policy.within": entry(0, json!({"id": "old", "queue_url": format!("https://q/{}/x", secret("output"))})),
        // The ids of clashing objects.
        "random_string.x": entry(1, json!({"id": secret("generated"), "result": secret("generated")})),
        "random_string.x.0": entry(1, json!({"id": secret("generated-too")})),
        "random_string.y": {"primary": {"id": secret("outer"), "attributes": {"id": secret("inner")}}},
        // Damage, whose findings name the place.
        "aws_ebs_volume.x": entry(0, json!({"id": "v", "size": secret("misfit"), "tags.%": secret("counter")})),
        "azurerm_storage_account.x": entry(0, json!({"id": "s", "account_type": secret("damaged")})),
        "ovh_thing.x": entry(0, json!({"id": secret("flat"), "a": secret("flat")})),
    }))).unwrap();
    state["backend"] = json!({"config": {"secret_key": secret("backend")}});
    state["modules"][0]["outputs"] = json!({"marked": {"sensitive": true, "value": secret("output")}, "plain": {"value": format!("{MARK}B780FFEC-B661-4EB8-9236-A01737AD98B6x")}});
    state.to_string().into_bytes()
}

#[track_caller]
fn assert_no_secret(run: &Run) {
    // The last is the start of the mark in base64.
    for secret in [MARK, PIN, "aHVudGVy"] {
        assert!(
            !run.out.contains(secret),
            "{secret} in:\n{}\n{}",
            run.out,
            run.err
        );
        assert!(
            !run.err.contains(secret),
            "{secret} in:\n{}\n{}",
            run.out,
            run.err
        );
    }
}

#[test]
fn no_form_shows_a_secret_unless_asked_to() {
    let folder = Folder::with(&planted());
    for form in ["text", "diff", "markdown", "json", "plan"] {
        for flags in [
            "",
            "--to 3",
            "--forget random_string.* --forget azurerm_storage_account.x --forget aws_db_instance.x",
        ] {
            let command = format!("upgrade terraform.tfstate --dry-run --format {form} {flags}");
            assert_no_secret(&folder.statemig(&command));
            let asked = folder.statemig(&format!("{command} --show-sensitive"));
            assert!(
                ["moved", "dropped", "changed"]
                    .iter()
                    .all(|place| asked.out.contains(&format!("{MARK}-{place}"))),
                "{}",
                asked.out
            );
        }
    }
    for form in ["text", "json"] {
        assert_no_secret(
            &folder
                .statemig(&format!("validate terraform.tfstate --format {form}"))
                .exits(2),
        );
    }
}

#[test]
fn no_error_quotes_a_value() {
    for document in [
        r#"{"version": "hunter2"}"#,
        r#"{"version": 3, "serial": "hunter2, expected hunter2 at line hunter2"}"#,
        r#"{"version": 3, "modules": "hunter2"}"#,
        r#"{"version": 3, "modules": [{"resources": {"a.b": {"primary": {"attributes": {"pin": 90210977.5}}}}}]}"#,
        r#"{"version": 3, "modules": [{"resources": {"a.b": {"primary": {"attributes": "hunter2"}}}}]}"#,
        r#"{"version": 3, "modules": [{"resources": {"a.b": {"primary": {"meta": {"schema_version": "hunter2"}}}}}]}"#,
        r#"{"version": 4, "resources": [{"mode": "hunter2"}]}"#,
        r#"{"version": 3, "lineage": "hunter2\q"}"#,
        r#"{"format_version": "1.2", "planned_values": {}, "resource_changes": [{"address": "a.b", "change": "hunter2"}]}"#,
        "hunter2",
    ] {
        for command in [
            "upgrade",
            "upgrade --format json",
            "validate",
            "verify-plan",
        ] {
            assert_no_secret(
                &Folder::with(document.as_bytes())
                    .statemig(&format!("{command} terraform.tfstate"))
                    .exits(1),
            );
        }
    }
}
