//! Makes items of a `.tf.json` or `.tfvars.json` file.
//!
//! Only a schema tells a nested block from a map there, so those of a resource stay values.

use std::sync::Arc;

use hcl_edit::expr::{Expression, Object, ObjectKey};
use serde_json::value::RawValue;

use super::{Expr, Item, Place, SourceFile};
use crate::json::Value;
use crate::json::read::Members;

/// The offset at which a file stops making sense.
type Result<T> = std::result::Result<T, usize>;

/// What a string means.
#[derive(Clone, Copy)]
enum Strings {
    Templates,
    Text,
}

/// The number of labels of the blocks that Terraform itself defines inside a block of some type.
fn label_count(outer: &str, name: &str) -> Option<usize> {
    match (outer, name) {
        ("", "resource" | "data") => Some(2),
        ("", "module" | "output" | "provider" | "variable") | ("terraform", "backend") => Some(1),
        ("", "locals" | "terraform")
        | ("terraform", "cloud" | "required_providers")
        | ("resource", "lifecycle") => Some(0),
        _ => None,
    }
}

pub(super) fn parse(file: &Arc<SourceFile>) -> Result<Vec<Item>> {
    Reader(file).body(&file.text, "")
}

pub(super) fn parse_variables(file: &Arc<SourceFile>) -> Result<Vec<Item>> {
    Reader(file).body(&file.text, "variable")
}

struct Reader<'f>(&'f Arc<SourceFile>);

impl Reader<'_> {
    /// Where a part of the file's text starts.
    fn offset(&self, part: &str) -> usize {
        let range = self.0.text.substr_range(part);
        range.map_or(0, |range| range.start)
    }

    fn split<'t, T: serde::Deserialize<'t>>(&self, text: &'t str) -> Result<T> {
        serde_json::from_str(text).map_err(|error| {
            let before = text
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1));
            self.offset(text) + before.map(str::len).sum::<usize>()
        })
    }

    fn body(&self, text: &str, outer: &str) -> Result<Vec<Item>> {
        let strings = match outer {
            "variable" | "backend" | "required_providers" => Strings::Text,
            _ => Strings::Templates,
        };
        let mut items = Vec::new();
        for (name, raw) in self.split::<Members<&RawValue>>(text)?.0 {
            if let Some(count) = label_count(outer, &name) {
                self.blocks(raw.get(), &name, Vec::new(), count, &mut items)?;
            } else if name != "//" {
                let value = Value::parse(raw.get()).map_err(|_| self.offset(raw.get()))?;
                let value = Expr::Source(Arc::new(expression(&value, strings)));
                items.push(self.placed(Item::argument(&name, value), raw.get()));
            }
        }
        Ok(items)
    }

    /// Each label is a level of objects, and any level can be a list of them.
    fn blocks(
        &self,
        text: &str,
        name: &str,
        labels: Vec<String>,
        label_count: usize,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let objects = if text.starts_with('[') {
            let list: Vec<&RawValue> = self.split(text)?;
            list.into_iter().map(RawValue::get).collect()
        } else {
            vec![text]
        };
        for object in objects {
            if labels.len() == label_count {
                let mut block = Item::block(name, self.body(object, name)?);
                block.labels = labels.clone();
                items.push(self.placed(block, object));
                continue;
            }
            let members = self.split::<Members<&RawValue>>(object)?.0;
            for (label, raw) in members.into_iter().filter(|(label, _)| label != "//") {
                let labels = [&labels[..], &[label.into_owned()]].concat();
                self.blocks(raw.get(), name, labels, label_count, items)?;
            }
        }
        Ok(())
    }

    fn placed(&self, item: Item, text: &str) -> Item {
        let start = self.offset(text);
        let place = Place {
            file: self.0.clone(),
            span: start..start + text.len(),
            lines: None,
            name_end: start,
            labels_end: start,
            inside: None,
        };
        Item {
            place: Some(place),
            ..item
        }
    }
}

fn expression(value: &Value, strings: Strings) -> Expression {
    // No variable has this name, so what does not parse stays unknown.
    let unknown = || Expression::from(hcl_edit::Ident::new("unknown"));
    match (value, strings) {
        (Value::Null, _) => Expression::null(),
        (Value::Bool(truth), _) => Expression::from(*truth),
        (Value::Number(digits), _) => digits.parse().unwrap_or_else(|_| unknown()),
        (Value::String(text), Strings::Templates) if text.contains('{') => {
            match hcl_edit::parser::parse_template(text) {
                Ok(template) => Expression::StringTemplate(template.into()),
                Err(_) => unknown(),
            }
        }
        (Value::String(text), _) => Expression::from(&**text),
        (Value::List(items), _) => items.iter().map(|item| expression(item, strings)).collect(),
        (Value::Object(fields), _) => {
            let mut object = Object::new();
            for (name, member) in fields {
                object.insert(
                    ObjectKey::from(Expression::from(&**name)),
                    expression(member, strings),
                );
            }
            object.into()
        }
    }
}
