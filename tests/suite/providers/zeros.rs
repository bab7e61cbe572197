//! A stored 0, -1 or `""` that meant "not set".

use statemig::Code;

use super::*;

#[test]
fn they_become_what_means_that_today() {
    let nat = settled_beside(
        "google_compute_router_nat",
        0,
        json!({"udp_idle_timeout_sec": "0", "icmp_idle_timeout_sec": "45"}),
        "",
    );
    assert_values(
        &nat,
        json!({"/udp_idle_timeout_sec": 30, "/icmp_idle_timeout_sec": 45}),
    );
    let database = settled(
        "google_sql_database_instance",
        0,
        json!({"settings.#": "1", "settings.0.availability_type": ""}),
    );
    assert_eq!(database["settings"][0]["availability_type"], "ZONAL");

    let stored = json!({
        "rule.#": "1", "rule.0.actions.#": "1", "rule.0.actions.0.snapshot.#": "1",
        "rule.0.actions.0.snapshot.0.delete_after_days_since_creation_greater_than": "0",
    });
    let policy = settled("azurerm_storage_management_policy", 0, stored);
    assert_values(
        &policy,
        json!({"/rule/0/actions/0/snapshot/0/delete_after_days_since_creation_greater_than": -1}),
    );
}

#[test]
fn a_function_s_limit_of_0_stays_if_a_release_from_2_0_on_may_have_stored_it() {
    const LIMIT: &str = "reserved_concurrent_executions";
    assert_eq!(
        settled("aws_lambda_function", 0, json!({LIMIT: "0"}))[LIMIT],
        -1
    );
    assert_eq!(
        settled(
            "aws_lambda_function",
            0,
            json!({LIMIT: "0", "layers.#": "0"})
        )[LIMIT],
        0
    );
}

#[test]
fn an_authorizer_s_cache_of_0_stays_if_the_configuration_sets_it() {
    const TIME: &str = "authorizer_result_ttl_in_seconds";
    let state = state_with("aws_api_gateway_authorizer", 0, json!({TIME: "0"}));
    for (body, expected) in [(String::new(), 300), (format!("{TIME} = 0"), 0)] {
        let main = format!("resource \"aws_api_gateway_authorizer\" \"x\" {{\n{body}\n}}\n");
        let result = upgrade_for_today(&state, &main);
        assert_eq!(
            result.attributes("aws_api_gateway_authorizer.x")[TIME],
            expected
        );
    }
}

#[test]
fn a_metric_s_default_of_0_stays_if_the_configuration_sets_it() {
    let stored =
        json!({"metric_transformation.#": "1", "metric_transformation.0.default_value": "0"});
    let state = state_with("aws_cloudwatch_log_metric_filter", 0, stored);
    for (body, expected) in [("", ""), ("default_value = 0", "0")] {
        let block = format!("metric_transformation {{\n{body}\n}}");
        let main = format!("resource \"aws_cloudwatch_log_metric_filter\" \"x\" {{\n{block}\n}}\n");
        let result = upgrade_for_today(&state, &main);
        let filter = result.attributes("aws_cloudwatch_log_metric_filter.x");
        assert_eq!(
            filter["metric_transformation"][0]["default_value"],
            expected
        );
    }
}

#[test]
fn a_bound_of_minus_1_stays_where_aws_could_have_taken_it() {
    let bounds = |steps: &[[&str; 2]]| {
        const STEPS: &str = "step_scaling_policy_configuration.0.step_adjustment";
        const NAMES: [&str; 2] = ["metric_interval_lower_bound", "metric_interval_upper_bound"];
        let mut stored = json!({"step_scaling_policy_configuration.#": "1", format!("{STEPS}.#"): steps.len().to_string()});
        for (index, step) in steps.iter().enumerate() {
            for (name, bound) in NAMES.iter().zip(step) {
                stored[format!("{STEPS}.{index}.{name}")] = json!(bound);
            }
        }
        let policy = settled("aws_appautoscaling_policy", 0, stored);
        let steps = policy["step_scaling_policy_configuration"][0]["step_adjustment"]
            .as_array()
            .unwrap();
        json!(
            steps
                .iter()
                .map(|step| NAMES.map(|name| &step[name]))
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(bounds(&[["0", "-1"]]), json!([["0", ""]]));
    assert_eq!(bounds(&[["-1", "0"]]), json!([["", "0"]]));
    assert_eq!(
        bounds(&[["", "-1"], ["-1", "0"]]),
        json!([["", "-1"], ["-1", "0"]])
    );
}

#[test]
fn a_0_stays_unless_the_configuration_shows_that_nobody_set_it() {
    const TIME: &str = "udp_idle_timeout_sec";
    for value in ["0", "var.seconds"] {
        let nat = settled_beside(
            "google_compute_router_nat",
            0,
            json!({TIME: "0"}),
            &format!("{TIME} = {value}"),
        );
        assert_eq!(nat[TIME], 0, "{value}");
    }

    let result = upgrade(
        &state_with("google_compute_router_nat", 0, json!({TIME: "0"})),
        "",
    );
    assert_eq!(result.attributes("google_compute_router_nat.x")[TIME], 0);
    assert_eq!(
        result.places(Code::DefaultChanged),
        [format!("google_compute_router_nat.x {TIME}")]
    );
}

#[test]
fn a_0_stays_if_one_of_several_blocks_sets_an_unknown_value() {
    let stored = json!({
        "ebs_config.#": "2",
        "ebs_config.1.size": "10", "ebs_config.1.volumes_per_instance": "2",
        "ebs_config.2.size": "20", "ebs_config.2.volumes_per_instance": "0",
    });
    let volumes = |second: &str| {
        let first = "size = 10\nvolumes_per_instance = 2";
        let body = format!("ebs_config {{\n{first}\n}}\nebs_config {{\nsize = 20\n{second}\n}}");
        let group = settled_beside("aws_emr_instance_group", 0, stored.clone(), &body);
        group["ebs_config"][1]["volumes_per_instance"].clone()
    };
    assert_eq!(volumes("volumes_per_instance = var.volumes"), 0);
    assert_eq!(volumes(""), 1);
}

#[test]
fn an_empty_collection_that_would_replace_the_object_is_cleared_or_announced() {
    const TYPE: &str = "google_storage_notification";
    let stored = json!({"custom_attributes.%": "0"});
    let attributes =
        |body| settled_beside(TYPE, 0, stored.clone(), body)["custom_attributes"].clone();
    assert_eq!(attributes(""), Json::Null);
    assert_eq!(attributes("custom_attributes = {}"), json!({}));

    let result = upgrade(&state_with(TYPE, 0, stored.clone()), "");
    assert_eq!(
        result.findings(Code::DefaultChanged)[0].configuration(),
        "custom_attributes = {}"
    );
}

#[test]
fn a_0_that_was_sent_for_an_unset_number_is_pinned_where_that_is_a_string_now() {
    let stored = json!({
        "spec.#": "1", "spec.0.security_context.#": "1",
        "spec.0.security_context.0.run_as_user": "101", "spec.0.security_context.0.run_as_group": "0",
    });
    let main = "resource \"kubernetes_pod\" \"x\" {\nspec {\nsecurity_context {\nrun_as_user = 101\n}\n}\n}\n";
    let result = upgrade_for_today(&state_with("kubernetes_pod", 0, stored), main);
    let place = "kubernetes_pod.x spec.0.security_context.0.run_as_group".to_owned();
    assert!(result.places(Code::DefaultChanged).contains(&place));
}

#[test]
fn a_0_under_the_new_name_gives_way_to_the_value_under_the_old() {
    let stored = json!({"min_adjustment_step": "2", "min_adjustment_magnitude": "0"});
    let magnitude = |body| {
        settled_beside("aws_autoscaling_policy", 0, stored.clone(), body)["min_adjustment_magnitude"].clone()
    };
    assert_eq!(magnitude("min_adjustment_step = 2"), 2);
    assert_eq!(magnitude(""), 0);
}

#[test]
fn a_certificate_gets_the_empty_list_without_which_it_would_be_replaced() {
    let names =
        |body| settled_beside("tls_self_signed_cert", 0, json!({}), body)["dns_names"].clone();
    assert_eq!(names("dns_names = []"), json!([]));
    assert_eq!(names("dns_names = concat(var.names, [])"), json!([]));
    assert_eq!(names("dns_names = null"), Json::Null);
    assert_eq!(names("dns_names = [\"a.example\"]"), Json::Null);
    assert_eq!(names(""), Json::Null);
}
