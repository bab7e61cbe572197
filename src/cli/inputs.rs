//! Turns the arguments that name files, URLs and a backend's settings into states.

use std::path::Path;

use anyhow::{Context, Result};
use statemig::backend::{Backends, Location, Place, Settings};
use statemig::run::{Found, Search, add_backend_config};

use super::args::{Inputs, Locks};

pub fn location(argument: &Path) -> Location {
    Location::from(argument.to_owned())
}

/// What the flags say of the lock table. Unlike `--backend-config`, they never override a root
/// module, and the backend checks that the table is the right one.
pub fn lock_settings(locks: &Locks) -> Settings {
    let mut settings = Settings::default();
    match &locks.lock_table {
        Some(table) => settings.presume("dynamodb_table", table),
        None if locks.no_lock_table => settings.presume("dynamodb_table", ""),
        None => {}
    }
    settings
}

/// The search that the flags describe, with these settings and those of `--backend-config`.
pub fn search(inputs: &Inputs, mut settings: Settings) -> Result<Search> {
    for argument in &inputs.backend_config {
        add_backend_config(&mut settings, argument)?;
    }
    let mut search = Search::default();
    search.remote = inputs.remote;
    search.backends = Backends::new(settings);
    Ok(search)
}

pub fn place(backends: &mut Backends, argument: &Path) -> Result<Place> {
    backends
        .place(location(argument))
        .with_context(|| location(argument).to_string())
}

pub fn places(search: &mut Search, inputs: &Inputs) -> Result<Vec<Place>> {
    let paths = inputs.paths.iter();
    paths
        .map(|path| place(&mut search.backends, path))
        .collect()
}

/// The states of a command that has no `--out`.
pub fn find(inputs: &Inputs, settings: Settings) -> Result<Found> {
    let mut search = search(inputs, settings)?;
    let places = places(&mut search, inputs)?;
    Ok(search.find(&places)?)
}
