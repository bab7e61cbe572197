//! Values as plugins send and take them: MessagePack that only a type makes sense of.

use rmpv::Value as Packed;

use super::messages::DynamicValue;
use crate::json::Value;
use crate::schema::{Type, plain_number};

/// Stands in a [`Value`] for what a plan does not know yet.
pub const UNKNOWN: Value<'static> =
    Value::String(std::borrow::Cow::Borrowed(crate::flatmap::UNKNOWN));

pub(crate) fn decode(sent: &DynamicValue, ty: &Type) -> Option<Value<'static>> {
    match (&sent.msgpack[..], &*sent.json) {
        ([], "") => Some(Value::Null),
        ([], json) => Value::parse(json).ok().map(|value| value.owned()),
        (mut packed, _) => unpack(&rmpv::decode::read_value(&mut packed).ok()?, ty),
    }
}

fn unpack(packed: &Packed, ty: &Type) -> Option<Value<'static>> {
    let number =
        |text: &str| plain_number(text).map(|number| Value::Number(number.into_owned().into()));
    match (packed, ty) {
        (Packed::Nil, _) => Some(Value::Null),
        (Packed::Ext(..), _) => Some(UNKNOWN),
        (Packed::Array(pair), Type::Dynamic) => {
            let expression = Value::parse(str::from_utf8(pair.first()?.as_slice()?).ok()?).ok()?;
            let value = unpack(
                pair.get(1)?,
                &Type::from_expression(&expression).unwrap_or(Type::String),
            )?;
            Some(Value::object([
                ("type", expression.owned()),
                ("value", value),
            ]))
        }
        (Packed::Boolean(truth), _) => Some(Value::Bool(*truth)),
        // A number that fits neither an integer nor a float comes as a string.
        (Packed::String(text), Type::Number) => number(text.as_str()?),
        (Packed::String(text), _) => Some(Value::string(text.as_str()?.to_owned())),
        (Packed::Integer(_) | Packed::F32(_) | Packed::F64(_), _) => number(&packed.to_string()),
        (Packed::Array(items), _) => items
            .iter()
            .map(|item| unpack(item, ty.element().unwrap_or(ty)))
            .collect::<Option<_>>()
            .map(Value::List),
        (Packed::Map(members), _) => {
            let member = |(name, value): &(Packed, Packed)| {
                let name = name.as_str()?;
                let inner = ty
                    .element()
                    .or_else(|| ty.field(name).map(|field| &field.ty))
                    .unwrap_or(ty);
                Some((name.to_owned(), unpack(value, inner)?))
            };
            members
                .iter()
                .map(member)
                .collect::<Option<Vec<_>>>()
                .map(Value::object)
        }
        (Packed::Binary(_), _) => None,
    }
}
