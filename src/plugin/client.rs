//! Calls to one running provider.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use prost::Message;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};
use tonic_prost::ProstCodec;

use super::messages::{self, Diagnostic};
use super::schemas::Schemas;
use super::{msgpack, process};
use crate::json::Value;
use crate::limits::MAX_BYTES;
use crate::provider::{PluginError, RawState};
use crate::schema::Type;

/// A running provider. Dropping it stops the process.
pub struct Client {
    channel: Channel,
    runtime: tokio::runtime::Runtime,
    process: process::Process,
    timeout: Duration,
}

/// A method of the provider, by its name in each protocol.
#[derive(Clone, Copy)]
pub struct Method {
    pub in_protocol_5: &'static str,
    pub in_protocol_6: &'static str,
}

impl Method {
    /// One that has the same name in both.
    pub const fn named(name: &'static str) -> Self {
        Self {
            in_protocol_5: name,
            in_protocol_6: name,
        }
    }

    fn path(self, protocol: u8) -> String {
        let name = match protocol {
            6 => self.in_protocol_6,
            _ => self.in_protocol_5,
        };
        format!("/tfplugin{protocol}.Provider/{name}")
    }
}

impl Client {
    /// Starts the provider that `binary` puts in a private folder, or finds. `timeout` bounds its start and each call.
    pub fn start(
        timeout: Duration,
        binary: impl FnOnce(&Path) -> io::Result<PathBuf>,
    ) -> Result<Self, PluginError> {
        let process = process::start(binary, timeout).map_err(PluginError::Broken)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| PluginError::Broken(error.to_string()))?;
        let endpoint =
            Endpoint::from_shared(process.endpoint.clone()).map_err(|_| bad_response())?;
        let channel = runtime.block_on(async { endpoint.connect_lazy() });
        Ok(Self {
            channel,
            runtime,
            process,
            timeout,
        })
    }

    pub fn call<Question, Answer>(
        &self,
        method: Method,
        question: Question,
    ) -> Result<Answer, PluginError>
    where
        Question: Message + 'static,
        Answer: Message + Default + 'static,
    {
        let path = method.path(self.process.protocol);
        let path = path.parse().map_err(|_| bad_response())?;
        let mut grpc = tonic::client::Grpc::new(self.channel.clone())
            .max_decoding_message_size(MAX_BYTES as usize);
        let exchange = async {
            grpc.ready().await.map_err(|_| Status::unavailable(""))?;
            let request = Request::new(question);
            grpc.unary(request, path, ProstCodec::default()).await
        };
        let in_time = async { tokio::time::timeout(self.timeout, exchange).await };
        let Ok(result) = self.runtime.block_on(in_time) else {
            let timeout = humantime::format_duration(self.timeout);
            let cause = format!("it hung: no answer within {timeout}");
            return Err(PluginError::Broken(cause));
        };
        match result {
            Ok(response) => Ok(response.into_inner()),
            Err(status) => Err(failure(&status)),
        }
    }

    /// All the provider's schemas.
    pub fn schemas(&self) -> Result<Schemas, PluginError> {
        let method = Method {
            in_protocol_5: "GetSchema",
            in_protocol_6: "GetProviderSchema",
        };
        let encoded: messages::SchemasResponse = self.call(method, messages::Empty {})?;
        check(&encoded.diagnostics)?;
        Ok(Schemas::new(encoded, self.process.protocol))
    }

    /// Upgrades stored attributes to `body`, the type's current schema.
    pub fn upgrade(
        &self,
        resource_type: &str,
        body: &Type,
        version: u64,
        stored: RawState,
    ) -> Result<Value<'static>, PluginError> {
        let mut state = messages::RawState::default();
        match stored {
            RawState::Flat(entries) => {
                for (key, value) in entries {
                    state.flat.insert(key.to_string(), value.to_string());
                }
            }
            RawState::Typed(value) => state.json = value.to_string(),
        }
        let request = messages::UpgradeRequest {
            resource_type: resource_type.into(),
            version,
            state,
        };
        let answer: messages::UpgradeResponse =
            self.call(Method::named("UpgradeResourceState"), request)?;
        check(&answer.diagnostics)?;
        msgpack::decode(&answer.state, body).ok_or_else(bad_response)
    }
}

fn failure(status: &Status) -> PluginError {
    // A status that the provider sent has no local cause.
    let is_from_provider = status.source().is_none() && !status.message().is_empty();
    if is_from_provider {
        return PluginError::Refused(status.message().into());
    }
    let cause = "it crashed, as providers do when a step needs their settings or the cloud";
    PluginError::Broken(cause.into())
}

pub(super) fn bad_response() -> PluginError {
    PluginError::Broken("its answer could not be read".into())
}

/// The text of each error among a provider's diagnostics.
pub(crate) fn errors(diagnostics: &[Diagnostic]) -> Vec<String> {
    const ERROR: i32 = 1;
    let mut errors = Vec::new();
    for diagnostic in diagnostics {
        if diagnostic.severity == ERROR {
            let mut parts = vec![&diagnostic.summary[..], &diagnostic.detail[..]];
            parts.retain(|part| !part.is_empty());
            let parts: Vec<_> = parts.into_iter().map(String::from_utf8_lossy).collect();
            errors.push(parts.join(": "));
        }
    }
    errors
}

pub(crate) fn check(diagnostics: &[Diagnostic]) -> Result<(), PluginError> {
    let errors = errors(diagnostics);
    if errors.is_empty() {
        return Ok(());
    }
    Err(PluginError::Refused(errors.join("; ")))
}
