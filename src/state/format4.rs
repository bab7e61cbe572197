//! Reads and writes format 4.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::legacy::texts;
use super::{
    Address, Attributes, Key, Mode, ModulePath, Object, Output, ProviderConfig, ReadError, State,
};
use crate::flatmap::{FlatMap, is_set};
use crate::json::Value;
use crate::json::read::{Members, Str, field_named, record, respell_fields, sort_members};
use crate::json::write::Writer;

record! {
    #[derive(PartialEq)]
    pub(super) struct StoredOutput<'a> {
        "value" => value: Value<'a>,
        "type" => ty: Value<'a>,
        "sensitive" => sensitive: bool,
    }
}

record! {
    pub(super) struct Resource<'a> {
        "module" => module: Str<'a>,
        "mode" => mode: Str<'a>,
        "type" => resource_type: Str<'a>,
        "name" => name: Str<'a>,
        "provider" => provider: Str<'a>,
        "instances" => instances: Vec<Instance<'a>>,
    }
}

record! {
    pub(super) struct Instance<'a> {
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

/// The members of an instance that Terraform writes between its attributes and its dependencies.
const BEFORE_DEPENDENCIES: [&str; 4] = [
    "sensitive_attributes",
    "identity_schema_version",
    "identity",
    "private",
];

pub(super) fn read<'a>(
    state: &mut State<'a>,
    Members(mut outputs): Members<'a, StoredOutput<'a>>,
    resources: Vec<Resource<'a>>,
) -> Result<(), ReadError> {
    sort_members(&mut outputs).map_err(|cause| ReadError::damaged("outputs", cause))?;
    let outputs = outputs.into_iter();
    state.outputs.extend(outputs.map(|(name, o)| Output {
        name,
        value: o.value,
        ty: o.ty,
        sensitive: o.sensitive,
        rest: o.rest,
    }));

    let mut module = ModulePath::default();
    let mut providers = foldhash::HashMap::default();
    for mut resource in resources {
        let place = || format!("{}.{}", resource.resource_type.0, resource.name.0);
        if module.as_str() != resource.module.0 {
            module = resource
                .module
                .0
                .parse()
                .map_err(|_| ReadError::damaged(place(), "`module` is not a module address"))?;
        }
        let mode = match &*resource.mode.0 {
            "managed" => Mode::Managed,
            "data" => Mode::Data,
            _ => {
                return Err(ReadError::damaged(
                    place(),
                    "`mode` is neither \"managed\" nor \"data\"",
                ));
            }
        };
        let address = Address {
            module: module.clone(),
            mode,
            resource_type: resource.resource_type.0,
            name: resource.name.0,
            key: Key::None,
        };
        let mut provider = |Str(text): &Str<'a>| {
            providers.get(text).cloned().unwrap_or_else(|| {
                let config = Arc::new(ProviderConfig::parse(
                    text,
                    &address.module,
                    &address.resource_type,
                ));
                // Other spellings mean something else in each module.
                if config.explicit {
                    providers.insert(text.clone(), config.clone());
                }
                config
            })
        };
        // Only 0.12 wrote `each`, which repeats what the instance keys say.
        resource
            .rest
            .retain(|(name, _)| field_named(name, &["each"]).is_none());
        let shared_rest = (!resource.rest.is_empty()).then(|| Arc::new(resource.rest));
        if resource.instances.is_empty() {
            state.objects.push(Object::new(
                address.clone(),
                provider(&resource.provider),
                Attributes::None,
            ));
        }
        for instance in resource.instances {
            let provider = provider(if instance.provider.0.is_empty() {
                &resource.provider
            } else {
                &instance.provider
            });
            let mut object = read_instance(
                Object::new(address.clone(), provider, Attributes::None),
                instance,
            )?;
            if shared_rest.is_some() {
                object.extras_mut().resource_rest = shared_rest.clone();
            }
            state.objects.push(object);
        }
    }
    Ok(())
}

fn read_instance<'a>(
    mut object: Object<'a>,
    mut instance: Instance<'a>,
) -> Result<Object<'a>, ReadError> {
    let damaged = |object: &Object, cause| Err(ReadError::damaged(&object.address, cause));
    match Key::from_value(&instance.key) {
        Some(key) => object.address.key = key,
        None => {
            return damaged(
                &object,
                "`index_key` is neither a whole number nor a string",
            );
        }
    }
    match &*instance.status.0 {
        status @ ("" | "tainted") => object.tainted = !status.is_empty(),
        _ => return damaged(&object, "`status` is not \"tainted\""),
    }
    match instance.deposed.0.len() {
        0 => {}
        8 => object.deposed = Some(instance.deposed.0.into()),
        _ => return damaged(&object, "`deposed` is not eight characters long"),
    }
    object.attributes = match (instance.attributes, instance.flat) {
        (Value::Null, flat) => Attributes::Flat(flat.unwrap_or_default()),
        (typed @ Value::Object(_), flat) => {
            // Terraform goes by `attributes`. The other is passed on as it is.
            if let Some(flat) = flat {
                let members = flat
                    .iter()
                    .map(|(key, text)| (key.to_owned(), Value::string(text.to_owned())));
                instance
                    .rest
                    .push(("attributes_flat".into(), Value::object(members)));
            }
            Attributes::Typed(typed)
        }
        _ => return damaged(&object, "`attributes` is not an object"),
    };
    object.exists = match &object.attributes {
        Attributes::Flat(flat) => flat.iter().any(|(key, value)| key != "id" || is_set(value)),
        _ => true,
    };
    object.schema_version = instance.schema_version;
    object.depends_on = texts(instance.depends_on);
    object.dependencies = instance
        .dependencies
        .iter()
        .map(|entry| Arc::from(&*entry.0))
        .collect();
    respell_fields(&mut instance.rest, &BEFORE_DEPENDENCIES)
        .map_err(|cause| ReadError::damaged(&object.address, cause))?;
    if !instance.rest.is_empty() {
        object.extras_mut().instance_rest = instance.rest;
    }
    Ok(object)
}

/// The file up to its first resource.
pub(crate) fn head(state: &State) -> String {
    let mut out = Writer::new(2);
    out.open('{').key("version").literal(4);
    out.key("terraform_version")
        .string(&state.terraform_version);
    out.key("serial").literal(state.serial);
    out.key("lineage").string(&state.lineage);
    out.key("outputs").open('{');
    for output in &state.outputs {
        out.key(&output.name)
            .open('{')
            .key("value")
            .value(&output.value);
        out.key("type").value(&output.ty);
        if output.sensitive {
            out.key("sensitive").literal(true);
        }
        out.members(&output.rest);
        out.close('}');
    }
    out.close('}').key("resources").open('[');
    out.finish()
}

/// The file after its last resource.
pub(crate) fn tail(state: &State) -> String {
    let mut out = Writer::inside(2, 2, !state.objects.is_empty(), 0);
    out.close(']');
    if !state.rest.iter().any(|(name, _)| name == "check_results") {
        out.key("check_results").value(&Value::Null);
    }
    out.members(&state.rest);
    out.close('}');
    out.finish()
}

/// What the stages made of an object.
pub(crate) struct Body<'b> {
    pub schema_version: u64,
    pub attributes: Attributes<'b>,
    /// Paths to mark as sensitive beside those that the input marks.
    pub sensitive: Vec<Value<'b>>,
}

/// Writes a run of the sorted objects, which may start and end inside a resource.
pub(crate) struct Run<'s, 'a> {
    objects: &'s [Object<'a>],
    next: usize,
    out: Writer,
}

impl<'s, 'a> Run<'s, 'a> {
    pub fn new(objects: &'s [Object<'a>], start: usize) -> Self {
        // Room for a run of usual objects. It is freed at the end, and so serves the thread's next run too.
        let capacity = objects.len().min(crate::parallel::RUN) * 3072;
        let depth = if continues_resource(objects, start) {
            4
        } else {
            2
        };
        Self {
            objects,
            next: start,
            out: Writer::inside(2, depth, start > 0, capacity),
        }
    }

    /// Writes the next object.
    pub fn push(&mut self, body: &Body) {
        let object = &self.objects[self.next];
        if !continues_resource(self.objects, self.next) {
            open_resource(self.out.item(), object);
        }
        write_instance(self.out.item(), object, body);
        self.next += 1;
        if !continues_resource(self.objects, self.next) {
            self.out.close(']');
            if let Some(rest) = object
                .extras
                .as_ref()
                .and_then(|extras| extras.resource_rest.as_deref())
            {
                self.out.members(rest);
            }
            self.out.close('}');
        }
    }

    pub fn finish(self) -> String {
        self.out.finish().as_str().to_owned()
    }
}

fn continues_resource(objects: &[Object], at: usize) -> bool {
    at > 0
        && objects
            .get(at)
            .is_some_and(|object| object.address.same_resource(&objects[at - 1].address))
}

fn open_resource(out: &mut Writer, object: &Object) {
    let address = &object.address;
    out.open('{');
    if !address.module.is_root() {
        out.key("module").string(address.module.as_str());
    }
    out.key("mode").string(if address.mode == Mode::Data {
        "data"
    } else {
        "managed"
    });
    out.key("type").string(&address.resource_type);
    out.key("name").string(&address.name);
    if object.provider.key == Key::None {
        out.key("provider").string(&object.provider.text);
    }
    out.key("instances").open('[');
}

fn write_instance(out: &mut Writer, object: &Object, body: &Body) {
    let rest = object.instance_rest();
    out.open('{');
    if object.address.key != Key::None {
        out.key("index_key").value(&object.address.key.to_value());
    }
    if object.tainted {
        out.key("status").string("tainted");
    }
    if let Some(key) = &object.deposed {
        out.key("deposed").string(key);
    }
    if object.provider.key != Key::None {
        out.key("provider").string(&object.provider.text);
    }
    out.key("schema_version").literal(body.schema_version);
    match &body.attributes {
        Attributes::Typed(value) => out.key("attributes").value(value),
        Attributes::Flat(flat) => out.key("attributes_flat").string_map(flat.iter()),
        Attributes::None => {}
    }
    out.key("sensitive_attributes").open('[');
    object
        .sensitive_paths()
        .iter()
        .for_each(|path| out.item().value(path));
    body.sensitive
        .iter()
        .for_each(|path| out.item().value(path));
    out.close(']');
    out.members(
        BEFORE_DEPENDENCIES[1..]
            .iter()
            .filter_map(|name| rest.iter().find(|member| member.0 == *name)),
    );
    if !object.meta.is_empty() {
        out.key("private")
            .string(&BASE64_STANDARD.encode(Value::Object(object.meta.clone()).to_string()));
    }
    if !object.dependencies.is_empty() {
        out.key("dependencies")
            .strings(object.dependencies.iter().map(|entry| &**entry));
    }
    out.members(
        rest.iter()
            .filter(|member| !BEFORE_DEPENDENCIES.contains(&&*member.0)),
    );
    out.close('}');
}
