//! The fields that we use of the plugin protocol's messages. Their numbers are the same in 5 and 6.

use std::collections::BTreeMap;

use prost::Message;
use prost::bytes::Bytes;

#[derive(Message)]
pub struct Empty {}

#[derive(Message)]
pub struct DynamicValue {
    #[prost(bytes = "vec", tag = "1")]
    pub msgpack: Vec<u8>,
    #[prost(string, tag = "2")]
    pub json: String,
}

#[derive(Message)]
pub struct Diagnostic {
    #[prost(int32, tag = "1")]
    pub severity: i32,
    #[prost(bytes = "vec", tag = "2")]
    pub summary: Vec<u8>,
    #[prost(bytes = "vec", tag = "3")]
    pub detail: Vec<u8>,
}

/// Each schema stays encoded until it is asked for: a large provider has thousands.
#[derive(Message)]
pub struct SchemasResponse {
    #[prost(bytes = "bytes", tag = "1")]
    pub provider: Bytes,
    #[prost(btree_map = "string, bytes", tag = "2")]
    pub resources: BTreeMap<String, Bytes>,
    #[prost(btree_map = "string, bytes", tag = "3")]
    pub data_sources: BTreeMap<String, Bytes>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct Schema {
    #[prost(uint64, tag = "1")]
    pub version: u64,
    #[prost(message, required, tag = "2")]
    pub block: Block,
}

#[derive(Message)]
pub struct Block {
    /// Each is an [`Attribute`], and in protocol 6 a [`Nesting`] too.
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub attributes: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub ty: String,
    #[prost(bool, tag = "4")]
    pub required: bool,
    #[prost(bool, tag = "5")]
    pub optional: bool,
    #[prost(bool, tag = "6")]
    pub computed: bool,
    #[prost(bool, tag = "7")]
    pub sensitive: bool,
}

/// In protocol 5, field 10 of an attribute is something else.
#[derive(Message)]
pub struct Nesting {
    #[prost(message, optional, tag = "10")]
    pub object: Option<NestedObject>,
}

#[derive(Message)]
pub struct NestedObject {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub attributes: Vec<Bytes>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

#[derive(Message)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub block: Block,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(int64, tag = "4")]
    pub min_items: i64,
}

#[derive(Message)]
pub struct UpgradeRequest {
    #[prost(string, tag = "1")]
    pub resource_type: String,
    #[prost(uint64, tag = "2")]
    pub version: u64,
    #[prost(message, required, tag = "3")]
    pub state: RawState,
}

#[derive(Message)]
pub struct RawState {
    #[prost(string, tag = "1")]
    pub json: String,
    #[prost(btree_map = "string, string", tag = "2")]
    pub flat: BTreeMap<String, String>,
}

#[derive(Message)]
pub struct UpgradeResponse {
    #[prost(message, required, tag = "1")]
    pub state: DynamicValue,
    #[prost(message, repeated, tag = "2")]
    pub diagnostics: Vec<Diagnostic>,
}
