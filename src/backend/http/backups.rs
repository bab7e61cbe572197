//! The backups of a state of the `http` backend. The server has no place for them, so they are
//! files, named as those of a local state would be.

use std::path::{Path, PathBuf};

use super::server::split_login;
use crate::backend::error::cannot;
use crate::backend::local::backups::{self, FolderListings};
use crate::backend::local::{paths, staging};
use crate::backend::{Backup, BackupLabel, BackupNote, Result, TERRAGRUNT_CACHE, Url};

/// Keeps the file's name within what every file system takes.
const LONGEST_NAME: usize = 120;

pub(super) struct Backups {
    /// What the paths of new backups start with: in the root module, or else in the working folder.
    stem: PathBuf,
    /// The same in the working folder, where a run that was given the URL has put its backup.
    stem_of_url: PathBuf,
}

/// `HOST_PATH-CHECKSUM`. The checksum tells apart the addresses that the rest does not.
fn name_of(state: &Url) -> String {
    // `Display` hides the secrets in a query, so the name survives a change of those.
    let (bare, _) = split_login(state);
    let address = Url::parse(&bare).map(|url| url.to_string()).unwrap_or(bare);
    let place = address.split("://").nth(1).unwrap_or_default();
    let place = place.split('?').next().unwrap_or_default();
    let is_plain = |char: char| char.is_ascii_alphanumeric() || matches!(char, '-' | '.');
    let readable: String = place
        .chars()
        .map(|char| if is_plain(char) { char } else { '_' })
        .take(LONGEST_NAME)
        .collect();
    format!("{readable}-{:08x}", crc32fast::hash(address.as_bytes()))
}

impl Backups {
    pub fn new(state: &Url, root_module: Option<&Path>) -> Self {
        let name = name_of(state);
        // People delete Terragrunt's cache freely, so a backup goes beside that.
        let folders = root_module.into_iter().flatten();
        let folder: PathBuf = folders
            .take_while(|folder| *folder != TERRAGRUNT_CACHE)
            .collect();
        Self {
            stem: folder.join(&name),
            stem_of_url: PathBuf::from(name),
        }
    }

    fn stem_of(&self, label: BackupLabel) -> &Path {
        let is_at = |stem| paths::backup(stem, label).exists();
        if !is_at(&self.stem) && is_at(&self.stem_of_url) {
            &self.stem_of_url
        } else {
            &self.stem
        }
    }

    pub fn path(&self, label: BackupLabel) -> PathBuf {
        paths::backup(self.stem_of(label), label)
    }

    pub fn labels(&self) -> Result<Vec<BackupLabel>> {
        let mut folders = FolderListings::default();
        let mut labels = folders.backups_of(&self.stem)?;
        labels.extend(folders.backups_of(&self.stem_of_url)?);
        Ok(labels)
    }

    pub fn read(&self, label: BackupLabel) -> Result<Option<Backup>> {
        backups::read(&self.path(label))
    }

    pub fn create(&self, label: BackupLabel, bytes: &[u8], note: &BackupNote) -> Result<()> {
        staging::clear_if_abandoned(&self.stem)
            .and_then(|()| backups::create(&self.stem, label, bytes, note))
            .map_err(cannot("write the backup"))
    }

    pub fn renew(&self, label: BackupLabel, note: &BackupNote) -> Result<()> {
        backups::renew(self.stem_of(label), label, note).map_err(cannot("write the backup"))
    }
}
