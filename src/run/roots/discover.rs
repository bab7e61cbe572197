//! Finds the root modules under a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Root;
use super::saved::DATA_FOLDER;
use crate::backend::{Settings, TERRAGRUNT_CACHE};
use crate::config::{declared_backend, local_modules};
use crate::parallel;
use crate::state::text_of;

/// What a walk has come upon.
#[derive(Default)]
pub(in crate::run) struct Discovered {
    pub roots: Vec<Root>,
    /// The folders that Terragrunt runs in, outside its caches.
    pub terragrunt_units: Vec<PathBuf>,
}

/// The search for state files reports what cannot be listed, so this passes over that.
pub(in crate::run) fn roots_under(top: &Path, overrides: &Settings) -> Discovered {
    let mut candidates = BTreeSet::new();
    let mut terragrunt_folders = BTreeSet::new();
    let mut walk = WalkDir::new(top).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else {
            continue;
        };
        let name = entry.file_name().to_string_lossy();
        let folder = entry.path().parent().unwrap_or(top);
        if entry.file_type().is_dir() && (name == DATA_FOLDER || name == ".git") {
            walk.skip_current_dir();
        }
        if name == DATA_FOLDER || name.ends_with(".tf") || name.ends_with(".tf.json") {
            candidates.insert(folder.to_owned());
        } else if is_terragrunt_file(&entry) && cache_of(folder).is_none() {
            terragrunt_folders.insert(folder.to_owned());
        }
    }

    let roots = without_idle_copies(read_roots(&candidates, top, overrides));
    let roots = without_child_modules(roots, &candidates);
    // A file with others under it only holds what those include.
    let is_unit = |folder: &&PathBuf| !has_any_below(folder, &terragrunt_folders);
    Discovered {
        roots,
        terragrunt_units: terragrunt_folders.iter().filter(is_unit).cloned().collect(),
    }
}

/// For Terraform 0.11, Terragrunt kept its settings in a variable of `terraform.tfvars`.
fn is_terragrunt_file(entry: &DirEntry) -> bool {
    if entry.file_name() != "terraform.tfvars" || !entry.file_type().is_file() {
        return entry.file_name() == "terragrunt.hcl";
    }
    // Its value is in a dialect that does not always parse, so the start of the line must do.
    let bytes = std::fs::read(entry.path()).unwrap_or_default();
    let text = text_of(&bytes).unwrap_or_default();
    let mut rests = text
        .lines()
        .filter_map(|line| line.strip_prefix("terragrunt"));
    rests.any(|rest| rest.trim_start().starts_with(['=', '{']))
}

fn read_roots(folders: &BTreeSet<PathBuf>, top: &Path, overrides: &Settings) -> Vec<Root> {
    let read = |folder: &PathBuf| {
        let declared = declared_backend(folder).unwrap_or_default();
        let relative = folder.strip_prefix(top).unwrap_or(folder);
        Root::read(folder, relative, &declared, overrides)
    };
    let roots = parallel::map_tasks(Vec::from_iter(folders), read);
    roots.into_iter().flatten().collect()
}

/// Terraform ignores the backend block of a child module. But a folder can be both, so it stays if
/// it has been initialized, or if its block says where a state is.
fn without_child_modules(mut roots: Vec<Root>, folders: &BTreeSet<PathBuf>) -> Vec<Root> {
    let is_idle =
        |root: &Root| !root.is_initialized && root.backend_type.is_some() && root.backend.is_err();
    // To learn who calls whom takes a parse of every file.
    if !roots.iter().any(is_idle) {
        return roots;
    }
    let calls = parallel::map_tasks(Vec::from_iter(folders), |folder| local_modules(folder));
    let called = calls
        .iter()
        .flatten()
        .filter_map(|at| at.canonicalize().ok());
    let called: BTreeSet<_> = called.collect();
    let is_called = |root: &Root| {
        root.folder
            .canonicalize()
            .is_ok_and(|at| called.contains(&at))
    };
    roots.retain(|root| !(is_idle(root) && is_called(root)));
    roots
}

/// The cache of Terragrunt that a folder is in.
fn cache_of(folder: &Path) -> Option<&Path> {
    let mut folders = folder.ancestors();
    folders.find(|folder| folder.ends_with(TERRAGRUNT_CACHE))
}

/// Terragrunt copies a whole repository of modules into its cache, and runs in one of them.
fn without_idle_copies(mut roots: Vec<Root>) -> Vec<Root> {
    let initialized = roots.iter().filter(|root| root.is_initialized);
    let used_caches: BTreeSet<PathBuf> = initialized
        .filter_map(|root| cache_of(&root.folder).map(Path::to_owned))
        .collect();
    roots.retain(|root| {
        root.is_initialized || cache_of(&root.folder).is_none_or(|at| !used_caches.contains(at))
    });
    roots
}

/// Paths sort part by part, so those below a folder come straight after it.
fn has_any_below(folder: &Path, paths: &BTreeSet<PathBuf>) -> bool {
    let mut later = paths.range(folder.to_owned()..);
    later
        .find(|path| *path != folder)
        .is_some_and(|next| next.starts_with(folder))
}

/// `found` has the path of every root module and every state file.
pub(in crate::run) fn is_terragrunt_unit_with_no_root(
    unit: &Path,
    found: &BTreeSet<PathBuf>,
) -> bool {
    !found.contains(unit) && !has_any_below(unit, found)
}
