//! Where a root module keeps its state, by its own words.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{Files, Naming, list};
use super::{Item, SourceFile, constant, is_local_source, native};
use crate::diagnostics::Position;
use crate::json::Value;

/// The `backend` or `cloud` block of a root module.
pub(crate) struct BackendBlock {
    /// The backend's label, or `cloud`.
    pub backend_type: String,
    /// An object of the settings that are literals. A nested block is an object in it.
    pub settings: Value<'static>,
    /// The names of the settings that are not.
    pub unknown: Vec<String>,
    pub position: Position,
}

/// What the `.tf` files of a folder say of its backend.
#[derive(Default)]
pub(crate) struct DeclaredBackend {
    pub block: Option<BackendBlock>,
    /// The files that may declare one, but cannot be read or do not parse.
    pub unread: Vec<Position>,
}

/// Reads only as much of a folder as tells its backend. Positions start with `folder`.
pub(crate) fn declared_backend(folder: &Path) -> io::Result<DeclaredBackend> {
    let mut entries = list(folder)?;
    entries.retain(|entry| entry.is_configuration());
    // The backend of an override file takes the place of the other.
    entries.sort_by_key(|entry| entry.is_override());
    let naming = Naming::new(folder, Path::new("."));
    let mut files = Files::default();
    let mut declared = DeclaredBackend::default();
    for entry in &entries {
        let Some(file) = files.text(entry, &naming) else {
            declared
                .unread
                .extend(files.problems.pop().and_then(|problem| problem.position));
            continue;
        };
        if !may_declare_backend(&file.text) {
            continue;
        }
        let Some(items) = files.parse(&file) else {
            let position = files.problems.pop().and_then(|problem| problem.position);
            declared.unread.extend(position);
            continue;
        };
        let settings = items
            .iter()
            .filter(|item| item.name == "terraform")
            .flat_map(Item::items);
        declared.block = settings
            .filter_map(backend_block)
            .next_back()
            .or(declared.block);
    }
    Ok(declared)
}

/// The folders of the local modules that a folder calls, as far as its files can be read.
pub(crate) fn local_modules(folder: &Path) -> Vec<PathBuf> {
    let naming = Naming::new(folder, Path::new("."));
    let mut files = Files::default();
    let mut folders = Vec::new();
    for entry in list(folder).unwrap_or_default() {
        if !entry.is_configuration() {
            continue;
        }
        let items = files.items(&entry, &naming).unwrap_or_default();
        let calls = items.iter().filter(|item| item.name == "module");
        let sources = calls.filter_map(|call| call.find("source")?.expression()?.as_str());
        let local = sources.filter(|source| is_local_source(source));
        folders.extend(local.map(|source| folder.join(source)));
    }
    folders
}

/// Whether a text has `backend LABEL` or `cloud {`, or their JSON. `backend = "s3"` only reads a state.
fn may_declare_backend(text: &str) -> bool {
    let after = |word| text.split(word).skip(1);
    let has_label = |rest: &str| {
        let label = rest.trim_start_matches([' ', '\t']);
        let is_word = label.len() < rest.len()
            && label
                .split_whitespace()
                .nth(1)
                .is_some_and(|next| next.starts_with('{'));
        label.starts_with(|char: char| char.is_alphabetic()) && is_word
            || label
                .strip_prefix('"')
                .is_some_and(|label| label.starts_with(char::is_alphabetic))
    };
    let opens_json = |rest: &str| {
        let value = rest
            .strip_prefix('"')
            .and_then(|rest| rest.trim_start().strip_prefix(':'));
        value.is_some_and(|value| value.trim_start().starts_with(['{', '[']))
    };
    text.contains("terraform")
        && (after("backend").any(|rest| has_label(rest) || opens_json(rest))
            || after("cloud").any(|rest| rest.trim_start().starts_with('{') || opens_json(rest)))
}

fn backend_block(item: &Item) -> Option<BackendBlock> {
    let backend_type = match &*item.name {
        "backend" => item.label(0),
        "cloud" => "cloud",
        _ => return None,
    };
    let mut unknown = Vec::new();
    Some(BackendBlock {
        backend_type: backend_type.to_owned(),
        settings: settings(item.items(), &mut unknown),
        unknown,
        position: item.position()?,
    })
}

fn settings(items: &[Item], unknown: &mut Vec<String>) -> Value<'static> {
    let mut object = Value::Object(Vec::new());
    for item in items {
        let value = match item.expression() {
            Some(expression) => constant(expression),
            None => Some(settings(item.items(), unknown)),
        };
        match value {
            Some(value) => drop(object.insert(item.name.clone(), value)),
            None => unknown.push(item.name.clone()),
        }
    }
    object
}

/// The object of a file of `KEY = VALUE` lines, such as `-backend-config` takes. The error is the
/// line that is not understood.
pub(crate) fn settings_file(bytes: &[u8]) -> Result<Value<'static>, usize> {
    let file = Arc::new(SourceFile::decode(String::new(), bytes, None).ok_or(1_usize)?);
    let items = native::parse(&file).map_err(|offset| file.position(offset).line)?;
    let mut unknown = Vec::new();
    let object = settings(&items, &mut unknown);
    let Some(name) = unknown.first() else {
        return Ok(object);
    };
    let item = items.iter().find(|item| item.name == *name);
    Err(item
        .and_then(Item::position)
        .map_or(1, |position| position.line))
}
