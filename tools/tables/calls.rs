//! The calls of the plugin protocol that only the generator makes. An upgrade never configures a provider.

use prost::Message;
use rmpv::Value as Packed;

use crate::json::Value;
use crate::path::AttributePath as Path;
use crate::plugin::client::{Client, Method, check, errors};
use crate::plugin::messages::{Diagnostic, DynamicValue};
use crate::plugin::msgpack::{UNKNOWN, decode};
use crate::provider::PluginError;
use crate::schema::Type;

/// What Terraform gives a provider to plan.
pub struct Proposal<'p> {
    pub prior: &'p Value<'p>,
    pub proposed: &'p Value<'p>,
    pub config: &'p Value<'p>,
}

/// A provider's plan for one object.
pub struct Planned {
    /// The planned value, with [`UNKNOWN`] for what is not known yet.
    pub value: Value<'static>,
    /// The paths, without indexes, whose change forces a replacement.
    pub forcing: Vec<Path<'static>>,
    /// Whether the type is built on the old SDK, which takes null and a zero value as equal.
    pub is_legacy: bool,
}

pub fn configure(client: &Client, body: &Type, settings: &Value) -> Result<(), PluginError> {
    let request = ConfigureRequest {
        terraform_version: "1.15.5".into(),
        config: encode(settings, body),
    };
    let method = Method {
        in_protocol_5: "Configure",
        in_protocol_6: "ConfigureProvider",
    };
    let answer: ConfigureResponse = client.call(method, request)?;
    check(&answer.diagnostics)
}

pub fn plan(
    client: &Client,
    resource_type: &str,
    body: &Type,
    proposal: Proposal,
) -> Result<Planned, PluginError> {
    let request = PlanRequest {
        resource_type: resource_type.into(),
        prior: encode(proposal.prior, body),
        proposed: encode(proposal.proposed, body),
        config: encode(proposal.config, body),
    };
    let answer: PlanResponse = client.call(Method::named("PlanResourceChange"), request)?;
    check(&answer.diagnostics)?;
    let names = |path: &AttributePath| {
        Path::of_steps(
            path.steps
                .iter()
                .map(|step| &step.attribute)
                .filter(|name| !name.is_empty()),
        )
    };
    Ok(Planned {
        value: decode(&answer.planned, body)
            .ok_or_else(|| PluginError::Refused("the plan cannot be read".into()))?,
        forcing: answer.requires_replace.iter().map(names).collect(),
        is_legacy: answer.legacy_type_system,
    })
}

/// The errors that a provider finds in a configuration.
pub fn validate(
    client: &Client,
    resource_type: &str,
    body: &Type,
    config: &Value,
) -> Result<Vec<String>, PluginError> {
    let request = ValidateRequest {
        resource_type: resource_type.into(),
        config: encode(config, body),
    };
    let method = Method {
        in_protocol_5: "ValidateResourceTypeConfig",
        in_protocol_6: "ValidateResourceConfig",
    };
    let answer: ConfigureResponse = client.call(method, request)?;
    Ok(errors(&answer.diagnostics))
}

/// The errors that a provider has for an id to import.
pub fn import(client: &Client, resource_type: &str, id: &str) -> Result<Vec<String>, PluginError> {
    let request = ImportRequest {
        resource_type: resource_type.into(),
        id: id.into(),
    };
    let answer: ImportResponse = client.call(Method::named("ImportResourceState"), request)?;
    Ok(errors(&answer.diagnostics))
}

/// Fields that the value lacks are sent as absent. Values of dynamic type can only be null.
fn encode(value: &Value, ty: &Type) -> DynamicValue {
    let mut msgpack = Vec::new();
    let _ = rmpv::encode::write_value(&mut msgpack, &pack(value, ty));
    DynamicValue {
        msgpack,
        json: String::new(),
    }
}

fn pack(value: &Value, ty: &Type) -> Packed {
    let element = ty.element().unwrap_or(ty);
    match (value, ty) {
        _ if *value == UNKNOWN => Packed::Ext(0, vec![0]),
        (Value::Null, _) | (_, Type::Dynamic) => Packed::Nil,
        (Value::Bool(truth), _) => (*truth).into(),
        (Value::Number(text) | Value::String(text), _) => (**text).into(),
        (Value::List(items), _) => {
            Packed::Array(items.iter().map(|item| pack(item, element)).collect())
        }
        (Value::Object(_), Type::Object(fields)) => {
            let member = |field: &crate::schema::Field| match value.get(&field.name) {
                Value::Null => ((*field.name).into(), pack(&field.absent(), &field.ty)),
                present => ((*field.name).into(), pack(present, &field.ty)),
            };
            Packed::Map(fields.iter().map(member).collect())
        }
        (Value::Object(entries), _) => Packed::Map(
            entries
                .iter()
                .map(|(key, value)| ((**key).into(), pack(value, element)))
                .collect(),
        ),
    }
}

#[derive(Message)]
struct ConfigureRequest {
    #[prost(string, tag = "1")]
    terraform_version: String,
    #[prost(message, required, tag = "2")]
    config: DynamicValue,
}

#[derive(Message)]
struct ConfigureResponse {
    #[prost(message, repeated, tag = "1")]
    diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
struct PlanRequest {
    #[prost(string, tag = "1")]
    resource_type: String,
    #[prost(message, required, tag = "2")]
    prior: DynamicValue,
    #[prost(message, required, tag = "3")]
    proposed: DynamicValue,
    #[prost(message, required, tag = "4")]
    config: DynamicValue,
}

#[derive(Message)]
struct PlanResponse {
    #[prost(message, required, tag = "1")]
    planned: DynamicValue,
    #[prost(message, repeated, tag = "2")]
    requires_replace: Vec<AttributePath>,
    #[prost(message, repeated, tag = "4")]
    diagnostics: Vec<Diagnostic>,
    #[prost(bool, tag = "5")]
    legacy_type_system: bool,
}

#[derive(Message)]
struct AttributePath {
    #[prost(message, repeated, tag = "1")]
    steps: Vec<PathStep>,
}

#[derive(Message)]
struct PathStep {
    /// Empty for an index or key.
    #[prost(string, tag = "1")]
    attribute: String,
}

#[derive(Message)]
struct ValidateRequest {
    #[prost(string, tag = "1")]
    resource_type: String,
    #[prost(message, required, tag = "2")]
    config: DynamicValue,
}

#[derive(Message)]
struct ImportRequest {
    #[prost(string, tag = "1")]
    resource_type: String,
    #[prost(string, tag = "2")]
    id: String,
}

#[derive(Message)]
struct ImportResponse {
    #[prost(message, repeated, tag = "2")]
    diagnostics: Vec<Diagnostic>,
}
