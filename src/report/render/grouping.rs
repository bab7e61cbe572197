//! Changes and findings, grouped for people to read. The text and Markdown forms share it.

use std::hash::Hash;

use crate::diagnostics::{Cause, Stage};
use crate::flatmap::is_counter;
use crate::json::Value;
use crate::report::Finding;
use crate::report::{Change, ObjectReport, Outcome, Report, Shown};

/// Groups items by key, in the order in which each key first comes.
pub(crate) fn grouped<K: Hash + Eq, T>(
    items: impl IntoIterator<Item = (K, T)>,
) -> Vec<(K, Vec<T>)> {
    let mut groups = foldhash::HashMap::<K, (usize, Vec<T>)>::default();
    for (key, item) in items {
        let next = groups.len();
        groups.entry(key).or_insert((next, Vec::new())).1.push(item);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, (order, _))| *order);
    groups
        .into_iter()
        .map(|(key, (_, items))| (key, items))
        .collect()
}

/// The objects that one step changed in the very same way.
pub(super) type Variant<'r> = (&'r [Change], Vec<&'r ObjectReport>);

/// The steps that are listed. Fill-ins are only counted, and each repair has a finding.
pub(super) fn steps(report: &Report) -> Vec<(Cause, Vec<Variant<'_>>)> {
    let all = report.objects.iter().flat_map(|object| {
        object
            .steps
            .iter()
            .map(move |(cause, changes)| (*cause, (&changes[..], object)))
    });
    let listed = all.filter(|(cause, _)| !matches!(cause.stage, Stage::Fill | Stage::Repair));
    grouped(listed)
        .into_iter()
        .map(|(cause, objects)| (cause, grouped(objects)))
        .collect()
}

pub(super) fn forgotten(report: &Report) -> impl Iterator<Item = &ObjectReport> {
    report
        .objects
        .iter()
        .filter(|object| object.outcome == Outcome::Forgotten)
}

/// Findings that differ only in their place, the gravest last.
pub(super) fn findings(report: &Report) -> Vec<Vec<&Finding>> {
    let keyed = report
        .findings
        .iter()
        .map(|f| ((f.severity, f.code, &f.message, &f.fixes), f));
    let mut groups = grouped(keyed);
    groups.sort_by_key(|((severity, code, ..), _)| (*severity, *code));
    groups.into_iter().map(|(_, findings)| findings).collect()
}

/// One line about a change: a sign, a path, and what follows it.
pub(super) struct Line {
    pub sign: char,
    pub path: String,
    pub rest: String,
}

fn shown(value: &Shown) -> String {
    match value {
        // Flat values are all strings; quotes around a count would only be noise.
        Shown::Value(Value::String(text))
            if text.parse::<i64>().is_ok() || text.parse::<bool>().is_ok() =>
        {
            text.to_string()
        }
        Shown::Value(value) => value.to_string(),
        Shown::Hidden => "(hidden)".to_owned(),
    }
}

/// The two blocks between which a change moves a value that keeps its own name.
fn block_move(change: &Change) -> Option<(&str, &str)> {
    let (from, to) = (change.moved_from.as_deref()?, &*change.path);
    let ((from_block, from_name), (to_block, to_name)) =
        (from.rsplit_once('.')?, to.rsplit_once('.')?);
    (from_name == to_name && change.before.is_none()).then_some((from_block, to_block))
}

/// Moves first, then removals, changes and additions. `whole` gives each moved value its own line.
pub(super) fn lines(changes: &[Change], whole: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    for (blocks, changes) in grouped(
        changes
            .iter()
            .map(|change| (block_move(change).filter(|_| !whole), change)),
    ) {
        match blocks {
            Some((from, to)) if changes.len() > 1 => {
                let label = changes
                    .iter()
                    .filter(|change| !is_counter(&change.path))
                    .find_map(|change| match &change.after {
                        Some(Shown::Value(value)) => Some(format!("  ({})", value.scalar()?)),
                        _ => None,
                    });
                lines.push(Line {
                    sign: '>',
                    path: format!("{from}.*"),
                    rest: format!("->  {to}.*{}", label.unwrap_or_default()),
                });
            }
            _ => lines.extend(changes.into_iter().flat_map(|change| single(change, whole))),
        }
    }
    lines.sort_by_key(|line| ">-~+".find(line.sign));
    lines
}

fn single(change: &Change, whole: bool) -> Vec<Line> {
    let line = |sign, path: &str, rest| Line {
        sign,
        path: path.to_owned(),
        rest,
    };
    let path = &change.path;
    let removal = |old| {
        line(
            '-',
            path,
            if whole {
                format!("=  {}", shown(old))
            } else {
                String::new()
            },
        )
    };
    match (&change.moved_from, &change.before, &change.after) {
        (Some(from), old, Some(new)) => {
            let value = if *new == Shown::Hidden {
                String::new()
            } else {
                format!("  =  {}", shown(new))
            };
            std::iter::once(line('>', from, format!("->  {path}{value}")))
                .chain(old.iter().map(removal))
                .collect()
        }
        (_, Some(old), Some(new)) => vec![line(
            '~',
            path,
            format!(":  {}  ->  {}", shown(old), shown(new)),
        )],
        (_, None, Some(new)) => vec![line('+', path, format!("=  {}", shown(new)))],
        (_, old, None) => old.iter().map(removal).collect(),
    }
}
