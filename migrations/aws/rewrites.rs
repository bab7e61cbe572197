//! Reviewed rewrites for aws.

use crate::diagnostics::{Code, Diagnostic, Exposure, Origin, Severity};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::settling::{Rewrite, Settling};
use crate::schema::parse_bool;

pub(super) const REWRITES: &[Rewrite] = &[
    Rewrite::new(&[], "fill in the region", super::region::fill),
    Rewrite::new(
        &["aws_acm_certificate"],
        "put back the texts of an imported certificate, of which only digests were stored",
        super::digests::restore_certificate,
    ),
    Rewrite::new(
        &["aws_alb_listener_rule", "aws_lb_listener_rule"],
        "turn field and values of each condition into a host_header or path_pattern block",
        rule_conditions,
    ),
    Rewrite::new(
        &["aws_api_gateway_authorizer"],
        "change a stored time to live of 0 to 300 where the configuration sets none",
        authorizer_cache,
    ),
    Rewrite::new(
        &[
            "aws_api_gateway_integration",
            "aws_api_gateway_integration_response",
            "aws_api_gateway_method",
            "aws_api_gateway_method_response",
        ],
        "turn the parameters that were stored as JSON into a map",
        json_parameters,
    ),
    Rewrite::new(
        &["aws_appautoscaling_policy"],
        "empty the bounds of -1 that meant no bound",
        super::scaling::clear_bounds,
    ),
    Rewrite::new(
        &["aws_autoscaling_group"],
        "turn tags into tag blocks, since 5.0 has only those",
        autoscaling_tags,
    ),
    Rewrite::new(
        &["aws_batch_job_queue"],
        "skip the provider's own upgrade step, which fails in 6.0",
        job_queue,
    ),
    Rewrite::new(
        &["aws_budgets_budget"],
        "turn cost_filters into cost_filter blocks",
        cost_filters,
    ),
    Rewrite::new(
        &["aws_cloudtrail"],
        "copy the id to a missing arn, from which today's provider takes it",
        trail_id,
    ),
    Rewrite::new(
        &["aws_cloudwatch_log_metric_filter"],
        "empty a stored default_value of 0 where the configuration sets none",
        metric_default,
    ),
    Rewrite::new(
        &["aws_db_instance"],
        "copy the id to resource_id, from which 5.0 takes it",
        database_id,
    ),
    Rewrite::new(
        &["aws_default_vpc_dhcp_options"],
        "join netbios_name_servers with commas",
        netbios_servers,
    ),
    Rewrite::new(
        &["aws_dx_gateway_association"],
        "set associated_gateway_type, without which today's provider crashes",
        gateway_type,
    ),
    Rewrite::new(
        &["aws_elasticache_replication_group"],
        "set auth_token_update_strategy, as the provider's own step will",
        token_strategy,
    ),
    Rewrite::new(
        &["aws_flow_log"],
        "set log_destination to the ARN of the group in log_group_name",
        super::flow_log::destination,
    ),
    Rewrite::new(
        &["aws_flow_log"],
        "empty log_group_name, on which 6.0 crashes",
        super::flow_log::empty_group_name,
    ),
    Rewrite::new(
        &["aws_instance", "aws_spot_instance_request"],
        "put back the text of user_data, of which only a digest was stored",
        super::digests::restore_user_data,
    ),
    Rewrite::new(
        &["aws_instance"],
        "set vpc_security_group_ids to the ids of the groups in security_groups",
        group_ids,
    ),
    Rewrite::new(
        &["aws_lambda_function"],
        "turn reserved_concurrent_executions of 0 into -1 where it meant no limit",
        concurrency,
    ),
    Rewrite::new(
        &["aws_route", "aws_route_table"],
        "set network_interface_id of a route to an instance to that instance's interface",
        route_interfaces,
    ),
    Rewrite::new(
        &["aws_route53_resolver_rule"],
        "remove the final dot from domain_name",
        |rule| drop_dot(rule, "domain_name"),
    ),
    Rewrite::new(
        &["aws_route53_zone"],
        "remove the final dot from name",
        |zone| drop_dot(zone, "name"),
    ),
    Rewrite::new(
        &["aws_sns_platform_application"],
        "warn about credentials of which only a digest was stored",
        super::digests::platform_credentials,
    ),
    Rewrite::new(
        &["aws_ssm_association"],
        "turn instance_id into a targets block",
        association_targets,
    ),
    Rewrite::new(
        &["aws_wafv2_rule_group", "aws_wafv2_web_acl"],
        "give the statements of rules the defaults that they gained",
        super::waf::fill_statements,
    ),
];

/// Releases up to 2.70 take `example.com.` and `example.com` as equal. Later ones replace the object.
fn drop_dot(object: &mut Settling, name: &str) {
    let bare = object.text(name).strip_suffix('.');
    if let Some(bare) = bare.filter(|bare| !bare.is_empty() && !bare.ends_with('.')) {
        object.replace(name, Value::string(bare.to_owned()), Exposure::Private);
    }
}

/// 3.0 removed `field` and `values`, and releases before 2.42 stored nothing else.
///
/// `{field = "host-header", values = ["a"]}` gains `host_header = [{values = ["a"]}]`.
fn rule_conditions(rule: &mut Settling) {
    for index in 0..rule.get("condition").items().len() {
        let condition = rule.get(&format!("condition.{index}"));
        let block = match condition.get("field").as_str() {
            Some("host-header") => "host_header",
            Some("path-pattern") => "path_pattern",
            _ => continue,
        };
        let values = Value::object([("values", condition.get("values").clone())]);
        rule.derive(
            &format!("condition.{index}.{block}"),
            Value::List(vec![values]),
            "condition.values",
        );
    }
}

/// Releases before 2.35 stored 0 where none was set, and API Gateway then caches for 300 seconds.
/// To set 0 in the configuration would turn the cache off.
fn authorizer_cache(authorizer: &mut Settling) {
    const NAME: &str = "authorizer_result_ttl_in_seconds";
    if authorizer.get(NAME).scalar() == Some("0") && authorizer.is_omitted(NAME) {
        authorizer.replace(NAME, Value::Number("300".into()), Exposure::Constant);
    }
}

/// 2.0 removed the arguments that end in `_in_json`, and Terraform 0.6 stored nothing else.
///
/// `request_parameters_in_json = "{\"a\": true}"` gains `request_parameters = {a = true}`.
fn json_parameters(object: &mut Settling) {
    for (old, new) in [
        ("request_parameters_in_json", "request_parameters"),
        ("response_parameters_in_json", "response_parameters"),
    ] {
        if let Ok(map @ Value::Object(_)) = Value::parse(object.text(old)) {
            let map = map.owned();
            object.derive(new, map, old);
        }
    }
}

/// 5.0 removed `tags`, a list of maps.
///
/// `tags = [{key = "a", value = "b", propagate_at_launch = "true"}]` becomes a `tag` block.
fn autoscaling_tags(group: &mut Settling) {
    // A release that is known to have `tags` may have a configuration that uses it.
    if group.get("tags").items().is_empty() || group.release.planned < 5 {
        return;
    }
    let block = |entry: &Value<'_>| {
        let text = |name| {
            entry
                .get(name)
                .scalar()
                .map(|text| Value::string(text.to_owned()))
        };
        let propagates = parse_bool(entry.get("propagate_at_launch").scalar()?)?;
        let fields = [
            ("key", text("key")?),
            ("value", text("value")?),
            ("propagate_at_launch", Value::Bool(propagates)),
        ];
        (entry.fields().len() == fields.len()).then(|| Value::object(fields))
    };
    let Some(added) = group
        .get("tags")
        .items()
        .iter()
        .map(block)
        .collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let mut blocks = [group.get("tag").items(), &added].concat();
    blocks.sort_by_cached_key(ToString::to_string);
    blocks.dedup();
    group.replace_from("tag", Value::List(blocks), Origin::MadeFrom("tags".into()));
    group.replace("tags", Value::Null, Exposure::Private);
}

/// From 6.0 on, the provider's step from version 0 fails on every input. It changes no value, and
/// the step from version 1 works. But releases before 5 refuse that version.
fn job_queue(queue: &mut Settling) {
    if *queue.version == 0 && queue.is_ready("", 6) {
        *queue.version = 1;
    }
}

/// 5.0 removed the map `cost_filters`.
///
/// `{Service = "EC2"}` gains `cost_filter = [{name = "Service", values = ["EC2"]}]`.
fn cost_filters(budget: &mut Settling) {
    let filters = budget.get("cost_filters").fields().iter().cloned();
    let blocks = filters.map(|(name, value)| {
        Value::object([
            ("name", Value::String(name)),
            ("values", Value::List(vec![value])),
        ])
    });
    let blocks = Value::List(blocks.collect());
    budget.derive("cost_filter", blocks, "cost_filters");
}

/// The step of 5.x from version 1 stores `"ROTATE"`, which 6.0 no longer has as a default. With the value
/// in the state beforehand, the configuration gets its pin.
fn token_strategy(group: &mut Settling) {
    if *group.version < 2 && group.release.reaches(6) && !group.get("auth_token").is_blank() {
        group.derive(
            "auth_token_update_strategy",
            Value::string("ROTATE"),
            "auth_token",
        );
    }
}

/// Releases before 1.44 stored 0 where none was set. To set 0 in the configuration would add data points to the metric.
fn metric_default(filter: &mut Settling) {
    const PATH: &str = "metric_transformation.0.default_value";
    if filter.text(PATH) == "0" && filter.is_omitted("metric_transformation.default_value") {
        filter.replace(PATH, Value::string(""), Exposure::Constant);
    }
}

/// The first releases stored no `arn`. The API takes a name in its place, and the next refresh stores the real one.
fn trail_id(trail: &mut Settling) {
    if *trail.version == 0 && trail.get("arn").is_blank() {
        trail.replace("arn", trail.get("id").clone(), Exposure::Public);
    }
}

/// States from before Terraform 0.9.7 have no `resource_id`. The provider's look-up takes an
/// identifier in its place, and the next refresh stores the real one.
fn database_id(database: &mut Settling) {
    if *database.version <= 1 && database.get("resource_id").is_blank() {
        database.replace("resource_id", database.get("id").clone(), Exposure::Public);
    }
}

/// 4.0 made the list `["a", "b"]` the string `"a,b"`.
fn netbios_servers(options: &mut Settling) {
    let servers: Vec<_> = options
        .get("netbios_name_servers")
        .items()
        .iter()
        .filter_map(Value::as_str)
        .collect();
    if options.release.reaches(4) && !servers.is_empty() {
        let joined = Value::string(servers.join(","));
        options.replace_from(
            "netbios_name_servers",
            joined,
            Origin::Described("joined with commas"),
        );
    }
}

fn gateway_type(association: &mut Settling) {
    let ids = ["associated_gateway_id", "vpn_gateway_id"].map(|name| association.text(name));
    let gateway_type = ids.iter().find_map(|id| type_of_gateway(id));
    if let Some(gateway_type) = gateway_type
        && association.get("associated_gateway_type").is_null()
    {
        association.replace(
            "associated_gateway_type",
            Value::string(gateway_type),
            Exposure::Constant,
        );
    }
}

/// The kind of gateway that has this id, in the API's words.
pub(super) fn type_of_gateway(id: &str) -> Option<&'static str> {
    match id.split_once('-')?.0 {
        "vgw" => Some("virtualPrivateGateway"),
        "tgw" => Some("transitGateway"),
        _ => None,
    }
}

/// In a default VPC, releases before 1.8 stored an instance's groups by name only, even if the
/// configuration gave their ids.
fn group_ids(instance: &mut Settling) {
    if instance.text("subnet_id").is_empty() || !instance.get("vpc_security_group_ids").is_blank() {
        return;
    }
    let id_of = |name: &Value| {
        instance
            .index
            .find("aws_security_group", "name", name.as_str()?, "id")
    };
    let ids: Option<Vec<_>> = instance
        .get("security_groups")
        .items()
        .iter()
        .map(id_of)
        .collect();
    let mut ids = ids.unwrap_or_default();
    ids.sort();
    instance.derive(
        "vpc_security_group_ids",
        Value::List(ids.into_iter().map(Value::string).collect()),
        "security_groups",
    );
}

/// Releases before 2.0 stored 0 for "no limit". Since then that is -1, and 0 stops the function.
fn concurrency(function: &mut Settling) {
    const NAME: &str = "reserved_concurrent_executions";
    if function.get(NAME).scalar() != Some("0") {
        return;
    }
    // Releases from 1.56 on store `layers`.
    let is_from_1_x = function.object.is_flat() && function.get("layers").is_null();
    if is_from_1_x || function.is_omitted(NAME) {
        function.replace(NAME, Value::Number("-1".into()), Exposure::Constant);
    } else if function.configured.is_none() && function.object.is_flat() {
        let message = "releases before 2.0 stored 0 for \"no limit\". Unless the configuration sets this argument, \
                       a plan with no refresh shows an update to -1, which changes nothing. Do not set it to 0: that stops the function";
        function.report(
            Diagnostic::new(Code::DefaultChanged, message)
                .severity(Severity::Note)
                .on(NAME),
        );
    }
}

/// 5.0 takes no `instance_id` in a route. AWS allows one only for an instance with a single interface.
///
/// `instance_id = "i-1"` gains `network_interface_id = "eni-1"`.
fn route_interfaces(object: &mut Settling) {
    if !object.release.reaches(5) {
        return;
    }
    let mut routes = AttributePath::from("route").blocks_in(object.value);
    routes.push(AttributePath::ROOT);
    for route in routes {
        let instance = object.text(route.child("instance_id").as_str());
        if instance.is_empty() {
            continue;
        }
        let stored = |name| object.index.find("aws_instance", "id", instance, name);
        if let Some(interface) =
            stored("primary_network_interface_id").or_else(|| stored("network_interface_id"))
        {
            let path = route.child("network_interface_id");
            object.derive(path.as_str(), Value::string(interface), "instance_id");
        }
    }
}

/// 6.0 removed `instance_id`.
///
/// `instance_id = "i-1"` gains `targets = [{key = "InstanceIds", values = ["i-1"]}]`.
fn association_targets(association: &mut Settling) {
    if !association.get("instance_id").is_blank() && association.release.reaches(6) {
        let values = Value::List(vec![association.get("instance_id").clone()]);
        let target = Value::object([("key", Value::string("InstanceIds")), ("values", values)]);
        association.derive("targets", Value::List(vec![target]), "instance_id");
    }
}
