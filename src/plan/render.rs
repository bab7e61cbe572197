//! A verdict as text, Markdown and JSON.

use serde::Serialize;

use super::{Class, PlannedChange, Verdict};
use crate::printable::counted;
use crate::report::render::json::to_json;
use crate::report::render::markdown::{self, Frame, Section};
use crate::report::render::text::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};

const CLASSES: [(Class, &str); 4] = [
    (Class::Harmless, "harmless"),
    (Class::Pending, "pending before the upgrade"),
    (Class::InPlace, "in-place"),
    (Class::Harmful, "harmful"),
];

fn write(page: &mut Page, change: &PlannedChange) {
    let style = match change.class {
        Class::Harmless | Class::Pending => DIM,
        Class::InPlace => YELLOW,
        Class::Harmful => RED.bold(),
    };
    page.line(
        2,
        &[
            (style, &format!("{:8} ", change.action)),
            (BOLD, &change.address),
        ],
    );
    page.wrapped(
        6,
        PLAIN,
        format!("{} {}", change.reason, change.attributes.join(", ")).split_whitespace(),
    );
    if !change.unknown.is_empty() {
        let unknown = format!("Unknown until the apply: {}", change.unknown.join(", "));
        page.wrapped(6, PLAIN, unknown.split(' '));
    }
    for cure in &change.cures {
        page.wrapped(6, CYAN, format!("Fix: {cure}").split(' '));
    }
}

impl Verdict {
    fn of_class(&self, class: Class) -> impl Iterator<Item = &PlannedChange> {
        self.changes
            .iter()
            .filter(move |change| change.class == class)
    }

    fn conclusion(&self) -> &'static str {
        if self.passes() {
            "The plan passes: it replaces, deletes and loses nothing that it would not have before."
        } else {
            "The plan fails: do not apply it."
        }
    }

    /// For a terminal. `color` adds ANSI colours.
    pub fn to_text(&self, color: bool) -> String {
        let mut page = Page::new(color);
        let mut counts = vec![format!("{} planned", counted(self.objects, "object"))];
        for (class, name) in CLASSES
            .into_iter()
            .filter(|(class, _)| self.count(*class) > 0)
        {
            page.line(
                0,
                &[(
                    BOLD,
                    &format!("{}{}:", name[..1].to_uppercase(), &name[1..]),
                )],
            );
            self.of_class(class)
                .for_each(|change| write(&mut page, change));
            page.gap();
            counts.push(format!("{} {name}", self.count(class)));
        }
        page.line(0, &[(PLAIN, &format!("{}.", counts.join(", ")))]);
        page.line(
            0,
            &[(
                if self.passes() { GREEN } else { RED }.bold(),
                self.conclusion(),
            )],
        );
        page.text
    }

    /// For a pull request comment.
    pub fn to_markdown(&self) -> String {
        let mut head = format!(
            "### statemig verify-plan\n\n**{}**\n\n| Changes | Number |\n| --- | --- |\n",
            self.conclusion()
        );
        let mut sections = Vec::new();
        for (rank, (class, name)) in (0..).zip(CLASSES.into_iter().rev()) {
            head += &markdown::row(&[name.to_owned(), self.count(class).to_string()]);
            let title = format!("{} {name}", self.count(class));
            let frame = if class == Class::Harmful {
                Frame::Open(format!("**{title}**"))
            } else {
                Frame::Folded(title)
            };
            let pieces = self
                .of_class(class)
                .map(|change| markdown::piece(rank, (name, 1), |page| write(page, change)));
            sections.push(Section {
                frame,
                pieces: pieces.collect(),
            });
        }
        markdown::fit(&(head + "\n"), &sections, "")
    }

    /// For programs.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'v> {
            format_version: &'static str,
            passes: bool,
            objects: usize,
            changes: &'v [PlannedChange],
        }
        to_json(
            &Document {
                format_version: "1",
                passes: self.passes(),
                objects: self.objects,
                changes: &self.changes,
            },
            true,
        )
    }
}
