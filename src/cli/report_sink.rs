//! Where the report of an upgrade goes.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use statemig::backend::{Location, StandardStream};

use super::console::{self, Stream};

pub enum ReportSink {
    Stream(Stream),
    File(File),
}

/// Who may read a report's file.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// Its owner alone, even if the file was there with another mode.
    Owner,
    /// Whoever could read the file before. A new one is its owner's alone.
    Unchanged,
}

impl ReportSink {
    /// Opens what `--report` names. That is done before any state is written, so that no upgrade
    /// goes without its report. `states` are all those that the run reads or writes.
    pub fn open(report: &Location, states: &[&Location], readers: Readers) -> Result<Self> {
        let path = match report {
            Location::Stream => return Ok(Self::Stream(Stream::Out)),
            Location::Path(path) => path,
            Location::Url(_) => bail!("a report cannot be written to a URL; give a file"),
        };
        ensure!(
            !is_named_like_state(report) && !is_one_of(path, states),
            "this is a state or a backup, or is named like one; choose another file"
        );
        match StandardStream::named_by(report) {
            Some(StandardStream::Output) => Ok(Self::Stream(Stream::Out)),
            Some(StandardStream::Error) => Ok(Self::Stream(Stream::Err)),
            None => open_file(path, readers).map(Self::File),
        }
    }

    pub fn has_color(&self) -> bool {
        match self {
            Self::Stream(stream) => stream.has_color(),
            Self::File(_) => false,
        }
    }

    pub fn write(&mut self, print: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self {
            Self::Stream(stream) => stream.print_with(print),
            Self::File(file) => console::write(file, print).context("cannot write the report"),
        }
    }
}

fn is_named_like_state(report: &Location) -> bool {
    let name = report.resolved().to_string();
    name.ends_with(".tfstate") || name.ends_with(".backup")
}

fn is_one_of(report: &Path, states: &[&Location]) -> bool {
    if !report.is_file() {
        let resolved = Location::Path(report.to_owned()).resolved();
        return states.iter().any(|state| state.resolved() == resolved);
    }
    // A file that is there can have other names, and can be what standard input comes from.
    let Ok(report) = Handle::from_path(report) else {
        return false;
    };
    states
        .iter()
        .filter_map(|state| handle_of(state))
        .any(|state| state == report)
}

fn handle_of(state: &Location) -> Option<Handle> {
    match state {
        Location::Stream => Handle::stdin().ok(),
        // To open a named pipe would take the place of its reader.
        Location::Path(path) if path.is_file() => Handle::from_path(path).ok(),
        Location::Path(_) | Location::Url(_) => None,
    }
}

fn open_file(path: &Path, readers: Readers) -> Result<File> {
    let mut options = File::options();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path).context("cannot open the file")?;
    if !file.metadata()?.is_file() {
        return Ok(file);
    }
    if readers == Readers::Owner {
        make_private(&file).context(
            "others may read this file, and the report would show secrets; choose a new file",
        )?;
    }
    if !is_inherited(path) {
        File::create(path).context("cannot empty the file")?;
    }
    Ok(file)
}

/// Whether a path such as `/dev/fd/3` stands for a file that the shell has opened, and has emptied
/// if it was meant to be.
fn is_inherited(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}

#[cfg(unix)]
fn make_private(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    file.set_permissions(std::fs::Permissions::from_mode(0o600))
}

/// A file on Windows has the permissions of its folder.
#[cfg(not(unix))]
fn make_private(_: &File) -> io::Result<()> {
    Ok(())
}
