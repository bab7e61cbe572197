//! Finds the states that a command names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::BatchError;
use crate::backend::{Location, Place, Unsearched};

/// The states at or under some places.
#[non_exhaustive]
pub struct Found {
    /// Each state once, however many paths lead to it, in path order.
    pub states: Vec<FoundState>,
    /// The folders that may hold more. A batch reports each as an error.
    pub unsearched: Vec<Unsearched>,
    /// Whether one state was named, and nothing else.
    pub is_single_state: bool,
}

/// One state of a batch.
#[derive(Clone)]
#[non_exhaustive]
pub struct FoundState {
    /// Where it is.
    pub place: Place,
    /// Its path under the folder that was searched, or else its name.
    pub relative: PathBuf,
    /// Whether it was named itself, and not only found in a folder.
    pub is_named: bool,
    /// The folder of the root module that it belongs to, which is read as its configuration.
    pub root_module: Option<PathBuf>,
}

/// The states at or under these places. A folder or prefix yields its `*.tfstate`, except those
/// under `.terraform`. Anything else is taken for a state, whatever its name.
pub fn find(places: &[Place]) -> Result<Found, BatchError> {
    let mut found = Found {
        states: Vec::new(),
        unsearched: Vec::new(),
        is_single_state: matches!(places, [only] if !only.location.is_folder()),
    };
    for place in places {
        if place.location.is_folder() {
            found.search(place);
        } else {
            found.add_named(place);
        }
    }
    if found.states.is_empty() && found.unsearched.is_empty() {
        let locations = places.iter().map(|place| place.location.clone());
        return Err(BatchError::NoState(locations.collect()));
    }
    if !found.is_single_state {
        found.sort_and_deduplicate();
    }
    Ok(found)
}

/// The folder whose state Terraform keeps at this place by default: as its `terraform.tfstate`, or
/// as that of a workspace under its `terraform.tfstate.d`.
fn root_module_of(location: &Location) -> Option<PathBuf> {
    let Location::Path(path) = location else {
        return None;
    };
    let folder = path
        .parent()
        .filter(|_| path.ends_with("terraform.tfstate"))?;
    let workspaces = folder
        .parent()
        .filter(|above| above.ends_with("terraform.tfstate.d"));
    let root = workspaces.and_then(Path::parent).unwrap_or(folder);
    let is_working_folder = root.as_os_str().is_empty();
    Some(if is_working_folder {
        PathBuf::from(".")
    } else {
        root.to_owned()
    })
}

impl Found {
    /// Has the states upgraded with no look at their root modules.
    pub fn ignore_root_modules(&mut self) {
        for state in &mut self.states {
            state.root_module = None;
        }
    }

    fn add_named(&mut self, place: &Place) {
        let name = place.location.file_name();
        self.states.push(FoundState {
            place: place.clone(),
            relative: name.map(PathBuf::from).unwrap_or_default(),
            is_named: true,
            root_module: root_module_of(&place.location),
        });
    }

    fn search(&mut self, folder: &Place) {
        let listing = match folder.backend.search(&folder.location) {
            Ok(listing) => listing,
            Err(error) => {
                let location = folder.location.clone();
                self.unsearched.push(Unsearched { location, error });
                return;
            }
        };
        for listed in listing.states {
            self.states.push(FoundState {
                root_module: root_module_of(&listed.location),
                place: Place {
                    location: listed.location,
                    backend: folder.backend.clone(),
                },
                relative: listed.relative,
                is_named: false,
            });
        }
        self.unsearched.extend(listing.unsearched);
    }

    fn sort_and_deduplicate(&mut self) {
        let mut named = BTreeSet::new();
        for state in self.states.iter().filter(|state| state.is_named) {
            named.insert(state.place.location.resolved());
        }
        self.states
            .sort_by(|a, b| a.place.location.cmp(&b.place.location));
        let mut seen = BTreeSet::new();
        self.states.retain_mut(|state| {
            let resolved = state.place.location.resolved();
            state.is_named = named.contains(&resolved);
            seen.insert(resolved)
        });

        self.unsearched.sort_by(|a, b| a.location.cmp(&b.location));
        self.unsearched
            .retain(|folder| seen.insert(folder.location.resolved()));
    }
}
