//! Reads format 4.

use std::sync::Arc;

use super::BEFORE_DEPENDENCIES;
use crate::flatmap::{FlatMap, is_set};
use crate::json::read::{Members, Str, sort_members};
use crate::json::record::{field_named, record, respell_fields};
use crate::json::{Text, Value};
use crate::parallel;
use crate::state::legacy::texts;
use crate::state::{
    Address, Attributes, Key, Mode, ModulePath, Object, Output, ProviderConfig, ReadError, State,
};

record! {
    #[derive(PartialEq)]
    pub(in crate::state) struct StoredOutput<'a> {
        "value" => value: Value<'a>,
        "type" => ty: Value<'a>,
        "sensitive" => sensitive: bool,
    }
}

record! {
    pub(in crate::state) struct Resource<'a> {
        "module" => module: Str<'a>,
        "mode" => mode: Str<'a>,
        "type" => resource_type: Str<'a>,
        "name" => name: Str<'a>,
        "provider" => provider: Str<'a>,
        "instances" => instances: Vec<Instance<'a>>,
    }
}

record! {
    pub(in crate::state) struct Instance<'a> {
        "index_key" => key: Value<'a>,
        "status" => status: Str<'a>,
        "deposed" => deposed: Str<'a>,
        "provider" => provider: Str<'a>,
        "schema_version" => schema_version: u64,
        "attributes" => attributes: Value<'a>,
        "attributes_flat" => flat: Option<FlatMap<'a>>,
        "depends_on" => depends_on: Vec<Str<'a>>,
        "dependencies" => dependencies: Vec<Str<'a>>,
    }
}

pub(in crate::state) fn read<'a>(
    state: &mut State<'a>,
    Members(mut outputs): Members<'a, StoredOutput<'a>>,
    mut resources: Vec<Resource<'a>>,
) -> Result<(), ReadError> {
    sort_members(&mut outputs).map_err(|cause| ReadError::damaged("outputs", cause))?;
    for (name, stored) in outputs {
        state.outputs.push(Output {
            name,
            value: stored.value,
            ty: stored.ty,
            sensitive: stored.sensitive,
            rest: stored.rest,
        });
    }

    let runs = resources.chunks_mut(parallel::RUN).collect();
    let runs = parallel::map_tasks(runs, take_objects);
    drop(resources);
    state.objects = parallel::joined(runs.into_iter().collect::<Result<_, _>>()?);
    Ok(())
}

fn take_objects<'a>(resources: &mut [Resource<'a>]) -> Result<Vec<Object<'a>>, ReadError> {
    let mut reader = Reader::default();
    let mut objects = Vec::with_capacity(resources.len());
    for resource in resources {
        reader.resource(std::mem::take(resource), &mut objects)?;
    }
    Ok(objects)
}

/// Keeps what many resources share, so that it is parsed once.
#[derive(Default)]
struct Reader<'a> {
    /// That of the last resource.
    module: ModulePath,
    providers: foldhash::HashMap<Text<'a>, Arc<ProviderConfig>>,
}

impl<'a> Reader<'a> {
    fn resource(
        &mut self,
        mut resource: Resource<'a>,
        objects: &mut Vec<Object<'a>>,
    ) -> Result<(), ReadError> {
        let address = self.address(&resource).map_err(|cause| {
            let place = format!("{}.{}", resource.resource_type.0, resource.name.0);
            ReadError::damaged(place, cause)
        })?;
        // Only 0.12 wrote `each`, which repeats what the instance keys say.
        resource
            .rest
            .retain(|(name, _)| field_named(name, &["each"]).is_none());
        let mut shared_rest = None;
        if !resource.rest.is_empty() {
            shared_rest = Some(Arc::new(resource.rest));
        }
        if resource.instances.is_empty() {
            objects.push(self.object(&address, &resource.provider));
        }
        for instance in resource.instances {
            let provider = if instance.provider.0.is_empty() {
                &resource.provider
            } else {
                &instance.provider
            };
            let mut object = self.object(&address, provider);
            read_instance(&mut object, instance)
                .map_err(|cause| ReadError::damaged(&object.address, cause))?;
            if shared_rest.is_some() {
                object.extras_mut().resource_rest = shared_rest.clone();
            }
            objects.push(object);
        }
        Ok(())
    }

    fn address(&mut self, resource: &Resource<'a>) -> Result<Address<'a>, &'static str> {
        let Str(module) = &resource.module;
        if self.module.as_str() != module {
            self.module = module
                .parse()
                .map_err(|_| "`module` is not a module address")?;
        }
        let mode = match &*resource.mode.0 {
            "managed" => Mode::Managed,
            "data" => Mode::Data,
            _ => return Err("`mode` is neither \"managed\" nor \"data\""),
        };
        Ok(Address {
            module: self.module.clone(),
            mode,
            resource_type: resource.resource_type.0.clone(),
            name: resource.name.0.clone(),
            key: Key::None,
        })
    }

    /// An object that has no attributes yet.
    fn object(&mut self, address: &Address<'a>, Str(provider): &Str<'a>) -> Object<'a> {
        Object::new(
            address.clone(),
            self.provider(provider, address),
            Attributes::None,
        )
    }

    fn provider(&mut self, text: &Text<'a>, user: &Address) -> Arc<ProviderConfig> {
        if let Some(known) = self.providers.get(text) {
            return known.clone();
        }
        let config = Arc::new(ProviderConfig::parse(
            text,
            &user.module,
            &user.resource_type,
        ));
        // Other spellings mean something else in each module.
        if config.explicit {
            self.providers.insert(text.clone(), config.clone());
        }
        config
    }
}

fn read_instance<'a>(object: &mut Object<'a>, mut instance: Instance<'a>) -> Result<(), String> {
    object.address.key = Key::from_value(&instance.key)
        .ok_or("`index_key` is neither a whole number nor a string")?;
    object.tainted = match &*instance.status.0 {
        "" => false,
        "tainted" => true,
        _ => return Err("`status` is not \"tainted\"".into()),
    };
    object.deposed = match instance.deposed.0.len() {
        0 => None,
        8 => Some(instance.deposed.0.into()),
        _ => return Err("`deposed` is not eight characters long".into()),
    };
    match instance.attributes {
        Value::Null => {
            let flat = instance.flat.unwrap_or_default();
            object.exists = flat.iter().any(|(key, value)| key != "id" || is_set(value));
            object.attributes = Attributes::Flat(flat);
        }
        typed @ Value::Object(_) => {
            object.exists = true;
            object.attributes = Attributes::Typed(typed);
            // Terraform goes by `attributes`. The other is passed on as it is.
            if let Some(flat) = &instance.flat {
                instance
                    .rest
                    .push(("attributes_flat".into(), as_object(flat)));
            }
        }
        _ => return Err("`attributes` is not an object".into()),
    }
    object.schema_version = instance.schema_version;
    object.depends_on = texts(instance.depends_on);
    let dependencies = instance.dependencies.iter();
    object.dependencies = dependencies.map(|Str(entry)| Arc::from(&**entry)).collect();
    respell_fields(&mut instance.rest, &BEFORE_DEPENDENCIES)?;
    if !instance.rest.is_empty() {
        object.extras_mut().instance_rest = instance.rest;
    }
    Ok(())
}

fn as_object(flat: &FlatMap) -> Value<'static> {
    let members = flat
        .iter()
        .map(|(key, text)| (key.to_owned(), Value::string(text.to_owned())));
    Value::object(members)
}
