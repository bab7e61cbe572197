//! What is known to stop a planned change.

use super::document::{ResourceChange, member};
use crate::flatmap::names;
use crate::json::Value;
use crate::provider::rules::{BlockRules, SettleRule};
use crate::provider::{Provider, is_sha1};
use crate::state::Mode;

pub(super) fn cures(entry: &ResourceChange, attributes: &[String]) -> Vec<String> {
    // `registry.terraform.io/hashicorp/aws`, or in 0.12 `aws.west`.
    let name = entry
        .provider_name
        .rsplit('/')
        .next()
        .and_then(|name| name.split('.').next())
        .filter(|name| !name.is_empty());
    let rules = Provider::named(
        name.or(entry.resource_type.split('_').next())
            .unwrap_or_default(),
    )
    .rules(Mode::Managed, &entry.resource_type);
    let cure = |path: &String| {
        let at = |side| path.split('.').fold(side, member);
        let (before, after) = (at(&entry.change.before), at(&entry.change.after));
        let known = rules.iter().flat_map(|rules| rules_at(&rules.block, path)).find_map(|rule| match rule {
            SettleRule::Changed { old: Value::Null, .. } if before.is_blank() => Some(format!(
                "{path} has gained a default: plan with a refresh, or set its real value in the configuration"
            )),
            SettleRule::Changed { old, .. } if !old.is_null() && old.scalar() == before.scalar() => {
                Some(format!("the default of {path} has changed: set it to {old} in the configuration"))
            }
            SettleRule::Default(_) | SettleRule::DefaultSince(..) | SettleRule::Copy(_) | SettleRule::Renamed(..) if before.is_null() => {
                Some(SETTLE.to_owned())
            }
            _ => None,
        });
        known.or_else(|| match (before, after) {
            _ if *at(&entry.change.after_unknown) == Value::Bool(true) => Some(format!("{path} depends on another change in this plan: cure that one")),
            // No fill-in applies here, so another upgrade would change nothing.
            (Value::Null, _) if !after.is_null() && after.is_blank() => {
                Some(format!("{path} was never stored and is now empty: if the configuration sets it so, leave it out"))
            }
            _ if before != after && before.is_blank() && after.is_blank() => Some(SETTLE.to_owned()),
            (Value::String(old), Value::String(new)) if is_sha1(old) && !is_sha1(new) => {
                Some(format!("the state has only a digest of {path}; a refresh, `statemig upgrade --plugin-dir` or one in-place update stores the text"))
            }
            _ => None,
        })
    };
    let mut seen = foldhash::HashSet::default();
    attributes
        .iter()
        .filter_map(cure)
        .filter(|cure| seen.insert(cure.clone()))
        .collect()
}

const SETTLE: &str = "the state lacks what today's provider expects: run `statemig upgrade --plugin-dir .terraform/providers` on it";

fn rules_at<'r>(top: &'r BlockRules, path: &'r str) -> impl Iterator<Item = &'r SettleRule> {
    let mut blocks: Vec<_> = names(path).collect();
    let attribute = blocks.pop();
    let block = blocks.iter().try_fold(top, |block, name| {
        block
            .nested
            .iter()
            .find(|(nested, _)| nested == name)
            .map(|(_, rules)| rules)
    });
    block
        .into_iter()
        .flat_map(|block| &block.attributes)
        .filter(move |(name, _)| Some(*name) == attribute)
        .map(|(_, rule)| rule)
}

pub(super) fn for_deletion(reason: &str) -> Vec<String> {
    let cure = match reason {
        "delete_because_wrong_repetition"
        | "delete_because_count_index"
        | "delete_because_each_key" => {
            "its key does not fit the configuration's count or for_each: move it with --rename or a `moved` block"
        }
        _ => {
            "if it has another name in the configuration, move it with --rename or a `moved` block"
        }
    };
    vec![cure.to_owned()]
}
