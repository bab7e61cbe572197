//! The DynamoDB table that holds a lock item and a digest item for each state.

use std::sync::Arc;

use aws_sdk_dynamodb::error::ProvideErrorMetadata;
use aws_sdk_dynamodb::operation::put_item::builders::PutItemFluentBuilder;
use aws_sdk_dynamodb::types::AttributeValue;

use super::bucket::Written;
use super::connection::{Connection, request_failed};
use crate::backend::Result;

/// The table's hash key.
const LOCK_ID: &str = "LockID";

#[derive(Clone)]
pub(super) struct LockTable {
    connection: Arc<Connection>,
    name: String,
}

fn string(text: &str) -> AttributeValue {
    AttributeValue::S(text.to_owned())
}

impl LockTable {
    pub fn new(connection: Arc<Connection>, name: &str) -> Self {
        Self {
            connection,
            name: name.to_owned(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// One string attribute of an item.
    pub fn get(&self, item: &str, attribute: &str) -> Result<Option<String>> {
        let request = self.connection.dynamodb.get_item();
        let request = request
            .table_name(&self.name)
            .key(LOCK_ID, string(item))
            .consistent_read(true);
        let answer = self
            .connection
            .wait(request.send())
            .map_err(|error| request_failed("read the lock table", &error))?;
        match answer.item.unwrap_or_default().remove(attribute) {
            Some(AttributeValue::S(value)) => Ok(Some(value)),
            _ => Ok(None),
        }
    }

    /// Writes an item with one attribute, in place of any that is there.
    pub fn put(&self, item: &str, attribute: &str, value: &str) -> Result<()> {
        let request = self.put_request(item, attribute, value);
        match self.connection.wait(request.send()) {
            Ok(_) => Ok(()),
            Err(error) => Err(request_failed("write to the lock table", &error)),
        }
    }

    /// Writes an item with one attribute, on condition that there is none.
    pub fn create(&self, item: &str, attribute: &str, value: &str) -> Result<Written> {
        let request = self
            .put_request(item, attribute, value)
            .condition_expression(format!("attribute_not_exists({LOCK_ID})"));
        match self.connection.wait(request.send()) {
            Ok(_) => Ok(Written::Yes),
            Err(error) if error.code() == Some("ConditionalCheckFailedException") => {
                Ok(Written::ConditionFailed)
            }
            Err(error) => Err(request_failed("write to the lock table", &error)),
        }
    }

    pub fn delete(&self, item: &str) -> Result<()> {
        let request = self.connection.dynamodb.delete_item();
        let request = request.table_name(&self.name).key(LOCK_ID, string(item));
        match self.connection.wait(request.send()) {
            Ok(_) => Ok(()),
            Err(error) => Err(request_failed("delete the item", &error)),
        }
    }

    fn put_request(&self, item: &str, attribute: &str, value: &str) -> PutItemFluentBuilder {
        let request = self.connection.dynamodb.put_item();
        request
            .table_name(&self.name)
            .item(LOCK_ID, string(item))
            .item(attribute, string(value))
    }
}
