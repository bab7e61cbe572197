//! Reads formats 1, 2 and 3, which differ in little but their outputs and tainted objects.

mod resource;

use std::sync::Arc;

use serde::{Deserialize, Deserializer};

pub(super) use resource::{Resource, StoredInstance};

use super::provider_config::implied;
use super::{Key, ModulePath, ModuleStep, Object, Output, ProviderConfig, ReadError, State};
use crate::json::read::{Members, Str, sort_members};
use crate::json::record::{record, respell_fields};
use crate::json::{Fields, Text, Value, split};
use crate::limits::MAX_KEY_DEPTH;
use crate::parallel;

record! {
    pub(super) struct StoredModule<'a> {
        "path" => path: Vec<Str<'a>>,
        "outputs" => outputs: Members<'a, Value<'a>>,
        "resources" => resources: Members<'a, Option<Resource<'a>>>,
        "depends_on" => depends_on: Vec<Str<'a>>,
    }
}

/// A module whose resources are objects already. Those take less room than the entries they come from.
pub(super) struct Module<'a> {
    path: ModulePath,
    has_path: bool,
    outputs: Fields<'a>,
    depends_on: Vec<Text<'a>>,
    objects: Vec<Object<'a>>,
    unknown_fields: Vec<(String, String)>,
}

/// An entry of a module's `resources`, with its key.
type Entry<'a> = (Text<'a>, Option<Resource<'a>>);

impl<'a> TryFrom<StoredModule<'a>> for Module<'a> {
    type Error = ReadError;

    fn try_from(stored: StoredModule<'a>) -> Result<Self, ReadError> {
        let path = module_path(&stored.path)?;
        let Members(outputs) = stored.outputs;
        let Members(resources) = stored.resources;
        let mut module = Self {
            path: path.clone(),
            has_path: !stored.path.is_empty(),
            outputs,
            depends_on: texts(stored.depends_on),
            objects: Vec::new(),
            unknown_fields: Vec::new(),
        };
        module.note_unknown_fields(stored.rest, || path.as_str().to_owned());
        module.with_entries(vec![resources])
    }
}

/// All that decides which provider configuration an entry is under, within one module.
#[derive(PartialEq, Eq, Hash)]
struct ProviderSpelling<'a> {
    stored: Text<'a>,
    /// The provider that the entry's type implies.
    implied: Text<'a>,
}

impl<'a> Module<'a> {
    /// Adds the objects of some entries, which come in the pieces that they were parsed in.
    fn with_entries(mut self, pieces: Vec<Vec<Entry<'a>>>) -> Result<Self, ReadError> {
        self.objects
            .reserve_exact(pieces.iter().map(Vec::len).sum());
        // Most resources of a module share a few configurations.
        let mut providers = foldhash::HashMap::<ProviderSpelling, Arc<ProviderConfig>>::default();
        for (key, entry) in pieces.into_iter().flatten() {
            let entry = entry.unwrap_or_default();
            let address = resource::address(&self.path, &key, &entry.resource_type.0);
            let resource_type = &address.resource_type;
            let spelling = ProviderSpelling {
                stored: entry.provider.0.clone(),
                implied: resource::slice(resource_type, 0..implied(resource_type).len()),
            };
            let parse =
                || ProviderConfig::parse(&entry.provider.0, &self.path, resource_type).into();
            let provider = providers.entry(spelling).or_insert_with(parse).clone();
            resource::read(&mut self, address, provider, entry)?;
        }
        Ok(self)
    }

    fn note_unknown_fields(&mut self, fields: Fields, place: impl Fn() -> String) {
        for (name, value) in fields {
            if !value.is_blank() {
                self.unknown_fields.push((place(), name.into_owned()));
            }
        }
    }
}

/// The error is kept for later, since the file may turn out not to be a state of these formats at all.
pub(super) struct ReadModule<'a>(pub Result<Module<'a>, ReadError>);

impl ReadModule<'_> {
    /// Whether this is a module of a state, and not whatever another file calls a module.
    pub fn is_recognized(&self) -> bool {
        self.0.as_ref().is_ok_and(|module| {
            module.has_path || !module.objects.is_empty() || !module.outputs.is_empty()
        })
    }
}

impl<'a> Deserialize<'a> for ReadModule<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        StoredModule::deserialize(input).map(|stored| Self(stored.try_into()))
    }
}

/// Parses the module at the start of a text on all cores, if it is large. Many states have only the root.
pub(super) fn large_module(text: &str) -> split::Parsed<'_, ReadModule<'_>> {
    let resources = split::object(text, "resources")?;
    let (outline, rest) = split::value::<StoredModule>(&resources.outline)?;
    let stored = StoredModule {
        path: owned_strings(outline.path),
        outputs: Members(owned_fields(outline.outputs.0)),
        resources: Members::default(),
        depends_on: owned_strings(outline.depends_on),
        rest: owned_fields(outline.rest),
    };
    // The outline ends as the text does.
    let rest = &text[text.len() - rest.len()..];
    let module = Module::try_from(stored).and_then(|module| module.with_entries(resources.pieces));
    Some((ReadModule(module), rest))
}

fn owned_strings(strings: Vec<Str>) -> Vec<Str<'static>> {
    let owned = |Str(text): Str| Str(text.into_owned().into());
    strings.into_iter().map(owned).collect()
}

fn owned_fields(fields: Fields) -> Fields<'static> {
    let owned = |(name, value): (Text, Value)| (name.into_owned().into(), value.owned());
    fields.into_iter().map(owned).collect()
}

pub(super) fn read<'a>(
    state: &mut State<'a>,
    modules: Vec<ReadModule<'a>>,
) -> Result<(), ReadError> {
    let modules = modules.into_iter().map(|ReadModule(module)| module);
    let mut modules = modules.collect::<Result<Vec<_>, _>>()?;
    let take_objects = |module: &mut Module<'a>| std::mem::take(&mut module.objects);
    let lists: Vec<_> = modules.iter_mut().map(take_objects).collect();
    let count = lists.iter().map(Vec::len).sum();
    let gather = || parallel::joined(lists);
    let (objects, result) = parallel::both(count, gather, || read_modules(state, modules));
    state.objects = objects;
    result
}

/// All that the modules hold apart from their objects.
fn read_modules<'a>(state: &mut State<'a>, modules: Vec<Module<'a>>) -> Result<(), ReadError> {
    let mut root_outputs = Vec::new();
    for mut module in modules {
        if module.path.is_root() {
            root_outputs.append(&mut module.outputs);
        }
        state.unknown_fields.extend(module.unknown_fields);
        state.modules.push(super::Module {
            outputs: outputs(state.format, &module.path, module.outputs)?,
            path: module.path,
            depends_on: module.depends_on,
        });
    }
    state.outputs = outputs(state.format, &ModulePath::default(), root_outputs)?;
    Ok(())
}

pub(super) fn texts(strings: Vec<Str<'_>>) -> Vec<Text<'_>> {
    strings.into_iter().map(|text| text.0).collect()
}

fn module_path(path: &[Str]) -> Result<ModulePath, ReadError> {
    if path.len() > MAX_KEY_DEPTH {
        let cause = format!("a path is deeper than the limit of {MAX_KEY_DEPTH} modules");
        return Err(ReadError::damaged("modules", cause));
    }
    let [Str(root), calls @ ..] = path else {
        return Ok(ModulePath::default());
    };
    if root != "root" {
        let place = format!("the module path that starts with {root:?}");
        return Err(ReadError::damaged(place, "it must start with \"root\""));
    }
    let step = |Str(name): &Str| ModuleStep {
        name: name.to_string(),
        key: Key::None,
    };
    Ok(ModulePath::new(calls.iter().map(step).collect()))
}

fn outputs<'a>(
    format: u8,
    module: &ModulePath,
    mut stored: Fields<'a>,
) -> Result<Vec<Output<'a>>, ReadError> {
    sort_members(&mut stored)
        .map_err(|cause| ReadError::damaged(module.qualify("outputs"), cause))?;
    let mut outputs = Vec::with_capacity(stored.len());
    // From format 2 on, an output is an object around its value.
    let is_wrapped = format > 1;
    for (name, mut value) in stored {
        if is_wrapped && let Value::Object(fields) = &mut value {
            let place = || module.qualify(&format!("output.{name}"));
            respell_fields(fields, &["sensitive", "type", "value"])
                .map_err(|cause| ReadError::damaged(place(), cause))?;
        }
        let sensitive = *value.get("sensitive") == Value::Bool(true);
        if is_wrapped && (value.has("value") || value.has("type")) {
            value = value.get_mut("value").map_or_default(std::mem::take);
        }
        outputs.push(Output {
            name,
            value,
            sensitive,
            ..Output::default()
        });
    }
    Ok(outputs)
}
