//! The DynamoDB table that holds a lock item and a digest item for each state.

use std::sync::Arc;

use aws_sdk_dynamodb::operation::put_item::builders::PutItemFluentBuilder;
use aws_sdk_dynamodb::types::AttributeValue;

use super::connection::Connection;
use super::failure::answer;
use crate::backend::Result;
use crate::backend::remote::{Written, retry};

/// The table's hash key.
const LOCK_ID: &str = "LockID";

const CONDITION_FAILED: &[&str] = &["ConditionalCheckFailedException"];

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

    /// One string attribute of an item, if there is the item. It is empty if the item lacks it.
    pub fn get(&self, item: &str, attribute: &str) -> Result<Option<String>> {
        let request = self.connection.dynamodb.get_item();
        let request = request
            .table_name(&self.name)
            .key(LOCK_ID, string(item))
            .consistent_read(true);
        let send = async || answer(request.clone().send(), 0, &[]).await;
        let found = retry(&format!("read the lock table {}", self.name), send)?;
        let attributes = found.and_then(|found| found.item).unwrap_or_default();
        match attributes.get(attribute) {
            Some(AttributeValue::S(value)) => Ok(Some(value.clone())),
            _ if attributes.is_empty() => Ok(None),
            _ => Ok(Some(String::new())),
        }
    }

    /// Writes an item with one attribute, in place of any that is there.
    pub fn put(&self, item: &str, attribute: &str, value: &str) -> Result<()> {
        let request = self.put_request(item, attribute, value);
        self.send_put(&request).map(drop)
    }

    /// Writes an item with one attribute, on condition that there is none.
    pub fn create(&self, item: &str, attribute: &str, value: &str) -> Result<Written> {
        let request = self
            .put_request(item, attribute, value)
            .condition_expression(format!("attribute_not_exists({LOCK_ID})"));
        self.send_put(&request)
    }

    /// Deletes an item, if one of its attributes holds this text.
    pub fn delete_if_it_holds(&self, item: &str, attribute: &str, text: &str) -> Result<()> {
        let request = self.connection.dynamodb.delete_item();
        let request = request
            .table_name(&self.name)
            .key(LOCK_ID, string(item))
            .condition_expression(format!("contains({attribute}, :text)"))
            .expression_attribute_values(":text", string(text));
        let send = async || answer(request.clone().send(), 0, CONDITION_FAILED).await;
        retry("delete the item", send).map(drop)
    }

    fn put_request(&self, item: &str, attribute: &str, value: &str) -> PutItemFluentBuilder {
        let request = self.connection.dynamodb.put_item();
        request
            .table_name(&self.name)
            .item(LOCK_ID, string(item))
            .item(attribute, string(value))
    }

    fn send_put(&self, request: &PutItemFluentBuilder) -> Result<Written> {
        let send = async || answer(request.clone().send(), 0, CONDITION_FAILED).await;
        match retry(&format!("write to the lock table {}", self.name), send)? {
            Some(_) => Ok(Written::Yes),
            None => Ok(Written::ConditionFailed),
        }
    }
}
