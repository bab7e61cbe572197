//! Markdown that fits in a pull request comment.
//!
//! All text from a state stands in code spans and fenced blocks, where neither Markdown, HTML nor
//! mentions have any effect.

use std::collections::BTreeMap;

use crate::printable::printable;

/// GitHub refuses a comment of more than 65,536 characters. The rest is for the note on cuts.
const BUDGET: usize = 62_000;

const SHORTEST_FENCE: usize = 3;

/// A run of backticks that is longer than any in the text.
fn backticks(text: &str, at_least: usize) -> String {
    let runs = text.split(|char| char != '`');
    let longest = runs.map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}

/// The text as a code span.
pub(crate) fn code(text: &str) -> String {
    let text = printable(text);
    let ticks = backticks(&text, 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A row of a table.
pub(crate) fn row(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    format!("| {} |\n", cells.join(" | "))
}

/// A part of the document, which is left out whole if there is no room for it.
pub(crate) struct Piece {
    /// Pieces get room in rising order of rank.
    pub rank: u8,
    pub text: String,
    /// What the note on cuts calls the things in it.
    pub subject: &'static str,
    /// How many of those it holds.
    pub count: usize,
}

/// Pieces under one heading, which is left out with the last of them.
pub(crate) struct Section {
    pub frame: Frame,
    pub pieces: Vec<Piece>,
}

/// What stands around the pieces of a section. Its words are ours alone.
pub(crate) enum Frame {
    /// A table, with this head.
    Table(String),
    /// A fenced block under this line.
    Open(String),
    /// A fenced block, folded under this summary.
    Folded(String),
}

impl Frame {
    fn around(&self, body: &str) -> String {
        let fence = backticks(body, SHORTEST_FENCE);
        let block = format!("{fence}text\n{body}{fence}");
        match self {
            Self::Table(head) => format!("{head}{body}\n"),
            Self::Open(line) => format!("{line}\n\n{block}\n\n"),
            Self::Folded(summary) => {
                format!("<details><summary>{summary}</summary>\n\n{block}\n\n</details>\n\n")
            }
        }
    }
}

/// Where a piece is, in the order in which pieces get room.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    rank: u8,
    section: usize,
    piece: usize,
}

fn slots(sections: &[Section]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (section, Section { pieces, .. }) in sections.iter().enumerate() {
        for (piece, Piece { rank, .. }) in pieces.iter().enumerate() {
            slots.push(Slot {
                rank: *rank,
                section,
                piece,
            });
        }
    }
    slots.sort_unstable();
    slots
}

/// The sections, cut to the budget from the highest rank down, with a note on what was cut.
pub(crate) fn fit(head: &str, sections: &[Section], foot: &str) -> String {
    let mut kept = vec![BTreeMap::new(); sections.len()];
    let mut room = BUDGET.saturating_sub(head.len() + foot.len());
    let mut cut = BTreeMap::<&str, usize>::new();
    let mut last_rank_with_room = u8::MAX;
    for slot in slots(sections) {
        let section = &sections[slot.section];
        let piece = &section.pieces[slot.piece];
        // A long run of backticks in the piece would lengthen both fences.
        let fence_growth = backticks(&piece.text, SHORTEST_FENCE).len() - SHORTEST_FENCE;
        let mut size = piece.text.len() + 2 * fence_growth;
        if kept[slot.section].is_empty() {
            size += section.frame.around("").len();
        }
        if slot.rank <= last_rank_with_room && size <= room {
            room -= size;
            kept[slot.section].insert(slot.piece, &*piece.text);
        } else {
            last_rank_with_room = last_rank_with_room.min(slot.rank);
            *cut.entry(piece.subject).or_default() += piece.count;
        }
    }

    let mut document = head.to_owned();
    for (section, pieces) in sections.iter().zip(kept) {
        if !pieces.is_empty() {
            let body: String = pieces.into_values().collect();
            document.push_str(&section.frame.around(&body));
        }
    }
    if !cut.is_empty() {
        let counts: Vec<_> = cut
            .iter()
            .map(|(subject, count)| format!("{subject} ({count})"))
            .collect();
        document.push_str(&format!(
            "**Cut to fit a comment:** {}. `--format json` has everything.\n\n",
            counts.join(", ")
        ));
    }
    document + foot
}
