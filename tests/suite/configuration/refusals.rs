//! Values, and pairs of arguments, that earlier releases took and today's refuses.

use super::*;

#[test]
fn a_stream_to_s3_becomes_an_extended_one() {
    let stored = json!({
        "id": "s", "destination": "s3", "s3_configuration.#": "1",
        "s3_configuration.0.bucket_arn": "arn:b", "s3_configuration.0.role_arn": "arn:r",
        "s3_configuration.0.buffer_size": "10", "s3_configuration.0.buffer_interval": "300",
    });
    assert_patched(
        json!({"aws_kinesis_firehose_delivery_stream.a": entry(1, stored)}),
        r#"
resource "aws_kinesis_firehose_delivery_stream" "a" {
  destination = "s3"

  s3_configuration {
    bucket_arn  = aws_s3_bucket.a.arn
    role_arn    = aws_iam_role.a.arn
    buffer_size = 10
  }
}
"#,
        r#"
resource "aws_kinesis_firehose_delivery_stream" "a" {
  destination = "extended_s3"

  extended_s3_configuration {
    bucket_arn     = aws_s3_bucket.a.arn
    role_arn       = aws_iam_role.a.arn
    buffering_size = 10
  }
}
"#,
    );
}

#[test]
fn a_service_that_was_renamed_has_its_new_name_once() {
    let stored = json!({
        "id": "p", "project": "p", "services.#": "2",
        "services.1": "bigquery-json.googleapis.com", "services.2": "bigquery.googleapis.com",
    });
    let folder = root_with(
        json!({"google_project_services.a": entry(0, stored)}),
        r#"
resource "google_project_services" "a" {
  services = ["bigquery-json.googleapis.com", "bigquery.googleapis.com"]
}
"#,
    );
    folder.patch(UPGRADE);
    assert!(!folder.text("main.tf").contains("bigquery-json"));
    let (resource, service) =
        folder.resource("google_project_service.a[\"bigquery.googleapis.com\"]");
    assert_eq!(resource["instances"].as_array().unwrap().len(), 1);
    assert_eq!(service["id"], "p/bigquery.googleapis.com");
}

#[test]
fn a_value_with_no_counterpart_is_a_warning_and_is_never_pinned() {
    let cluster = json!({"aws_rds_cluster.a": entry(0, json!({"id": "c", "engine": "aurora"}))});
    for body in ["", "  engine = \"aurora\"\n"] {
        let main = format!("resource \"aws_rds_cluster\" \"a\" {{\n{body}}}\n");
        let folder = root_with(cluster.clone(), &main);
        let outcome = folder.patch(UPGRADE);
        outcome.says("argument-changed", "refuses to plan this object");
        outcome.says("argument-changed", "`engine`");
        assert_eq!(folder.text("main.tf").contains("engine"), !body.is_empty());
    }
}

#[test]
fn a_value_that_is_not_among_today_s_is_a_warning() {
    let places = |sku: &str| {
        let stored = json!({"id": "r", "sku": sku});
        let main =
            format!("resource \"azurerm_container_registry\" \"a\" {{\n  sku = \"{sku}\"\n}}\n");
        let folder = root_with(
            json!({"azurerm_container_registry.a": entry(2, stored)}),
            &main,
        );
        folder.patch(UPGRADE).places("argument-changed")
    };
    assert_eq!(
        places("Classic"),
        ["main.tf:2 azurerm_container_registry.a"]
    );
    assert_eq!(places("Standard"), [""; 0]);
}

fn group(body: &str) -> String {
    format!("resource \"aws_autoscaling_group\" \"a\" {{\n{body}}}\n")
}

fn stored_group(subnets: &[&str]) -> Json {
    let mut stored =
        json!({"id": "g", "availability_zones.#": "1", "availability_zones.1": "us-east-1a"});
    stored["vpc_zone_identifier.#"] = json!(subnets.len().to_string());
    for (index, subnet) in subnets.iter().enumerate() {
        stored[format!("vpc_zone_identifier.{index}")] = json!(subnet);
    }
    json!({"aws_autoscaling_group.a": entry(0, stored)})
}

#[test]
fn zones_give_way_to_subnets() {
    assert_patched(
        stored_group(&["subnet-1"]),
        &group("  availability_zones  = var.zones\n  vpc_zone_identifier = aws_subnet.a[*].id\n"),
        &group("  vpc_zone_identifier = aws_subnet.a[*].id\n"),
    );
}

#[test]
fn an_empty_argument_gives_way_to_its_rival() {
    assert_patched(
        stored_group(&[]),
        &group("  availability_zones  = [\"us-east-1a\"]\n  vpc_zone_identifier = []\n"),
        &group("  availability_zones = [\"us-east-1a\"]\n"),
    );
}

#[test]
fn arguments_that_may_be_null_are_no_conflict() {
    let main = group("  availability_zones  = var.zones\n  vpc_zone_identifier = var.subnets\n");
    let outcome = assert_patched(stored_group(&["subnet-1"]), &main, &main);
    assert_eq!(outcome.places("argument-changed"), [""; 0]);
}

#[test]
fn a_conflict_that_nobody_reviewed_is_a_warning() {
    let main = "resource \"google_project\" \"a\" {\n  folder_id = \"1\"\n  org_id    = \"2\"\n}\n";
    let stored = json!({"id": "p", "folder_id": "1", "org_id": "2"});
    let folder = root_with(json!({"google_project.a": entry(1, stored)}), main);
    let outcome = folder.patch(UPGRADE);
    outcome.says("argument-changed", "`folder_id` and `org_id` together");
    assert_eq!(outcome.findings("argument-changed").len(), 1);
}

#[test]
fn a_number_that_differs_from_the_stored_one_announces_its_replacement() {
    let places = |port: &str| {
        let stored = json!({"id": "r", "from_port": "80", "to_port": "80", "type": "ingress"});
        let main =
            format!("resource \"aws_security_group_rule\" \"a\" {{\n  from_port = {port}\n}}\n");
        let folder = root_with(
            json!({"aws_security_group_rule.a": entry(2, stored)}),
            &main,
        );
        folder.report(UPGRADE).places("value-differs")
    };
    assert_eq!(
        places("443"),
        ["main.tf:2 aws_security_group_rule.a from_port"]
    );
    assert_eq!(places("80"), [""; 0]);
    assert_eq!(places("var.port"), [""; 0]);
}

#[test]
fn a_protocol_s_number_is_no_difference_from_its_name() {
    let main = "resource \"aws_security_group_rule\" \"a\" {\n  protocol = 6\n}\n";
    let rule = entry(2, json!({"id": "r", "protocol": "tcp"}));
    let folder = root_with(json!({"aws_security_group_rule.a": rule}), main);
    assert_eq!(folder.report(UPGRADE).places("value-differs"), [""; 0]);
}

fn pod(stored_container: Json, container: &str) -> Outcome {
    let mut stored = json!({"id": "default/a", "spec.#": "1", "spec.0.container.#": "1"});
    for (key, value) in stored_container.as_object().unwrap() {
        stored[format!("spec.0.container.0.{key}")] = value.clone();
    }
    let main = format!(
        "resource \"kubernetes_pod\" \"a\" {{\nspec {{\ncontainer {{\n{container}\n}}\n}}\n}}\n"
    );
    root_with(json!({"kubernetes_pod.a": entry(0, stored)}), &main).patch(UPGRADE)
}

#[test]
fn a_stored_block_that_the_configuration_lacks_announces_its_replacement() {
    let places = |container| {
        pod(json!({"env.#": "1", "env.0.name": "A"}), container).places("value-differs")
    };
    assert_eq!(
        places(""),
        ["main.tf:3 kubernetes_pod.a spec.0.container.0.env"]
    );
    assert_eq!(places("env {\nname = \"A\"\n}"), [""; 0]);
}

#[test]
fn the_keys_of_a_block_that_became_a_map_are_no_refused_arguments() {
    let stored =
        json!({"resources.#": "1", "resources.0.limits.#": "1", "resources.0.limits.0.cpu": "1"});
    let outcome = pod(stored, "resources {\nlimits {\ncpu = \"1\"\n}\n}");
    assert_eq!(outcome.places("argument-changed"), [""; 0]);
}
