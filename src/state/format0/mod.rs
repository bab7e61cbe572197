//! Reads format 0, the binary state of Terraform 0.1 and 0.2, by recasting it as a format 1 module.

mod gob;

use super::legacy::{self, ReadModule, Resource, StoredInstance, StoredModule};
use super::{ReadError, State};
use crate::flatmap::FlatMap;
use crate::json::read::{Members, Str};
use crate::json::{Text, Value};

pub(super) fn decode(stream: &[u8]) -> Result<State<'_>, ReadError> {
    let stored = gob::decode(stream)
        .map_err(|cause| ReadError::damaged("the binary state (format 0)", cause))?;
    if stored
        .fields()
        .iter()
        .any(|(name, _)| !["Outputs", "Resources", "Tainted"].contains(&&**name))
    {
        return Err(ReadError::NotAState);
    }
    let entries = stored.get("Resources").fields();

    // A dependency holds an object's id. Ids such as names can repeat, and then name nothing for sure.
    let mut keys_by_id = foldhash::HashMap::<Text, Option<&Text>>::default();
    for (key, entry) in entries {
        keys_by_id
            .entry(text(entry.get("ID")))
            .and_modify(|only| *only = None)
            .or_insert(Some(key));
    }

    let mut resources = Vec::new();
    for (key, entry) in entries {
        let attributes = entry
            .get("Attributes")
            .fields()
            .iter()
            .map(|(name, value)| (name.clone(), text(value)));
        let instance = StoredInstance {
            id: Str(text(entry.get("ID"))),
            attributes: FlatMap::new(attributes.collect())
                .map_err(|cause| ReadError::damaged(key, cause))?,
            tainted: stored.get("Tainted").has(key),
            ..StoredInstance::default()
        };
        let dependency = |item| {
            let key = keys_by_id
                .get(&text(Value::get(item, "ID")))
                .copied()
                .flatten();
            Str(key.cloned().unwrap_or("(an id)".into()))
        };
        let resource = Resource {
            resource_type: Str(text(entry.get("Type"))),
            depends_on: entry
                .get("Dependencies")
                .items()
                .iter()
                .map(dependency)
                .collect(),
            primary: Some(instance.into()),
            rest: ["ConnInfo", "Extra"]
                .map(|name| (name.into(), entry.get(name).clone()))
                .into(),
            ..Resource::default()
        };
        resources.push((key.clone(), Some(resource)));
    }
    let outputs = Members(stored.get("Outputs").fields().to_vec());
    let mut state = State::default();
    let module = StoredModule {
        outputs,
        resources: Members(resources),
        ..StoredModule::default()
    };
    legacy::read(&mut state, vec![ReadModule(module.try_into())])?;
    Ok(state)
}

fn text<'a>(value: &Value<'a>) -> Text<'a> {
    if let Value::String(text) = value {
        text.clone()
    } else {
        Text::default()
    }
}
