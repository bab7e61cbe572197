//! The MD5 of a state, which Terraform keeps in the lock table and checks at each read.

use super::table::LockTable;
use super::{S3, TABLE, lock_path};
use crate::backend::remote::{backup_labels, md5_in_hex, read_backup};
use crate::backend::{BackendError, Result, Url, checksum};
use crate::content::Content;
use crate::diagnostics::Code;
use crate::report::Finding;

/// The attribute of a digest item.
const DIGEST: &str = "Digest";

fn item_of(state: &Url) -> String {
    format!("{}-md5", lock_path(state))
}

pub(super) fn store(table: &LockTable, state: &Url, bytes: &[u8]) -> Result<()> {
    table.put(&item_of(state), DIGEST, &md5_in_hex(bytes))
}

/// How the stored digest of a state compares with its bytes.
#[derive(PartialEq)]
enum Comparison {
    /// Terraform reads the state.
    Agrees,
    /// A run of ours died between the write of the state and that of its digest.
    IsOfPredecessor,
}

/// Heals a digest that a run of ours did not get to store, and fails on any other that is wrong.
pub(super) fn check_or_heal(
    s3: &S3,
    table: &LockTable,
    state: &Url,
    bytes: &[u8],
) -> Result<Option<Finding>> {
    if compare(s3, table, state, bytes)? == Comparison::Agrees {
        return Ok(None);
    }
    store(table, state, bytes)?;
    let message = format!(
        "an earlier run of statemig stored this state but not its digest; the item {} in the \
         table {} is now up to date, so Terraform reads the state again",
        item_of(state),
        table.name()
    );
    Ok(Some(Finding::new(Code::DigestHealed, message)))
}

/// The same for a dry run, which may have no right to read the table.
pub(super) fn check(
    s3: &S3,
    table: &LockTable,
    state: &Url,
    bytes: &[u8],
) -> Result<Option<Finding>> {
    match compare(s3, table, state, bytes) {
        Ok(Comparison::Agrees) | Err(BackendError::Denied(_)) => Ok(None),
        Ok(Comparison::IsOfPredecessor) => {
            let message = "an earlier run of statemig stored this state but not its digest, so \
                Terraform refuses it; a run that writes heals the digest";
            Ok(Some(Finding::new(Code::DigestHealed, message)))
        }
        Err(error) => Err(error),
    }
}

/// Any other difference is an error, since it may be a write that went around the table.
fn compare(s3: &S3, table: &LockTable, state: &Url, bytes: &[u8]) -> Result<Comparison> {
    let item = item_of(state);
    let name = table.name();
    let Some(stored) = table.get(&item, DIGEST)? else {
        if s3.settings.is_presumed(TABLE) && !bytes.is_empty() {
            return Err(BackendError::Other(format!(
                "the table {name} has no digest of this state, so it may not be the table that \
                 Terraform locks; check the backend's dynamodb_table, and if this is it, give \
                 --backend-config dynamodb_table={name} in place of --lock-table"
            )));
        }
        return Ok(Comparison::Agrees);
    };
    let actual = md5_in_hex(bytes);
    // People blank a digest to make Terraform take the object as it is.
    if stored.is_empty() || stored.eq_ignore_ascii_case(&actual) {
        return Ok(Comparison::Agrees);
    }
    if !is_digest_of_predecessor(&stored, s3, state, bytes)? {
        return Err(BackendError::Other(format!(
            "the object does not match its digest in the table {name}, so Terraform refuses it \
             too. If the object is the right state, set the Digest of the item {item} to {actual}"
        )));
    }
    Ok(Comparison::IsOfPredecessor)
}

/// Whether a digest is that of a backup which these bytes have replaced.
fn is_digest_of_predecessor(digest: &str, s3: &S3, state: &Url, bytes: &[u8]) -> Result<bool> {
    let present = checksum(&Content::from(bytes));
    for label in backup_labels(s3, state)? {
        let Some(backup) = read_backup(s3, state, label)? else {
            continue;
        };
        let may_precede = match &backup.note.successor {
            Some(successor) => *successor == present,
            None => true,
        };
        if may_precede && md5_in_hex(&backup.bytes) == digest {
            return Ok(true);
        }
    }
    Ok(false)
}
