//! `sensitive_attributes`. Where they differ from what the schema gives, Terraform plans an update.

use crate::json::Value;
use crate::schema::Type;
use crate::schema::typing::dynamic;
use crate::state::Object;

/// The marks for these dotted paths, less those that the object already has.
pub(super) fn missing<'p>(
    value: &Value,
    paths: impl Iterator<Item = &'p str>,
    body: Option<&Type>,
    object: &Object,
) -> Vec<Value<'p>> {
    let mut found = Vec::new();
    paths.for_each(|path| collect(value, path, body, Vec::new(), &mut found));
    if !found.is_empty() {
        let mut seen: foldhash::HashSet<_> =
            object.sensitive_paths().iter().map(Value::owned).collect();
        found.retain(|path| seen.insert(path.owned()));
    }
    found
}

fn step<'p>(ty: &'static str, value: Value<'p>) -> Value<'p> {
    Value::object([("type", Value::string(ty)), ("value", value)])
}

fn collect<'p>(
    block: &Value,
    path: &'p str,
    body: Option<&Type>,
    mut steps: Vec<Value<'p>>,
    found: &mut Vec<Value<'p>>,
) {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let ty = body
        .and_then(|body| body.field(name))
        .map(|field| &field.ty);
    steps.push(step("get_attr", Value::string(name)));
    match block.get(name) {
        _ if rest.is_empty() => found.push(Value::List(steps)),
        // A mark cannot point into a set, so it covers the set.
        Value::List(items) if matches!(ty, Some(Type::Set(_))) => {
            found.extend((!items.is_empty()).then_some(Value::List(steps)))
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                let index = step("index", dynamic(Value::Number(index.to_string().into())));
                collect(item, rest, ty, [&steps[..], &[index]].concat(), found);
            }
        }
        single @ Value::Object(_) => collect(single, rest, ty, steps, found),
        _ => {}
    }
}
