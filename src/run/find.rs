//! Finds the states that a command names.

use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};

use super::{BatchError, Search};
use crate::backend::{Location, Place, Unsearched};
use crate::report::{Finding, Status};

/// The states at or under some places.
#[non_exhaustive]
pub struct Found {
    /// Each state once, however many paths lead to it, in path order.
    pub states: Vec<FoundState>,
    /// The folders that may hold more. A batch reports each as an error.
    pub unsearched: Vec<Unsearched>,
    /// The root modules and prefixes that gave no state. A batch has a row for each.
    pub stateless: Vec<Stateless>,
    /// Whether one state was named, and nothing else.
    pub is_single_state: bool,
}

/// One state of a batch.
#[derive(Clone)]
#[non_exhaustive]
pub struct FoundState {
    /// Where it is.
    pub place: Place,
    /// Its path under the folder that was searched, or else its name. For a state that only a root
    /// module's backend names, it is `WORKSPACE.tfstate` under the path of that root module.
    pub relative: PathBuf,
    /// Whether it was named itself, and not only found in a folder.
    pub is_named: bool,
    /// The folder of the root module that it belongs to, which is read as its configuration.
    pub root_module: Option<PathBuf>,
    /// What its report should say of how it was found.
    pub findings: Vec<Finding>,
}

/// A root module or a prefix that gave no state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stateless {
    /// Its folder or URL.
    pub location: Location,
    /// [`Status::NotReached`], or [`Status::Skipped`] if it has no state.
    pub status: Status,
    /// Why, and what to do.
    pub findings: Vec<Finding>,
}

/// What the default [`Search`] finds at or under these places. It contacts no backend that a root
/// module names.
pub fn find(places: &[Place]) -> Result<Found, BatchError> {
    Search::default().find(places)
}

/// The folder whose state Terraform keeps at this place by default: as its `terraform.tfstate`, or
/// as that of a workspace under its `terraform.tfstate.d`.
fn root_module_of(location: &Location) -> Option<PathBuf> {
    let Location::Path(path) = location else {
        return None;
    };
    if !path.ends_with("terraform.tfstate") {
        return None;
    }
    let folder = path.parent()?;
    let workspaces = folder
        .parent()
        .filter(|above| above.ends_with("terraform.tfstate.d"));
    let root = workspaces.and_then(Path::parent).unwrap_or(folder);
    let is_working_folder = root.is_empty();
    Some(if is_working_folder {
        PathBuf::from(".")
    } else {
        root.to_owned()
    })
}

impl FoundState {
    pub(super) fn new(place: Place, relative: PathBuf) -> Self {
        Self {
            root_module: root_module_of(&place.location),
            place,
            relative,
            is_named: false,
            findings: Vec::new(),
        }
    }
}

impl Found {
    /// Has the states upgraded with no look at their root modules.
    pub fn ignore_root_modules(&mut self) {
        for state in &mut self.states {
            state.root_module = None;
        }
    }

    /// The states that are named, and those that the search of each folder and prefix gives.
    pub(super) fn at(places: &[Place]) -> Self {
        let mut found = Self {
            states: Vec::new(),
            unsearched: Vec::new(),
            stateless: Vec::new(),
            is_single_state: matches!(places, [only] if !only.location.is_folder()),
        };
        for place in places {
            if place.location.is_folder() {
                found.search(place);
            } else {
                found.add_named(place);
            }
        }
        if !found.is_single_state {
            found.sort();
            found.deduplicate();
        }
        found
    }

    pub(super) fn check_is_not_empty(&self, places: &[Place]) -> Result<(), BatchError> {
        let is_error = |row: &Stateless| row.status == Status::NotReached;
        if !self.states.is_empty()
            || !self.unsearched.is_empty()
            || self.stateless.iter().any(is_error)
        {
            return Ok(());
        }
        let findings = self.stateless.iter().flat_map(|row| &row.findings);
        Err(BatchError::NoState {
            searched: places.iter().map(|place| place.location.clone()).collect(),
            passed_over: findings.map(|finding| finding.message.clone()).collect(),
        })
    }

    pub(super) fn sort(&mut self) {
        self.states
            .sort_by(|a, b| a.place.location.cmp(&b.place.location));
        self.unsearched.sort_by(|a, b| a.location.cmp(&b.location));
        self.stateless.sort_by(|a, b| a.location.cmp(&b.location));
    }

    fn add_named(&mut self, place: &Place) {
        let name = place.location.file_name().map(PathBuf::from);
        let mut state = FoundState::new(place.clone(), name.unwrap_or_default());
        state.is_named = true;
        self.states.push(state);
    }

    fn search(&mut self, folder: &Place) {
        let location = folder.location.clone();
        let listing = match folder.backend.search(&location) {
            Ok(listing) => listing,
            Err(error) => return self.unsearched.push(Unsearched { location, error }),
        };
        let first = self.states.len();
        for listed in listing.states {
            let place = Place {
                location: listed.location,
                backend: folder.backend.clone(),
            };
            self.states.push(FoundState::new(place, listed.relative));
        }
        self.unsearched.extend(listing.unsearched);
        match self.states.get_mut(first) {
            Some(state) => state.findings = listing.findings,
            None if listing.findings.is_empty() => {}
            None => self.stateless.push(Stateless {
                location,
                status: Status::Skipped,
                findings: listing.findings,
            }),
        }
    }

    fn deduplicate(&mut self) {
        let mut index_by_place = BTreeMap::new();
        for state in std::mem::take(&mut self.states) {
            match index_by_place.entry(state.place.location.resolved()) {
                Entry::Vacant(entry) => {
                    entry.insert(self.states.len());
                    self.states.push(state);
                }
                Entry::Occupied(entry) => {
                    let kept = &mut self.states[*entry.get()];
                    kept.is_named |= state.is_named;
                    kept.findings.extend(state.findings);
                }
            }
        }
        let mut seen = BTreeSet::new();
        self.unsearched
            .retain(|folder| seen.insert(folder.location.resolved()));
    }
}
