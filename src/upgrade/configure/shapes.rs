//! Gives the value of a moved argument the shape that its new place has.

use std::sync::Arc;

use hcl_edit::expr::{Expression, ObjectKey};

use crate::config::expressions::{bare, has_comments};
use crate::config::literal::literal;
use crate::config::{Content, Expr, Item, constant};
use crate::json::Value;
use crate::provider::arguments::Argument;
use crate::provider::reviewed::Conversion;
use crate::schema::Type;
use crate::state::is_identifier;

/// Why there is no one way to write it. It follows "because".
pub(super) type Uncertain = &'static str;

const NO_CONVERSION: Uncertain = "there is no sure way to convert its expression";

/// What stands for some items under their new name. That is nothing, if they say what the default does.
pub(super) fn converted(
    items: Vec<Item>,
    conversion: &Conversion,
    old: Option<&Argument>,
    new: &Argument,
) -> Result<Vec<Item>, Uncertain> {
    if items.iter().any(Item::is_dynamic) {
        return Err("it is a dynamic block");
    }
    if items.iter().all(Item::is_block) {
        return match conversion {
            _ if !is_made_of_blocks(new) => Err(NO_CONVERSION),
            Conversion::OnlyOne if items.len() > 1 => {
                Err("the new place has room for only one of them")
            }
            _ => Ok(items),
        };
    }
    let [item] = &items[..] else {
        return Err(NO_CONVERSION);
    };
    let expression = item.value().and_then(Expr::source).ok_or(NO_CONVERSION)?;
    let value = match conversion {
        Conversion::Pairs { key, value } => return Ok(pairs(&item.name, expression, key, value)),
        Conversion::Mapped(map) => mapped(expression, conversion, map)?,
        _ if new.is_block => return as_block(&item.name, expression),
        _ => reshaped(expression, old.map(|old| &old.ty), &new.ty)?,
    };
    let with_value = |value| Item {
        content: Content::Value(value),
        ..item.clone()
    };
    Ok(value.map(with_value).into_iter().collect())
}

fn is_made_of_blocks(argument: &Argument) -> bool {
    argument.is_block || matches!(argument.ty.element(), Some(Type::Object(_)))
}

/// One value becomes a list of one, and the other way round. There is none for an empty value.
pub(super) fn reshaped(
    expression: &Arc<Expression>,
    old: Option<&Type>,
    new: &Type,
) -> Result<Option<Expr>, Uncertain> {
    let known = constant(expression);
    let is_list = match (bare(expression), &known) {
        (Expression::Array(_), _) => true,
        (_, Some(value)) => matches!(value, Value::List(_)),
        (_, None) => old.unwrap_or(new).is_sequence(),
    };
    if is_list == new.is_sequence() {
        return Ok(Some(Expr::Source(expression.clone())));
    }
    if known.is_some_and(|value| value.is_blank()) {
        return Ok(None);
    }
    Ok(Some(match bare(expression) {
        Expression::HeredocTemplate(_) => return Err(NO_CONVERSION),
        _ if !is_list => Expr::wrapped("[", expression, "]"),
        Expression::Array(elements) if elements.len() != 1 => {
            return Err("the new argument takes only one value");
        }
        // A list that has comments stays whole, so that they do.
        Expression::Array(elements) if !has_comments(expression) => {
            let only = elements.get(0).ok_or(NO_CONVERSION)?;
            Expr::Source(Arc::new(bare(only).clone()))
        }
        _ => Expr::wrapped("one(", expression, ")"),
    }))
}

fn mapped(
    expression: &Arc<Expression>,
    conversion: &Conversion,
    map: &Value,
) -> Result<Option<Expr>, Uncertain> {
    if let Some(old) = constant(expression) {
        let new = conversion
            .apply(&old)
            .ok_or("its value has no counterpart")?;
        return Ok((!new.is_null()).then_some(Expr::Literal(new)));
    }
    if !map.has("true") || !map.has("false") {
        return Err(NO_CONVERSION);
    }
    let is_one_term = !matches!(
        **expression,
        Expression::Conditional(_) | Expression::BinaryOp(_)
    );
    let (open, close) = if is_one_term { ("", "") } else { ("(", ")") };
    Ok(Some(match (map.get("true"), map.get("false")) {
        (Value::Bool(false), Value::Bool(true)) => {
            Expr::wrapped(&format!("!{open}"), expression, close)
        }
        (yes, no) => Expr::wrapped(
            open,
            expression,
            &format!("{close} ? {} : {}", literal(yes), literal(no)),
        ),
    }))
}

/// The block that has the entries of a map as its arguments, if they are written out. An empty map needs none.
fn as_block(name: &str, map: &Expression) -> Result<Vec<Item>, Uncertain> {
    let entries = bare(map).as_object().ok_or(NO_CONVERSION)?;
    if has_comments(map) {
        return Err("the comments in its map would be lost");
    }
    let mut arguments = Vec::new();
    for (key, value) in entries {
        let key = match key {
            ObjectKey::Ident(word) => word.as_str(),
            ObjectKey::Expression(key) => key.as_str().ok_or(NO_CONVERSION)?,
        };
        if !is_identifier(key) {
            return Err(NO_CONVERSION);
        }
        let value = Expr::Source(Arc::new(value.expr().clone()));
        arguments.push(Item::argument(key, value));
    }
    if arguments.is_empty() {
        return Ok(Vec::new());
    }
    Ok(vec![Item::block(name, arguments)])
}

/// A block for each entry of a map. If the entries are not written out, or have comments between
/// them, it is a `dynamic` block that goes over the map as it stands.
fn pairs(name: &str, map: &Arc<Expression>, key_name: &str, value_name: &str) -> Vec<Item> {
    let pair = |block_type, key, value| {
        Item::block(
            block_type,
            vec![
                Item::argument(key_name, key),
                Item::argument(value_name, value),
            ],
        )
    };
    let source = |expression: &Expression| Expr::Source(Arc::new(expression.clone()));
    if let Some(entries) = bare(map).as_object()
        && !has_comments(map)
    {
        let block = |(key, value): (&ObjectKey, &hcl_edit::expr::ObjectValue)| {
            let key = match key {
                ObjectKey::Ident(word) => Expr::Literal(Value::string(word.as_str().to_owned())),
                ObjectKey::Expression(expression) => source(expression),
            };
            pair(name, key, source(value.expr()))
        };
        return entries.iter().map(block).collect();
    }
    let content = pair(
        "content",
        Expr::Text(format!("{name}.key")),
        Expr::Text(format!("{name}.value")),
    );
    let mut dynamic = Item::block(
        "dynamic",
        vec![
            Item::argument("for_each", Expr::Source(map.clone())),
            content,
        ],
    );
    dynamic.labels.push(name.to_owned());
    vec![dynamic]
}
