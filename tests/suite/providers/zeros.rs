//! A stored 0, -1 or `""` that meant "not set".

use super::*;

#[test]
fn they_become_what_means_that_today() {
    let nat = settled(
        "google_compute_router_nat",
        0,
        json!({"udp_idle_timeout_sec": "0", "icmp_idle_timeout_sec": "45"}),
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
