//! What the remote backends share: one runtime, one policy for retries, the taking of a lock, and
//! what to make of a write that got no clear answer.
#![cfg_attr(
    not(feature = "backends"),
    allow(dead_code, unused_imports, reason = "each backend uses a part")
)]

mod lock;
mod retry;
mod store;
mod trust;
mod write;

use std::sync::OnceLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::runtime::Runtime;

pub(super) use self::lock::{Attempt, HeldLocks, Lock};
pub(super) use self::retry::{CONNECT_TIME, Failure, answer_time, causes, in_time, retry};
pub(super) use self::store::{
    Store, backend_of, backup_labels, backup_of, read_backup, relative_to, workspaces_not_listed,
};
pub(super) use self::trust::{further_authorities, is_list_of_authorities};
pub(super) use self::write::{Condition, Written, confirm_backup, confirm_state};
use super::{BackendError, Result, Url};

/// Waits for a request, on the runtime that all backends share.
pub(super) fn wait<T>(request: impl Future<Output = T>) -> Result<T> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    match RUNTIME.get_or_init(start_runtime) {
        Ok(runtime) => Ok(runtime.block_on(request)),
        Err(cause) => Err(BackendError::Other(format!(
            "cannot start a thread for the network: {cause}; raise the limit on processes"
        ))),
    }
}

fn start_runtime() -> std::io::Result<Runtime> {
    // Tokio panics if it cannot have its thread, so we first try for one ourselves.
    let _ = std::thread::Builder::new().spawn(|| {})?.join();
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
}

/// A value that is made when it is first needed. A failure is kept too, so that a batch does not
/// wait for it once for each state.
pub(super) struct Lazy<T>(OnceLock<std::result::Result<T, String>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Lazy<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let made = self
            .0
            .get_or_init(|| make().map_err(|error| error.to_string()));
        made.as_ref().map_err(BackendError::other)
    }
}

/// The bucket, account or host of a URL. A request would carry credentials there to a host of that
/// name, and an error would quote them.
pub(super) fn authority_without_credentials(url: &Url) -> Result<&str> {
    let authority = url.authority();
    let has_port = authority
        .rsplit_once(':')
        .is_none_or(|(_, port)| port.parse::<u16>().is_ok() || port.ends_with(']'));
    if authority.contains(['@', '?', '#']) || !has_port {
        return Err(BackendError::Other(format!(
            "a {}:// URL takes no credentials; give them as you do for Terraform, in the \
             environment or with --backend-config",
            url.scheme()
        )));
    }
    Ok(authority)
}

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Text as one part of a URL's path or query.
pub(super) fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A key as a URL's path.
pub(super) fn escape_path(key: &str) -> String {
    let parts: Vec<_> = key.split('/').map(escape).collect();
    parts.join("/")
}

pub(super) fn md5_in_hex(bytes: &[u8]) -> String {
    crate::printable::hex(&Md5::digest(bytes))
}

pub(super) fn md5_in_base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(Md5::digest(bytes))
}
