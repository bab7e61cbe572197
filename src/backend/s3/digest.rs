//! The MD5 of a state, which Terraform keeps in the lock table and checks at each read.

use md5::{Digest, Md5};

use super::ObjectPath;
use super::table::LockTable;
use crate::backend::{BackendError, Result, checksum};
use crate::printable::hex;

/// The attribute of a digest item.
const DIGEST: &str = "Digest";

pub(super) fn of(bytes: &[u8]) -> String {
    hex(&Md5::digest(bytes))
}

fn item_of(state: &ObjectPath) -> String {
    format!("{}-md5", state.lock_path())
}

pub(super) fn store(table: &LockTable, state: &ObjectPath, digest: &str) -> Result<()> {
    table.put(&item_of(state), DIGEST, digest)
}

/// Fails if the stored digest is not that of these bytes, unless a run of ours died before it
/// could store the new one. Any other difference may be a write that went around the table.
pub(super) fn check_or_heal(table: &LockTable, state: &ObjectPath, bytes: &[u8]) -> Result<()> {
    let item = item_of(state);
    let Some(stored) = table.get(&item, DIGEST)? else {
        return Ok(());
    };
    let actual = of(bytes);
    if stored == actual {
        return Ok(());
    }
    if is_digest_of_predecessor(&stored, state, bytes)? {
        return store(table, state, &actual);
    }
    Err(BackendError::Other(format!(
        "the object does not match its digest in the table {}, so Terraform refuses it too. If \
         the object is the right state, set the Digest of the item {item} to {actual}",
        table.name()
    )))
}

/// Whether a digest is that of a backup which these bytes have replaced.
fn is_digest_of_predecessor(digest: &str, state: &ObjectPath, bytes: &[u8]) -> Result<bool> {
    let present = checksum(&[bytes]);
    for label in state.backup_labels()? {
        let Some(backup) = state.read_backup(label)? else {
            continue;
        };
        let may_precede = match &backup.note.successor {
            Some(successor) => *successor == present,
            None => true,
        };
        if may_precede && of(&backup.bytes) == digest {
            return Ok(true);
        }
    }
    Ok(false)
}
