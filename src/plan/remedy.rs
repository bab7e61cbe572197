//! What stops a planned change. Nearly all of it follows from the plan alone, and so holds for any provider.

use super::differences::Difference;
use super::document::ResourceChange;
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::is_sha1;
use crate::redact::is_named_like_a_secret;
use crate::state::{Mode, Quoted};

/// The advice for each difference that has any. `expressions` is the resource's block, if the plan has it.
pub(super) fn for_differences(
    entry: &ResourceChange,
    differences: &[&Difference],
    expressions: Option<&Value>,
) -> Vec<String> {
    let mut remedies = Vec::new();
    let mut seen = foldhash::HashSet::default();
    let mut changed_collections = foldhash::HashSet::default();
    for difference in differences {
        // A second attribute that held the very same map is computed from the first, as `tags_all` is.
        let is_map = !difference.before.fields().is_empty();
        if is_map && !changed_collections.insert((difference.path.parent(), difference.before)) {
            continue;
        }
        if let Some(remedy) = remedy(entry, difference, expressions)
            && seen.insert(remedy.clone())
        {
            remedies.push(remedy);
        }
    }
    remedies
}

fn remedy(
    entry: &ResourceChange,
    difference: &Difference,
    expressions: Option<&Value>,
) -> Option<String> {
    let Difference {
        path,
        before,
        after,
        ..
    } = difference;
    let name = path.as_expression();
    let is_set = expressions.and_then(|expressions| is_set(expressions, path));
    if difference.is_unknown {
        // What the configuration does not set is unknown only because the provider says so.
        if is_set == Some(false) {
            return None;
        }
        return Some(format!(
            "{name} depends on another change in this plan: stop that one"
        ));
    }
    let is_other_digest = after != before && after.as_str().is_some_and(is_sha1);
    if before.as_str().is_some_and(is_sha1) && after.as_str().is_some() && !is_other_digest {
        return Some(format!(
            "the state has only a digest of {name}. Plan with a refresh. Or run `statemig upgrade --plugin-dir \
             .terraform/providers` on the state, which puts the text back if the state or the configuration has it. \
             Or add {} to ignore_changes",
            path.without_indexes()
        ));
    }
    if before.is_null() && after.is_blank() && is_set != Some(false) {
        return Some(format!(
            "{name} was never stored and is now empty: if the configuration sets it so, leave it out"
        ));
    }
    if is_set == Some(true) {
        return None;
    }
    let condition = if is_set.is_none() {
        "unless the configuration sets it: "
    } else {
        ""
    };
    if before.is_blank() && (after.is_blank() || is_filled_in(entry, path)) {
        return Some(
            "the state lacks what this release expects: run `statemig upgrade --plugin-dir .terraform/providers` on it".into(),
        );
    }
    // A collection is no default. The provider has computed it, or it comes from a `dynamic` block.
    if after.scalar().is_none() && !after.is_blank() {
        return None;
    }
    if before.is_blank() {
        return Some(format!(
            "{condition}the state has no value for {name}, and the provider has a default. Plan with a refresh, \
             which reads what the cloud has; if the change stays, add {} to ignore_changes",
            path.names().next()?
        ));
    }
    let place = match path.parent().without_indexes() {
        block if block.is_root() => "the resource".to_owned(),
        block => format!("its {block} block"),
    };
    Some(match literal(difference) {
        Some(value) => format!(
            "{condition}to keep the stored value, add `{} = {value}` to {place}",
            path.last()
        ),
        None => format!(
            "{condition}to keep the stored value, set {} in {place}. The value may be secret: `terraform state pull` has it under {}",
            path.last(),
            entry.address
        ),
    })
}

/// Whether an upgrade gives this attribute a value where it is null.
fn is_filled_in(entry: &ResourceChange, path: &AttributePath) -> bool {
    let rules = entry.provider().rules(Mode::Managed, &entry.resource_type);
    rules.is_some_and(|rules| rules.block.fills(path))
}

/// Whether any block on the way sets an argument. A `dynamic` block is not in a plan, so then nobody knows.
fn is_set(expressions: &Value, path: &AttributePath) -> Option<bool> {
    let mut blocks = vec![expressions];
    for name in path.parent().names() {
        blocks = blocks
            .iter()
            .flat_map(|block| block.get(name).items())
            .collect();
    }
    (!blocks.is_empty()).then(|| blocks.iter().any(|block| block.has(path.last())))
}

/// The stored value as a line of the configuration spells it, if it cannot be a secret. Of strings,
/// that is a short word in an argument for which the provider has a default of its own.
fn literal(difference: &Difference) -> Option<String> {
    const LONGEST_WORD: usize = 64;
    let is_setting = |text: &str| {
        !difference.after.is_blank()
            && text.len() <= LONGEST_WORD
            && !is_named_like_a_secret(difference.path.last())
    };
    match difference.before {
        _ if difference.is_sensitive => None,
        Value::Bool(_) | Value::Number(_) => Some(difference.before.to_string()),
        Value::String(text) if is_setting(text) => Some(Quoted(text).to_string()),
        _ => None,
    }
}

pub(super) fn for_deletion(reason: &str) -> &'static str {
    match reason {
        "delete_because_wrong_repetition"
        | "delete_because_count_index"
        | "delete_because_each_key" => {
            "its key does not fit the configuration's count or for_each: move it with --rename or a `moved` block"
        }
        _ => {
            "if it has another name in the configuration, move it with --rename or a `moved` block"
        }
    }
}
