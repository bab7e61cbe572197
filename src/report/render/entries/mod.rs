//! Writes the entries of an outline's sections.

mod changes;
mod findings;

use std::collections::BTreeSet;

use super::page::{Colors, PLAIN, Page};
use super::repeats::{Count, Variant, grouped};
use crate::printable::counted;
use crate::report::{ConfigurationEdit, FileReport, ProviderUse};

pub(super) const EXAMPLES: usize = 3;

/// So many places come before a finding's message, and so many lines of a list are not its sequel.
const FIRST_PLACES: usize = 20;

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
        let by_summary = grouped(edits.iter().map(|edit| (&edit.summary, edit)));
        for (_, alike) in by_summary.into_iter().take(most) {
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
