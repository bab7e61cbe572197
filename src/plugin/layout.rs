//! Finds provider binaries where Terraform puts them:
//!
//! ```text
//! HOST/NAMESPACE/NAME/VERSION/OS_ARCH/terraform-provider-NAME*     .terraform/providers, a cache, a mirror
//! HOST/NAMESPACE/NAME/terraform-provider-NAME_VERSION_OS_ARCH.zip  terraform providers mirror
//! [OS_ARCH/]terraform-provider-NAME_vVERSION*                      .terraform/plugins, up to 0.12
//! ```

use std::env::consts::EXE_SUFFIX;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::client::Client;
use crate::provider::PluginError;
use crate::state::Source;

const PREFIX: &str = "terraform-provider-";

#[derive(Clone, Debug)]
pub(super) struct Package {
    pub name: String,
    /// The oldest layout does not give it.
    pub source: Option<Source>,
    pub version: Version,
    path: PathBuf,
}

/// This platform, by Go's names.
fn platform() -> String {
    let os = std::env::consts::OS.replace("macos", "darwin");
    let arch = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}

pub(super) fn find(folder: &Path) -> io::Result<Vec<Package>> {
    let folder = folder.canonicalize()?;
    let platform = platform();
    let mut packages = Vec::new();
    for root in [folder.join("providers"), folder.join("plugins"), folder] {
        let walk = WalkDir::new(&root).follow_links(true).max_depth(6);
        for entry in walk.sort_by_file_name().into_iter().flatten() {
            if entry.file_type().is_file() {
                packages.extend(package(&root, entry.path(), &platform));
            }
        }
    }
    if packages.is_empty() {
        let layout = format!("HOST/NAMESPACE/NAME/VERSION/{platform}/{PREFIX}NAME");
        return Err(io::Error::other(format!(
            "it holds no provider for this platform; give .terraform/providers, or a mirror laid out as {layout}"
        )));
    }
    Ok(packages)
}

fn package(root: &Path, path: &Path, platform: &str) -> Option<Package> {
    let mut folders = Vec::new();
    for part in path.strip_prefix(root).ok()? {
        folders.push(part.to_str()?);
    }
    let file = folders.pop()?.strip_prefix(PREFIX)?;
    let (name, version) = match folders[..] {
        [_host, _namespace, name, version, target]
            if target == platform && file.starts_with(name) && is_executable(path) =>
        {
            (name, version)
        }
        [_host, _namespace, name] => {
            let version = file.strip_circumfix(&format!("{name}_"), &format!("_{platform}.zip"))?;
            (name, version)
        }
        [] | [_] if folders.iter().all(|target| *target == platform) && is_executable(path) => {
            let (name, rest) = file.split_once("_v")?;
            (name, rest.trim_end_matches(".exe").split('_').next()?)
        }
        _ => return None,
    };
    let source = match folders.get(..3) {
        Some(address) => Some(address.join("/").parse::<Source>().ok()?.on_default_host()),
        None => None,
    };
    Some(Package {
        name: name.to_lowercase(),
        source,
        version: version.parse().ok()?,
        path: path.to_owned(),
    })
}

fn is_executable(path: &Path) -> bool {
    cfg_select! {
        unix => {
            use std::os::unix::fs::PermissionsExt;
            path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
        }
        _ => {
            path.extension().is_some_and(|extension| extension == "exe")
        }
    }
}

impl Package {
    pub fn start(&self, timeout: Duration) -> Result<Client, PluginError> {
        Client::start(timeout, |scratch| {
            if self.path.extension() == Some("zip".as_ref()) {
                self.unpack(scratch)
            } else {
                Ok(self.path.clone())
            }
        })
    }

    fn unpack(&self, folder: &Path) -> io::Result<PathBuf> {
        /// Beside the binary, a provider's archive has at most a licence and some notes.
        const MOST_FILES: usize = 64;
        let mut archive = ZipArchive::new(BufReader::new(File::open(&self.path)?))?;
        let is_binary = |index: &usize| {
            let file = archive.by_index(*index);
            file.is_ok_and(|file| file.name_raw().starts_with(PREFIX.as_bytes()))
        };
        let Some(index) = (0..MOST_FILES).find(is_binary) else {
            return Err(io::Error::other("the archive holds no provider"));
        };

        let path = folder.join(format!("{PREFIX}{}{EXE_SUFFIX}", self.name));
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
        io::copy(&mut archive.by_index(index)?, &mut options.open(&path)?)?;
        Ok(path)
    }
}
