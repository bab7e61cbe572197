//! Finds the states that the root modules under a folder keep in their backends.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::roots::{Discovered, Root, RootBackend, is_terragrunt_unit_with_no_root, roots_under};
use super::{BatchError, Found, FoundState, Stateless};
use crate::backend::{
    Backend, BackendType, Backends, Location, Place, REQUESTS_AT_A_TIME, Workspace,
};
use crate::diagnostics::{Code, Severity};
use crate::parallel::{both_tasks, map_outside_pool};
use crate::report::{Finding, Status};

/// How far to look for states, and with which settings.
#[derive(Default)]
#[non_exhaustive]
pub struct Search {
    /// Whether to contact the backends that root modules name. If not, those root modules are
    /// reported as not reached. A local backend is always read.
    pub remote: bool,
    /// The backends of URLs. Their settings also override those of each root module.
    pub backends: Backends,
    /// Where the results go, if elsewhere. A setting may be meant for its backend.
    pub out: Option<Location>,
}

/// What a root module's backend has given.
enum Reach {
    Listed(Arc<dyn Backend>, Vec<Workspace>),
    /// It is remote, and was not to be contacted.
    NotAsked,
    Failed(String),
}

impl Search {
    /// The states at or under these places, and those that the root modules there keep in their
    /// backends. A folder yields its `*.tfstate`, except those under `.terraform`. Anything that is
    /// no folder or prefix is taken for a state, whatever its name.
    pub fn find(&self, places: &[Place]) -> Result<Found, BatchError> {
        let folders: Vec<_> = places.iter().filter_map(local_folder).collect();
        let discover = || {
            let under = |folder: &&Path| roots_under(folder, self.backends.settings());
            folders.iter().map(under).collect()
        };
        let (mut found, discovered) = if folders.is_empty() {
            (Found::at(places), Vec::new())
        } else {
            both_tasks(|| Found::at(places), discover)
        };
        let roots = distinct_roots(discovered, &found);
        self.check_settings(places, &roots)?;

        if !roots.is_empty() {
            let reaches = map_outside_pool(&roots, REQUESTS_AT_A_TIME, |root| self.reach(root));
            let mut claims = Claims::new(&mut found);
            for (root, reach) in roots.iter().zip(reaches) {
                claims.add(root, reach, &self.backends);
            }
            found.sort();
        }
        found.check_is_not_empty(places)?;
        Ok(found)
    }

    /// Fails if a setting is of no use to any backend, before a root module's is contacted.
    fn check_settings(&self, places: &[Place], roots: &[Root]) -> Result<(), BatchError> {
        let locations = places.iter().map(|place| &place.location);
        let mut types: Vec<_> = locations.chain(&self.out).filter_map(type_of_url).collect();
        types.extend(roots.iter().filter_map(|root| root.backend_type));
        for (name, _) in self.backends.settings().iter() {
            if !types.iter().any(|known| known.has_setting(name)) {
                return Err(BatchError::UnknownSetting(name.to_owned()));
            }
        }
        Ok(())
    }

    fn reach(&self, root: &Root) -> Reach {
        let backend = match &root.backend {
            Ok(backend) => backend,
            Err(reason) => return Reach::Failed(reason.clone()),
        };
        if !self.remote && !backend.backend_type.is_local() {
            return Reach::NotAsked;
        }
        let list = || {
            let opened = backend.backend_type.open(&backend.settings)?;
            let workspaces = opened.workspaces()?;
            crate::backend::Result::Ok(Reach::Listed(opened, workspaces))
        };
        let state = backend.layout.default_state();
        list().unwrap_or_else(|error| Reach::Failed(format!("{state}: {error}")))
    }
}

fn type_of_url(location: &Location) -> Option<&'static BackendType> {
    let backend_type = BackendType::of(location).ok()?;
    (!backend_type.is_local()).then_some(backend_type)
}

fn local_folder(place: &Place) -> Option<&Path> {
    match &place.location {
        Location::Path(path) if path.is_dir() => Some(path),
        _ => None,
    }
}

/// Each root module once, however many paths lead to it.
fn distinct_roots(in_folders: Vec<Discovered>, found: &Found) -> Vec<Root> {
    let mut roots = Vec::new();
    for mut discovered in in_folders {
        if !discovered.terragrunt_units.is_empty() {
            let paths = paths_of(&discovered.roots, found);
            for unit in &discovered.terragrunt_units {
                if is_terragrunt_unit_with_no_root(unit, &paths) {
                    discovered.roots.push(Root::of_terragrunt_unit(unit));
                }
            }
        }
        roots.extend(discovered.roots);
    }
    let mut seen = BTreeSet::new();
    roots.retain(|root| seen.insert(Location::Path(root.folder.clone()).resolved()));
    roots
}

fn paths_of(roots: &[Root], found: &Found) -> BTreeSet<PathBuf> {
    let mut paths: BTreeSet<_> = roots.iter().map(|root| root.folder.clone()).collect();
    for state in &found.states {
        if let Location::Path(path) = &state.place.location {
            paths.insert(path.clone());
        }
    }
    paths
}

/// Gives each state to the root module whose backend names it.
struct Claims<'a> {
    found: &'a mut Found,
    /// The states that were named or found in a search, by where they are.
    searched: BTreeMap<Location, usize>,
    /// The states that a backend names, by where they are and on which server, each with its root.
    claimed: BTreeMap<(Location, String), (usize, PathBuf)>,
    /// The indexes of those.
    taken: BTreeSet<usize>,
}

impl<'a> Claims<'a> {
    fn new(found: &'a mut Found) -> Self {
        let states = found.states.iter();
        let searched = states.map(|state| state.place.location.resolved()).zip(0..);
        Self {
            searched: searched.collect(),
            found,
            claimed: BTreeMap::new(),
            taken: BTreeSet::new(),
        }
    }

    fn add(&mut self, root: &Root, reach: Reach, backends: &Backends) {
        match (reach, &root.backend) {
            (Reach::Listed(_, workspaces), Ok(backend)) if workspaces.is_empty() => {
                self.add_empty(root, backend);
            }
            (Reach::Listed(opened, workspaces), Ok(backend)) => {
                for workspace in workspaces {
                    self.claim(root, backend, workspace, opened.clone());
                }
            }
            (Reach::NotAsked, Ok(backend)) => self.claim_by_urls(root, backend, backends),
            (Reach::Failed(reason), _) => self.add_not_reached(root, reason),
            (_, Err(reason)) => self.add_not_reached(root, reason.clone()),
        }
    }

    fn add_row(&mut self, root: &Root, status: Status, finding: Finding) {
        let mut findings = vec![finding];
        if let Ok(backend) = &root.backend {
            findings.extend(backend.findings.clone());
        }
        self.found.stateless.push(Stateless {
            location: Location::Path(root.folder.clone()),
            status,
            findings,
        });
    }

    fn add_not_reached(&mut self, root: &Root, reason: String) {
        let finding = Finding::new(Code::NotReached, reason);
        self.add_row(root, Status::NotReached, finding);
    }

    fn add_empty(&mut self, root: &Root, backend: &RootBackend) {
        let message = format!(
            "this root module has no state at {}; if it has ever been applied, check its \
             backend's settings",
            backend.layout
        );
        let mut finding = Finding::new(Code::PassedOver, message);
        finding.severity = Severity::Warning;
        self.add_row(root, Status::Skipped, finding);
    }

    /// For a root module whose own backend is not to be contacted. The states of it that URLs have
    /// given are reached as those URLs are, but locked and encrypted as the root module says.
    fn claim_by_urls(&mut self, root: &Root, backend: &RootBackend, backends: &Backends) {
        let mut own = Vec::new();
        for (location, &index) in &self.searched {
            if let Location::Url(url) = location
                && let Some(name) = backend.layout.workspace_at(url)
            {
                own.push((index, Workspace::new(name, location.clone())));
            }
        }
        if own.is_empty() {
            let reason = format!(
                "its state is in the {} backend, at {}; add --remote to reach it",
                backend.backend_type.name(),
                backend.layout.default_state()
            );
            return self.add_not_reached(root, reason);
        }
        let were_all_named = own.iter().all(|(at, _)| self.found.states[*at].is_named);
        if were_all_named && backend.layout.has_workspaces() {
            let message = "only the workspaces that were named by URL were reached; add --remote \
                for any others of this root module";
            let note = Finding::new(Code::PassedOver, message);
            own[0].1.findings.push(note);
        }
        for (index, workspace) in own {
            let by_url = &self.found.states[index].place;
            match backends.with_storage_of(by_url, &backend.settings) {
                Ok(opened) => self.claim(root, backend, workspace, opened),
                Err(error) => self.add_not_reached(root, error.to_string()),
            }
        }
    }

    fn claim(
        &mut self,
        root: &Root,
        backend: &RootBackend,
        workspace: Workspace,
        opened: Arc<dyn Backend>,
    ) {
        let identity = (workspace.location.resolved(), opened.server());
        if let Some((index, first)) = self.claimed.get(&identity) {
            let state = &mut self.found.states[*index];
            state.root_module = None;
            state.findings.push(named_twice(first, &root.folder));
            return;
        }
        let searched = self.searched.get(&identity.0).copied();
        let index = match searched.filter(|index| !self.taken.contains(index)) {
            Some(index) => index,
            None => {
                let state = new_state(root, &workspace, opened.clone());
                self.found.states.push(state);
                self.found.states.len() - 1
            }
        };
        self.taken.insert(index);
        self.claimed.insert(identity, (index, root.folder.clone()));

        let state = &mut self.found.states[index];
        if opened.is_remote() {
            state.place.backend = opened;
        }
        state.root_module = Some(root.folder.clone());
        state.findings.extend(backend.findings.clone());
        state.findings.extend(workspace.findings);
    }
}

fn new_state(root: &Root, workspace: &Workspace, backend: Arc<dyn Backend>) -> FoundState {
    let location = match &workspace.location {
        // This drops the `.` of a setting such as `path = "./state"`.
        Location::Path(path) => Location::Path(path.components().collect()),
        other => other.clone(),
    };
    let name = format!("{}.tfstate", workspace.name.replace('\\', "_"));
    FoundState::new(Place { location, backend }, root.relative.join(name))
}

fn named_twice(first: &Path, second: &Path) -> Finding {
    let message = format!(
        "the backends of both {} and {} name this state, so neither is read as its configuration; \
         check their settings and any --backend-config, or give only the right folder",
        first.display(),
        second.display()
    );
    Finding::new(Code::BackendDiffers, message)
}
