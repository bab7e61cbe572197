//! The bundled form of what `terraform providers schema -json` prints.

use anyhow::{Context, Result, anyhow, bail};
use statemig::Value;
use statemig::schema::{Field, Schema, Type};

pub fn table(release: &str, json: &str) -> Result<String> {
    let document = Value::parse(json).map_err(|cause| anyhow!(cause))?;
    let [(_, provider)] = document.get("provider_schemas").fields() else {
        bail!("expected the schemas of one provider")
    };
    let mut table = crate::heading(release);
    for (word, group) in [
        ("data", "data_source_schemas"),
        ("resource", "resource_schemas"),
    ] {
        for (name, schema) in provider.get(group).fields() {
            let version = schema.get("version").scalar().unwrap_or("0").parse()?;
            let body = object(schema.get("block"))
                .with_context(|| format!("{name} has a type that cannot be bundled"))?;
            table += &format!("{word} {name} {}", Schema { version, body });
        }
    }
    Ok(table)
}

fn object(block: &Value) -> Option<Type> {
    let nested =
        |nesting: &Value, body| Type::named(nesting.get("nesting_mode").as_str()?, object(body));
    let mut fields = Vec::new();
    for (name, attribute) in block.get("attributes").fields() {
        let inner = attribute.get("nested_type");
        let ty = if inner.is_null() {
            Type::from_expression(attribute.get("type"))
        } else {
            nested(inner, inner)
        };
        fields.push(Field {
            sensitive: *attribute.get("sensitive") == Value::Bool(true),
            ..Field::new(name.to_string(), ty?)
        });
    }
    for (name, inner) in block.get("block_types").fields() {
        fields.push(Field {
            block: true,
            ..Field::new(name.to_string(), nested(inner, inner.get("block"))?)
        });
    }
    Some(Type::object(fields))
}
