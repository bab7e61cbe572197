//! Writes format 3, as Terraform 0.11 does.

use std::collections::BTreeMap;

use super::{Attributes, Key, Mode, ModulePath, Object, Output, State};
use crate::json::Value;
use crate::json::write::Writer;

#[derive(Default)]
struct Module<'s, 'a> {
    outputs: Vec<&'s Output<'a>>,
    depends_on: Vec<&'s str>,
    resources: BTreeMap<String, &'s [Object<'a>]>,
}

/// The whole file. The objects must be flat and in order.
pub(crate) fn write(state: &State) -> String {
    let root = ModulePath::default();
    let mut modules = BTreeMap::<&ModulePath, Module>::new();
    modules
        .entry(&root)
        .or_default()
        .outputs
        .extend(&state.outputs);
    for stored in &state.modules {
        let module = modules.entry(&stored.path).or_default();
        module.outputs.extend(&stored.outputs);
        module
            .depends_on
            .extend(stored.depends_on.iter().map(|entry| &**entry));
    }
    for objects in state.objects.chunk_by(|a, b| a.address == b.address) {
        let address = &objects[0].address;
        let mode = if address.mode == Mode::Data {
            "data."
        } else {
            ""
        };
        let index = if let Key::Index(index) = address.key {
            format!(".{index}")
        } else {
            String::new()
        };
        let key = format!("{mode}{}.{}{index}", address.resource_type, address.name);
        modules
            .entry(&address.module)
            .or_default()
            .resources
            .insert(key, objects);
    }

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
    for (path, module) in modules {
        write_module(out.item(), path, &module);
    }
    out.close(']').close('}');
    out.finish()
}

fn write_module(out: &mut Writer, path: &ModulePath, module: &Module) {
    out.open('{')
        .key("path")
        .strings(std::iter::once("root").chain(path.steps().iter().map(|step| &*step.name)));
    out.key("outputs").open('{');
    for output in &module.outputs {
        out.key(&output.name)
            .open('{')
            .key("sensitive")
            .literal(output.sensitive);
        out.key("type").string(match output.value {
            Value::List(_) => "list",
            Value::Object(_) => "map",
            _ => "string",
        });
        out.key("value").value(&output.value);
        out.close('}');
    }
    out.close('}').key("resources").open('{');
    for (key, objects) in &module.resources {
        let first = &objects[0];
        out.key(key)
            .open('{')
            .key("type")
            .string(&first.address.resource_type);
        out.key("depends_on")
            .strings(first.depends_on.iter().map(|entry| &**entry));
        match first.deposed {
            None => write_instance(out.key("primary"), first),
            Some(_) => out.key("primary").value(&Value::Null),
        }
        out.key("deposed").open('[');
        objects
            .iter()
            .filter(|object| object.deposed.is_some())
            .for_each(|object| write_instance(out.item(), object));
        out.close(']').key("provider").string(&first.provider.text);
        out.close('}');
    }
    out.close('}')
        .key("depends_on")
        .strings(module.depends_on.iter().copied());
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
