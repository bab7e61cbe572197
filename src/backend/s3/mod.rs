//! States in S3, under the locks and the digest of Terraform's `s3` backend.

mod client;
mod locks;

use std::path::{Component, Path};
use std::sync::Arc;

use md5::{Digest, Md5};

pub(super) use self::client::Clients;
use self::client::{Condition, Encryption, Object};
use super::backup::{self, Backend, Locked, Sibling};
use super::{Found, Location, Result, StoreError, is_state_path};
use crate::interrupt::Cleanup;

pub(super) fn list(clients: &Clients, bucket: &str, prefix: &str) -> Result<Vec<Found>> {
    let found = |key: String| {
        let relative = Path::new(key.strip_prefix(prefix)?);
        // A key can hold `..`, which must not lead out of the folder that `--out` names.
        let relative = is_state_path(relative).then(|| {
            relative
                .components()
                .filter(|part| matches!(part, Component::Normal(_)))
                .collect()
        })?;
        Some(Found {
            relative,
            location: Location::S3 {
                bucket: bucket.into(),
                key,
            },
        })
    };
    Ok(clients
        .list(bucket, prefix)?
        .into_iter()
        .filter_map(found)
        .collect())
}

fn missing() -> StoreError {
    StoreError::Refused("there is no such object; end the URL with / to search a prefix".into())
}

pub(super) fn read(clients: &Clients, bucket: &str, key: &str) -> Result<Vec<u8>> {
    Ok(clients.get(bucket, key)?.ok_or_else(missing)?.bytes)
}

struct S3 {
    clients: Arc<Clients>,
    bucket: String,
    key: String,
    table: Option<String>,
    /// That of the object that was read; none if there was no object.
    etag: Option<String>,
    encryption: Encryption,
    _locks: Vec<Cleanup>,
}

pub(super) fn lock(
    clients: Arc<Clients>,
    bucket: &str,
    key: &str,
    table: Option<&str>,
) -> Result<Locked> {
    // A bucket's policy can refuse a lock file that is not encrypted like the state.
    let locks = locks::take(
        &clients,
        bucket,
        key,
        table,
        &clients.encryption_of(bucket, key)?,
    )?;
    let (bytes, etag, encryption) = match clients.get(bucket, key)? {
        Some(Object {
            bytes,
            etag,
            encryption,
            ..
        }) => (Some(bytes), Some(etag), encryption),
        None => (None, None, Encryption::default()),
    };
    let state = S3 {
        clients,
        bucket: bucket.into(),
        key: key.into(),
        table: table.map(Into::into),
        etag,
        encryption,
        _locks: locks,
    };
    if let Some(bytes) = &bytes {
        state.check_digest(bytes)?;
    }
    Ok(Locked {
        backend: Box::new(state),
        bytes,
    })
}

fn md5_hex(bytes: &[u8]) -> String {
    crate::printable::hex(&Md5::digest(bytes))
}

impl S3 {
    fn digest_id(&self) -> String {
        format!("{}/{}-md5", self.bucket, self.key)
    }

    fn write_digest(&self, bytes: &[u8]) -> Result<()> {
        let Some(table) = &self.table else {
            return Ok(());
        };
        self.clients
            .put_item(table, &self.digest_id(), ("Digest", &md5_hex(bytes)), false)
            .map(drop)
    }

    /// A digest that disagrees is ours to heal only if it is that of a backup, and the state is what
    /// replaced that backup. Anything else may be a write that went around the table.
    fn check_digest(&self, state: &[u8]) -> Result<()> {
        let Some(table) = &self.table else {
            return Ok(());
        };
        let Some(stored) = self
            .clients
            .item(table, &self.digest_id(), "Digest")?
            .filter(|stored| *stored != md5_hex(state))
        else {
            return Ok(());
        };
        for suffix in backup::kept(self)? {
            let Sibling { bytes, successor } = self.read_sibling(&suffix)?;
            if md5_hex(&bytes) == stored
                && successor.is_none_or(|successor| successor == backup::fingerprint(&[state]))
            {
                return self.write_digest(state);
            }
        }
        Err(StoreError::Refused(format!(
            "the object does not match its digest in the table {table}, so Terraform refuses it too. If the object is the right state, set the Digest of the item {} to {}",
            self.digest_id(),
            md5_hex(state)
        )))
    }
}

impl Backend for S3 {
    fn siblings(&self, prefix: &str) -> Result<Vec<String>> {
        let keys = self
            .clients
            .list(&self.bucket, &format!("{}{prefix}", self.key))?;
        Ok(keys
            .iter()
            .filter_map(|key| key.strip_prefix(&self.key))
            .map(str::to_owned)
            .collect())
    }

    fn read_sibling(&self, suffix: &str) -> Result<Sibling> {
        let Object {
            bytes, successor, ..
        } = self
            .clients
            .get(&self.bucket, &format!("{}{suffix}", self.key))?
            .ok_or_else(missing)?;
        Ok(Sibling { bytes, successor })
    }

    fn keep_sibling(
        &self,
        suffix: &str,
        bytes: &[u8],
        successor: &str,
        exists: bool,
    ) -> Result<()> {
        if exists && self.read_sibling(suffix)?.successor.as_deref() == Some(successor) {
            return Ok(());
        }
        // Metadata can be changed only by putting the same bytes again.
        let condition = if exists {
            Condition::None
        } else {
            Condition::Absent
        };
        let written = self.clients.put(
            &self.bucket,
            &format!("{}{suffix}", self.key),
            bytes.into(),
            &self.encryption,
            condition,
            Some(successor),
        )?;
        written.then_some(()).ok_or_else(|| {
            StoreError::Refused(
                "another run has just written a backup of that name; run again".into(),
            )
        })
    }

    fn name(&self, suffix: &str) -> String {
        format!("s3://{}/{}{suffix}", self.bucket, self.key)
    }

    fn check_replaceable(&self) -> Result<()> {
        Ok(())
    }

    fn replace(&mut self, parts: &[&[u8]]) -> Result<()> {
        let (bytes, condition) = (
            parts.concat(),
            self.etag
                .as_deref()
                .map_or(Condition::Absent, Condition::Unchanged),
        );
        if !self.clients.put(
            &self.bucket,
            &self.key,
            bytes.clone(),
            &self.encryption,
            condition,
            None,
        )? {
            return Err(StoreError::Refused(
                "something that takes no lock has written the object meanwhile, and its write stands; run again".into(),
            ));
        }
        self.write_digest(&bytes).map_err(|error| {
            StoreError::Refused(format!("the new state is stored but its digest is not, so Terraform refuses it until you run this command again: {error}"))
        })
    }
}
