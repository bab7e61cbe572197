//! Writes format 3, as Terraform 0.11 does.

use std::collections::BTreeMap;

use super::{Address, Attributes, Key, Mode, ModulePath, Object, Output, State};
use crate::json::Value;
use crate::json::write::Writer;

#[derive(Default)]
struct Module<'s, 'a> {
    outputs: Vec<&'s Output<'a>>,
    depends_on: Vec<&'s str>,
    resources: BTreeMap<String, &'s [Object<'a>]>,
}

/// The state's objects and outputs, by their module. The root is always there.
fn modules<'s, 'a>(state: &'s State<'a>) -> BTreeMap<ModulePath, Module<'s, 'a>> {
    let mut modules = BTreeMap::<ModulePath, Module>::new();
    let root = modules.entry(ModulePath::default()).or_default();
    root.outputs.extend(&state.outputs);
    for stored in &state.modules {
        let module = modules.entry(stored.path.clone()).or_default();
        module.outputs.extend(&stored.outputs);
        module
            .depends_on
            .extend(stored.depends_on.iter().map(|entry| &**entry));
    }
    let have_one_address = |first: &Object, next: &Object| first.address == next.address;
    for objects in state.objects.chunk_by(have_one_address) {
        let address = &objects[0].address;
        let module = modules.entry(address.module.clone()).or_default();
        module.resources.insert(entry_key(address), objects);
    }
    modules
}

/// `[data.]TYPE.NAME[.INDEX]`.
fn entry_key(address: &Address) -> String {
    let mut key = format!("{}.{}", address.resource_type, address.name);
    if address.mode == Mode::Data {
        key.insert_str(0, "data.");
    }
    if let Key::Index(index) = address.key {
        key.push_str(&format!(".{index}"));
    }
    key
}

/// The whole file. The objects must be flat and in order.
pub(crate) fn write(state: &State) -> String {
    let mut out = Writer::new(4);
    out.open('{').key("version").literal(3);
    if !state.terraform_version.is_empty() {
        out.key("terraform_version")
            .string(&state.terraform_version);
    }
    out.key("serial").literal(state.serial);
    out.key("lineage").string(&state.lineage);
    out.members(&state.rest);
    out.key("modules").open('[');
    for (path, module) in modules(state) {
        write_module(out.item(), &path, &module);
    }
    out.close(']').close('}');
    out.finish()
}

fn write_module(out: &mut Writer, path: &ModulePath, module: &Module) {
    let calls = path.steps().iter().map(|step| &*step.name);
    out.open('{');
    out.key("path")
        .strings(std::iter::once("root").chain(calls));
    out.key("outputs").open('{');
    for output in &module.outputs {
        write_output(out.key(&output.name), output);
    }
    out.close('}');
    out.key("resources").open('{');
    for (key, objects) in &module.resources {
        write_entry(out.key(key), objects);
    }
    out.close('}');
    out.key("depends_on")
        .strings(module.depends_on.iter().copied());
    out.close('}');
}

fn write_output(out: &mut Writer, output: &Output) {
    let type_name = match output.value {
        Value::List(_) => "list",
        Value::Object(_) => "map",
        _ => "string",
    };
    out.open('{');
    out.key("sensitive").literal(output.sensitive);
    out.key("type").string(type_name);
    out.key("value").value(&output.value);
    out.close('}');
}

/// `objects` are the current and deposed objects of one instance.
fn write_entry(out: &mut Writer, objects: &[Object]) {
    let first = &objects[0];
    out.open('{');
    out.key("type").string(&first.address.resource_type);
    out.key("depends_on")
        .strings(first.depends_on.iter().map(|entry| &**entry));
    match first.deposed {
        None => write_instance(out.key("primary"), first),
        Some(_) => out.key("primary").value(&Value::Null),
    }
    out.key("deposed").open('[');
    for object in objects {
        if object.deposed.is_some() {
            write_instance(out.item(), object);
        }
    }
    out.close(']');
    out.key("provider").string(&first.provider.text);
    out.close('}');
}

fn write_instance(out: &mut Writer, object: &Object) {
    let other_id = object
        .extras
        .as_ref()
        .and_then(|extras| extras.other_id.as_deref());
    out.open('{')
        .key("id")
        .string(other_id.unwrap_or(object.id()));
    if let Attributes::Flat(flat) = &object.attributes {
        out.key("attributes").string_map(flat.iter());
    }
    let mut meta = Value::Object(object.meta.clone());
    if object.schema_version > 0 {
        meta.insert(
            "schema_version",
            Value::string(object.schema_version.to_string()),
        );
    }
    out.key("meta").value(&meta);
    out.key("tainted").literal(object.tainted);
    out.close('}');
}
