//! Reads a root module and every module that it calls.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::folder::{Entry, Files, Naming, list, unread};
use super::releases::{Locks, Releases, locks};
use super::{Configuration, Item, Module, ModuleId, is_local_source};
use crate::diagnostics::{Message, Name, message};
use crate::json::Value;
use crate::limits::{MAX_KEY_DEPTH, MAX_MODULES};
use crate::provider::entry_for;
use crate::registry;
use crate::state::implied;

const LOCK_FILE: &str = ".terraform.lock.hcl";

impl Configuration {
    /// Reads the root module in a folder, the modules that it calls, its variable files and its
    /// lock file. There is none if the folder has neither a `.tf` file nor a lock file.
    ///
    /// Files are named from `working_folder`, and a patch edits only those under it. What cannot be
    /// read or parsed is no error: it becomes a warning of each upgrade that uses the configuration.
    pub fn read(folder: &Path, working_folder: &Path) -> io::Result<Option<Self>> {
        let root = folder.canonicalize()?;
        let entries = list(&root)?;
        let is_ours = |entry: &Entry| entry.is_configuration() || entry.name == LOCK_FILE;
        if !entries.iter().any(is_ours) {
            return Ok(None);
        }
        let mut loader = Loader {
            working_folder: working_folder.canonicalize()?,
            root: root.clone(),
            files: Files::default(),
            modules: Vec::new(),
            ids: HashMap::default(),
            installed: None,
            chain: Vec::new(),
        };
        let naming = Naming::new(&root, &loader.working_folder);
        loader.module(root, &entries, "");
        let variables = variables(&mut loader.files, &entries, &naming);
        let locks = read_locks(&mut loader.files, &entries, &naming);
        Ok(Some(Self {
            folder: folder.to_owned(),
            releases: Releases::new(locks, &loader.modules),
            provider_names: loader
                .modules
                .iter()
                .flat_map(Module::provider_names)
                .collect(),
            modules: loader.modules,
            variables,
            problems: loader.files.problems,
        }))
    }
}

/// The lock file of a folder. It is empty if there is none that can be read.
#[cfg(feature = "plugins")]
pub(crate) fn locks_in(folder: &Path) -> Locks {
    let entries = list(folder).unwrap_or_default();
    read_locks(
        &mut Files::default(),
        &entries,
        &Naming::new(folder, folder),
    )
}

fn read_locks(files: &mut Files, entries: &[Entry], naming: &Naming) -> Locks {
    let entry = entries.iter().find(|entry| entry.name == LOCK_FILE);
    let blocks = entry.and_then(|entry| files.items(entry, naming));
    locks(&blocks.unwrap_or_default())
}

/// The values of the files that Terraform reads by itself. If one does not parse, no default holds either.
fn variables(
    files: &mut Files,
    entries: &[Entry],
    naming: &Naming,
) -> Option<HashMap<String, Item>> {
    let first = entries
        .iter()
        .filter(|entry| entry.without_json() == "terraform.tfvars");
    let later = entries
        .iter()
        .filter(|entry| entry.without_json().ends_with(".auto.tfvars"));
    let mut variables = HashMap::default();
    for entry in first.chain(later) {
        for item in files.items(entry, naming)? {
            variables.insert(item.name.clone(), item);
        }
    }
    Some(variables)
}

struct Loader {
    working_folder: PathBuf,
    root: PathBuf,
    files: Files,
    modules: Vec<Module>,
    ids: HashMap<PathBuf, ModuleId>,
    /// The folder of each module that `init` has installed, by the names of its calls.
    installed: Option<HashMap<String, PathBuf>>,
    /// The modules whose calls are being followed.
    chain: Vec<ModuleId>,
}

impl Loader {
    /// `key` is the names of the calls that lead to it, with dots between them.
    fn module(&mut self, folder: PathBuf, entries: &[Entry], key: &str) -> ModuleId {
        let id = self.modules.len();
        self.ids.insert(folder.clone(), id);
        let module = self.read_files(folder, entries);
        let calls: Vec<_> = module
            .blocks_of("module")
            .map(|(_, call)| Call::of(call))
            .collect();
        self.modules.push(module);

        self.chain.push(id);
        for call in calls {
            let key = if key.is_empty() {
                call.name.clone()
            } else {
                format!("{key}.{}", call.name)
            };
            match self.follow(id, &call, &key) {
                Ok(called) => {
                    self.modules[id].calls.insert(call.name, called);
                    self.modules[called].callers += 1;
                }
                Err(why) => {
                    let why = message!("the module `{}` {}", Name(&call.name), why);
                    self.files
                        .problems
                        .extend(call.position.map(|position| unread(position, why)));
                }
            }
        }
        self.chain.pop();
        id
    }

    fn read_files(&mut self, folder: PathBuf, entries: &[Entry]) -> Module {
        let naming = Naming::new(&folder, &self.working_folder);
        let mut ours: Vec<_> = entries
            .iter()
            .filter(|entry| entry.is_configuration())
            .collect();
        ours.sort_by_key(|entry| entry.is_override());
        let mut module = Module::default();
        module.is_known = !ours.is_empty();
        for entry in ours {
            let file = self.files.text(entry, &naming);
            let blocks = file.as_ref().and_then(|file| self.files.parse(file));
            module.is_known &= blocks.is_some();
            module.files.extend(file);
            for block in blocks.into_iter().flatten() {
                if entry.is_override() {
                    module.merge(block);
                } else {
                    module.add(block);
                }
            }
        }
        if !module.is_known {
            module = Module::default();
        }
        let needs_texts = module
            .blocks_of("resource")
            .any(|(_, block)| sets_a_digested_argument(block));
        if needs_texts {
            module.texts = self.files.other_texts(&folder);
        }
        module.folder = folder;
        module.file_prefix = naming.prefix;
        module.obstacle = naming.obstacle;
        module
    }

    /// The error follows the module's name. It never quotes the source, which can hold a token.
    fn follow(&mut self, caller: ModuleId, call: &Call, key: &str) -> Result<ModuleId, Message> {
        let folder = if is_local_source(&call.source) {
            let folder = self.modules[caller].folder.join(&call.source);
            folder
                .canonicalize()
                .map_err(|_| "is not where its source says")?
        } else {
            self.installed_folder(key)
                .ok_or("is not installed. Run `terraform get` first")?
        };
        match self.ids.get(&folder) {
            Some(known) if self.chain.contains(known) => return Err("calls itself".into()),
            Some(known) => return Ok(*known),
            None => {}
        }
        if self.chain.len() >= MAX_KEY_DEPTH {
            return Err(message!(
                "is nested deeper than the limit of {} modules",
                MAX_KEY_DEPTH
            ));
        }
        if self.modules.len() >= MAX_MODULES {
            return Err(message!("is past the limit of {} modules", MAX_MODULES));
        }
        let entries = list(&folder).map_err(|_| "is in a folder that cannot be read")?;
        if !entries.iter().any(Entry::is_configuration) {
            return Err("is in a folder with no .tf file".into());
        }
        Ok(self.module(folder, &entries, key))
    }

    fn installed_folder(&mut self, key: &str) -> Option<PathBuf> {
        let cache = self.root.join(".terraform/modules");
        let installed = self.installed.get_or_insert_with(|| {
            let manifest = self
                .files
                .bytes_of(&cache.join("modules.json"))
                .unwrap_or_default();
            let manifest = String::from_utf8_lossy(&manifest);
            let manifest = Value::parse(&manifest).unwrap_or_default();
            let entry = |entry: &Value| {
                Some((
                    entry.get("Key").as_str()?.to_owned(),
                    entry.get("Dir").as_str()?.into(),
                ))
            };
            manifest
                .get("Modules")
                .items()
                .iter()
                .filter_map(entry)
                .collect()
        });
        let folder = self.root.join(installed.get(key)?).canonicalize().ok()?;
        // The manifest must not lead the reading anywhere else.
        folder
            .starts_with(cache.canonicalize().ok()?)
            .then_some(folder)
    }
}

/// What is needed of a `module` block to follow it.
struct Call {
    name: String,
    source: String,
    position: Option<crate::diagnostics::Position>,
}

impl Call {
    fn of(block: &Item) -> Self {
        let source = block
            .find("source")
            .and_then(|source| source.expression()?.as_str());
        Self {
            name: block.label(0).to_owned(),
            source: source.unwrap_or_default().replace('\\', "/"),
            position: block.position(),
        }
    }
}

fn sets_a_digested_argument(resource: &Item) -> bool {
    let resource_type = resource.label(0);
    let digests = entry_for(
        registry::named(implied(resource_type)).digests,
        resource_type,
    );
    digests
        .unwrap_or_default()
        .iter()
        .any(|name| resource.find(name).is_some())
}
