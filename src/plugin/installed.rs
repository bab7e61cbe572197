//! One release of a provider, which is started when it is needed, and again after a crash.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use semver::Version;

use super::client::Client;
use super::layout::Package;
use super::schemas::Schemas;
use crate::json::Value;
use crate::provider::{PluginError, ProviderPlugin, RawState};
use crate::schema::Schema;
use crate::state::Mode;

pub(super) struct Installed {
    pub package: Package,
    passed_over: Vec<Version>,
    timeout: Duration,
    /// One call at a time, so that a crash is blamed on the object that caused it.
    running: Mutex<Running>,
    schemas: OnceLock<Result<Schemas, PluginError>>,
}

#[derive(Default)]
struct Running {
    client: Option<Client>,
    /// The type of each object that crashed or hung the provider.
    broken_by: Vec<String>,
    /// How many calls in a row have.
    streak: usize,
}

impl Running {
    /// Each new start costs time, and each hang the whole timeout.
    fn is_worth_a_try(&self, resource_type: &str) -> bool {
        const TRIES_FOR_A_TYPE: usize = 3;
        const TRIES_IN_A_ROW: usize = 6;
        let of_type = self
            .broken_by
            .iter()
            .filter(|other| *other == resource_type);
        self.streak < TRIES_IN_A_ROW && of_type.count() < TRIES_FOR_A_TYPE
    }

    fn note_break(&mut self, resource_type: &str) {
        self.broken_by.push(resource_type.to_owned());
        self.streak += 1;
    }
}

impl Installed {
    /// `passed_over` has the other releases of the provider that this one is preferred to.
    pub fn new(package: &Package, passed_over: &[Package], timeout: Duration) -> Self {
        Self {
            package: package.clone(),
            passed_over: passed_over
                .iter()
                .map(|other| other.version.clone())
                .collect(),
            timeout,
            running: Mutex::default(),
            schemas: OnceLock::new(),
        }
    }

    fn call<T>(
        &self,
        resource_type: &str,
        call: impl FnOnce(&Client) -> Result<T, PluginError>,
    ) -> Result<T, PluginError> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        if !running.is_worth_a_try(resource_type) {
            let cause = "it was not asked, since it kept crashing or hanging";
            return Err(PluginError::Broken(cause.into()));
        }
        let client = match running.client.take() {
            Some(client) => client,
            None => {
                let started = self.package.start(self.timeout);
                started.inspect_err(|_| running.note_break(resource_type))?
            }
        };
        let answer = call(&client);
        if let Err(PluginError::Broken(_)) = answer {
            running.note_break(resource_type);
        } else {
            running.client = Some(client);
            running.streak = 0;
        }
        answer
    }
}

impl ProviderPlugin for Installed {
    fn version(&self) -> &Version {
        &self.package.version
    }

    fn passed_over(&self) -> &[Version] {
        &self.passed_over
    }

    fn schema(&self, mode: Mode, resource_type: &str) -> Result<Option<Arc<Schema>>, PluginError> {
        match self.schemas.get_or_init(|| self.call("", Client::schemas)) {
            Ok(schemas) => schemas.get(mode, resource_type),
            Err(error) => Err(error.clone()),
        }
    }

    fn upgrade(
        &self,
        resource_type: &str,
        version: u64,
        stored: RawState,
    ) -> Result<Value<'static>, PluginError> {
        let Some(schema) = self.schema(Mode::Managed, resource_type)? else {
            return Err(PluginError::Broken("it does not have this type".into()));
        };
        self.call(resource_type, |client| {
            client.upgrade(resource_type, &schema.body, version, stored)
        })
    }
}
