//! Real provider binaries, spoken to over plugin protocols 5 and 6.
//!
//! [`PluginDir`] is what `--plugin-dir` hands to the upgrade.

pub(crate) mod client;
mod layout;
pub(crate) mod messages;
pub(crate) mod msgpack;
mod process;

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use self::client::{Client, Schemas};
use self::layout::Package;
use crate::config::{Locks, locks_in};
use crate::json::Value;
use crate::provider::{PluginError, PluginSet, ProviderPlugin, RawState};
use crate::schema::Schema;
use crate::state::{Mode, Source};

/// The providers in a folder. Each starts when it is first needed, and stops when this is dropped.
pub struct PluginDir {
    /// The versions of one provider are together, with the one to prefer first.
    installed: Vec<Arc<Installed>>,
    /// The lock file beside the `.terraform` that the folder is in.
    locks: Locks,
}

impl PluginDir {
    /// How long the command line lets a provider take to start, or to upgrade one object.
    pub const TIMEOUT: Duration = Duration::from_secs(20);

    /// Finds the providers for this platform, in any of Terraform's layouts. It runs none of them.
    pub fn open(folder: &Path, timeout: Duration) -> std::io::Result<Self> {
        let mut packages = layout::find(folder)?;
        // Newest first, but a pre-release only where there is nothing else.
        let rank = |package: &Package| {
            std::cmp::Reverse((package.version.pre.is_empty(), package.version.clone()))
        };
        packages.sort_by_cached_key(|package| {
            (package.name.clone(), package.source.clone(), rank(package))
        });
        packages
            .dedup_by(|a, b| (&a.name, &a.source, &a.version) == (&b.name, &b.source, &b.version));
        let mut installed = Vec::new();
        for versions in packages.chunk_by(|a, b| (&a.name, &a.source) == (&b.name, &b.source)) {
            for (at, package) in versions.iter().enumerate() {
                installed.push(Arc::new(Installed {
                    package: package.clone(),
                    passed_over: versions[at + 1..]
                        .iter()
                        .map(|older| older.version.clone())
                        .collect(),
                    timeout,
                    running: Mutex::default(),
                    schemas: OnceLock::new(),
                }));
            }
        }
        let folder = folder.canonicalize()?;
        let data_folder = folder
            .ancestors()
            .take(2)
            .find(|folder| folder.ends_with(".terraform"));
        let locks = data_folder.and_then(Path::parent).map_or_default(locks_in);
        Ok(Self { installed, locks })
    }

    /// The versions of a provider. Those in the oldest layout, which gives no source, come last.
    fn versions(&self, source: &Source) -> impl Iterator<Item = &Arc<Installed>> {
        [Some(source.on_default_host()), None]
            .into_iter()
            .flat_map(move |wanted| {
                self.installed.iter().filter(move |installed| {
                    installed.package.name == source.name() && installed.package.source == wanted
                })
            })
    }
}

impl PluginSet for PluginDir {
    fn sources(&self, name: &str) -> Vec<Source> {
        let packages = self.installed.iter().map(|installed| &installed.package);
        let named = packages.filter(|package| package.name == name);
        let mut sources: Vec<_> = named.filter_map(|package| package.source.clone()).collect();
        sources.dedup();
        sources
    }

    fn release(&self, source: &Source) -> Option<Arc<dyn ProviderPlugin>> {
        match self.locks.get(&source.on_default_host()) {
            Some(version) => self.locked_release(source, version),
            None => Some(self.versions(source).next()?.clone()),
        }
    }

    fn locked_release(
        &self,
        source: &Source,
        version: &semver::Version,
    ) -> Option<Arc<dyn ProviderPlugin>> {
        let mut versions = self.versions(source);
        Some(
            versions
                .find(|installed| installed.package.version == *version)?
                .clone(),
        )
    }
}

struct Installed {
    package: Package,
    passed_over: Vec<semver::Version>,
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

impl Installed {
    fn call<T>(
        &self,
        resource_type: &str,
        call: impl FnOnce(&Client) -> Result<T, PluginError>,
    ) -> Result<T, PluginError> {
        // Each new start costs time, and each hang the whole timeout.
        const TRIES_FOR_A_TYPE: usize = 3;
        const TRIES_IN_A_ROW: usize = 6;
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        if running.streak >= TRIES_IN_A_ROW
            || running
                .broken_by
                .iter()
                .filter(|other| *other == resource_type)
                .count()
                >= TRIES_FOR_A_TYPE
        {
            return Err(PluginError::Broken(
                "it was not asked, since it kept crashing or hanging".into(),
            ));
        }
        let client = running
            .client
            .take()
            .map_or_else(|| self.package.start(self.timeout), Ok);
        let result = client.and_then(|client| match call(&client) {
            Err(broken @ PluginError::Broken(_)) => Err(broken),
            answer => Ok((client, answer)),
        });
        match result {
            Ok((client, answer)) => {
                running.client = Some(client);
                running.streak = 0;
                answer
            }
            Err(broken) => {
                running.broken_by.push(resource_type.to_owned());
                running.streak += 1;
                Err(broken)
            }
        }
    }
}

impl ProviderPlugin for Installed {
    fn version(&self) -> &semver::Version {
        &self.package.version
    }

    fn passed_over(&self) -> &[semver::Version] {
        &self.passed_over
    }

    fn schema(&self, mode: Mode, resource_type: &str) -> Result<Option<Arc<Schema>>, PluginError> {
        self.schemas
            .get_or_init(|| self.call("", Client::schemas))
            .as_ref()
            .map_err(Clone::clone)?
            .get(mode, resource_type)
    }

    fn upgrade(
        &self,
        resource_type: &str,
        version: u64,
        stored: RawState,
    ) -> Result<Value<'static>, PluginError> {
        let schema = self
            .schema(Mode::Managed, resource_type)?
            .ok_or_else(|| PluginError::Broken("it does not have this type".into()))?;
        self.call(resource_type, |client| {
            client.upgrade(resource_type, &schema.body, version, stored)
        })
    }
}
