//! Reads one resource entry of formats 1 to 3.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::{Module, texts};
use crate::flatmap::{FlatMap, is_set};
use crate::json::read::{Members, Str, sort_members};
use crate::json::record::record;
use crate::json::{Text, Value};
use crate::state::{Address, Attributes, Key, Mode, ModulePath, Object, ProviderConfig, ReadError};

record! {
    pub(in crate::state) struct Resource<'a> {
        "type" => resource_type: Str<'a>,
        "depends_on" => depends_on: Vec<Str<'a>>,
        "primary" => primary: Option<Instance<'a>>,
        "tainted" => tainted: Vec<Option<Instance<'a>>>,
        "deposed" => deposed: Vec<Option<Instance<'a>>>,
        "provider" => provider: Str<'a>,
    }
}

record! {
    pub(in crate::state) struct StoredInstance<'a> {
        "id" => id: Str<'a>,
        "attributes" => attributes: FlatMap<'a>,
        "meta" => meta: Members<'a, Value<'a>>,
        "tainted" => tainted: bool,
    }
}

/// An instance with its id among its attributes. That is seen to as it is parsed, while its text
/// is still in the processor's cache.
#[derive(Default)]
pub(in crate::state) struct Instance<'a> {
    /// Its `id` is left only where the attribute says otherwise.
    stored: StoredInstance<'a>,
    has_id: bool,
}

impl<'a> From<StoredInstance<'a>> for Instance<'a> {
    fn from(mut stored: StoredInstance<'a>) -> Self {
        let Str(id) = std::mem::take(&mut stored.id);
        let attribute = stored.attributes.get("id").filter(|id| is_set(id));
        let has_id = is_set(&id) || attribute.is_some();
        if is_set(&id) {
            match attribute {
                None => stored.attributes.insert("id".into(), id),
                Some(attribute) if id != attribute => stored.id = Str(id),
                Some(_) => {}
            }
        }
        Self { stored, has_id }
    }
}

impl<'a> Deserialize<'a> for Instance<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        StoredInstance::deserialize(input).map(Self::from)
    }
}

/// A slice of a text, still borrowed if the text is.
pub(super) fn slice<'a>(text: &Text<'a>, range: Range<usize>) -> Text<'a> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]),
        Cow::Owned(text) => Cow::Owned(text[range].to_owned()),
    }
}

/// Splits `[data.]TYPE.NAME[.INDEX]`. What does not fit ends up in the name, for the user to rename.
pub(super) fn address<'a>(
    module: &ModulePath,
    key: &Text<'a>,
    stored_type: &Text<'a>,
) -> Address<'a> {
    let mut start = 0;
    let mut mode = Mode::Managed;
    if let Some(rest) = key.strip_prefix("data.")
        && rest.contains('.')
    {
        mode = Mode::Data;
        start = "data.".len();
    }

    let resource_type = match key[start..].find('.') {
        Some(length) => {
            let resource_type = slice(key, start..start + length);
            start += length + 1;
            resource_type
        }
        None => stored_type.clone(),
    };

    let mut end = key.len();
    let mut instance_key = Key::None;
    if let Some((name, digits)) = key[start..].rsplit_once('.')
        && let Some(index) = count_index(digits)
    {
        end = start + name.len();
        instance_key = Key::Index(index.into());
    }
    Address {
        module: module.clone(),
        mode,
        resource_type,
        name: slice(key, start..end),
        key: instance_key,
    }
}

/// A number as Terraform writes it, with no sign and no zero in front.
fn count_index(digits: &str) -> Option<u32> {
    if digits != "0" && digits.starts_with(['0', '+']) {
        return None;
    }
    digits.parse().ok()
}

/// Adds the objects of an entry to its module.
pub(super) fn read<'a>(
    module: &mut Module<'a>,
    address: Address<'a>,
    provider: Arc<ProviderConfig>,
    resource: Resource<'a>,
) -> Result<(), ReadError> {
    module.note_unknown_fields(resource.rest, || address.to_string());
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

    let mut deposed_count = 0;
    for instance in resource.deposed.into_iter().flatten().chain(failed) {
        deposed_count += 1;
        let mut object = template.clone();
        object.deposed = Some(format!("{deposed_count:08x}").into());
        read_instance(module, object, instance)?;
    }
    if current.is_some() || deposed_count == 0 {
        read_instance(module, template, current.unwrap_or_default())?;
    }
    Ok(())
}

fn read_instance<'a>(
    module: &mut Module<'a>,
    mut object: Object<'a>,
    instance: Instance<'a>,
) -> Result<(), ReadError> {
    let stored = instance.stored;
    module.note_unknown_fields(stored.rest, || object.label());
    object.exists = instance.has_id;
    object.tainted = stored.tainted;
    object.attributes = Attributes::Flat(stored.attributes);
    let Str(other_id) = stored.id;
    if !other_id.is_empty() {
        object.extras_mut().other_id = Some(other_id);
    }
    read_meta(&mut object, stored.meta)
        .map_err(|cause| ReadError::damaged(object.label(), cause))?;
    module.objects.push(object);
    Ok(())
}

fn read_meta<'a>(
    object: &mut Object<'a>,
    Members(mut meta): Members<'a, Value<'a>>,
) -> Result<(), String> {
    sort_members(&mut meta)?;
    let position = meta.iter().position(|(name, _)| name == "schema_version");
    let version = position.map(|position| meta.remove(position));
    // It stays for as long as the state does, so it gets a place of its exact size.
    object.meta = Vec::with_capacity(meta.len());
    object.meta.append(&mut meta);
    let Some((_, version)) = version else {
        return Ok(());
    };

    if !version.is_blank() {
        let number = version.scalar().and_then(|text| text.parse().ok());
        object.schema_version = number.ok_or("`meta.schema_version` is not a whole number")?;
    }
    Ok(())
}
