//! `--rename`, and its turn with `--forget`.
//!
//! The flags name what the input holds. So renames run from the most specific to the most general,
//! whatever their order: instances, resources, provider configurations, then modules from the deepest up.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashSet;

use super::forget::{LeftOut, forget};
use super::lookup::Lookup;
use super::providers::ConfigChanges;
use super::targets::{
    Star, contains, covers, has_name_and_alias, has_star, is_everywhere, is_subject, is_within,
    moved_address, moved_config, moved_target,
};
use super::types;
use crate::decisions::{ANY_NAME, Rename};
use crate::diagnostics::{Code, Diagnostic, StateChange, StateLog, message};
use crate::state::{Address, ModulePath, Object, Target};
use crate::upgrade::Options;

/// A rename with no `*` in it, and the flag that it comes from.
struct Move<'f> {
    rename: Rename,
    flag: &'f Rename,
}

/// Returns the objects that are forgotten.
pub(super) fn apply<'a>(
    objects: &mut Vec<Object<'a>>,
    options: &Options,
    log: &mut StateLog,
) -> Vec<Object<'a>> {
    if options.renames.is_empty() && options.forget.is_empty() {
        return Vec::new();
    }
    let flags = usable(&options.renames, log);
    let all_moves = in_order(&flags, objects);
    let mut lookup = Lookup::of_objects(objects);

    let mut moves = Vec::new();
    let mut matched = HashSet::default();
    let mut taken_over = HashSet::default();
    let results = earlier_results(objects, &lookup, &all_moves);
    for (each, result) in all_moves.into_iter().zip(results) {
        match result {
            Some(result) => {
                matched.insert(each.flag);
                taken_over.insert(result);
            }
            None => moves.push(each),
        }
    }

    let forgotten = forget(objects, &lookup, &options.forget, &taken_over, log);
    if !forgotten.is_empty() {
        log.record(StateChange::Forgotten);
        lookup = Lookup::of_objects(objects);
    }

    // A rename may also name what another one leaves, so those that match nothing get a second turn.
    for _ in 0..2 {
        moves.retain(|Move { rename, flag }| {
            match run(objects, &mut lookup, rename) {
                Outcome::NoMatch => return true,
                Outcome::Moved => log.record(StateChange::Renamed(rename.clone())),
                Outcome::Taken => log.report(failed(
                    rename,
                    "would merge two things, because its new address is taken; choose another name",
                )),
            }
            matched.insert(*flag);
            false
        });
    }

    let left_out = LeftOut::new(&forgotten, &options.forget);
    for unmade in &moves {
        if left_out.concerns(&unmade.rename) {
            matched.insert(unmade.flag);
        }
    }
    for flag in flags.into_iter().filter(|flag| !matched.contains(flag)) {
        log.unmatched_renames.push(flag.clone());
        if !options.allow_unmatched_renames {
            log.report(unmatched(flag));
        }
    }
    forgotten
}

fn failed(rename: &Rename, why: &'static str) -> Diagnostic {
    Diagnostic::new(Code::RenameFailed, message!("--rename {} {}", rename, why)).at(&rename.old)
}

fn unmatched(rename: &Rename) -> Diagnostic {
    if rename.is_optional() {
        return Diagnostic::new(
            Code::FlagUnmatched,
            message!("--rename {} matches nothing", rename),
        );
    }
    failed(
        rename,
        "matches nothing, and nothing is at its new address either; check the spelling against a dry run",
    )
}

/// Each flag once, less those that ask for a type that cannot be had.
fn usable<'f>(given: &'f [Rename], log: &mut StateLog) -> Vec<&'f Rename> {
    let mut seen = HashSet::default();
    let mut flags: Vec<_> = given
        .iter()
        .filter(|flag| seen.insert((&flag.old, &flag.new)))
        .collect();
    for flag in flags.extract_if(.., |flag| !types::is_possible(flag)) {
        log.report(failed(
            flag,
            "changes the type, and statemig cannot convert the one to the other. \
             Leave the object out with --forget, and import it under the new type",
        ));
    }
    flags
}

fn in_order<'f>(flags: &[&'f Rename], objects: &[Object]) -> Vec<Move<'f>> {
    let mut moves = Vec::new();
    for flag in flags {
        let renames = if flag.has_any_module() {
            spelled_out(flag, objects)
        } else {
            vec![(*flag).clone()]
        };
        moves.extend(renames.into_iter().map(|rename| Move { rename, flag }));
    }
    moves.sort_by_key(|Move { rename, .. }| match &rename.old {
        Target::Instance(_) => (0, Reverse(0)),
        Target::Resource(_) => (1, Reverse(0)),
        Target::Provider { module, .. } => (2, Reverse(module.steps().len())),
        Target::Module(module) => (3, Reverse(module.steps().len())),
    });
    moves
}

/// A rename for each module of the state that the stars of a flag can stand for.
fn spelled_out(flag: &Rename, objects: &[Object]) -> Vec<Rename> {
    let modules = objects
        .iter()
        .flat_map(|object| [&object.address.module, &object.provider.module]);
    let fits = |module: &&ModulePath| {
        is_within(module, flag.old.module(), Star::AnyName)
            || is_within(module, flag.new.module(), Star::AnyName)
    };
    let modules: BTreeSet<_> = modules.filter(fits).collect();
    let fill = |target: &Target, actual: &ModulePath| {
        let mut steps = target.module().steps().to_vec();
        for (step, actual) in steps.iter_mut().zip(actual.steps()) {
            if step.name == ANY_NAME {
                step.name = actual.name.clone();
            }
        }
        target.with_module(ModulePath::new(steps))
    };
    let mut seen = HashSet::default();
    let renames = modules
        .into_iter()
        .map(|module| Rename::unchecked(fill(&flag.old, module), fill(&flag.new, module)));
    renames
        .filter(|rename| !has_star(&rename.new) && seen.insert(rename.clone()))
        .collect()
}

/// For each move that an earlier run has made, the place where its result now lies.
fn earlier_results(objects: &[Object], lookup: &Lookup, moves: &[Move]) -> Vec<Option<Target>> {
    let by_old = Lookup::of_targets(moves.iter().map(|each| &each.rename.old));
    let mut results = vec![None; moves.len()];
    let mut refilled = HashSet::default();
    for (number, Move { rename, .. }) in moves.iter().enumerate().rev() {
        let mut at_old_address = lookup.under(&rename.old);
        let has_subject = at_old_address.any(|position| is_subject(rename, &objects[position]));
        // Its old address may be in use again, by the result of a later rename.
        if has_subject && !refilled.contains(&rename.old) {
            continue;
        }
        let exists = |result: &Target| {
            let mut candidates = lookup.under(result).map(|position| &objects[position]);
            candidates.any(|object| {
                contains(result, object)
                    || is_everywhere(rename) && has_name_and_alias(result, &object.provider)
            })
        };
        let last_place = after_later_moves(number, moves, &by_old);
        results[number] = [last_place, rename.new.clone()].into_iter().find(exists);
        if results[number].is_some() {
            refilled.insert(&rename.new);
        }
    }
    results
}

/// Where the moves after one take its result.
fn after_later_moves(mut number: usize, moves: &[Move], by_old: &Lookup) -> Target {
    let mut target = moves[number].rename.new.clone();
    loop {
        let later = by_old.around(&target).filter(|other| *other > number);
        let moved =
            later.filter_map(|other| Some((other, moved_target(&target, &moves[other].rename)?)));
        let Some((next, place)) = moved.min_by_key(|(other, _)| *other) else {
            return target;
        };
        number = next;
        target = place;
    }
}

enum Outcome {
    NoMatch,
    Moved,
    Taken,
}

fn run(objects: &mut [Object], lookup: &mut Lookup, rename: &Rename) -> Outcome {
    // A more specific rename may have taken an object to the new module already.
    let went_ahead = |object: &Object| {
        let was_inside = |old: &Address| covers(&rename.old, old, Star::Itself);
        matches!(rename.old, Target::Module(_)) && object.origin().is_some_and(was_inside)
    };
    let is_moving = |object: &Object| is_subject(rename, object) || went_ahead(object);
    let moving: BTreeSet<_> = lookup
        .under(&rename.old)
        .filter(|at| is_moving(&objects[*at]))
        .collect();
    if moving.is_empty() {
        return Outcome::NoMatch;
    }
    let is_in_the_way = |at: usize| {
        covers(&rename.new, &objects[at].address, Star::Itself) && !moving.contains(&at)
    };
    if lookup.under(&rename.new).any(is_in_the_way) {
        return Outcome::Taken;
    }
    let mut configs = ConfigChanges::default();
    for at in moving {
        let object = &mut objects[at];
        if let Some(address) = moved_address(&object.address, rename) {
            object.move_to(address);
        }
        configs.apply(object, |config| moved_config(config, rename));
        lookup.add_object(at, object);
    }
    Outcome::Moved
}
