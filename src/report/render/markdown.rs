//! The Markdown form.

use super::comment::{self, Frame, Piece, Section, code};
use super::entries::Entry;
use super::next_step::next_steps;
use super::outline::{self, Room, Topic};
use super::page::Colors;
use super::summary::{self, Urgency};
use crate::report::FileReport;

/// A comment folds its changes, so it can list more of them than a terminal.
const ROOM: Room = Room {
    objects: 400,
    lines: 250,
};

/// So many rows of the table are kept whatever else is cut.
const FIRST_ROWS: usize = 20;

/// What gets room first.
#[derive(Clone, Copy)]
enum Rank {
    FirstRows,
    Errors,
    FailedRows,
    MoreErrors,
    Warnings,
    MoreWarnings,
    Changes,
    Notes,
    OtherRows,
    Rest,
}

pub(super) fn render(files: &[FileReport], patch: Option<&str>) -> String {
    let mut open = Vec::new();
    let mut folded = Vec::new();
    for section in outline::sections(files, &ROOM, Colors::Off) {
        let topic = section.topic;
        let pieces = section
            .entries
            .into_iter()
            .map(|entry| piece(topic, entry))
            .collect();
        if matches!(topic, Topic::Errors | Topic::Warnings) {
            let frame = Frame::Open(format!("**{}**", section.title));
            open.push(Section { frame, pieces });
        } else {
            let frame = Frame::Folded(section.title);
            folded.push(Section { frame, pieces });
        }
    }

    let mut head = format!("### statemig upgrade\n\n{}", summary::totals(files));
    if let [only] = files
        && let Some(folder) = &only.report.configuration
    {
        head.push_str(&format!(
            " The configuration was read from {}.",
            code(folder)
        ));
    }
    head.push_str("\n\n");

    // A long table would push all else off the screen.
    let mut sections = open;
    sections.extend(folded);
    let position = if files.len() <= FIRST_ROWS {
        0
    } else {
        sections.len()
    };
    sections.insert(position, table(files));
    comment::fit(&head, &sections, &foot(files, patch))
}

fn piece(topic: Topic, entry: Entry) -> Piece {
    let rank = match topic {
        Topic::Errors if entry.is_sequel => Rank::MoreErrors,
        Topic::Errors => Rank::Errors,
        Topic::Warnings if entry.is_sequel => Rank::MoreWarnings,
        Topic::Warnings => Rank::Warnings,
        _ if entry.is_sequel => Rank::Rest,
        Topic::Changes | Topic::Edits => Rank::Changes,
        Topic::Notes | Topic::Providers => Rank::Notes,
    };
    Piece {
        rank: rank as u8,
        text: entry.text,
        subject: entry.subject,
        count: entry.count,
    }
}

fn table(files: &[FileReport]) -> Section {
    let mut columns = Vec::from(summary::COLUMNS.map(str::to_owned));
    columns.push("Objects".to_owned());
    let rule = vec!["---".to_owned(); columns.len()];

    let mut pieces = Vec::new();
    for (position, file) in summary::by_urgency(files).into_iter().enumerate() {
        let [path, formats, others @ ..] = summary::row(file);
        let mut cells = vec![code(&path), formats.replace("->", "→")];
        cells.extend(others);
        cells.push(match file.report.format {
            Some(_) => file.report.tally.to_string(),
            None => "-".to_owned(),
        });
        let rank = match Urgency::of(&file.report) {
            _ if position < FIRST_ROWS => Rank::FirstRows,
            Urgency::Refused | Urgency::OtherError => Rank::FailedRows,
            _ => Rank::OtherRows,
        };
        pieces.push(Piece {
            rank: rank as u8,
            text: comment::row(&cells),
            subject: "table rows",
            count: 1,
        });
    }
    let frame = Frame::Table(comment::row(&columns) + &comment::row(&rule));
    Section { frame, pieces }
}

fn foot(files: &[FileReport], patch: Option<&str>) -> String {
    let mut paragraphs = Vec::new();
    let mut label = "Next:";
    for step in next_steps(files, patch) {
        paragraphs.push(if step.command.is_empty() {
            format!("{label} {}\n", step.words)
        } else if step.words.is_empty() {
            format!("{label} {}\n", code(&step.command))
        } else {
            format!("{label} {}: {}\n", step.words, code(&step.command))
        });
        label = "Then:";
    }
    paragraphs.join("\n")
}
