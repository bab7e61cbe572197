//! What a release's error messages tell: enumerated values, conflicts and the form of ids.

use std::collections::BTreeSet;

use super::invent::{self, Blocks, Filler, MARK, put};
use super::release::Resource;
use crate::json::Value;
use crate::path::AttributePath;
use crate::schema::Type;

/// A longer list, such as that of machine types, is one that the cloud adds to.
const MOST_VALUES: usize = 60;

/// The errors that setting these values adds to a configuration. They lie in one block.
fn errors_from(resource: &Resource, values: &[(AttributePath, Value<'static>)]) -> Vec<String> {
    let Some(block) = values.first().map(|(path, _)| path.parent()) else {
        return Vec::new();
    };
    let names: Vec<_> = block.names().collect();
    // The old SDK checks nothing inside a block that holds an unknown value.
    let filler = if block.is_root() {
        Filler::Unknown
    } else {
        Filler::Words
    };
    let mut config = resource.configuration(Blocks::Along(&names), filler);
    let anyway = resource.validate(&config);
    for (path, value) in values {
        put(&mut config, path, value.clone());
    }
    resource
        .validate(&config)
        .into_iter()
        .filter(|error| !anyway.contains(error))
        .collect()
}

/// A string, or a list of it, as the attribute at a path takes it.
pub fn shaped(resource: &Resource, path: &AttributePath, text: &str) -> Value<'static> {
    let string = Value::string(text.to_owned());
    if let Some(field) = resource.field(path)
        && field.ty.is_sequence()
    {
        Value::List(vec![string])
    } else {
        string
    }
}

/// Whether a release refuses a value for itself, and not for the company that it is in.
pub fn refuses(resource: &Resource, path: &AttributePath, value: Value<'static>) -> bool {
    let errors = errors_from(resource, &[(path.clone(), value)]);
    errors.iter().any(|error| {
        !["conflicts with", "be specified"]
            .iter()
            .any(|words| error.contains(words))
    })
}

/// The values of an attribute, if it is enumerated.
pub fn enumerated(resource: &Resource, path: &AttributePath) -> Option<Vec<String>> {
    let field = resource.field(path)?;
    if field.ty != Type::String
        && !(field.ty.is_sequence() && field.ty.element() == Some(&Type::String))
    {
        return None;
    }
    let errors = errors_from(resource, &[(path.clone(), shaped(resource, path, MARK))]);
    // An error of another kind beside it shows that the list is only one way to be valid.
    let [error] = &errors[..] else { return None };
    values_in(error).filter(|values| values.len() <= MOST_VALUES)
}

/// Reads `... one of ["A" "B"], got zq`, or the same with no quotes.
pub fn values_in(error: &str) -> Option<Vec<String>> {
    let (_, list) = error
        .split_once("one of")
        .or_else(|| error.split_once("Valid Values"))?;
    let (list, _) = list
        .trim_start_matches([':', ' '])
        .strip_prefix('[')?
        .split_once(']')?;
    let values: Vec<_> = if list.contains('"') {
        list.split('"').skip(1).step_by(2).collect()
    } else {
        list.split(' ').collect()
    };
    let values: Vec<_> = values
        .into_iter()
        .filter(|value| !value.is_empty())
        .map(str::to_owned)
        .collect();
    (!values.is_empty() && !list.contains('|')).then_some(values)
}

/// The value in another letter case, if it has one.
pub fn other_case(value: &str) -> Option<String> {
    [value.to_lowercase(), value.to_uppercase()]
        .into_iter()
        .find(|other| other != value)
}

/// The pairs of these arguments, which lie in one block, that cannot be set together.
pub fn conflicts(resource: &Resource, paths: &[AttributePath<'static>]) -> Vec<(String, String)> {
    let sample = |path: &AttributePath<'static>| {
        Some((
            path.clone(),
            invent::value(&resource.field(path)?.ty, Filler::Words),
        ))
    };
    let values: Vec<_> = paths.iter().filter_map(sample).collect();
    let mut found = conflicts_among(resource, &values);
    // An error names only the first conflict of an argument, so each is tried again without its known rivals.
    let subjects: BTreeSet<_> = found.iter().map(|(subject, _)| subject.clone()).collect();
    for subject in subjects {
        loop {
            let is_rival =
                |path: &AttributePath| found.contains(&(subject.clone(), path.last().to_owned()));
            let mut others = values.clone();
            others.retain(|(path, _)| !is_rival(path));
            let known = found.len();
            found.extend(conflicts_among(resource, &others));
            if found.len() == known {
                break;
            }
        }
    }
    found.into_iter().collect()
}

fn conflicts_among(
    resource: &Resource,
    values: &[(AttributePath, Value<'static>)],
) -> BTreeSet<(String, String)> {
    let errors = errors_from(resource, values);
    errors
        .iter()
        .flat_map(|error| conflicts_in(error))
        .collect()
}

/// Reads `"a": conflicts with b`, and `"a": only one of `a,b` can be specified`.
pub fn conflicts_in(error: &str) -> Vec<(String, String)> {
    let name = |path: &str| AttributePath::from(path).last().to_owned();
    let Some((start, rest)) = error.split_once("\": ") else {
        return Vec::new();
    };
    let subject = name(start.rsplit('"').next().unwrap_or_default());
    let others = match (
        rest.strip_prefix("conflicts with "),
        rest.strip_prefix("only one of `"),
    ) {
        (Some(other), _) => other.split(' ').next(),
        (_, Some(list)) => list.split('`').next(),
        _ => None,
    };
    let others = others
        .into_iter()
        .flat_map(|list| list.split(','))
        .map(name);
    others
        .filter(|other| *other != subject)
        .map(|other| (subject.clone(), other))
        .collect()
}

/// The form of a type's ids, from the example that the error for a wrong one gives.
pub fn id_pattern(resource: &Resource) -> Option<String> {
    resource
        .import_errors(&format!("/{MARK}"))
        .iter()
        .find_map(|error| pattern_in(error))
}

/// An id is pairs of a fixed word and a name. The name after `providers` is fixed too.
pub fn pattern_in(error: &str) -> Option<String> {
    let example = error
        .split_whitespace()
        .find(|word| word.starts_with("/subscriptions/"))?;
    let parts: Vec<_> = example.split('/').skip(1).collect();
    let pair = |pair: &[&str]| match pair {
        ["providers", namespace] => Some(format!("/providers/{namespace}")),
        [word, _] => Some(format!("/{word}/*")),
        _ => None,
    };
    parts.chunks(2).map(pair).collect()
}
