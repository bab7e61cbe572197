//! Reads the files of a configuration's folders. All of its I/O is here and in `load`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Item, Obstacle, SourceFile, json, native};
use crate::diagnostics::{Code, Diagnostic, Message, Position, message};
use crate::limits::{MAX_CONFIGURATION_BYTES, MAX_CONFIGURATION_FILE_BYTES};

/// A file in a folder.
pub(super) struct Entry {
    pub name: String,
    path: PathBuf,
    is_link: bool,
}

impl Entry {
    /// Whether Terraform reads it as a part of the module.
    pub fn is_configuration(&self) -> bool {
        let is_hidden = self.name.starts_with('.');
        !is_hidden && self.without_json().ends_with(".tf")
    }

    pub fn is_override(&self) -> bool {
        let name = self.without_json();
        name == "override.tf" || name.ends_with("_override.tf")
    }

    pub fn without_json(&self) -> &str {
        self.name.trim_suffix(".json")
    }

    fn is_json(&self) -> bool {
        self.name.ends_with(".json")
    }
}

/// What is in a folder and is no folder, by name.
pub(super) fn list(folder: &Path) -> std::io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let file_type = entry.file_type()?;
        if !file_type.is_dir() {
            entries.push(Entry {
                name: entry.file_name().to_string_lossy().into_owned(),
                path: entry.path(),
                is_link: file_type.is_symlink(),
            });
        }
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

pub(super) fn unread(position: Position, why: Message) -> Diagnostic {
    let message = message!(
        "{}. statemig concludes nothing from this part of the configuration, and no patch edits it",
        why
    );
    Diagnostic::new(Code::ConfigurationUnread, message).in_line(position)
}

/// How the files of one folder are named in reports, and whether a patch can reach them.
pub(super) struct Naming {
    pub prefix: String,
    pub obstacle: Option<Obstacle>,
}

impl Naming {
    /// Both paths must have their links resolved.
    pub fn new(folder: &Path, working_folder: &Path) -> Self {
        let relative = folder.strip_prefix(working_folder).ok();
        let is_cache = |part: &std::ffi::OsStr| part == ".terraform" || part == ".terragrunt-cache";
        let shown = relative.unwrap_or(folder);
        let obstacle = if shown.iter().any(is_cache) {
            Some(Obstacle::Installed)
        } else {
            relative.is_none().then_some(Obstacle::OutsideWorkingFolder)
        };
        let mut prefix = shown
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        if !prefix.is_empty() && !prefix.ends_with('/') {
            prefix.push('/');
        }
        Self { prefix, obstacle }
    }
}

/// Reads files, within the limits for one configuration.
#[derive(Default)]
pub(super) struct Files {
    bytes: u64,
    /// A warning for each file that could not be used.
    pub problems: Vec<Diagnostic>,
}

impl Files {
    pub fn text(&mut self, entry: &Entry, naming: &Naming) -> Option<Arc<SourceFile>> {
        let name = [&*naming.prefix, &entry.name].concat();
        let obstacles = [
            naming.obstacle,
            entry.is_json().then_some(Obstacle::Json),
            entry.is_override().then_some(Obstacle::Override),
            entry.is_link.then_some(Obstacle::Link),
        ];
        let obstacle = obstacles.into_iter().flatten().next();
        let file = self.bytes_of(&entry.path).and_then(|bytes| {
            let file = SourceFile::decode(name.clone(), &bytes, obstacle);
            file.ok_or(message!("the file is not UTF-8 text"))
        });
        match file {
            Ok(file) => Some(Arc::new(file)),
            Err(why) => {
                self.problems.push(unread(
                    Position {
                        file: name,
                        line: 1,
                    },
                    why,
                ));
                None
            }
        }
    }

    pub fn bytes_of(&mut self, path: &Path) -> Result<Vec<u8>, Message> {
        let cannot_read = |_| message!("the file cannot be read");
        let metadata = fs::metadata(path).map_err(cannot_read)?;
        // To open a pipe would wait for its writer.
        if !metadata.is_file() {
            return Err(message!("this is not a plain file"));
        }
        if metadata.len() > MAX_CONFIGURATION_FILE_BYTES {
            let limit = MAX_CONFIGURATION_FILE_BYTES >> 20;
            return Err(message!(
                "the file is larger than the limit of {} MiB",
                limit
            ));
        }
        self.bytes += metadata.len();
        if self.bytes > MAX_CONFIGURATION_BYTES {
            let limit = MAX_CONFIGURATION_BYTES >> 20;
            return Err(message!(
                "the configuration is larger than the limit of {} MiB",
                limit
            ));
        }
        fs::read(path).map_err(cannot_read)
    }

    pub fn parse(&mut self, file: &Arc<SourceFile>) -> Option<Vec<Item>> {
        let parsed = if file.name.ends_with(".tf.json") {
            json::parse(file)
        } else if file.name.ends_with(".json") {
            json::parse_variables(file)
        } else {
            native::parse(file)
        };
        let why = "the file does not parse here, or nests more than 64 levels deep. \
                   If it is in the language of 0.11, convert it first, with `terraform 0.12upgrade`";
        let problem = |offset| unread(file.position(offset), why.into());
        parsed
            .map_err(|offset| self.problems.push(problem(offset)))
            .ok()
    }

    pub fn items(&mut self, entry: &Entry, naming: &Naming) -> Option<Vec<Item>> {
        let file = self.text(entry, naming)?;
        self.parse(&file)
    }

    /// The small text files of a module's folder and those under it, such as scripts and templates.
    pub fn other_texts(&mut self, folder: &Path) -> Vec<String> {
        const LARGEST: u64 = 64 << 10;
        const MOST_FILES: usize = 1000;
        let is_hidden = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk = walkdir::WalkDir::new(folder)
            .max_depth(3)
            .sort_by_file_name();
        let entries = walk
            .into_iter()
            .filter_entry(|entry| !is_hidden(entry))
            .flatten();
        let mut texts = Vec::new();
        for entry in entries.take(MOST_FILES) {
            let name = entry.file_name().to_string_lossy();
            let is_terraforms = name.ends_with(".tf") || name.contains(".tfstate");
            let is_small = || entry.metadata().is_ok_and(|file| file.len() <= LARGEST);
            if entry.file_type().is_file() && !is_terraforms && is_small() {
                let bytes = self.bytes_of(entry.path()).ok();
                texts.extend(bytes.and_then(|bytes| String::from_utf8(bytes).ok()));
            }
        }
        texts
    }
}
