//! Made-up configurations, and paths into them. Every list of blocks here has at most one element.

use statemig::Value;
use statemig::plugin::UNKNOWN;
use statemig::schema::{Role, Type};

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

pub fn value(ty: &Type, filler: Filler) -> Value<'static> {
    match (ty, filler) {
        (Type::Object(_), _) => configuration(ty, "", filler),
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

/// As `through`, it stands for every block.
pub const ALL_BLOCKS: &str = "*";

/// The required arguments and blocks, and each block along the path `through`.
pub fn configuration(body: &Type, through: &str, filler: Filler) -> Value<'static> {
    let (wanted, rest) = through
        .split_once('.')
        .unwrap_or((through, if through == ALL_BLOCKS { through } else { "" }));
    Value::object(body.fields().iter().map(|field| {
        let is_wanted = field.name == wanted || wanted == ALL_BLOCKS && field.block;
        let value = match &field.ty {
            Type::Object(_) if is_wanted => configuration(&field.ty, rest, filler),
            _ if is_wanted => Value::List(vec![configuration(&field.ty, rest, filler)]),
            _ if field.role == Role::Required => value(&field.ty, filler),
            _ => field.absent(),
        };
        (field.name.to_string(), value)
    }))
}

/// The block that holds the attribute at a path, and the attribute's name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// The value at a path, through the first element of each list on the way.
pub fn at<'v>(value: &'v Value<'static>, path: &str) -> &'v Value<'static> {
    path.split('.').fold(value, |block, name| {
        block.items().first().unwrap_or(block).get(name)
    })
}

/// Sets the value at a path, if the blocks on the way are there.
pub fn put(block: &mut Value<'static>, path: &str, new: Value<'static>) {
    match (block, path.split_once('.')) {
        (Value::List(items), _) => items
            .first_mut()
            .into_iter()
            .for_each(|item| put(item, path, new.clone())),
        (block, Some((name, rest))) => block
            .get_mut(name)
            .into_iter()
            .for_each(|inner| put(inner, rest, new.clone())),
        (block, None) => drop(block.insert(path.to_owned(), new)),
    }
}

pub fn is_zero(value: &Value) -> bool {
    value.is_blank() || matches!(value.scalar(), Some("0" | "false")) && value.as_str().is_none()
}

pub fn has_unknown(value: &Value) -> bool {
    let mut found = false;
    value.each_scalar("", &mut |_, text| found |= Some(text) == UNKNOWN.as_str());
    found
}
