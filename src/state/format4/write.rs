//! Writes format 4, byte for byte as Terraform lays it out.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::BEFORE_DEPENDENCIES;
use crate::json::Value;
use crate::json::write::Writer;
use crate::state::{Attributes, Key, Mode, Object, Output, State};

const INDENT: usize = 2;

/// How many containers are open around a resource, and around an instance.
const RESOURCE_DEPTH: usize = 2;
const INSTANCE_DEPTH: usize = 4;

/// The bytes that a usual object takes, generously.
const OBJECT_SIZE: usize = 3072;

/// The file up to its first resource.
pub(crate) fn head(state: &State) -> String {
    let mut out = Writer::new(INDENT);
    out.open('{').key("version").literal(4);
    out.key("terraform_version")
        .string(&state.terraform_version);
    out.key("serial").literal(state.serial);
    out.key("lineage").string(&state.lineage);
    out.key("outputs").open('{');
    for output in &state.outputs {
        write_output(out.key(&output.name), output);
    }
    out.close('}');
    out.key("resources").open('[');
    out.finish()
}

fn write_output(out: &mut Writer, output: &Output) {
    out.open('{');
    out.key("value").value(&output.value);
    out.key("type").value(&output.ty);
    if output.sensitive {
        out.key("sensitive").literal(true);
    }
    out.members(&output.rest);
    out.close('}');
}

/// The file after its last resource.
pub(crate) fn tail(state: &State) -> String {
    let mut out = Writer::inside(INDENT, RESOURCE_DEPTH);
    if !state.objects.is_empty() {
        out.follow_a_member();
    }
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
        let depth = if continues_resource(objects, start) {
            INSTANCE_DEPTH
        } else {
            RESOURCE_DEPTH
        };
        let mut out = Writer::inside(INDENT, depth);
        if start > 0 {
            out.follow_a_member();
        }
        // The room is freed at the end, and so serves the thread's next run too.
        out.reserve(objects.len().min(crate::parallel::RUN) * OBJECT_SIZE);
        Self {
            objects,
            next: start,
            out,
        }
    }

    /// Writes the next object.
    pub fn push(&mut self, body: &Body, dependencies: &[&str]) {
        let object = &self.objects[self.next];
        if !continues_resource(self.objects, self.next) {
            open_resource(self.out.item(), object);
        }
        write_instance(self.out.item(), object, body, dependencies);
        self.next += 1;
        if !continues_resource(self.objects, self.next) {
            close_resource(&mut self.out, object);
        }
    }

    /// The text, which has much room to spare.
    pub fn finish(self) -> String {
        self.out.finish()
    }
}

/// Whether the object at this position is of the same resource as the one before it.
fn continues_resource(objects: &[Object], position: usize) -> bool {
    if position == 0 || position >= objects.len() {
        return false;
    }
    objects[position]
        .address
        .same_resource(&objects[position - 1].address)
}

fn close_resource(out: &mut Writer, object: &Object) {
    out.close(']');
    if let Some(extras) = &object.extras
        && let Some(rest) = &extras.resource_rest
    {
        out.members(rest.iter());
    }
    out.close('}');
}

fn open_resource(out: &mut Writer, object: &Object) {
    let address = &object.address;
    out.open('{');
    if !address.module.is_root() {
        out.key("module").string(address.module.as_str());
    }
    let mode = match address.mode {
        Mode::Data => "data",
        Mode::Managed => "managed",
    };
    out.key("mode").string(mode);
    out.key("type").string(&address.resource_type);
    out.key("name").string(&address.name);
    if object.provider.key == Key::None {
        out.key("provider").string(&object.provider.text);
    }
    out.key("instances").open('[');
}

fn write_instance(out: &mut Writer, object: &Object, body: &Body, dependencies: &[&str]) {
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
    for path in object.sensitive_paths() {
        out.item().value(path);
    }
    for path in &body.sensitive {
        out.item().value(path);
    }
    out.close(']');
    let [_sensitive_attributes, others @ ..] = BEFORE_DEPENDENCIES;
    for wanted in others {
        out.members(rest.iter().find(|(name, _)| name == wanted));
    }
    if !object.meta.is_empty() {
        let meta = Value::Object(object.meta.clone()).to_string();
        out.key("private").string(&BASE64_STANDARD.encode(meta));
    }
    if !dependencies.is_empty() {
        out.key("dependencies")
            .strings(dependencies.iter().copied());
    }
    for (name, value) in rest {
        if !BEFORE_DEPENDENCIES.contains(&&**name) {
            out.key(name).value(value);
        }
    }
    out.close('}');
}
