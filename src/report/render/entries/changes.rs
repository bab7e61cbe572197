//! The entries for changes to a state.

use anstyle::Style;

use super::{EXAMPLES, FIRST_PLACES, Limit, Scope, Writer};
use crate::diagnostics::Cause;
use crate::printable::counted;
use crate::report::render::change_lines::{Action, Line};
use crate::report::render::grouping::{Decision, Grouping};
use crate::report::render::page::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW};
use crate::report::render::repeats::Group;

impl Writer {
    pub fn changes(&mut self, grouping: &Grouping, limit: Limit) {
        for decision in &grouping.decisions {
            self.decision(decision, limit);
        }
        if limit == Limit::ONLY_COUNTS {
            return self.step_counts(&grouping.steps);
        }
        let mut is_cut = false;
        for step in &grouping.steps {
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

    /// A line for each of the steps that change the most objects.
    fn step_counts(&mut self, steps: &[Group<Cause, Vec<Line>>]) {
        const MOST: usize = 8;
        let mut steps = Vec::from_iter(steps);
        steps.sort_by_key(|step| std::cmp::Reverse(step.count.places));
        let (listed, others) = steps.split_at(steps.len().min(MOST));
        for step in listed {
            let objects = counted(step.count.places, "object");
            let states = counted(step.count.states, "state");
            let line = format!("{objects} in {states}  ({})", step.kind);
            self.page.spans(2, &[(YELLOW, "~ "), (PLAIN, &line)]);
            self.end_entry("changed objects", step.count.places);
        }
        if !others.is_empty() {
            let objects = others.iter().map(|step| step.count.places).sum();
            let line = format!(
                "{} more in {}",
                objects,
                counted(others.len(), "other step")
            );
            self.page.spans(2, &[(YELLOW, "~ "), (PLAIN, &line)]);
            self.end_entry("changed objects", objects);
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
}

fn mark_of_action(action: Action) -> (Style, &'static str) {
    match action {
        Action::Move => (CYAN, "> "),
        Action::Remove => (RED, "- "),
        Action::Change => (YELLOW, "~ "),
        Action::Add => (GREEN, "+ "),
    }
}
