//! The entries for findings.

use anstyle::Style;

use super::{EXAMPLES, FIRST_PLACES, Limit, Writer};
use crate::diagnostics::Severity;
use crate::report::render::grouping::{Advice, FindingGroup, FindingKind};
use crate::report::render::page::{BOLD, CYAN, DIM, PLAIN, RED, YELLOW};
use crate::report::render::repeats::Variant;

/// Further places go in entries of this many, so that one long list cannot crowd out other findings.
const FURTHER_PLACES: usize = 100;

impl Writer {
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
        if rest == 0 {
            return;
        }
        let (style, sign) = mark_of_severity(group.kind.severity);
        let code = group.kind.code.as_str();
        let line = format!(
            "{rest} more of {code}, with other details ({})",
            self.total(group.count)
        );
        self.page.spans(2, &[(style, sign), (PLAIN, &line)]);
        // Each may be about another harm, so a reader should at least learn where to look.
        if group.kind.severity == Severity::Warning {
            let unlisted = group.variants.iter().skip(limit.variants);
            for place in unlisted.take(FIRST_PLACES).filter_map(first_place) {
                self.page.line(4, BOLD, &place);
            }
        }
        self.end_entry(code, rest);
    }

    fn finding_count(&mut self, group: &FindingGroup) {
        let (style, sign) = mark_of_severity(group.kind.severity);
        let code = group.kind.code.as_str();
        let count = format!(": {}", self.total(group.count));
        self.page
            .spans(2, &[(style, sign), (BOLD, code), (PLAIN, &count)]);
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
        let advice = &variant.content;
        for line in advice.flags.lines().chain(advice.configuration.lines()) {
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
}

/// `a.tfstate: aws_eip.nat: vpc, and 9 more`.
fn first_place<V>(variant: &Variant<V>) -> Option<String> {
    let first = variant.places.first()?;
    Some(match variant.count.places - 1 {
        0 => first.clone(),
        others => format!("{first}, and {others} more"),
    })
}

fn mark_of_severity(severity: Severity) -> (Style, &'static str) {
    match severity {
        Severity::Note => (DIM, "i "),
        Severity::Warning => (YELLOW.bold(), "! "),
        Severity::Error => (RED.bold(), "x "),
    }
}
