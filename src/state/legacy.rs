//! Reads formats 1, 2 and 3, which differ in little but their outputs and tainted objects.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::provider_config::implied;
use super::{
    Address, Attributes, Key, Mode, ModulePath, ModuleStep, Object, Output, ProviderConfig,
    ReadError, State,
};
use crate::flatmap::{FlatMap, is_set};
use crate::json::read::{Members, Str, record, respell_fields, sort_members};
use crate::json::{Fields, Text, Value};
use crate::limits::MAX_KEY_DEPTH;

record! {
    pub(super) struct StoredModule<'a> {
        "path" => path: Vec<Str<'a>>,
        "outputs" => outputs: Members<'a, Value<'a>>,
        "resources" => resources: Members<'a, Option<Resource<'a>>>,
        "depends_on" => depends_on: Vec<Str<'a>>,
    }
}

record! {
    pub(super) struct Resource<'a> {
        "type" => resource_type: Str<'a>,
        "depends_on" => depends_on: Vec<Str<'a>>,
        "primary" => primary: Option<Instance<'a>>,
        "tainted" => tainted: Vec<Option<Instance<'a>>>,
        "deposed" => deposed: Vec<Option<Instance<'a>>>,
        "provider" => provider: Str<'a>,
    }
}

record! {
    pub(super) struct StoredInstance<'a> {
        "id" => id: Str<'a>,
        "attributes" => attributes: FlatMap<'a>,
        "meta" => meta: Value<'a>,
        "tainted" => tainted: bool,
    }
}

/// An instance with its id among its attributes. That is seen to as it is parsed, while its text
/// is still in the processor's cache.
#[derive(Default)]
pub(super) struct Instance<'a> {
    /// Its `id` is left only where the attribute says otherwise.
    stored: StoredInstance<'a>,
    has_id: bool,
}

impl<'a> From<StoredInstance<'a>> for Instance<'a> {
    fn from(mut stored: StoredInstance<'a>) -> Self {
        let id = Some(std::mem::take(&mut stored.id.0)).filter(|id| is_set(id));
        let attribute = stored.attributes.get("id").filter(|id| is_set(id));
        let has_id = id.is_some() || attribute.is_some();
        match (id, attribute) {
            (Some(id), None) => stored.attributes.insert("id".into(), id),
            (Some(id), Some(attribute)) if id != attribute => stored.id.0 = id,
            _ => {}
        }
        Self { stored, has_id }
    }
}

impl<'a> Deserialize<'a> for Instance<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        StoredInstance::deserialize(input).map(Self::from)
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

impl<'a> TryFrom<StoredModule<'a>> for Module<'a> {
    type Error = ReadError;

    fn try_from(stored: StoredModule<'a>) -> Result<Self, ReadError> {
        let (path, objects) = (
            module_path(&stored.path)?,
            Vec::with_capacity(stored.resources.0.len()),
        );
        let mut module = Self {
            path: path.clone(),
            has_path: !stored.path.is_empty(),
            outputs: stored.outputs.0,
            depends_on: texts(stored.depends_on),
            objects,
            unknown_fields: Vec::new(),
        };
        note_unknown_fields(&mut module, stored.rest, || path.as_str().to_owned());
        // Most resources of a module share a few configurations.
        let mut providers = foldhash::HashMap::<(Text, Text), Arc<ProviderConfig>>::default();
        for (key, resource) in stored.resources.0 {
            let resource = resource.unwrap_or_default();
            let address = address(&path, &key, &resource.resource_type.0);
            let implied = part(
                &address.resource_type,
                0..implied(&address.resource_type).len(),
            );
            let provider = providers
                .entry((resource.provider.0.clone(), implied))
                .or_insert_with(|| {
                    Arc::new(ProviderConfig::parse(
                        &resource.provider.0,
                        &path,
                        &address.resource_type,
                    ))
                });
            read_resource(&mut module, address, provider.clone(), resource)?;
        }
        Ok(module)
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

pub(super) fn read<'a>(
    state: &mut State<'a>,
    modules: Vec<ReadModule<'a>>,
) -> Result<(), ReadError> {
    state.objects.reserve(
        modules
            .iter()
            .flat_map(|module| &module.0)
            .map(|module| module.objects.len())
            .sum(),
    );
    let mut root_outputs = Vec::new();
    for module in modules {
        let Module {
            path,
            outputs: mut own_outputs,
            depends_on,
            objects,
            unknown_fields,
            ..
        } = module.0?;
        if path.is_root() {
            root_outputs.append(&mut own_outputs);
        }
        state.objects.extend(objects);
        state.unknown_fields.extend(unknown_fields);
        state.modules.push(super::Module {
            outputs: outputs(state.format, &path, own_outputs)?,
            path,
            depends_on,
        });
    }
    state.outputs = outputs(state.format, &ModulePath::default(), root_outputs)?;
    Ok(())
}

pub(super) fn texts(strings: Vec<Str<'_>>) -> Vec<Text<'_>> {
    strings.into_iter().map(|text| text.0).collect()
}

fn module_path(path: &[Str]) -> Result<ModulePath, ReadError> {
    match path {
        _ if path.len() > MAX_KEY_DEPTH => Err(ReadError::damaged(
            "modules",
            format!("a path is deeper than the limit of {MAX_KEY_DEPTH} modules"),
        )),
        [] => Ok(ModulePath::default()),
        [root, calls @ ..] if root.0 == "root" => Ok(ModulePath::new(
            calls
                .iter()
                .map(|name| ModuleStep {
                    name: name.0.to_string(),
                    key: Key::None,
                })
                .collect(),
        )),
        [first, ..] => Err(ReadError::damaged(
            format!("the module path that starts with {:?}", first.0),
            "it must start with \"root\"",
        )),
    }
}

fn outputs<'a>(
    format: u8,
    module: &ModulePath,
    mut stored: Fields<'a>,
) -> Result<Vec<Output<'a>>, ReadError> {
    sort_members(&mut stored)
        .map_err(|cause| ReadError::damaged(module.qualify("outputs"), cause))?;
    let output = |(name, mut value): (Text<'a>, Value<'a>)| {
        if let Value::Object(fields) = &mut value
            && format > 1
        {
            respell_fields(fields, &["sensitive", "type", "value"]).map_err(|cause| {
                ReadError::damaged(module.qualify(&format!("output.{name}")), cause)
            })?;
        }
        let sensitive = *value.get("sensitive") == Value::Bool(true);
        if format > 1 && (value.has("value") || value.has("type")) {
            value = value.insert("value", Value::Null);
        }
        Ok(Output {
            name,
            value,
            sensitive,
            ..Output::default()
        })
    };
    stored.into_iter().map(output).collect()
}

/// A slice of a text, still borrowed if the text is.
fn part<'a>(text: &Text<'a>, range: std::ops::Range<usize>) -> Text<'a> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]),
        Cow::Owned(text) => Cow::Owned(text[range].to_owned()),
    }
}

/// Splits `[data.]TYPE.NAME[.INDEX]`. What does not fit ends up in the name, for the user to rename.
fn address<'a>(module: &ModulePath, key: &Text<'a>, stored_type: &Text<'a>) -> Address<'a> {
    let is_data = key
        .strip_prefix("data.")
        .is_some_and(|rest| rest.contains('.'));
    let (mode, start) = if is_data {
        (Mode::Data, "data.".len())
    } else {
        (Mode::Managed, 0)
    };
    let (resource_type, start) = match key[start..].find('.') {
        Some(length) => (part(key, start..start + length), start + length + 1),
        None => (stored_type.clone(), start),
    };
    let counted = key[start..].rsplit_once('.').and_then(|(name, digits)| {
        let canonical = digits == "0" || digits.starts_with(|first| ('1'..='9').contains(&first));
        Some((
            start + name.len(),
            Key::Index(digits.parse::<u32>().ok().filter(|_| canonical)?.into()),
        ))
    });
    let (end, index) = counted.unwrap_or((key.len(), Key::None));
    Address {
        module: module.clone(),
        mode,
        resource_type,
        name: part(key, start..end),
        key: index,
    }
}

fn read_resource<'a>(
    module: &mut Module<'a>,
    address: Address<'a>,
    provider: Arc<ProviderConfig>,
    resource: Resource<'a>,
) -> Result<(), ReadError> {
    note_unknown_fields(module, resource.rest, || address.to_string());
    let mut template = Object::new(address, provider, Attributes::None);
    template.depends_on = texts(resource.depends_on);

    // Format 1 lists failed objects apart. With no live object the first of them is the current
    // one, to be replaced; the others are deposed, to be destroyed.
    let mut failed = resource.tainted.into_iter().flatten();
    let mut current = resource.primary;
    if current.as_ref().is_none_or(|live| !live.has_id)
        && let Some(mut first) = failed.next()
    {
        first.stored.tainted = true;
        // A primary with no id stands for no object, but what it holds must not go without a word.
        if let Some(primary) = current.replace(first)
            && primary.stored.attributes.iter().any(|(key, _)| key != "id")
        {
            read_instance(module, template.clone(), primary)?;
        }
    }
    let before = module.objects.len();
    for (number, instance) in resource
        .deposed
        .into_iter()
        .flatten()
        .chain(failed)
        .enumerate()
    {
        let deposed = Some(format!("{:08x}", number + 1).into());
        read_instance(
            module,
            Object {
                deposed,
                ..template.clone()
            },
            instance,
        )?;
    }
    if current.is_some() || module.objects.len() == before {
        read_instance(module, template, current.unwrap_or_default())?;
    }
    Ok(())
}

fn read_instance<'a>(
    module: &mut Module<'a>,
    mut object: Object<'a>,
    instance: Instance<'a>,
) -> Result<(), ReadError> {
    let StoredInstance {
        id: Str(other_id),
        attributes,
        meta,
        tainted,
        rest,
    } = instance.stored;
    note_unknown_fields(module, rest, || object.label());
    object.exists = instance.has_id;
    if !other_id.is_empty() {
        object.extras_mut().other_id = Some(other_id);
    }
    let version = meta.position("schema_version");
    match meta {
        Value::Object(fields) => object.meta = fields,
        Value::Null => {}
        _ => {
            return Err(ReadError::damaged(
                object.label(),
                "`meta` is not an object",
            ));
        }
    }
    if let Some((_, version)) = version
        .ok()
        .map(|at| object.meta.remove(at))
        .filter(|(_, version)| !version.is_blank())
    {
        let version = version.scalar().and_then(|text| text.parse().ok());
        object.schema_version = version.ok_or_else(|| {
            ReadError::damaged(
                object.label(),
                "`meta.schema_version` is not a whole number",
            )
        })?;
    }
    module.objects.push(Object {
        attributes: Attributes::Flat(attributes),
        tainted,
        ..object
    });
    Ok(())
}

fn note_unknown_fields(module: &mut Module, rest: Fields, place: impl Fn() -> String) {
    module.unknown_fields.extend(
        rest.iter()
            .filter(|(_, value)| !value.is_blank())
            .map(|(name, _)| (place(), name.to_string())),
    );
}
