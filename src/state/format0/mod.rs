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
    for (name, _) in stored.fields() {
        if !["Outputs", "Resources", "Tainted"].contains(&&**name) {
            return Err(ReadError::NotAState);
        }
    }
    let entries = stored.get("Resources").fields();
    let keys = KeysById::of(entries);
    let mut resources = Vec::new();
    for (key, entry) in entries {
        let mut instance = instance(entry).map_err(|cause| ReadError::damaged(key, cause))?;
        instance.tainted = stored.get("Tainted").has(key);
        resources.push((key.clone(), Some(resource(entry, instance, &keys))));
    }
    let module = StoredModule {
        outputs: Members(stored.get("Outputs").fields().to_vec()),
        resources: Members(resources),
        ..StoredModule::default()
    };
    let mut state = State::default();
    legacy::read(&mut state, vec![ReadModule(module.try_into())])?;
    Ok(state)
}

/// A dependency holds an object's id. Ids such as names can repeat, and then name nothing for sure.
struct KeysById<'a>(foldhash::HashMap<Text<'a>, Option<Text<'a>>>);

impl<'a> KeysById<'a> {
    fn of(entries: &[(Text<'a>, Value<'a>)]) -> Self {
        let mut keys = foldhash::HashMap::default();
        for (key, entry) in entries {
            let id = text(entry.get("ID"));
            let only_key = if keys.contains_key(&id) {
                None
            } else {
                Some(key.clone())
            };
            keys.insert(id, only_key);
        }
        Self(keys)
    }

    fn key_of(&self, dependency: &Value<'a>) -> Str<'a> {
        match self.0.get(&text(dependency.get("ID"))) {
            Some(Some(key)) => Str(key.clone()),
            _ => Str("(an id)".into()),
        }
    }
}

fn instance<'a>(entry: &Value<'a>) -> Result<StoredInstance<'a>, String> {
    let mut attributes = Vec::new();
    for (name, value) in entry.get("Attributes").fields() {
        attributes.push((name.clone(), text(value)));
    }
    Ok(StoredInstance {
        id: Str(text(entry.get("ID"))),
        attributes: FlatMap::new(attributes)?,
        ..StoredInstance::default()
    })
}

fn resource<'a>(
    entry: &Value<'a>,
    instance: StoredInstance<'a>,
    keys: &KeysById<'a>,
) -> Resource<'a> {
    let dependencies = entry.get("Dependencies").items().iter();
    let mut rest = Vec::new();
    for name in ["ConnInfo", "Extra"] {
        rest.push((name.into(), entry.get(name).clone()));
    }
    Resource {
        resource_type: Str(text(entry.get("Type"))),
        depends_on: dependencies
            .map(|dependency| keys.key_of(dependency))
            .collect(),
        primary: Some(instance.into()),
        rest,
        ..Resource::default()
    }
}

fn text<'a>(value: &Value<'a>) -> Text<'a> {
    match value {
        Value::String(text) => text.clone(),
        _ => Text::default(),
    }
}
