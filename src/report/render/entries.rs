//! Writes the entries of an outline's sections.

use std::collections::BTreeSet;

use anstyle::Style;

use super::change_lines::{Action, Line};
use super::digest::{Advice, Decision, Digest, FindingGroup, FindingKind};
use super::page::{BOLD, CYAN, Colors, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use super::repeats::{Count, Group, Variant, grouped};
use crate::diagnostics::{Cause, Severity};
use crate::printable::counted;
use crate::report::{ConfigurationEdit, FileReport, ProviderUse};

pub(super) const EXAMPLES: usize = 3;

/// So many places come before a finding's message, and so many lines of a list are not its sequel.
const FIRST_PLACES: usize = 20;

/// Further places go in entries of this many, so that one long list cannot crowd out other findings.
const FURTHER_PLACES: usize = 100;

/// Lines that belong together.
pub(super) struct Entry {
    pub text: String,
    /// Whether it only adds places or variants to an entry before it.
    pub is_sequel: bool,
    /// What it is about.
    pub subject: &'static str,
    /// How many of those it covers.
    pub count: usize,
}

/// How much of each kind of finding or change is listed. The rest is counted.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Limit {
    pub variants: usize,
    pub places: usize,
}

impl Limit {
    pub const NONE: Self = Self::of(usize::MAX);
    pub const ONLY_COUNTS: Self = Self::of(0);

    pub const fn of(most: usize) -> Self {
        Self {
            variants: most,
            places: most,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    OneState,
    Fleet,
}

pub(super) struct Writer {
    scope: Scope,
    colors: Colors,
    page: Page,
    entries: Vec<Entry>,
}

impl Writer {
    pub fn new(scope: Scope, colors: Colors) -> Self {
        Self {
            scope,
            colors,
            page: Page::new(colors),
            entries: Vec::new(),
        }
    }

    /// The entries since the last call.
    pub fn take(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    /// Makes an entry of the lines since the last one.
    fn end_entry(&mut self, subject: &'static str, count: usize) -> &mut Entry {
        let page = std::mem::replace(&mut self.page, Page::new(self.colors));
        self.entries.push_mut(Entry {
            text: page.text,
            is_sequel: false,
            subject,
            count,
        })
    }

    /// `12 in all`, or in a fleet `12 in 4 states`.
    fn total(&self, count: Count) -> String {
        match self.scope {
            Scope::OneState => format!("{} in all", count.places),
            Scope::Fleet => format!("{} in {}", count.places, counted(count.states, "state")),
        }
    }

    /// Counts the places of a variant that are not listed.
    fn unlisted<V>(&mut self, variant: &Variant<V>, listed: usize) {
        if variant.count.places > listed {
            let more = variant.count.places - listed;
            let line = format!("and {more} more ({})", self.total(variant.count));
            self.page.line(4, PLAIN, &line);
        }
    }

    pub fn finding_group(&mut self, group: &FindingGroup, limit: Limit) {
        if limit == Limit::ONLY_COUNTS {
            return self.finding_count(group);
        }
        let mut rest = group.count.places;
        for (position, variant) in group.variants.iter().take(limit.variants).enumerate() {
            let first_entry = self.entries.len();
            self.finding(group.kind, variant, limit);
            self.entries[first_entry].is_sequel = position >= EXAMPLES;
            rest -= variant.count.places;
        }
        if rest > 0 {
            let (style, sign) = mark_of_severity(group.kind.severity);
            let code = group.kind.code.as_str();
            let line = format!(
                "{rest} more of {code}, with other details ({})",
                self.total(group.count)
            );
            self.page.spans(2, &[(style, sign), (PLAIN, &line)]);
            self.end_entry(code, rest);
        }
    }

    /// How often a code occurs, and its commonest message.
    fn finding_count(&mut self, group: &FindingGroup) {
        let Some(commonest) = group.variants.first() else {
            return;
        };
        let (style, sign) = mark_of_severity(group.kind.severity);
        let code = group.kind.code.as_str();
        let mut count = format!(": {}", self.total(group.count));
        if commonest.count.places < group.count.places {
            count.push_str(", such as");
        }
        self.page
            .spans(2, &[(style, sign), (BOLD, code), (PLAIN, &count)]);
        self.page.paragraph(6, PLAIN, &commonest.content.message);
        self.end_entry(code, group.count.places);
    }

    fn finding(&mut self, kind: FindingKind, variant: &Variant<Advice>, limit: Limit) {
        let places = &variant.places[..variant.places.len().min(limit.places)];
        let (first_places, further) = places.split_at(places.len().min(FIRST_PLACES));
        let [first, others @ ..] = first_places else {
            return;
        };
        let (style, sign) = mark_of_severity(kind.severity);
        let code = kind.code.as_str();
        let space = if first.is_empty() { "" } else { "  " };
        let label = format!("({}: {code})", kind.severity.as_str());
        self.page.spans(
            2,
            &[
                (style, sign),
                (BOLD, first),
                (PLAIN, space),
                (style, &label),
            ],
        );
        self.page.list(4, BOLD, others);
        self.unlisted(variant, places.len());
        self.page.paragraph(6, PLAIN, &variant.content.message);
        for line in variant
            .content
            .flags
            .lines()
            .chain(variant.content.configuration.lines())
        {
            self.page.line(8, CYAN, line);
        }
        let unlisted = variant.count.places - places.len();
        self.end_entry(code, 1 + others.len() + unlisted);

        for chunk in further.chunks(FURTHER_PLACES) {
            self.page.line(4, PLAIN, "also at");
            self.page.list(4, BOLD, chunk);
            self.end_entry(code, chunk.len()).is_sequel = true;
        }
    }

    pub fn changes(&mut self, digest: &Digest, limit: Limit) {
        for decision in &digest.decisions {
            self.decision(decision, limit);
        }
        let mut is_cut = false;
        for step in &digest.steps {
            self.step(step, limit);
            let variants = step.variants.iter().take(limit.variants);
            let listed: usize = variants
                .map(|variant| variant.places.len().min(limit.places))
                .sum();
            is_cut |= listed < step.count.places;
        }
        if is_cut && self.scope == Scope::OneState {
            self.page.line(
                2,
                DIM,
                "(These are examples. --format diff shows every object.)",
            );
            self.end_entry("changed objects", 0);
        }
    }

    fn decision(&mut self, decision: &Group<Decision, ()>, limit: Limit) {
        const SUBJECT: &str = "renames and forgotten objects";
        let Some(variant) = decision.variants.first() else {
            return;
        };
        match &decision.kind {
            Decision::Renamed { old, new } => {
                let label = match &variant.places[..] {
                    _ if self.scope == Scope::OneState => "  (renamed)".to_owned(),
                    [state] => format!("  (renamed in {state})"),
                    states => format!("  (renamed in {} states)", states.len()),
                };
                self.page.spans(
                    2,
                    &[
                        (CYAN, "> "),
                        (BOLD, old),
                        (PLAIN, "  ->  "),
                        (BOLD, new),
                        (PLAIN, &label),
                    ],
                );
                self.end_entry(SUBJECT, variant.count.places);
            }
            Decision::Forgotten => {
                let most = match self.scope {
                    Scope::OneState => usize::MAX,
                    Scope::Fleet => limit.places.max(EXAMPLES),
                };
                let listed = variant.places.len().min(most);
                for (position, place) in variant.places[..listed].iter().enumerate() {
                    self.page
                        .spans(2, &[(RED, "- "), (BOLD, place), (PLAIN, "  (forgotten)")]);
                    if position + 1 == listed {
                        self.unlisted(variant, listed);
                    }
                    self.end_entry(SUBJECT, 1).is_sequel = position >= FIRST_PLACES;
                }
            }
        }
    }

    fn step(&mut self, step: &Group<Cause, Vec<Line>>, limit: Limit) {
        const SUBJECT: &str = "changed objects";
        if limit == Limit::ONLY_COUNTS {
            let count = format!(
                "{} in {}",
                counted(step.count.places, "object"),
                counted(step.count.states, "state")
            );
            self.page.spans(
                2,
                &[
                    (YELLOW, "~ "),
                    (PLAIN, &format!("{count}  ({})", step.kind)),
                ],
            );
            self.end_entry(SUBJECT, step.count.places);
            return;
        }
        let cause = format!("  ({})", step.kind);
        let mut rest = step.count.places;
        for (position, variant) in step.variants.iter().take(limit.variants).enumerate() {
            let objects = &variant.places[..variant.places.len().min(limit.places)];
            let [first, others @ ..] = objects else {
                continue;
            };
            self.page
                .spans(2, &[(YELLOW, "~ "), (BOLD, first), (PLAIN, &cause)]);
            self.page.list(4, BOLD, others);
            self.unlisted(variant, objects.len());
            if variant.content.is_empty() {
                self.page.line(6, DIM, "no value changes");
            }
            for line in &variant.content {
                let (style, sign) = mark_of_action(line.action);
                self.page.spans(6, &[(style, sign), (PLAIN, &line.text)]);
            }
            self.end_entry(SUBJECT, variant.count.places).is_sequel = position >= EXAMPLES;
            rest -= variant.count.places;
        }
        if rest > 0 {
            let more = counted(rest, "more object");
            self.page
                .spans(2, &[(YELLOW, "~ "), (PLAIN, &more), (PLAIN, &cause)]);
            self.end_entry(SUBJECT, rest);
        }
    }

    /// Past `most` edits, those that do the same are counted.
    pub fn edits(&mut self, edits: &BTreeSet<&ConfigurationEdit>, most: usize) {
        const SUBJECT: &str = "edits of the configuration";
        if edits.len() <= most {
            for (position, edit) in edits.iter().enumerate() {
                self.page.line(2, PLAIN, &edit.to_string());
                self.end_entry(SUBJECT, 1).is_sequel = position >= FIRST_PLACES;
            }
            return;
        }
        let mut rest = edits.len();
        for (_, alike) in grouped(edits.iter().map(|edit| (&edit.summary, edit)))
            .into_iter()
            .take(most)
        {
            let mut line = alike[0].to_string();
            if alike.len() > 1 {
                line.push_str(&format!(
                    " (and in {})",
                    counted(alike.len() - 1, "more place")
                ));
            }
            self.page.line(2, PLAIN, &line);
            self.end_entry(SUBJECT, alike.len());
            rest -= alike.len();
        }
        self.more(SUBJECT, rest);
    }

    /// The `most` configurations that the most states use.
    pub fn providers(&mut self, files: &[FileReport], most: usize) {
        const SUBJECT: &str = "provider configurations";
        let providers = files.iter().flat_map(|file| &file.report.providers);
        let mut groups = grouped(providers.map(|used| ((&used.address, &used.source), used)));
        groups.sort_by_key(|(_, uses)| std::cmp::Reverse(uses.len()));
        for (position, (_, uses)) in groups.iter().take(most).enumerate() {
            let objects = uses.iter().map(|used| used.objects).sum();
            let mut line = ProviderUse {
                objects,
                ..uses[0].clone()
            }
            .to_string();
            if self.scope == Scope::Fleet {
                line.push_str(&format!(" in {}", counted(uses.len(), "state")));
            }
            self.page.line(2, PLAIN, &line);
            self.end_entry(SUBJECT, 1).is_sequel = position >= FIRST_PLACES;
        }
        self.more(SUBJECT, groups.len().saturating_sub(most));
    }

    fn more(&mut self, subject: &'static str, count: usize) {
        if count > 0 {
            self.page.line(2, PLAIN, &format!("and {count} more"));
            self.end_entry(subject, count);
        }
    }
}

fn mark_of_severity(severity: Severity) -> (Style, &'static str) {
    match severity {
        Severity::Note => (DIM, "i "),
        Severity::Warning => (YELLOW.bold(), "! "),
        Severity::Error => (RED.bold(), "x "),
    }
}

fn mark_of_action(action: Action) -> (Style, &'static str) {
    match action {
        Action::Move => (CYAN, "> "),
        Action::Remove => (RED, "- "),
        Action::Change => (YELLOW, "~ "),
        Action::Add => (GREEN, "+ "),
    }
}
