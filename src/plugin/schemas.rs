//! The schemas that a provider sends, each decoded when it is first needed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use prost::Message;
use prost::bytes::Bytes;

use super::client::bad_response;
use super::messages;
use crate::json::Value;
use crate::limits::MAX_DEPTH;
use crate::provider::PluginError;
use crate::schema::{Field, Role, Schema, Type};
use crate::state::Mode;

/// The schemas of one release.
pub struct Schemas {
    encoded: messages::SchemasResponse,
    protocol: u8,
    decoded: Mutex<BTreeMap<(Mode, String), Arc<Schema>>>,
}

impl Schemas {
    pub(super) fn new(encoded: messages::SchemasResponse, protocol: u8) -> Self {
        Self {
            encoded,
            protocol,
            decoded: Mutex::default(),
        }
    }

    fn of_mode(&self, mode: Mode) -> &BTreeMap<String, Bytes> {
        match mode {
            Mode::Data => &self.encoded.data_sources,
            Mode::Managed => &self.encoded.resources,
        }
    }

    /// The names of the resource types or data sources, in order.
    #[cfg(feature = "tables")]
    pub fn names(&self, mode: Mode) -> impl Iterator<Item = &str> {
        self.of_mode(mode).keys().map(String::as_str)
    }

    /// The schema of one type.
    pub fn get(&self, mode: Mode, resource_type: &str) -> Result<Option<Arc<Schema>>, PluginError> {
        let Some(encoded) = self.of_mode(mode).get(resource_type) else {
            return Ok(None);
        };
        let key = (mode, resource_type.to_owned());
        let mut decoded = self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(schema) = decoded.get(&key) {
            return Ok(Some(schema.clone()));
        }
        let schema = Arc::new(self.decode(encoded)?);
        decoded.insert(key, schema.clone());
        Ok(Some(schema))
    }

    /// The schema of the provider's own settings.
    #[cfg(feature = "tables")]
    pub fn settings(&self) -> Result<Schema, PluginError> {
        self.decode(&self.encoded.provider)
    }

    fn decode(&self, encoded: &Bytes) -> Result<Schema, PluginError> {
        let schema = messages::Schema::decode(encoded.clone()).map_err(|_| bad_response())?;
        Ok(Schema {
            version: schema.version,
            body: self.block(&schema.block).ok_or_else(bad_response)?,
        })
    }

    fn block(&self, block: &messages::Block) -> Option<Type> {
        let mut fields = self.attributes(&block.attributes, 0)?;
        for nested in &block.blocks {
            let ty = nest(nested.nesting, self.block(&nested.block)?)?;
            let mut field = Field::new(nested.name.clone(), ty);
            field.block = true;
            if nested.min_items > 0 {
                field.role = Role::Required;
            }
            fields.push(field);
        }
        Some(Type::object(fields))
    }

    fn attributes(&self, encoded: &[Bytes], depth: usize) -> Option<Vec<Field>> {
        let attribute = |encoded| self.attribute(encoded, depth);
        encoded.iter().map(attribute).collect()
    }

    fn attribute(&self, encoded: &Bytes, depth: usize) -> Option<Field> {
        if depth >= MAX_DEPTH {
            return None;
        }
        let attribute = messages::Attribute::decode(encoded.clone()).ok()?;
        let has_nested_attributes = self.protocol == 6 && attribute.ty.is_empty();
        let ty = if has_nested_attributes {
            let object = messages::Nesting::decode(encoded.clone()).ok()?.object?;
            let fields = self.attributes(&object.attributes, depth + 1)?;
            nest(object.nesting, Type::object(fields))?
        } else {
            Type::from_expression(&Value::parse(&attribute.ty).ok()?)?
        };
        Some(Field {
            sensitive: attribute.sensitive,
            role: role_of(&attribute),
            ..Field::new(attribute.name, ty)
        })
    }
}

fn role_of(attribute: &messages::Attribute) -> Role {
    if attribute.required {
        Role::Required
    } else if !attribute.computed {
        Role::Optional
    } else if attribute.optional {
        Role::Either
    } else {
        Role::Computed
    }
}

/// The type of a block or nested attribute, by the protocol's number for its nesting mode.
fn nest(mode: i32, object: Type) -> Option<Type> {
    let name = match mode {
        1 => "single",
        2 => "list",
        3 => "set",
        4 => "map",
        5 => "group",
        _ => return None,
    };
    Type::named(name, Some(object))
}
