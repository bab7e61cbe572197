//! The changes of one step, as lines for people.

use super::repeats::grouped;
use crate::flatmap::is_counter;
use crate::json::Value;
use crate::report::{Change, Report, Shown};

/// What a line does to its attribute, in the order in which lines are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Action {
    Move,
    Remove,
    Change,
    Add,
}

impl Action {
    pub fn of(change: &Change) -> Self {
        if change.moved_from.is_some() {
            Self::Move
        } else if change.before.is_none() {
            Self::Add
        } else if change.after.is_none() {
            Self::Remove
        } else {
            Self::Change
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Line {
    pub action: Action,
    pub text: String,
}

/// How the values are listed that move together from one block to another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moves {
    ByBlock,
    ByValue,
}

impl Moves {
    /// Whoever asks for the values wants to see each.
    pub fn for_report(report: &Report) -> Self {
        if report.shows_sensitive {
            Self::ByValue
        } else {
            Self::ByBlock
        }
    }
}

/// The changes that mean something to a reader. A counter such as `tags.%` only follows its elements.
pub(super) fn telling(changes: &[Change]) -> impl Iterator<Item = &Change> {
    let has_only_counters = changes.iter().all(|change| is_counter(&change.path));
    changes
        .iter()
        .filter(move |change| has_only_counters || !is_counter(&change.path))
}

pub(super) fn lines(changes: &[Change], moves: Moves) -> Vec<Line> {
    let by_blocks = telling(changes).map(|change| match moves {
        Moves::ByBlock => (BlockMove::of(change), change),
        Moves::ByValue => (None, change),
    });
    let mut lines = Vec::new();
    for (block_move, changes) in grouped(by_blocks) {
        match block_move {
            Some(block_move) if changes.len() > 1 => lines.push(block_move.line(&changes)),
            _ => lines.extend(changes.into_iter().map(line)),
        }
    }
    lines.sort_by_key(|line| line.action);
    lines
}

/// The two blocks between which a value moves that keeps its own name.
#[derive(PartialEq, Eq, Hash)]
struct BlockMove<'r> {
    from: &'r str,
    to: &'r str,
}

impl<'r> BlockMove<'r> {
    fn of(change: &'r Change) -> Option<Self> {
        let (from, old_name) = change.moved_from.as_deref()?.rsplit_once('.')?;
        let (to, new_name) = change.path.rsplit_once('.')?;
        if old_name == new_name && change.before.is_none() {
            Some(Self { from, to })
        } else {
            None
        }
    }

    /// A value that may be shown, such as a device name, tells the block from its siblings.
    fn line(&self, changes: &[&Change]) -> Line {
        let mut text = format!("{}.*: moved from {}.*", self.to, self.from);
        let mut values = changes
            .iter()
            .filter_map(|change| change.after.as_ref()?.value());
        if let Some(name) = values.find_map(Value::scalar) {
            text.push_str(&format!(" ({name})"));
        }
        Line {
            action: Action::Move,
            text,
        }
    }
}

/// `name = "web"`, `ttl = 60 -> 300`, `name: final dot removed`.
pub(super) fn line(change: &Change) -> Line {
    let action = Action::of(change);
    let before = change.before.as_ref().and_then(Shown::value).map(spelled);
    let after = change.after.as_ref().and_then(Shown::value).map(spelled);
    let path = &change.path;
    let description = change.description.as_deref();
    let values = match (before, after) {
        (Some(before), Some(after)) => format!("{before} -> {after}"),
        (None, Some(after)) => after,
        (Some(before), None) if action == Action::Remove => before,
        (before, None) => {
            let mut text = format!("{path}: {}", description.unwrap_or("changed"));
            if let Some(before) = before {
                text.push_str(&format!(" (was {before})"));
            }
            return Line { action, text };
        }
    };
    let text = match description {
        Some(description) => format!("{path} = {values}  ({description})"),
        None => format!("{path} = {values}"),
    };
    Line { action, text }
}

pub(super) fn spelled(value: &Value) -> String {
    match value {
        // Flat values are all strings; quotes around a count would only be noise.
        Value::String(text) if text.parse::<i64>().is_ok() || text.parse::<bool>().is_ok() => {
            text.to_string()
        }
        _ => value.to_string(),
    }
}
