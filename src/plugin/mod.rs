//! Real provider binaries, spoken to over plugin protocols 5 and 6.
//!
//! [`PluginDir`] is what `--plugin-dir` hands to the upgrade. [`Client`] is one running provider.

mod client;
mod layout;
mod messages;
mod msgpack;
mod process;

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

pub use client::{Client, Planned, Schemas};
pub use msgpack::UNKNOWN;

use self::layout::Package;
use crate::json::Value;
use crate::schema::Schema;
use crate::state::{Mode, Source};
use crate::upgrade::{Failure, Release, Releases, Stored};

/// The providers in a folder. Each starts when it is first needed, and stops when this is dropped.
pub struct PluginDir(Vec<Arc<Installed>>);

impl PluginDir {
    /// How long the command line lets a provider take to start, or to upgrade one object.
    pub const PATIENCE: Duration = Duration::from_secs(20);

    /// Finds the providers for this platform, in any of Terraform's layouts. It runs none of them.
    pub fn open(folder: &Path, patience: Duration) -> std::io::Result<Self> {
        let mut packages = layout::find(folder)?;
        // Newest first, but a pre-release only where there is nothing else.
        let rank = |package: &Package| {
            std::cmp::Reverse((package.version.pre.is_empty(), package.version.clone()))
        };
        packages.sort_by_cached_key(|package| {
            (package.name.clone(), package.source.clone(), rank(package))
        });
        let newest = |versions: &[Package]| {
            let mut passed_over: Vec<_> = versions
                .iter()
                .map(|other| other.version.clone())
                .filter(|other| *other != versions[0].version)
                .collect();
            passed_over.dedup();
            Arc::new(Installed {
                package: versions[0].clone(),
                passed_over,
                patience,
                running: Mutex::default(),
                schemas: OnceLock::new(),
            })
        };
        Ok(Self(
            packages
                .chunk_by(|a, b| (&a.name, &a.source) == (&b.name, &b.source))
                .map(newest)
                .collect(),
        ))
    }
}

impl Releases for PluginDir {
    fn sources(&self, name: &str) -> Vec<Source> {
        self.0
            .iter()
            .filter(|installed| installed.package.name == name)
            .filter_map(|installed| installed.package.source.clone())
            .collect()
    }

    fn release(&self, source: &Source) -> Option<Arc<dyn Release>> {
        let with = |wanted: Option<Source>| {
            self.0.iter().find(|installed| {
                installed.package.name == source.name() && installed.package.source == wanted
            })
        };
        Some(
            with(Some(source.on_default_host()))
                .or_else(|| with(None))?
                .clone(),
        )
    }
}

struct Installed {
    package: Package,
    passed_over: Vec<semver::Version>,
    patience: Duration,
    /// One call at a time, so that a crash is blamed on the object that caused it.
    running: Mutex<Running>,
    schemas: OnceLock<Result<Schemas, Failure>>,
}

#[derive(Default)]
struct Running {
    client: Option<Client>,
    /// The type of each object that crashed or hung the provider.
    broken_by: Vec<String>,
    /// How many calls in a row have.
    streak: usize,
}

impl Installed {
    fn call<T>(
        &self,
        kind: &str,
        call: impl FnOnce(&Client) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        // Each new start costs time, and each hang the whole patience.
        const TRIES_FOR_A_TYPE: usize = 3;
        const TRIES_IN_A_ROW: usize = 6;
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        if running.streak >= TRIES_IN_A_ROW
            || running
                .broken_by
                .iter()
                .filter(|other| *other == kind)
                .count()
                >= TRIES_FOR_A_TYPE
        {
            return Err(Failure::Broken(
                "it was not asked, since it kept crashing or hanging".into(),
            ));
        }
        let client = running
            .client
            .take()
            .map_or_else(|| self.package.start(self.patience), Ok);
        let result = client.and_then(|client| match call(&client) {
            Err(broken @ Failure::Broken(_)) => Err(broken),
            answer => Ok((client, answer)),
        });
        match result {
            Ok((client, answer)) => {
                (running.client, running.streak) = (Some(client), 0);
                answer
            }
            Err(broken) => {
                running.broken_by.push(kind.to_owned());
                running.streak += 1;
                Err(broken)
            }
        }
    }
}

impl Release for Installed {
    fn version(&self) -> &semver::Version {
        &self.package.version
    }

    fn passed_over(&self) -> &[semver::Version] {
        &self.passed_over
    }

    fn schema(&self, mode: Mode, kind: &str) -> Result<Option<Arc<Schema>>, Failure> {
        self.schemas
            .get_or_init(|| self.call("", Client::schemas))
            .as_ref()
            .map_err(Clone::clone)?
            .get(mode, kind)
    }

    fn upgrade(&self, kind: &str, version: u64, stored: Stored) -> Result<Value<'static>, Failure> {
        let schema = self
            .schema(Mode::Managed, kind)?
            .ok_or_else(|| Failure::Broken("it does not have this type".into()))?;
        self.call(kind, |client| {
            client.upgrade(kind, &schema.body, version, stored)
        })
    }
}
