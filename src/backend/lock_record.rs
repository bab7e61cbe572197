//! The record that says who holds a lock. Terraform uses the same one in every backend.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::BackendError;

/// Starts the `Info` of our own locks. The process id follows.
const OUR_INFO: &str = "statemig, process ";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct LockRecord {
    #[serde(rename = "ID")]
    pub id: String,
    operation: String,
    info: String,
    who: String,
    version: String,
    created: String,
    path: String,
}

fn user_at_host() -> String {
    let user = std::env::var("USER")
        .or_else(|_| std::env::var("USERNAME"))
        .unwrap_or_default();
    format!("{user}@{}", gethostname::gethostname().to_string_lossy())
}

impl LockRecord {
    /// The record of a lock that this process is about to take.
    pub fn new(path: String) -> Self {
        Self {
            id: uuid::Uuid::new_v4().to_string(),
            operation: "statemig".into(),
            info: format!("{OUR_INFO}{}", std::process::id()),
            who: user_at_host(),
            version: env!("CARGO_PKG_VERSION").into(),
            created: humantime::format_rfc3339_nanos(SystemTime::now()).to_string(),
            path,
        }
    }

    /// A record that cannot be read stands for an unknown holder.
    pub fn from_json(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_default()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// The error for a state that this lock keeps us from.
    pub fn to_error(&self) -> BackendError {
        let holder = if self.id.is_empty() {
            "another process".to_owned()
        } else {
            format!(
                "{} ({} since {}, lock ID {})",
                self.who, self.operation, self.created, self.id
            )
        };
        BackendError::Locked { holder }
    }

    /// Whether statemig took the lock on this host, in a process that has since died.
    #[cfg(feature = "s3")]
    pub fn is_abandoned(&self) -> bool {
        let Some(process_id) = self.info.strip_prefix(OUR_INFO) else {
            return false;
        };
        let Ok(process_id) = process_id.parse() else {
            return false;
        };
        self.who == user_at_host() && is_known_to_have_ended(process_id)
    }
}

#[cfg(all(feature = "s3", unix))]
fn is_known_to_have_ended(process_id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    match i32::try_from(process_id).ok().and_then(Pid::from_raw) {
        Some(process) => test_kill_process(process) == Err(rustix::io::Errno::SRCH),
        None => false,
    }
}

#[cfg(all(feature = "s3", not(unix)))]
fn is_known_to_have_ended(_: u32) -> bool {
    false
}
