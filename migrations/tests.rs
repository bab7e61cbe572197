//! The tables, steps and reviewed lines of every provider agree with each other.

use super::PROVIDERS;
use crate::path::AttributePath;
use crate::provider::arguments::Arguments;
use crate::provider::reviewed::{Move, Reviewed};
use crate::provider::{Provider, Tables};
use crate::state::Mode;

fn with_tables() -> impl Iterator<Item = (&'static Provider, &'static Tables)> {
    PROVIDERS
        .iter()
        .filter_map(|provider| Some((*provider, provider.tables?)))
}

#[test]
fn every_section_of_every_table_is_found_and_parses() {
    for (provider, tables) in with_tables() {
        assert!(tables.schemas.names().count() > 0, "{:?}", provider.names);
        for (mode, name) in tables.schemas.names() {
            assert!(provider.schema(mode, name).is_some(), "{name}");
        }
        for (mode, name) in tables.rules.names() {
            assert!(provider.rules(mode, name).is_some(), "{name}");
        }
        for (_, name) in tables.arguments.names() {
            assert!(provider.arguments(name).is_some(), "{name}");
        }
        for name in tables.reviewed.types() {
            assert!(tables.reviewed.get(name).is_some(), "{name}");
        }
    }
}

#[test]
fn steps_lead_from_version_0_to_the_handover_version() {
    for (provider, tables) in with_tables() {
        for (mode, name) in tables.schemas.names() {
            for version in 0..provider.schema(mode, name).unwrap().version {
                let steps = provider.migrations.iter().filter(|step| {
                    step.types.contains(&name) && step.from == version && step.to == version + 1
                });
                assert!(mode == Mode::Data || steps.count() == 1, "{name} {version}");
            }
        }
    }
}

#[test]
fn steps_rewrites_and_reviewed_lines_name_types_that_exist() {
    for (provider, tables) in with_tables() {
        let mut names: Vec<_> = tables.reviewed.types().collect();
        names.extend(provider.migrations.iter().flat_map(|step| step.types));
        names.extend(provider.rewrites.iter().flat_map(|rewrite| rewrite.types));
        names.retain(|name| provider.schema(Mode::Managed, name).is_none());
        assert_eq!(names, [""; 0]);
    }
}

#[test]
fn every_new_place_is_in_some_release() {
    let mut unknown = Vec::new();
    for (provider, tables) in with_tables() {
        for name in tables.reviewed.types() {
            for step in provider.reviewed(name).moves {
                if let Move::Moved { new, .. } | Move::Made { new, .. } = step
                    && provider.arguments(name).unwrap().at(&new).is_none()
                {
                    unknown.push(format!("{name} {new}"));
                }
            }
        }
    }
    assert_eq!(unknown, [""; 0]);
}

fn is_reviewed(reviewed: &Reviewed, path: &AttributePath) -> bool {
    reviewed.moves.iter().any(|step| match step {
        Move::Moved { old, .. } | Move::Dropped(old) => path.is_within(old) || old.is_within(path),
        Move::Made { from, .. } => from.iter().any(|old| path.is_within(old)),
        Move::Split(split) => path.is_within(&split.old),
    })
}

/// The outermost arguments that the handover release takes and today's refuses.
fn refused(
    provider: &Provider,
    arguments: &Arguments,
    block: &AttributePath,
    found: &mut Vec<AttributePath<'static>>,
) {
    let releases = provider.any_release();
    for history in arguments.iter() {
        let path = block.child(history.name);
        if history.settable_in(releases.lowest).is_none() {
            continue;
        }
        match history.settable_in(releases.planned) {
            Some(_) => refused(provider, &history.nested, &path, found),
            None => found.push(path),
        }
    }
}

#[test]
fn every_argument_that_today_s_release_refuses_has_a_reviewed_line() {
    let mut unreviewed = Vec::new();
    for (provider, tables) in with_tables() {
        for (mode, name) in tables.arguments.names() {
            let mut paths = Vec::new();
            refused(
                provider,
                &provider.arguments(name).unwrap(),
                &AttributePath::ROOT,
                &mut paths,
            );
            let reviewed = provider.reviewed(name);
            let is_gone = provider
                .rules(mode, name)
                .is_some_and(|rules| rules.gone_since.is_some());
            paths.retain(|path| !is_gone && !is_reviewed(&reviewed, path));
            unreviewed.extend(paths.iter().map(|path| format!("{name} {path}")));
        }
    }
    assert!(unreviewed.is_empty(), "{}", unreviewed.join("\n"));
}
