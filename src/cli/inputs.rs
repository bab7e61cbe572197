//! Turns the arguments that name files and URLs into places.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use statemig::backend::{Backends, Location, Place, Settings};

use super::args::Locks;

pub fn location(argument: &Path) -> Location {
    Location::from(argument.to_owned())
}

/// The backends, with the settings that the flags give.
pub fn backends(locks: &Locks) -> Backends {
    let mut settings = Settings::default();
    match &locks.lock_table {
        Some(table) => settings.presume("dynamodb_table", table),
        None if locks.no_lock_table => settings.presume("dynamodb_table", ""),
        None => {}
    }
    Backends::new(settings)
}

pub fn place(backends: &mut Backends, argument: &Path) -> Result<Place> {
    backends
        .place(location(argument))
        .with_context(|| location(argument).to_string())
}

pub fn places(backends: &mut Backends, arguments: &[PathBuf]) -> Result<Vec<Place>> {
    let arguments = arguments.iter();
    arguments
        .map(|argument| place(backends, argument))
        .collect()
}
