//! What the text and Markdown forms say, in sections, the gravest first.

use std::collections::BTreeSet;

use anstyle::Style;

use super::change_lines::{Action, Line};
use super::digest::{Advice, Decision, Digest, FindingGroup, FindingKind};
use super::page::{BOLD, CYAN, Colors, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use super::repeats::{Count, Group, Variant, grouped};
use crate::diagnostics::{Cause, Severity};
use crate::printable::counted;
use crate::report::{ConfigurationEdit, FileReport, ProviderUse};

/// Up to this many places in a section, all are listed. Past it, each kind shows a few examples.
pub(super) const LISTED_IN_FULL: usize = 40;
const EXAMPLES: usize = 3;

/// Places go in entries of this many, so that one long list cannot crowd out other findings.
const PLACES_IN_AN_ENTRY: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Errors,
    Warnings,
    Changes,
    Edits,
    Notes,
    Providers,
}

pub(super) struct Section {
    pub topic: Topic,
    pub title: String,
    pub entries: Vec<Entry>,
}

/// Lines that belong together.
pub(super) struct Entry {
    pub text: String,
    /// Whether it only adds places or variants to an entry before it.
    pub is_sequel: bool,
    /// What it is about, and how many of those it covers.
    pub subject: &'static str,
    pub count: usize,
}

/// How much of each kind is listed.
#[derive(Clone, Copy)]
struct Limit {
    variants: usize,
    places: usize,
}

impl Limit {
    const NONE: Self = Self {
        variants: usize::MAX,
        places: usize::MAX,
    };
    const EXAMPLES: Self = Self {
        variants: EXAMPLES,
        places: EXAMPLES,
    };
    const ONE_EXAMPLE: Self = Self {
        variants: 1,
        places: 1,
    };
    /// A warning with other words may be about another harm, so more of those are listed.
    const WARNINGS: Self = Self {
        variants: 10,
        places: EXAMPLES,
    };
}

/// The sections that have anything to say. `in_full` is the most changed objects that one state lists in full.
pub(super) fn sections(files: &[FileReport], in_full: usize, colors: Colors) -> Vec<Section> {
    let mut writer = Writer::new(colors);
    let digest = match files {
        [FileReport { report, .. }] if report.condensed.is_none() => {
            writer.in_full = if report.shows_sensitive {
                usize::MAX
            } else {
                in_full
            };
            Digest::of_one(report, writer.in_full)
        }
        _ => {
            writer.is_fleet = true;
            Digest::of_fleet(files)
        }
    };
    let mut sections = vec![
        writer.findings(&digest, Severity::Error),
        writer.findings(&digest, Severity::Warning),
        writer.changes(&digest),
        writer.edits(files),
        writer.findings(&digest, Severity::Note),
        writer.providers(files),
    ];
    sections.retain(|section| !section.entries.is_empty());
    sections
}

/// These findings of one state, with nothing left out.
pub(super) fn all_of(groups: &[FindingGroup], colors: Colors) -> String {
    let mut writer = Writer::new(colors);
    for group in groups {
        writer.finding_group(group, Limit::NONE);
    }
    writer.entries.into_iter().map(|entry| entry.text).collect()
}

/// Makes the entries of one section after another.
struct Writer {
    colors: Colors,
    is_fleet: bool,
    in_full: usize,
    page: Page,
    entries: Vec<Entry>,
}

impl Writer {
    fn new(colors: Colors) -> Self {
        Self {
            colors,
            is_fleet: false,
            in_full: LISTED_IN_FULL,
            page: Page::new(colors),
            entries: Vec::new(),
        }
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

    fn end_section(&mut self, topic: Topic, title: String) -> Section {
        let entries = std::mem::take(&mut self.entries);
        Section {
            topic,
            title,
            entries,
        }
    }

    /// `12 in all`, or in a fleet `12 in 4 states`.
    fn total(&self, count: Count) -> String {
        if self.is_fleet {
            format!("{} in {}", count.places, counted(count.states, "state"))
        } else {
            format!("{} in all", count.places)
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

    fn findings(&mut self, digest: &Digest, severity: Severity) -> Section {
        let groups = digest.findings.iter();
        let groups: Vec<_> = groups
            .filter(|group| group.kind.severity == severity)
            .collect();
        let count = groups.iter().map(|group| group.count.places).sum();
        let limit = match severity {
            Severity::Warning if self.is_fleet && count > self.in_full => Limit::WARNINGS,
            Severity::Note if self.is_fleet && count > self.in_full => Limit::ONE_EXAMPLE,
            _ => Limit::NONE,
        };
        for group in groups {
            self.finding_group(group, limit);
        }
        let topic = match severity {
            Severity::Error => Topic::Errors,
            Severity::Warning => Topic::Warnings,
            Severity::Note => Topic::Notes,
        };
        self.end_section(topic, counted(count, severity.as_str()))
    }

    fn finding_group(&mut self, group: &FindingGroup, limit: Limit) {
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

    fn finding(&mut self, kind: FindingKind, variant: &Variant<Advice>, limit: Limit) {
        let places = &variant.places[..variant.places.len().min(limit.places)];
        let mut chunks = places.chunks(PLACES_IN_AN_ENTRY);
        let Some([first, others @ ..]) = chunks.next() else {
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

        for chunk in chunks {
            self.page.line(4, PLAIN, "also at");
            self.page.list(4, BOLD, chunk);
            self.end_entry(code, chunk.len()).is_sequel = true;
        }
    }

    fn changes(&mut self, digest: &Digest) -> Section {
        for decision in &digest.decisions {
            self.decision(decision);
        }
        let count: usize = digest.steps.iter().map(|step| step.count.places).sum();
        let limit = if count <= self.in_full {
            Limit::NONE
        } else if self.is_fleet {
            Limit::ONE_EXAMPLE
        } else {
            Limit::EXAMPLES
        };
        for step in &digest.steps {
            self.step(step, limit);
        }
        if count > self.in_full {
            self.page.line(
                2,
                DIM,
                "(These are examples. --format diff shows every object.)",
            );
            self.end_entry("changed objects", 0);
        }
        self.end_section(Topic::Changes, "Changes to the state".to_owned())
    }

    fn decision(&mut self, decision: &Group<Decision, ()>) {
        const SUBJECT: &str = "renames and forgotten objects";
        let Some(variant) = decision.variants.first() else {
            return;
        };
        match &decision.kind {
            Decision::Renamed { old, new } => {
                let label = match &variant.places[..] {
                    _ if !self.is_fleet => "  (renamed)".to_owned(),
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
                let most = if self.is_fleet {
                    LISTED_IN_FULL
                } else {
                    usize::MAX
                };
                let listed = variant.places.len().min(most);
                for (position, place) in variant.places[..listed].iter().enumerate() {
                    self.page
                        .spans(2, &[(RED, "- "), (BOLD, place), (PLAIN, "  (forgotten)")]);
                    if position + 1 == listed {
                        self.unlisted(variant, listed);
                    }
                    self.end_entry(SUBJECT, 1).is_sequel = position >= PLACES_IN_AN_ENTRY;
                }
            }
        }
    }

    fn step(&mut self, step: &Group<Cause, Vec<Line>>, limit: Limit) {
        const SUBJECT: &str = "changed objects";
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

    /// The edits that are in the patch. Any other has a finding.
    fn edits(&mut self, files: &[FileReport]) -> Section {
        const SUBJECT: &str = "edits of the configuration";
        // The workspaces of a root module, and the callers of a module, share their edits.
        let patched = files.iter().filter(|file| file.report.is_patched);
        let edits: BTreeSet<_> = patched.flat_map(|file| &file.report.edits).collect();
        if self.is_fleet && edits.len() > LISTED_IN_FULL {
            for (summary, alike) in grouped(edits.iter().map(|edit| (&edit.summary, edit))) {
                self.page.line(2, PLAIN, &edit_line(alike[0]));
                if alike.len() > 1 {
                    self.page.line(
                        4,
                        PLAIN,
                        &format!("and {} more: {summary}", alike.len() - 1),
                    );
                }
                self.end_entry(SUBJECT, alike.len());
            }
        } else {
            for (position, edit) in edits.iter().enumerate() {
                self.page.line(2, PLAIN, &edit_line(edit));
                self.end_entry(SUBJECT, 1).is_sequel = position >= LISTED_IN_FULL;
            }
        }
        let title = format!(
            "{} of the configuration, in the patch",
            counted(edits.len(), "edit")
        );
        self.end_section(Topic::Edits, title)
    }

    fn providers(&mut self, files: &[FileReport]) -> Section {
        const SUBJECT: &str = "provider configurations";
        let providers = files.iter().flat_map(|file| &file.report.providers);
        let groups = grouped(providers.map(|used| ((&used.address, &used.source), used)));
        let most = if self.is_fleet { 10 } else { LISTED_IN_FULL };
        for (_, uses) in groups.iter().take(most) {
            let mut all = uses[0].clone();
            all.objects = uses.iter().map(|used| used.objects).sum();
            let mut line = provider_line(&all);
            if self.is_fleet {
                line.push_str(&format!(" in {}", counted(uses.len(), "state")));
            }
            self.page.line(2, PLAIN, &line);
            self.end_entry(SUBJECT, 1);
        }
        if groups.len() > most {
            self.page
                .line(2, PLAIN, &format!("and {} more", groups.len() - most));
            self.end_entry(SUBJECT, groups.len() - most);
        }
        self.end_section(
            Topic::Providers,
            "Provider configurations in use".to_owned(),
        )
    }
}

/// `main.tf:12: aws_eip.nat: rename vpc to domain`.
pub(super) fn edit_line(edit: &ConfigurationEdit) -> String {
    if edit.block.is_empty() {
        format!("{}: {}", edit.position, edit.summary)
    } else {
        format!("{}: {}: {}", edit.position, edit.block, edit.summary)
    }
}

/// `provider.aws.west (hashicorp/aws, alias west): 3 objects`.
pub(super) fn provider_line(used: &ProviderUse) -> String {
    let mut about = match &used.source {
        Some(source) => source.short(),
        None => "source unknown".to_owned(),
    };
    if let Some(alias) = &used.alias {
        about.push_str(&format!(", alias {alias}"));
    }
    format!(
        "{} ({about}): {}",
        used.address,
        counted(used.objects, "object")
    )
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
