//! A verdict as text, Markdown and JSON.

use serde::Serialize;

use super::{Class, PlannedChange, Verdict};
use crate::printable::counted;
use crate::report::render::comment::{self, Frame, Piece, Section};
use crate::report::render::json_text;
use crate::report::render::page::{BOLD, CYAN, Colors, DIM, GREEN, PLAIN, Page, RED, YELLOW};

impl Class {
    /// The gravest last.
    const ALL: [Self; 4] = [Self::Harmless, Self::Pending, Self::InPlace, Self::Harmful];

    fn heading(self) -> &'static str {
        match self {
            Self::Harmless => "Harmless:",
            Self::Pending => "Pending before the upgrade:",
            Self::InPlace => "In-place:",
            Self::Harmful => "Harmful:",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Harmless => "harmless",
            Self::Pending => "pending before the upgrade",
            Self::InPlace => "in-place",
            Self::Harmful => "harmful",
        }
    }
}

fn write(page: &mut Page, change: &PlannedChange) {
    let style = match change.class {
        Class::Harmless | Class::Pending => DIM,
        Class::InPlace => YELLOW,
        Class::Harmful => RED.bold(),
    };
    let action = format!("{:8} ", change.action);
    page.spans(2, &[(style, &action), (BOLD, &change.address)]);
    let reason = format!("{} {}", change.reason, change.attributes.join(", "));
    page.paragraph(6, PLAIN, &reason);
    if !change.unknown.is_empty() {
        let unknown = format!("Unknown until the apply: {}", change.unknown.join(", "));
        page.paragraph(6, PLAIN, &unknown);
    }
    for cure in &change.cures {
        page.paragraph(6, CYAN, &format!("Fix: {cure}"));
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
        let mut page = Page::new(color.into());
        let mut counts = vec![format!("{} planned", counted(self.objects, "object"))];
        for class in Class::ALL {
            if self.count(class) == 0 {
                continue;
            }
            page.line(0, BOLD, class.heading());
            for change in self.of_class(class) {
                write(&mut page, change);
            }
            page.gap();
            counts.push(format!("{} {}", self.count(class), class.name()));
        }
        page.line(0, PLAIN, &format!("{}.", counts.join(", ")));
        let style = if self.passes() { GREEN } else { RED };
        page.line(0, style.bold(), self.conclusion());
        page.text
    }

    /// For a pull request comment.
    pub fn to_markdown(&self) -> String {
        let mut head = format!(
            "### statemig verify-plan\n\n**{}**\n\n| Changes | Number |\n| --- | --- |\n",
            self.conclusion()
        );
        let mut sections = Vec::new();
        for (rank, class) in (0..).zip(Class::ALL.into_iter().rev()) {
            head += &comment::row(&[class.name().to_owned(), self.count(class).to_string()]);
            sections.push(self.section(class, rank));
        }
        head.push('\n');
        comment::fit(&head, &sections, "")
    }

    fn section(&self, class: Class, rank: u8) -> Section {
        let title = format!("{} {}", self.count(class), class.name());
        let frame = match class {
            Class::Harmful => Frame::Open(format!("**{title}**")),
            _ => Frame::Folded(title),
        };
        let mut pieces = Vec::new();
        for change in self.of_class(class) {
            let mut page = Page::new(Colors::Off);
            write(&mut page, change);
            pieces.push(Piece {
                rank,
                text: page.text,
                subject: class.name(),
                count: 1,
            });
        }
        Section { frame, pieces }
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
        let document = Document {
            format_version: "1",
            passes: self.passes(),
            objects: self.objects,
            changes: &self.changes,
        };
        json_text::pretty(&document) + "\n"
    }
}
