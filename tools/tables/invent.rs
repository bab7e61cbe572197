//! Made-up configurations, and paths into them. Every list of blocks here has at most one element.

use crate::json::Value;
use crate::path::AttributePath;
use crate::plugin::msgpack::UNKNOWN;
use crate::schema::{Field, Role, Type};

/// Every invented string and setting holds this, so that a value made from one is not taken for a default.
pub const MARK: &str = "zq";
pub const NUMBER: &str = "7";

/// What a required argument is set to. Providers check values as they plan, each in its own way.
#[derive(Clone, Copy, PartialEq)]
pub enum Filler {
    Words,
    /// Passes checks that want JSON.
    Json,
    /// Passes checks that want an ARN.
    Arn,
    /// Passes most checks, as they wait for the value.
    Unknown,
}

/// The optional blocks that a configuration has.
#[derive(Clone, Copy)]
pub enum Blocks<'b> {
    /// The one with these names, and those around it.
    Along(&'b [&'b str]),
    All,
}

pub fn value(ty: &Type, filler: Filler) -> Value<'static> {
    match (ty, filler) {
        (Type::Object(_), _) => configuration(ty, Blocks::Along(&[]), filler),
        (Type::List(element) | Type::Set(element), _) => Value::List(vec![value(element, filler)]),
        (Type::Map(element), _) => Value::object([(MARK, value(element, filler))]),
        (Type::Dynamic, _) => Value::Null,
        (_, Filler::Unknown) => UNKNOWN,
        (Type::Number, _) => Value::Number(NUMBER.into()),
        (Type::Bool, _) => Value::Bool(true),
        (_, Filler::Words) => Value::string(format!("{MARK}1")),
        (_, Filler::Json) => Value::string(format!("{{\"{MARK}\":1}}")),
        (_, Filler::Arn) => Value::string(format!("arn:aws:iam::123456789012:role/{MARK}")),
    }
}

/// What the old SDK stores for a string, number or boolean that is not set.
pub fn zero(ty: &Type) -> Value<'static> {
    match ty {
        Type::Number => Value::Number("0".into()),
        Type::Bool => Value::Bool(false),
        _ => Value::string(""),
    }
}

/// A value of a type that is not this one.
pub fn other_than(default: &Value, ty: &Type) -> Value<'static> {
    match default {
        Value::Bool(truth) => Value::Bool(!truth),
        Value::Number(digits) if digits == NUMBER => Value::Number("8".into()),
        _ => {
            let mut sample = value(ty, Filler::Words);
            // The old SDK takes a block with nothing in it for no block.
            let settable = ty
                .fields()
                .iter()
                .find(|field| !field.block && field.role != Role::Computed);
            if let (true, Value::List(blocks), Some(field)) =
                (sample.is_blank(), &mut sample, settable)
            {
                blocks[0].insert(field.name.clone(), value(&field.ty, Filler::Words));
            }
            sample
        }
    }
}

/// The required arguments and blocks, and some optional blocks.
pub fn configuration(body: &Type, blocks: Blocks, filler: Filler) -> Value<'static> {
    let member = |field: &Field| {
        let inner = match blocks {
            Blocks::All if field.block => Some(Blocks::All),
            Blocks::Along([name, rest @ ..]) if field.name == *name => Some(Blocks::Along(rest)),
            _ => None,
        };
        match (inner, &field.ty) {
            (Some(inner), Type::Object(_)) => configuration(&field.ty, inner, filler),
            (Some(inner), _) => Value::List(vec![configuration(&field.ty, inner, filler)]),
            (None, _) if field.role == Role::Required => value(&field.ty, filler),
            (None, _) => field.absent(),
        }
    };
    Value::object(
        body.fields()
            .iter()
            .map(|field| (field.name.to_string(), member(field))),
    )
}

/// The value at a path, through the first element of each list on the way.
pub fn at<'v>(value: &'v Value<'static>, path: &AttributePath) -> &'v Value<'static> {
    path.names().fold(value, |block, name| {
        block.items().first().unwrap_or(block).get(name)
    })
}

/// Sets the value at a path, if the blocks on the way are there.
pub fn put(object: &mut Value<'static>, path: &AttributePath, new: Value<'static>) {
    let mut block = Some(object);
    for name in path.parent().names() {
        block = match block.and_then(|block| block.get_mut(name)) {
            Some(Value::List(items)) => items.first_mut(),
            single => single,
        };
    }
    if let Some(block) = block {
        block.insert(path.last().to_owned(), new);
    }
}

pub fn has_unknown(value: &Value) -> bool {
    let mut found = false;
    value.each_scalar(&mut |text| found |= Some(text) == UNKNOWN.as_str());
    found
}
