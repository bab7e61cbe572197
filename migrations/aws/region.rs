//! Since 6.0 each object stores its region. The provider reads the object from there, and forgets
//! it if it is not found, so a region is filled in only on evidence.

use crate::finding::{Code, Finding};
use crate::json::Value;
use crate::provider::settling::Settling;
use crate::record::Exposure;
use crate::state::{Mode, Object};

pub(super) fn fill(object: &mut Settling) {
    if !object.regional || !object.get("region").is_null() || !object.is_open("region") {
        return;
    }
    let own = own_region(|name| object.text(name)).map(str::to_owned);
    match own.or_else(|| {
        object.index.unanimous(
            ["aws", "", "region"],
            &object.object.provider.text,
            region_evidence,
        )
    }) {
        Some(region) => object.fill("region", Value::string(region), Exposure::Constant),
        None => {
            let message = "nothing in the state shows this object's region for sure, so it stays null; a plan with a refresh fills it in from the provider";
            object.report(Finding::new(Code::RegionUnknown, message));
        }
    }
}

/// Tells the region that an object shows its provider configuration to have.
fn region_evidence(object: &Object, emit: &mut dyn FnMut(&str, &str)) {
    let (kind, top) = (&*object.address.resource_type, |name| {
        object.attributes.top(name)
    });
    let region = match object.address.mode {
        _ if object.provider.name != "aws" => None,
        Mode::Data if kind == "aws_availability_zones" => region_of_zone(top("names.0")),
        // A data source can be asked about another region, and so can these services.
        Mode::Data => None,
        Mode::Managed if GLOBAL.iter().any(|service| kind.starts_with(service)) => None,
        Mode::Managed => own_region(top),
    };
    region
        .into_iter()
        .for_each(|region| emit(&object.provider.text, region));
}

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

fn own_region<'v>(top: impl Fn(&'static str) -> &'v str) -> Option<&'v str> {
    region_of_arn(top("arn"))
        .or_else(|| region_of_arn(top("id")))
        .or_else(|| region_of_zone(top("availability_zone")))
}

fn region_of_arn(arn: &str) -> Option<&str> {
    let region = arn.strip_prefix("arn:")?.split(':').nth(2)?;
    region_of_zone(region).filter(|start| *start == region)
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
    ((2..=3).contains(&words.split('-').count()) && words.split('-').all(is_word) && digits <= 2)
        .then(|| &zone[..number + digits])
}
