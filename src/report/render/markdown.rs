//! The Markdown form.
//!
//! All text from a state stands in code spans and fenced blocks, where neither Markdown, HTML nor
//! mentions have any effect.

use std::collections::BTreeMap;

use super::grouping;
use super::text::{self, Page};
use crate::diagnostics::Severity;
use crate::printable::counted;
use crate::printable::printable;
use crate::report::FileReport;

/// GitHub refuses a comment of more than 65,536 characters. The rest is for the note on cuts.
const BUDGET: usize = 62_000;

/// A finding's places go in pieces of this many, so that one long list cannot crowd out other findings.
const PLACES: usize = 20;

fn backticks(text: &str, at_least: usize) -> String {
    "`".repeat(
        text.split(|char| char != '`')
            .map(|run| run.len() + 1)
            .max()
            .unwrap_or_default()
            .max(at_least),
    )
}

fn code(text: &str) -> String {
    let text = printable(text);
    let (ticks, pad) = (
        backticks(&text, 1),
        if text.contains('`') { " " } else { "" },
    );
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub(crate) fn row(cells: &[String]) -> String {
    format!(
        "| {} |\n",
        cells
            .iter()
            .map(|cell| cell.replace('|', "\\|"))
            .collect::<Vec<_>>()
            .join(" | ")
    )
}

/// A part of the document, which is left out whole if there is no room for it.
pub(crate) struct Piece {
    /// Pieces get room in rising order of rank.
    pub rank: u8,
    pub text: String,
    /// What the note on cuts calls the things in it, and how many it holds.
    pub holds: (&'static str, usize),
}

/// Pieces under one heading, which is left out with the last of them.
pub(crate) struct Section {
    pub frame: Frame,
    pub pieces: Vec<Piece>,
}

pub(crate) enum Frame {
    /// A table, with this head.
    Table(String),
    /// A fenced block under this line.
    Open(String),
    /// A fenced block, folded under this summary, which is ours alone.
    Folded(String),
}

impl Frame {
    fn around(&self, body: &str) -> String {
        let fence = backticks(body, 3);
        match self {
            Self::Table(head) => format!("{head}{body}\n"),
            Self::Open(line) => format!("{line}\n\n{fence}text\n{body}{fence}\n\n"),
            Self::Folded(summary) => {
                format!(
                    "<details><summary>{summary}</summary>\n\n{fence}text\n{body}{fence}\n\n</details>\n\n"
                )
            }
        }
    }
}

/// The sections, cut to the budget from the highest rank down, with a note on what was cut.
pub(crate) fn fit(head: &str, sections: &[Section], foot: &str) -> String {
    let mut order: Vec<_> = sections
        .iter()
        .enumerate()
        .flat_map(|(at, section)| {
            section
                .pieces
                .iter()
                .enumerate()
                .map(move |(number, piece)| (piece.rank, at, number))
        })
        .collect();
    order.sort_unstable();
    let mut kept = vec![BTreeMap::new(); sections.len()];
    let (mut room, mut cut, mut first_cut) = (
        BUDGET.saturating_sub(head.len() + foot.len()),
        BTreeMap::<_, usize>::new(),
        u8::MAX,
    );
    for (rank, at, number) in order {
        let (piece, frame) = (&sections[at].pieces[number], &sections[at].frame);
        let frame_size = if kept[at].is_empty() {
            frame.around("").len()
        } else {
            0
        };
        // A long run of backticks in the piece would lengthen both fences.
        let size = piece.text.len() + frame_size + 2 * (backticks(&piece.text, 3).len() - 3);
        if rank <= first_cut && size <= room {
            room -= size;
            kept[at].insert(number, &*piece.text);
        } else {
            first_cut = first_cut.min(rank);
            *cut.entry(piece.holds.0).or_default() += piece.holds.1;
        }
    }
    let mut out = head.to_owned();
    for (section, pieces) in sections
        .iter()
        .zip(kept)
        .filter(|(_, pieces)| !pieces.is_empty())
    {
        out.push_str(
            &section
                .frame
                .around(&pieces.into_values().collect::<String>()),
        );
    }
    if !cut.is_empty() {
        let counts: Vec<_> = cut
            .iter()
            .map(|(what, count)| format!("{what} ({count})"))
            .collect();
        out.push_str(&format!(
            "**Cut to fit a comment:** {}. `--format json` has everything.\n\n",
            counts.join(", ")
        ));
    }
    out + foot
}

pub(crate) fn piece(
    rank: u8,
    holds: (&'static str, usize),
    write: impl FnOnce(&mut Page),
) -> Piece {
    let mut page = Page::new(false);
    write(&mut page);
    Piece {
        rank,
        text: page.text,
        holds,
    }
}

pub(super) fn render(files: &[FileReport]) -> String {
    const TABLE: u8 = 7;
    const DETAILS: u8 = 8;
    let mut rows = text::inventory(files).into_iter();
    let head = rows.next().unwrap_or_default();
    let head =
        row(&[&head[..], &["Objects".into()]].concat()) + &row(&vec!["---".into(); head.len() + 1]);
    let table_row = |(at, (mut cells, file)): (usize, (Vec<String>, &FileReport))| {
        cells[0] = code(&cells[0]);
        cells[1] = cells[1].replace("->", "→");
        cells.push(
            file.report
                .format
                .map_or("-".to_owned(), |_| file.report.tally.to_string()),
        );
        Piece {
            rank: if at < PLACES { 0 } else { TABLE },
            text: row(&cells),
            holds: ("table rows", 1),
        }
    };
    let mut sections = vec![Section {
        frame: Frame::Table(head),
        pieces: rows.zip(files).enumerate().map(table_row).collect(),
    }];

    for FileReport { path, report, .. } in files {
        let (mut attention, mut notes) = (Vec::new(), Vec::new());
        for group in grouping::findings(report).iter().rev() {
            let (rank, pieces) = match group[0].severity {
                Severity::Error => (1, &mut attention),
                Severity::Warning => (2, &mut attention),
                Severity::Note => (3, &mut notes),
            };
            let (first, more) = group.split_at(group.len().min(PLACES));
            let code = group[0].code.as_str();
            pieces.push(piece(rank, (code, first.len()), |page| {
                page.findings(first)
            }));
            let places = |chunk: &[_]| {
                piece(rank + 3, (code, chunk.len()), |page| {
                    page.more_places(chunk)
                })
            };
            pieces.extend(more.chunks(PLACES).map(places));
        }
        let mut changes = vec![piece(
            3,
            (
                "renames and forgotten objects",
                report.renames.len() + report.tally.forgotten,
            ),
            |page| page.decisions(report),
        )];
        changes.retain(|piece| !piece.text.is_empty());
        for (cause, variants) in grouping::steps(report) {
            let details = |variant: &grouping::Variant| {
                piece(
                    DETAILS,
                    ("details of changed objects", variant.1.len()),
                    |page| page.variant(cause, variant, PLACES, report.shows_sensitive),
                )
            };
            changes.extend(variants.iter().map(details));
        }
        // Markdown has no effect inside a summary, so there the path is given in character references.
        let escape = |char: char| {
            if char.is_alphanumeric() {
                char.to_string()
            } else {
                format!("&#{};", u32::from(char))
            }
        };
        let of = if files.len() > 1 {
            format!(
                ": <code>{}</code>",
                printable(path).chars().map(escape).collect::<String>()
            )
        } else {
            String::new()
        };
        sections.push(Section {
            frame: Frame::Open(format!("**{}** in {}", text::attention(report), code(path))),
            pieces: attention,
        });
        sections.push(Section {
            frame: Frame::Folded(format!("Changes{of}")),
            pieces: changes,
        });
        sections.push(Section {
            frame: Frame::Folded(format!(
                "{}{of}",
                counted(report.count(Severity::Note), "note")
            )),
            pieces: notes,
        });
    }
    // The command after a write has a path in it.
    let next = text::next_step(files).map(|next| match next.strip_prefix("Next: terraform") {
        Some(command) => format!("Next: {}\n", code(&format!("terraform{command}"))),
        None => format!("{next}\n"),
    });
    fit(
        &format!("### statemig upgrade\n\n{}\n\n", text::totals(files)),
        &sections,
        &next.unwrap_or_default(),
    )
}
