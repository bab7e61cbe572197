//! What the text and Markdown forms say: in which order, and how much of each.

use std::collections::BTreeSet;

use super::entries::{EXAMPLES, Entry, Limit, Scope, Writer};
use super::grouping::{FindingGroup, Grouping};
use super::page::Colors;
use crate::diagnostics::Severity;
use crate::printable::counted;
use crate::report::FileReport;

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

/// How much a form has room for.
pub(super) struct Room {
    /// One state lists all its changed objects up to this many, and otherwise examples.
    pub objects: usize,
    /// Several states are shortened towards this many lines, apart from their errors.
    pub lines: usize,
}

/// How much of each topic is listed. Errors are always listed in full.
struct Limits {
    warnings: Limit,
    changes: Limit,
    edits: usize,
    notes: Limit,
    providers: usize,
}

const EVERYTHING: Limits = Limits {
    warnings: Limit::NONE,
    changes: Limit::NONE,
    edits: usize::MAX,
    notes: Limit::NONE,
    providers: 40,
};

/// A warning with other words may be about another harm, so many of those are listed.
const MOST_WARNINGS: Limit = Limit {
    variants: 10,
    places: EXAMPLES,
};

/// A fleet gets the first of these that fits, or else the last. Warnings give way last.
const EVER_SHORTER: [Limits; 5] = [
    EVERYTHING,
    Limits {
        warnings: MOST_WARNINGS,
        changes: Limit::of(EXAMPLES),
        edits: 20,
        notes: Limit {
            variants: EXAMPLES,
            places: 1,
        },
        providers: 10,
    },
    Limits {
        warnings: MOST_WARNINGS,
        changes: Limit::of(1),
        edits: 10,
        notes: Limit::of(1),
        providers: 5,
    },
    Limits {
        warnings: MOST_WARNINGS,
        changes: Limit::ONLY_COUNTS,
        edits: 5,
        notes: Limit::ONLY_COUNTS,
        providers: 3,
    },
    Limits {
        warnings: Limit::of(1),
        changes: Limit::ONLY_COUNTS,
        edits: 5,
        notes: Limit::ONLY_COUNTS,
        providers: 3,
    },
];

/// The sections that have anything to say, the gravest first.
pub(super) fn sections(files: &[FileReport], room: &Room, colors: Colors) -> Vec<Section> {
    match files {
        [only] if only.report.condensed.is_none() => of_one_state(only, room, colors),
        _ => of_fleet(files, room, colors),
    }
}

fn of_one_state(file: &FileReport, room: &Room, colors: Colors) -> Vec<Section> {
    let most = if file.report.shows_sensitive {
        usize::MAX
    } else {
        room.objects
    };
    let grouping = Grouping::of_one(&file.report, most);
    let changed: usize = grouping.steps.iter().map(|step| step.count.places).sum();
    let mut limits = EVERYTHING;
    if changed > most {
        limits.changes = Limit::of(EXAMPLES);
    }
    let writer = Writer::new(Scope::OneState, colors);
    write(writer, std::slice::from_ref(file), &grouping, &limits)
}

fn of_fleet(files: &[FileReport], room: &Room, colors: Colors) -> Vec<Section> {
    let grouping = Grouping::of_fleet(files);
    let mut sections = Vec::new();
    for limits in &EVER_SHORTER {
        sections = write(Writer::new(Scope::Fleet, colors), files, &grouping, limits);
        let lesser = sections
            .iter()
            .filter(|section| section.topic != Topic::Errors);
        let entries = lesser.flat_map(|section| &section.entries);
        let lines: usize = entries.map(|entry| entry.text.lines().count()).sum();
        if lines <= room.lines {
            break;
        }
    }
    sections
}

fn write(
    mut writer: Writer,
    files: &[FileReport],
    grouping: &Grouping,
    limits: &Limits,
) -> Vec<Section> {
    let mut sections = vec![
        findings(&mut writer, grouping, Severity::Error, Limit::NONE),
        findings(&mut writer, grouping, Severity::Warning, limits.warnings),
        changes(&mut writer, grouping, limits.changes),
        edits(&mut writer, files, limits.edits),
        findings(&mut writer, grouping, Severity::Note, limits.notes),
        providers(&mut writer, files, limits.providers),
    ];
    sections.retain(|section| !section.entries.is_empty());
    sections
}

fn findings(writer: &mut Writer, grouping: &Grouping, severity: Severity, limit: Limit) -> Section {
    let mut count = 0;
    for group in &grouping.findings {
        if group.kind.severity == severity {
            writer.finding_group(group, limit);
            count += group.count.places;
        }
    }
    let topic = match severity {
        Severity::Error => Topic::Errors,
        Severity::Warning => Topic::Warnings,
        Severity::Note => Topic::Notes,
    };
    Section {
        topic,
        title: counted(count, severity.as_str()),
        entries: writer.take(),
    }
}

fn changes(writer: &mut Writer, grouping: &Grouping, limit: Limit) -> Section {
    writer.changes(grouping, limit);
    Section {
        topic: Topic::Changes,
        title: "Changes to the state".to_owned(),
        entries: writer.take(),
    }
}

/// The edits that are in the patch. Any other has a finding.
fn edits(writer: &mut Writer, files: &[FileReport], most: usize) -> Section {
    let patched = files.iter().filter(|file| file.report.is_patched);
    // The workspaces of a root module, and the callers of a module, share their edits.
    let edits: BTreeSet<_> = patched.flat_map(|file| &file.report.edits).collect();
    writer.edits(&edits, most);
    let title = format!(
        "{} of the configuration, in the patch",
        counted(edits.len(), "edit")
    );
    Section {
        topic: Topic::Edits,
        title,
        entries: writer.take(),
    }
}

fn providers(writer: &mut Writer, files: &[FileReport], most: usize) -> Section {
    writer.providers(files, most);
    Section {
        topic: Topic::Providers,
        title: "Provider configurations in use".to_owned(),
        entries: writer.take(),
    }
}

/// These findings of one state, with nothing left out.
pub(super) fn all_of(groups: &[FindingGroup], colors: Colors) -> String {
    let mut writer = Writer::new(Scope::OneState, colors);
    for group in groups {
        writer.finding_group(group, Limit::NONE);
    }
    writer.take().into_iter().map(|entry| entry.text).collect()
}
