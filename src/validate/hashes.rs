//! Set keys and ids against the rules of every known release.

use crate::finding::{Code, Finding, Severity};
use crate::flatmap::{Branch, FlatMap, Node};
use crate::hash::{Element, Era, HashRule, Subject, Sum, Unreadable, spellings};
use crate::json::joined;
use crate::schema::infer;
use crate::state::Object;
use crate::upgrade::catalog::ResourceTypeInfo;

pub(super) fn check(
    flat: &FlatMap,
    object: &Object,
    info: &ResourceTypeInfo,
    findings: &mut Vec<Finding>,
) {
    // A checksum of a short secret would give it away.
    let is_secret = |set: &str| {
        info.secrets
            .iter()
            .any(|path| path.split('.').next() == Some(set))
    };
    for rule in info
        .provider
        .hashes
        .iter()
        .filter(|rule| rule.types.contains(&&*object.address.resource_type))
    {
        match rule.subject {
            Subject::Sets(names) => names.iter().for_each(|name| {
                check_set(rule, flat.root().branch(name), is_secret(name), findings)
            }),
            Subject::Id(prefix) => findings.extend(check_id(rule, prefix, flat)),
        }
    }
}

fn check_set(rule: &HashRule, set: Branch, is_secret: bool, findings: &mut Vec<Finding>) {
    let members: Vec<_> = set.children().collect();
    if members.is_empty() {
        return;
    }
    let eras = rule.eras();
    let path = |key: &str| set.key(key);
    // One row for each member, with its sum in each era.
    let mut sums = Vec::new();
    for (key, node) in &members {
        match eras
            .iter()
            .map(|era| rule.sum(Element(*node), *era))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(row) => sums.push(row),
            Err(Unreadable(field)) => {
                let place = joined(&path(key), &field);
                let finding = Finding::new(
                    Code::ValueDoesNotFit,
                    "the value is not of its type, so the provider crashes when it hashes this element",
                );
                let is_new = !findings.iter().any(|earlier| earlier.attribute == place);
                return findings
                    .extend(is_new.then(|| finding.severity(Severity::Error).on(place)));
            }
        }
    }
    // The first releases kept sets by position, and some sets were lists in between.
    let is_position = |key: &str| key.parse().is_ok_and(|at: usize| at < members.len());
    if members.iter().all(|(key, _)| is_position(key)) {
        return;
    }
    let explains = |key: &str, sum: &Sum| match sum {
        Sum::Is(sum) => key.parse().is_ok_and(|key| spellings(*sum).contains(&key)),
        Sum::Positional => false,
        Sum::Untraced => true,
    };
    // The release that wrote the set is taken to be the newest that explains the most keys.
    let explained = |era: &usize| {
        let count = members
            .iter()
            .zip(&sums)
            .filter(|((key, _), row)| row[*era] != Sum::Untraced && explains(key, &row[*era]))
            .count();
        (count, sums[0][*era] == Sum::Untraced)
    };
    let Some(era) = (0..eras.len())
        .rev()
        .filter(|era| sums[0][*era] != Sum::Positional)
        .max_by_key(explained)
    else {
        return;
    };

    let mut owners = foldhash::HashMap::<u32, (&str, Node)>::default();
    for ((key, node), row) in members.iter().zip(&sums) {
        let Sum::Is(expected) = row[era] else {
            continue;
        };
        let (first_key, first) = *owners.entry(expected).or_insert((key, *node));
        if first_key != *key && infer(first) != infer(*node) {
            let message = format!(
                "this element and the one under {first_key} differ but hash alike, so the provider keeps only one, at random; remove or correct one"
            );
            findings.push(Finding::new(Code::SetKeyCollision, message).on(path(key)));
        } else if !key.starts_with('~') && !row.iter().any(|sum| explains(key, sum)) {
            let expected = if is_secret {
                String::new()
            } else {
                format!(" (expected {expected})")
            };
            let message = format!(
                "no known release computes this key from these values{expected}; that alone is no damage"
            );
            findings.push(Finding::new(Code::UnknownSetKey, message).on(path(key)));
        }
    }
}

fn check_id(
    rule: &HashRule,
    prefix: fn(Element, Era) -> String,
    flat: &FlatMap,
) -> Option<Finding> {
    let (object, id) = (Element::of(flat), flat.get("id")?);
    let mut newest = None;
    for era in rule.eras() {
        for variant in
            std::iter::once(None).chain((rule.earlier_values)(object).into_iter().map(Some))
        {
            let mut values = flat.borrowed();
            variant
                .into_iter()
                .for_each(|(name, value)| values.insert(name.into(), value.into()));
            let Sum::Is(sum) = rule.sum(Element::of(&values), era).ok()? else {
                return None;
            };
            let ids = spellings(sum).map(|number| format!("{}{number}", prefix(object, era)));
            if ids.iter().any(|made| made == id) {
                return None;
            }
            newest = newest.or(ids.into_iter().next());
        }
    }
    let message = format!(
        "no known release computes this id from these values (expected {}); a refresh can change the values, so that alone is no damage",
        newest?
    );
    Some(Finding::new(Code::UnknownIdHash, message).on("id"))
}
