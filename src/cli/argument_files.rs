//! `@FILE`: more arguments, one on each line.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use statemig::Rename;

use super::inputs::location;

/// The command line, with the lines of each file in its place.
#[derive(Default)]
pub struct Arguments {
    pub all: Vec<OsString>,
    /// The renames that came from files. A file serves many states, so they need not match.
    pub renames_in_files: Vec<Rename>,
}

pub fn expand(typed: impl IntoIterator<Item = OsString>) -> Result<Arguments> {
    let mut arguments = Arguments::default();
    let mut are_flags_over = false;
    for argument in typed {
        are_flags_over |= argument == "--";
        match file_named_by(&argument) {
            Some(file) if !are_flags_over => {
                let lines = read(file).with_context(|| format!("@{}", location(file)))?;
                arguments.renames_in_files.extend(renames_among(&lines));
                arguments.all.extend(lines.into_iter().map(OsString::from));
            }
            _ => arguments.all.push(argument),
        }
    }
    Ok(arguments)
}

/// A state or a folder can have a name that starts with `@` too.
fn file_named_by(argument: &OsString) -> Option<&Path> {
    let file = Path::new(argument.to_str()?.strip_prefix('@')?);
    let is_a_path_itself = Path::new(argument).exists() && !file.is_file();
    (!is_a_path_itself).then_some(file)
}

fn read(file: &Path) -> Result<Vec<String>> {
    let bytes = std::fs::read(file).context("cannot read this file of arguments")?;
    // A byte-order mark selects UTF-16.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !is_malformed && !text.contains('\0'),
        "this file of arguments is not text; save it as UTF-8"
    );
    let mut arguments = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim();
        ensure!(
            !line.starts_with('@'),
            "line {number} names another file of arguments; give that on the command line"
        );
        if !line.is_empty() && !line.starts_with('#') {
            arguments.push(argument_in(line));
        }
    }
    Ok(arguments)
}

/// A flag can be followed by its value, as a report prints it for a shell.
fn argument_in(line: &str) -> String {
    match line.split_once([' ', '\t', '=']) {
        Some((flag, value)) if flag.starts_with("--") => {
            format!("{flag}={}", unquote(value.trim_start()))
        }
        _ => unquote(line),
    }
}

fn unquote(word: &str) -> String {
    match word.strip_circumfix('\'', '\'') {
        Some(inner) => inner.replace(r"'\''", "'"),
        None => word.to_owned(),
    }
}

/// One that does not parse is left for the parser of the command line to report.
fn renames_among(arguments: &[String]) -> Vec<Rename> {
    let mut renames = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let value = match argument.strip_prefix("--rename") {
            Some("") => arguments.get(index + 1).map(String::as_str),
            Some(rest) => rest.strip_prefix('='),
            None => None,
        };
        renames.extend(value.and_then(|value| value.parse::<Rename>().ok()));
    }
    renames
}
