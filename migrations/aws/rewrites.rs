//! Reviewed rewrites for aws.

use crate::finding::{Code, Finding};
use crate::json::Value;
use crate::provider::is_sha1;
use crate::provider::settling::{Rewrite, Settling};
use crate::record::Exposure;
use crate::schema::parse_bool;

#[rustfmt::skip]
pub(super) const REWRITES: &[Rewrite] = &[
    Rewrite::new(&[], "fill in the region", super::region::fill),
    Rewrite::new(&["aws_autoscaling_group"], "turn tags into tag blocks, since 5.0 has only those", autoscaling_tags),
    Rewrite::new(&["aws_batch_job_queue"], "pass over the step that 6.0 broke", job_queue),
    Rewrite::new(&["aws_db_instance"], "keep the id through the upgrade of 5.0, which takes it from resource_id", database_id),
    Rewrite::new(&["aws_default_vpc_dhcp_options"], "join netbios_name_servers with commas", netbios_servers),
    Rewrite::new(&["aws_dx_gateway_association"], "name the gateway's type, without which today's upgrade crashes", gateway_type),
    Rewrite::new(&["aws_flow_log"], "empty log_group_name, which the upgrade of 6.0 crashes on", flow_log),
    Rewrite::new(&["aws_instance", "aws_spot_instance_request"], "point out a hashed user_data", user_data),
    Rewrite::new(&["aws_route53_resolver_rule"], "drop the dot that ends the domain name", |rule| drop_dot(rule, "domain_name")),
    Rewrite::new(&["aws_route53_zone"], "drop the dot that ends the zone's name", |zone| drop_dot(zone, "name")),
];

/// Releases up to 2.70 take both spellings as equal. Later ones replace the object.
fn drop_dot(object: &mut Settling, name: &str) {
    if let Some(bare) = object
        .text(name)
        .strip_suffix('.')
        .filter(|bare| !bare.is_empty() && !bare.ends_with('.'))
    {
        object.replace(name, Value::string(bare.to_owned()), Exposure::Private);
    }
}

fn autoscaling_tags(group: &mut Settling) {
    // A release that is known to have `tags` may have a configuration that uses it.
    if group.get("tags").items().is_empty() || group.destination.is_some() && !group.reaches(5) {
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
    group.replace("tag", Value::List(blocks), Exposure::Private);
    group.replace("tags", Value::Null, Exposure::Private);
}

/// From 6.0 on, the step from version 0 fails on every input. It changes no value, and the step from
/// version 1 works. But releases before 5 refuse that version.
fn job_queue(queue: &mut Settling) {
    match queue.destination {
        _ if *queue.version > 0 => {}
        Some(known) => *queue.version = u64::from(known.major >= 6),
        None => {
            let message = "releases from 6.0 on cannot read this object at schema version 0, and those before 5 at no other. \
                           Upgrade with --plugin-dir, or apply once with a 5.x release first";
            queue.report(Finding::new(Code::NeedsPlugin, message));
        }
    }
}

/// The upgrade of 6.0 crashes on a null name. From any other but `""` it builds `log_destination`,
/// for which it needs the provider's settings, so a plugin can run it only once that is not needed.
fn flow_log(log: &mut Settling) {
    let is_built = log.reaches(6) && !log.text("log_destination").is_empty();
    if *log.version == 0 && (log.get("log_group_name").is_null() || is_built) {
        log.replace("log_group_name", Value::string(""), Exposure::Constant);
    }
}

/// States from before Terraform 0.9.7 have no `resource_id`. The provider's look-up takes an
/// identifier in its place, and the next refresh stores the real one.
fn database_id(database: &mut Settling) {
    if *database.version <= 1 && database.get("resource_id").is_blank() {
        database.replace("resource_id", database.get("id").clone(), Exposure::Public);
    }
}

fn netbios_servers(options: &mut Settling) {
    let wants_text = options
        .destination
        .and_then(|known| known.body.field("netbios_name_servers"))
        .is_some_and(|field| !field.ty.is_sequence());
    let servers: Vec<_> = options
        .get("netbios_name_servers")
        .items()
        .iter()
        .filter_map(Value::as_str)
        .collect();
    if wants_text && !servers.is_empty() {
        options.replace(
            "netbios_name_servers",
            Value::string(servers.join(",")),
            Exposure::Private,
        );
    }
}

fn gateway_type(association: &mut Settling) {
    let gateways = ["associated_gateway_id", "vpn_gateway_id"].map(|name| association.text(name));
    let kind = match gateways.iter().find_map(|id| id.split_once('-')) {
        Some(("vgw", _)) => "virtualPrivateGateway",
        Some(("tgw", _)) => "transitGateway",
        _ => return,
    };
    if association.get("associated_gateway_type").is_null() {
        association.replace(
            "associated_gateway_type",
            Value::string(kind),
            Exposure::Constant,
        );
    }
}

fn user_data(instance: &mut Settling) {
    if is_sha1(instance.text("user_data"))
        && (instance.destination.is_none() || instance.reaches(6))
    {
        let message = "the state has only a digest of this value, where 6.0 and later store the text. A refresh brings the text back; a plan without one shows an update in place";
        instance.report(Finding::new(Code::DigestStored, message).on("user_data"));
    }
}
