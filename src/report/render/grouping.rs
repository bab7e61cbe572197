//! The findings and changes of one state or of many, grouped for people to read.

use super::change_lines::{self, Line, Moves};
use super::repeats::{self, Group, InState, grouped};
use crate::diagnostics::{Cause, Code, Severity, Stage};
use crate::report::{FileReport, Finding, Outcome, Report};

/// Of a state among several, this many variants of each kind are kept, and as many places of each.
const KEPT_IN_A_FLEET: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FindingKind {
    pub severity: Severity,
    pub code: Code,
}

/// A finding without its place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Advice {
    pub message: String,
    pub flags: String,
    pub configuration: String,
}

pub(super) type FindingGroup = Group<FindingKind, Advice>;

#[derive(Debug, Default)]
pub(crate) struct Grouping {
    pub(super) findings: Vec<FindingGroup>,
    pub(super) steps: Vec<Group<Cause, Vec<Line>>>,
    /// Renames and forgotten objects, which are the user's own doing.
    pub(super) decisions: Vec<Group<Decision, ()>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Decision {
    Renamed { old: String, new: String },
    Forgotten,
}

impl Grouping {
    /// All the findings of a report, and its changes up to a limit.
    pub(super) fn of_one(report: &Report, most_changes: usize) -> Self {
        let mut decisions = renames(report);
        decisions.extend(forgotten(report, usize::MAX));
        Self {
            findings: findings(&report.findings, usize::MAX),
            steps: steps(report, most_changes),
            decisions,
        }
    }

    /// What a fleet's report needs of these objects and findings.
    pub(super) fn of_fleet_member(report: &Report, its_findings: &[Finding]) -> Self {
        Self {
            findings: findings(its_findings, KEPT_IN_A_FLEET),
            steps: steps(report, KEPT_IN_A_FLEET),
            decisions: Vec::from_iter(forgotten(report, KEPT_IN_A_FLEET)),
        }
    }

    /// The grouping of several states, condensed or not.
    pub(super) fn of_fleet(files: &[FileReport]) -> Self {
        let mut remainders = Vec::new();
        for FileReport { report, .. } in files {
            let mut remainder = Self::of_fleet_member(report, &report.findings);
            remainder.decisions.splice(..0, renames(report));
            remainders.push(remainder);
        }
        let mut parts = Vec::new();
        for (file, remainder) in files.iter().zip(&remainders) {
            let path = &file.path;
            if let Some(condensed) = &file.report.condensed {
                parts.push(InState {
                    path,
                    item: &condensed.grouping,
                });
            }
            parts.push(InState {
                path,
                item: remainder,
            });
        }
        let mut findings = repeats::merge(each(&parts, |grouping| &grouping.findings));
        sort_gravest_first(&mut findings);
        Self {
            findings,
            steps: repeats::merge(each(&parts, |grouping| &grouping.steps)),
            decisions: repeats::merge(each(&parts, |grouping| &grouping.decisions)),
        }
    }
}

fn each<'r, T: 'r>(
    parts: &[InState<'r, Grouping>],
    field: fn(&Grouping) -> &Vec<T>,
) -> impl Iterator<Item = InState<'r, T>> {
    parts.iter().flat_map(move |part| {
        let path = part.path;
        field(part.item)
            .iter()
            .map(move |item| InState { path, item })
    })
}

/// The findings by kind, the gravest first. No limit holds for errors.
pub(super) fn findings(findings: &[Finding], limit: usize) -> Vec<FindingGroup> {
    let by_kind = findings.iter().map(|finding| {
        let kind = FindingKind {
            severity: finding.severity,
            code: finding.code,
        };
        (kind, finding)
    });
    let mut groups = Vec::new();
    for (kind, findings) in grouped(by_kind) {
        let limit = if kind.severity == Severity::Error {
            usize::MAX
        } else {
            limit
        };
        let by_advice = findings
            .into_iter()
            .map(|finding| ((&finding.message, &finding.fixes), finding));
        groups.push(Group::of(
            kind,
            by_advice,
            limit,
            |finding| advice(finding),
            |finding| place(finding),
        ));
    }
    sort_gravest_first(&mut groups);
    groups
}

fn sort_gravest_first(groups: &mut [FindingGroup]) {
    groups.sort_by_key(|group| (std::cmp::Reverse(group.kind.severity), group.kind.code));
}

fn advice(finding: &Finding) -> Advice {
    Advice {
        message: finding.message.clone(),
        flags: finding.command_line(),
        configuration: finding.configuration(),
    }
}

/// `main.tf:12: aws_eip.nat: vpc`, with the parts that the finding has.
fn place(finding: &Finding) -> String {
    let mut parts = Vec::new();
    if let Some(position) = &finding.position {
        parts.push(position.to_string());
    }
    parts.push(finding.address.clone());
    parts.push(finding.attribute.clone());
    parts.retain(|part| !part.is_empty());
    parts.join(": ")
}

/// Fill-ins are only counted, and each repair has a finding.
fn steps(report: &Report, limit: usize) -> Vec<Group<Cause, Vec<Line>>> {
    let mut by_cause = Vec::new();
    for object in &report.objects {
        for (cause, changes) in &object.steps {
            if !matches!(cause.stage, Stage::Fill | Stage::Repair) {
                by_cause.push((*cause, (changes, object)));
            }
        }
    }
    let moves = Moves::for_report(report);
    let mut groups = Vec::new();
    for (cause, changed) in grouped(by_cause) {
        let by_changes = changed
            .into_iter()
            .map(|(changes, object)| (changes, (changes, object)));
        groups.push(Group::of(
            cause,
            by_changes,
            limit,
            |(changes, _)| change_lines::lines(changes, moves),
            |(_, object)| object.label(),
        ));
    }
    groups
}

fn renames(report: &Report) -> Vec<Group<Decision, ()>> {
    let mut groups = Vec::new();
    for (old, new) in &report.renames {
        let rename = Decision::Renamed {
            old: old.clone(),
            new: new.clone(),
        };
        groups.push(Group::of_places(rename, &[()], 1, |()| String::new()));
    }
    groups
}

fn forgotten(report: &Report, limit: usize) -> Option<Group<Decision, ()>> {
    let objects = report.objects.iter();
    let forgotten: Vec<_> = objects
        .filter(|object| object.outcome == Outcome::Forgotten)
        .collect();
    if forgotten.is_empty() {
        return None;
    }
    Some(Group::of_places(
        Decision::Forgotten,
        &forgotten,
        limit,
        |object| object.label(),
    ))
}
