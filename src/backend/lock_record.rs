//! The record that says who holds a lock. Terraform uses the same one in every backend.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::BackendError;

/// Starts the `Info` of our own locks. The process id follows, and then [`process_table`].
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
    /// What `terraform force-unlock` takes, where that is not the id.
    #[serde(skip)]
    pub unlock_id: Option<String>,
}

/// Names the processes among which an id has its meaning: this boot of this machine, and this PID
/// namespace. A host name does not, since containers and cloned machines share one.
fn process_table() -> Option<String> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let namespace = std::fs::read_link("/proc/self/ns/pid").ok()?;
    Some(format!("{} of boot {}", namespace.display(), boot.trim()))
}

fn our_info() -> String {
    let process = format!("{OUR_INFO}{}", std::process::id());
    match process_table() {
        Some(table) => format!("{process} in {table}"),
        None => process,
    }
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
            info: our_info(),
            who: user_at_host(),
            version: env!("CARGO_PKG_VERSION").into(),
            created: humantime::format_rfc3339_nanos(SystemTime::now()).to_string(),
            path,
            unlock_id: None,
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
                self.who,
                self.operation,
                self.created,
                self.unlock_id.as_ref().unwrap_or(&self.id)
            )
        };
        BackendError::Locked { holder }
    }

    /// Whether statemig took the lock in a process that we could see, and that has since died.
    #[cfg(feature = "_remote")]
    pub fn is_abandoned(&self) -> bool {
        let process = self.info.strip_prefix(OUR_INFO).unwrap_or_default();
        let Some((process_id, table)) = process.split_once(" in ") else {
            return false;
        };
        let Ok(process_id) = process_id.parse() else {
            return false;
        };
        let is_visible = self.who == user_at_host() && process_table().as_deref() == Some(table);
        is_visible && is_known_to_have_ended(process_id)
    }
}

#[cfg(all(feature = "_remote", unix))]
fn is_known_to_have_ended(process_id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    match i32::try_from(process_id).ok().and_then(Pid::from_raw) {
        Some(process) => test_kill_process(process) == Err(rustix::io::Errno::SRCH),
        None => false,
    }
}

#[cfg(all(feature = "_remote", not(unix)))]
fn is_known_to_have_ended(_: u32) -> bool {
    false
}
