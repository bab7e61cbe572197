//! Real provider binaries, spoken to over plugin protocols 5 and 6.
//!
//! [`PluginDir`] is what `--plugin-dir` hands to the upgrade.

pub(crate) mod client;
mod installed;
mod layout;
pub(crate) mod messages;
pub(crate) mod msgpack;
mod process;
pub(crate) mod schemas;

use std::cmp::Reverse;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use self::installed::Installed;
use self::layout::Package;
use crate::config::{Locks, locks_in};
use crate::provider::{PluginSet, ProviderPlugin};
use crate::state::Source;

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
    pub fn open(folder: &Path, timeout: Duration) -> io::Result<Self> {
        let mut packages = layout::find(folder)?;
        // Newest first, but a pre-release only where there is nothing else.
        packages.sort_by_cached_key(|package| {
            let provider = (package.name.clone(), package.source.clone());
            let is_pre_release = !package.version.pre.is_empty();
            (provider, is_pre_release, Reverse(package.version.clone()))
        });
        packages
            .dedup_by(|next, first| is_same_provider(first, next) && first.version == next.version);

        let mut installed = Vec::new();
        for versions in packages.chunk_by(is_same_provider) {
            for (position, package) in versions.iter().enumerate() {
                let passed_over = &versions[position + 1..];
                installed.push(Arc::new(Installed::new(package, passed_over, timeout)));
            }
        }
        let locks = locks_beside(&folder.canonicalize()?);
        Ok(Self { installed, locks })
    }

    /// The versions of a provider. Those in the oldest layout, which gives no source, come last.
    fn versions(&self, source: &Source) -> impl Iterator<Item = &Arc<Installed>> {
        let with_source = |wanted: Option<Source>| {
            self.installed.iter().filter(move |installed| {
                installed.package.name == source.name() && installed.package.source == wanted
            })
        };
        with_source(Some(source.on_default_host())).chain(with_source(None))
    }
}

fn is_same_provider(first: &Package, next: &Package) -> bool {
    first.name == next.name && first.source == next.source
}

/// The locks of the root module, if a folder is its `.terraform` or lies straight in that.
fn locks_beside(folder: &Path) -> Locks {
    let mut candidates = folder.ancestors().take(2);
    let data_folder = candidates.find(|folder| folder.ends_with(".terraform"));
    data_folder.and_then(Path::parent).map_or_default(locks_in)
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
        let locked = versions.find(|installed| installed.package.version == *version)?;
        Some(locked.clone())
    }
}
