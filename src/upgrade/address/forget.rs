//! `--forget`.

use foldhash::HashSet;

use super::lookup::Lookup;
use super::targets::{Star, covers, has_star, is_subject};
use crate::decisions::{Forget, Rename};
use crate::diagnostics::{Code, Diagnostic, StateLog, message};
use crate::state::{Address, Object, Target};

/// Takes out the objects that the flags name, and returns them.
///
/// On a second run, what was renamed may have the address of what was forgotten. That is `taken_over`.
pub(super) fn forget<'a>(
    objects: &mut Vec<Object<'a>>,
    lookup: &Lookup,
    flags: &[Forget],
    taken_over: &HashSet<Target>,
    log: &mut StateLog,
) -> Vec<Object<'a>> {
    let mut is_forgotten = vec![false; objects.len()];
    let mut seen = HashSet::default();
    for Forget(pattern) in flags {
        if !seen.insert(pattern) {
            continue;
        }
        let positions = positions_of(pattern, objects, lookup);
        if positions.is_empty() || taken_over.contains(pattern) {
            let message = message!("--forget {} matches nothing", pattern);
            log.report(Diagnostic::new(Code::FlagUnmatched, message));
            continue;
        }
        for position in positions {
            is_forgotten[position] = true;
        }
    }
    let mut is_forgotten = is_forgotten.into_iter();
    objects
        .extract_if(.., |_| is_forgotten.next() == Some(true))
        .collect()
}

fn positions_of(pattern: &Target, objects: &[Object], lookup: &Lookup) -> Vec<usize> {
    let mut positions: Vec<_> = if has_star(pattern) {
        (0..objects.len()).collect()
    } else {
        lookup.under(pattern).collect()
    };
    let is_named = |address: &Address| covers(pattern, address, Star::AnyName);
    positions.retain(|position| {
        let object = &objects[*position];
        is_named(&object.address) || object.origin().is_some_and(is_named)
    });
    positions
}

/// What `--forget` has left out, in this run or an earlier one. A rename of that need not match.
pub(super) struct LeftOut<'l> {
    objects: &'l [Object<'l>],
    by_object: Lookup,
    /// What each flag names.
    patterns: Vec<&'l Target>,
    by_pattern: Lookup,
    /// The positions of the patterns that no look-up finds.
    with_star: Vec<usize>,
    by_nested_pattern: Lookup,
}

impl<'l> LeftOut<'l> {
    pub fn new(objects: &'l [Object], flags: &'l [Forget]) -> Self {
        let patterns: Vec<_> = flags.iter().map(|Forget(pattern)| pattern).collect();
        let with_star = (0..patterns.len()).filter(|position| has_star(patterns[*position]));
        Self {
            objects,
            by_object: Lookup::of_objects(objects),
            by_pattern: Lookup::of_targets(patterns.iter().copied()),
            with_star: with_star.collect(),
            by_nested_pattern: Lookup::of_nested_targets(patterns.iter().copied()),
            patterns,
        }
    }

    pub fn concerns(&self, rename: &Rename) -> bool {
        self.has_subject_of(rename)
            || self.has_flag_around(&rename.old)
            || self.has_flag_inside(&rename.old)
    }

    fn has_subject_of(&self, rename: &Rename) -> bool {
        let mut candidates = self.by_object.under(&rename.old);
        candidates.any(|position| is_subject(rename, &self.objects[position]))
    }

    fn has_flag_around(&self, target: &Target) -> bool {
        let with_star = self.with_star.iter().copied();
        let mut candidates = self.by_pattern.around(target).chain(with_star);
        candidates.any(|position| holds(self.patterns[position], target, Star::AnyName))
    }

    fn has_flag_inside(&self, target: &Target) -> bool {
        let mut candidates = self.by_nested_pattern.under(target);
        candidates.any(|position| holds(target, self.patterns[position], Star::Itself))
    }
}

fn holds(outer: &Target, inner: &Target, star: Star) -> bool {
    match inner {
        Target::Resource(address) | Target::Instance(address) => covers(outer, address, star),
        _ => false,
    }
}
