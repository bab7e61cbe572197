//! Where each new state goes, if not back to its input.

use std::collections::{BTreeMap, BTreeSet};

use crate::backend::{Location, Place, StandardStream};
use crate::run::{BatchError, Found, FoundState};

/// A target for each state of a batch. No target is an input, and no two states share one.
pub struct Targets {
    by_input: BTreeMap<Location, Place>,
}

impl Targets {
    /// Sends a single state to `out`. For several, or if it is a folder, it mirrors their tree.
    pub fn new(found: &Found, out: &Place) -> Result<Self, BatchError> {
        let mut inputs = BTreeSet::new();
        for state in &found.states {
            inputs.insert(state.place.location.resolved());
        }
        // This comes first, since standard output may be redirected to an input.
        check_is_no_input(&out.location, &inputs)?;
        let out = recognize_standard_output(out)?;
        check_can_take(found, &out.location)?;

        let is_folder = !found.is_single_state || out.location.is_folder();
        let mirrors_tree = is_folder && !out.location.is_stream();
        let mut by_input = BTreeMap::new();
        let mut inputs_by_target = BTreeMap::new();
        for state in &found.states {
            let input = &state.place.location;
            let target = if mirrors_tree {
                out.join(&state.relative)
            } else {
                out.clone()
            };
            check_is_no_input(&target.location, &inputs)?;
            if let Some(other) = inputs_by_target.insert(target.location.resolved(), input) {
                return Err(BatchError::SameTarget {
                    states: Box::new([other.clone(), input.clone()]),
                    target: target.location,
                });
            }
            by_input.insert(input.clone(), target);
        }
        Ok(Self { by_input })
    }

    /// Every target. Standard output is [`Location::Stream`], by whatever name it was given.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.by_input.values()
    }

    pub(super) fn of(&self, state: &FoundState) -> Option<&Place> {
        self.by_input.get(&state.place.location)
    }
}

fn check_is_no_input(target: &Location, inputs: &BTreeSet<Location>) -> Result<(), BatchError> {
    // As a target, `-` is another stream than it is as an input.
    if *target != Location::Stream && inputs.contains(&target.resolved()) {
        return Err(BatchError::TargetIsInput(target.clone()));
    }
    Ok(())
}

fn recognize_standard_output(out: &Place) -> Result<Place, BatchError> {
    match StandardStream::named_by(&out.location) {
        Some(StandardStream::Output) => Ok(Place {
            location: Location::Stream,
            backend: out.backend.clone(),
        }),
        Some(StandardStream::Error) => Err(BatchError::StateToStandardError(out.location.clone())),
        None => Ok(out.clone()),
    }
}

fn check_can_take(found: &Found, out: &Location) -> Result<(), BatchError> {
    if out.is_stream() {
        if found.states.len() > 1 {
            return Err(BatchError::SeveralStatesToStream);
        }
        return Ok(());
    }
    let mut inputs = found.states.iter().map(|state| &state.place.location);
    let reads_standard_input = inputs.any(|input| *input == Location::Stream);
    if reads_standard_input && (!found.is_single_state || out.is_folder()) {
        return Err(BatchError::StreamToFolder);
    }
    let is_file = matches!(out, Location::Path(path) if path.is_file());
    if is_file && !found.is_single_state {
        return Err(BatchError::SeveralStatesToFile(out.clone()));
    }
    Ok(())
}
