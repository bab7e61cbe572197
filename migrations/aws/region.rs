//! Since 6.0 each object stores its region. The provider reads the object from there, and forgets
//! it if it is not found, so a region is filled in only on evidence.

use crate::diagnostics::{Code, Diagnostic, Exposure, Origin};
use crate::json::Value;
use crate::provider::settling::Settling;
use crate::provider::{Answers, Question};
use crate::state::{Mode, Object};

/// Services whose ARNs name one fixed region, or the object's own, whatever the provider's is.
const GLOBAL: [&str; 7] = [
    "aws_cloudfront_",
    "aws_cur_",
    "aws_devicefarm_",
    "aws_globalaccelerator_",
    "aws_s3_bucket",
    "aws_shield_",
    "aws_waf_",
];

/// Attributes that name something which must lie in the object's own region.
const NEIGHBOURS: [&str; 7] = [
    "vpc_id",
    "subnet_id",
    "security_group_id",
    "route_table_id",
    "instance_id",
    "rest_api_id",
    "bucket",
];

/// Types whose lists of security groups and subnets name only those of their own region.
const GROUP_MEMBERS: [&str; 5] = [
    "aws_alb",
    "aws_db_instance",
    "aws_elb",
    "aws_instance",
    "aws_lb",
];

/// Attributes whose value is a host name, or a URL, with the region in it.
const HOSTS: [&str; 8] = [
    "dns_name",
    "address",
    "endpoint",
    "private_dns",
    "repository_url",
    "invoke_url",
    "bucket_regional_domain_name",
    "id",
];

/// Fills in `region`, from the first of these that shows it: the object, what it refers to, the
/// other objects of its provider configuration, and that configuration's block.
pub(super) fn fill(object: &mut Settling) {
    if !object.lacks_steering("region") || object.release.planned < 6 {
        return;
    }
    let Some((region, origin)) = find(object) else {
        let message = "neither the state nor the configuration shows this object's region for sure, so it stays null; \
                       a plan with a refresh fills it in from the provider";
        return object.report(Diagnostic::new(Code::RegionUnknown, message));
    };
    object.fill(
        "region",
        Value::string(region),
        Exposure::Constant,
        Origin::Described(origin),
    );
}

fn find(object: &Settling) -> Option<(String, &'static str)> {
    if let Some(region) = own_region(|name| object.top(name)) {
        return Some((
            region.to_owned(),
            "taken from the object's own ARN, zone or host name",
        ));
    }
    if let Some(region) = of_neighbours(object) {
        return Some((region, "taken from an object that it refers to"));
    }
    if let Some(region) = look_up(object, &object.object.provider.text) {
        return Some((
            region,
            "taken from other objects with the same provider configuration",
        ));
    }
    let configured = object.configured?.provider_setting("region")?;
    is_region(&configured).then_some((configured, "taken from the provider's block"))
}

fn of_neighbours(object: &Settling) -> Option<String> {
    let own_id = object.top("id");
    let is_neighbour_itself = ["vpc-", "subnet-", "sg-", "rtb-"]
        .iter()
        .any(|prefix| own_id.starts_with(prefix));
    let named = NEIGHBOURS.iter().map(|name| object.top(name));
    let ids = named.chain(is_neighbour_itself.then_some(own_id));

    // Old route tables and security groups show no region themselves, but they name their VPC.
    let region_of_vpc = |id| look_up(object, &look_up(object, &vpc_key(id))?);
    ids.filter(|id| !id.is_empty())
        .find_map(|id| look_up(object, id).or_else(|| region_of_vpc(id)))
}

/// What the state shows for an id, a provider configuration's address, or a [`vpc_key`]. These share
/// one index, since each pass over a large state is costly.
fn look_up(object: &Settling, key: &str) -> Option<String> {
    object
        .index
        .unanimous(Question::Named("aws regions"), key, evidence)
}

/// The key under which the index has the VPC of the object with this id.
fn vpc_key(id: &str) -> String {
    format!("vpc of {id}")
}

fn evidence(object: &Object, answers: &mut Answers) {
    let resource_type = &*object.address.resource_type;
    let top = |name| object.attributes.top(name);
    if resource_type == "aws_s3_bucket" && is_region(top("region")) {
        answers.emit(top("id"), top("region"));
    }
    if resource_type == "aws_availability_zones"
        && let Some(region) = region_of_zone(top("names.0"))
    {
        answers.emit(&object.provider.text, region);
    }
    if !resource_type.starts_with("aws_") || is_global(resource_type) {
        return;
    }
    let Some(region) = own_region(top) else {
        if ["aws_route_table", "aws_security_group"].contains(&resource_type) {
            answers.emit(&vpc_key(top("id")), top("vpc_id"));
        }
        return;
    };
    // A data source can be asked about another region than its provider's.
    if object.address.mode == Mode::Managed {
        answers.emit(&object.provider.text, region);
    }
    // The `vpc_id` of a peering connection can be the other side's.
    if !resource_type.starts_with("aws_vpc_peering_connection") {
        share_region(object, region, answers);
    }
}

/// An object that shows its region shows that of everything that it names too.
fn share_region(object: &Object, region: &str, answers: &mut Answers) {
    for name in ["id", "vpc_id", "subnet_id"] {
        answers.emit(object.attributes.top(name), region);
    }
    if GROUP_MEMBERS.contains(&&*object.address.resource_type) {
        object.attributes.each_value(&mut |text| {
            if text.starts_with("sg-") || text.starts_with("subnet-") {
                answers.emit(text, region);
            }
        });
    }
}

fn is_global(resource_type: &str) -> bool {
    GLOBAL
        .iter()
        .any(|service| resource_type.starts_with(service))
}

fn own_region<'v>(top: impl Fn(&'static str) -> &'v str) -> Option<&'v str> {
    region_of_arn(top("arn"))
        .or_else(|| region_of_arn(top("id")))
        .or_else(|| region_of_zone(top("availability_zone")))
        .or_else(|| HOSTS.iter().find_map(|name| region_of_host(top(name))))
}

fn region_of_arn(arn: &str) -> Option<&str> {
    // For parts this short, a list of characters is a faster pattern than one character.
    let region = arn.strip_prefix("arn:")?.split([':']).nth(2)?;
    is_region(region).then_some(region)
}

/// `eu-west-1` of `web-1.eu-west-1.elb.amazonaws.com`, or of a URL with such a host.
fn region_of_host(text: &str) -> Option<&str> {
    // Most of the attributes are not there, and most ids have no dot.
    if !text.as_bytes().contains(&b'.') {
        return None;
    }
    let host = text.trim_prefix("https://").split(['/', ':']).next()?;
    let labels = host
        .strip_suffix(".amazonaws.com")
        .or(host.strip_suffix(".compute.internal"))?;
    // The first label is the user's own.
    labels
        .rsplit('.')
        .take(labels.matches('.').count().min(2))
        .find(|label| is_region(label))
}

fn is_region(text: &str) -> bool {
    region_of_zone(text) == Some(text)
}

/// `us-gov-west-1` of `us-gov-west-1a`, and `us-west-2` of `us-west-2-lax-1a`.
fn region_of_zone(zone: &str) -> Option<&str> {
    let number = zone.find(|char: char| char.is_ascii_digit())?;
    let words = zone[..number].strip_suffix('-')?;
    let is_word = |word: &str| {
        (2..=9).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let digits = zone[number..]
        .bytes()
        .take_while(u8::is_ascii_digit)
        .count();
    let has_words = (2..=3).contains(&words.split('-').count()) && words.split('-').all(is_word);
    (has_words && digits <= 2).then(|| &zone[..number + digits])
}
