//! Calls to one running provider.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use prost::Message;
use prost::bytes::Bytes;
use tonic::transport::{Channel, Endpoint};

use super::messages::{self, Diagnostic};
use super::{msgpack, process};
use crate::json::Value;
use crate::limits::MAX_DEPTH;
use crate::provider::{PluginError, RawState};
use crate::schema::{Field, Role, Schema, Type};
use crate::state::Mode;

/// A running provider. Dropping it stops the process.
pub struct Client {
    channel: Channel,
    runtime: tokio::runtime::Runtime,
    process: process::Process,
    timeout: Duration,
}

fn bad_response() -> PluginError {
    PluginError::Broken("its answer could not be read".into())
}

/// The text of each error among a provider's diagnostics.
pub(crate) fn errors(diagnostics: &[Diagnostic]) -> Vec<String> {
    const ERROR: i32 = 1;
    let text = |error: &Diagnostic| {
        let parts = [&error.summary, &error.detail]
            .into_iter()
            .filter(|part| !part.is_empty());
        parts
            .map(|part| String::from_utf8_lossy(part))
            .collect::<Vec<_>>()
            .join(": ")
    };
    diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == ERROR)
        .map(text)
        .collect()
}

pub(crate) fn check(diagnostics: &[Diagnostic]) -> Result<(), PluginError> {
    match errors(diagnostics) {
        errors if errors.is_empty() => Ok(()),
        errors => Err(PluginError::Refused(errors.join("; "))),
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

    /// `methods` has the method's name in protocols 5 and 6.
    pub fn call<Q: Message + 'static, A: Message + Default + 'static>(
        &self,
        methods: [&str; 2],
        request: Q,
    ) -> Result<A, PluginError> {
        let protocol = self.process.protocol;
        let path = format!(
            "/tfplugin{protocol}.Provider/{}",
            methods[usize::from(protocol == 6)]
        )
        .parse()
        .map_err(|_| bad_response())?;
        let mut grpc = tonic::client::Grpc::new(self.channel.clone())
            .max_decoding_message_size(crate::limits::MAX_BYTES as usize);
        let exchange = async {
            grpc.ready()
                .await
                .map_err(|_| tonic::Status::unavailable(""))?;
            grpc.unary(
                tonic::Request::new(request),
                path,
                tonic_prost::ProstCodec::default(),
            )
            .await
        };
        match self
            .runtime
            .block_on(async { tokio::time::timeout(self.timeout, exchange).await })
        {
            Ok(Ok(response)) => Ok(response.into_inner()),
            // A status that the provider sent has no local cause.
            Ok(Err(status))
                if std::error::Error::source(&status).is_none() && !status.message().is_empty() =>
            {
                Err(PluginError::Refused(status.message().into()))
            }
            Ok(Err(_)) => Err(PluginError::Broken(
                "it crashed, as providers do when a step needs their settings or the cloud".into(),
            )),
            Err(_) => Err(PluginError::Broken(format!(
                "it hung: no answer within {}",
                humantime::format_duration(self.timeout)
            ))),
        }
    }

    /// All the provider's schemas.
    pub fn schemas(&self) -> Result<Schemas, PluginError> {
        let encoded: messages::SchemasResponse =
            self.call(["GetSchema", "GetProviderSchema"], messages::Empty {})?;
        check(&encoded.diagnostics)?;
        Ok(Schemas {
            encoded,
            protocol: self.process.protocol,
            decoded: Mutex::default(),
        })
    }

    /// Upgrades stored attributes to `body`, the type's current schema.
    pub fn upgrade(
        &self,
        resource_type: &str,
        body: &Type,
        version: u64,
        stored: RawState,
    ) -> Result<Value<'static>, PluginError> {
        let state = match stored {
            RawState::Flat(entries) => messages::RawState {
                flat: entries
                    .iter()
                    .map(|(k, v)| (k.to_string(), v.to_string()))
                    .collect(),
                json: String::new(),
            },
            RawState::Typed(value) => messages::RawState {
                json: value.to_string(),
                flat: BTreeMap::new(),
            },
        };
        let answer: messages::UpgradeResponse = self.call(
            ["UpgradeResourceState"; 2],
            messages::UpgradeRequest {
                resource_type: resource_type.into(),
                version,
                state,
            },
        )?;
        check(&answer.diagnostics)?;
        msgpack::decode(&answer.state, body).ok_or_else(bad_response)
    }
}

/// The schemas of one release.
pub struct Schemas {
    encoded: messages::SchemasResponse,
    protocol: u8,
    decoded: Mutex<BTreeMap<(Mode, String), Arc<Schema>>>,
}

impl Schemas {
    fn of_mode(&self, mode: Mode) -> &BTreeMap<String, Bytes> {
        if mode == Mode::Data {
            &self.encoded.data_sources
        } else {
            &self.encoded.resources
        }
    }

    /// The names of the resource types or data sources, in order.
    #[cfg(feature = "tables")]
    pub fn names(&self, mode: Mode) -> impl Iterator<Item = &str> {
        self.of_mode(mode).keys().map(|name| &**name)
    }

    /// The schema of one type.
    pub fn get(&self, mode: Mode, resource_type: &str) -> Result<Option<Arc<Schema>>, PluginError> {
        let Some(encoded) = self.of_mode(mode).get(resource_type) else {
            return Ok(None);
        };
        let mut decoded = self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Some(
            match decoded.entry((mode, resource_type.to_owned())) {
                std::collections::btree_map::Entry::Occupied(known) => known.get().clone(),
                std::collections::btree_map::Entry::Vacant(new) => {
                    new.insert(self.decode(encoded)?.into()).clone()
                }
            },
        ))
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
        let nested = |nested: &messages::NestedBlock| {
            let role = if nested.min_items > 0 {
                Role::Required
            } else {
                Role::Optional
            };
            Some(Field {
                block: true,
                role,
                ..Field::new(
                    nested.name.clone(),
                    nest(nested.nesting, self.block(&nested.block)?)?,
                )
            })
        };
        let attributes = block
            .attributes
            .iter()
            .map(|attribute| self.attribute(attribute, 0));
        attributes
            .chain(block.blocks.iter().map(nested))
            .collect::<Option<_>>()
            .map(Type::object)
    }

    fn attribute(&self, encoded: &Bytes, depth: usize) -> Option<Field> {
        if depth >= MAX_DEPTH {
            return None;
        }
        let attribute = messages::Attribute::decode(encoded.clone()).ok()?;
        let ty = if self.protocol == 6 && attribute.ty.is_empty() {
            let object = messages::Nesting::decode(encoded.clone()).ok()?.object?;
            nest(
                object.nesting,
                Type::object(
                    object
                        .attributes
                        .iter()
                        .map(|inner| self.attribute(inner, depth + 1))
                        .collect::<Option<_>>()?,
                ),
            )?
        } else {
            Type::from_expression(&Value::parse(&attribute.ty).ok()?)?
        };
        let role = match (attribute.required, attribute.optional, attribute.computed) {
            (true, ..) => Role::Required,
            (_, true, true) => Role::Either,
            (_, false, true) => Role::Computed,
            _ => Role::Optional,
        };
        Some(Field {
            sensitive: attribute.sensitive,
            role,
            ..Field::new(attribute.name, ty)
        })
    }
}

fn nest(mode: i32, object: Type) -> Option<Type> {
    Type::named(
        ["single", "list", "set", "map", "group"]
            .get(usize::try_from(mode).ok()?.checked_sub(1)?)?,
        Some(object),
    )
}
