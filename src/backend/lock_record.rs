//! The record that says who holds a lock. Every backend uses the same one.

use serde::{Deserialize, Serialize};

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

const OURS: &str = "statemig, process ";

fn who() -> String {
    let user = std::env::var("USER")
        .or_else(|_| std::env::var("USERNAME"))
        .unwrap_or_default();
    format!("{user}@{}", gethostname::gethostname().to_string_lossy())
}

impl LockRecord {
    pub fn new(path: String) -> Self {
        Self {
            id: uuid::Uuid::new_v4().to_string(),
            operation: "statemig".into(),
            info: format!("{OURS}{}", std::process::id()),
            who: who(),
            version: env!("CARGO_PKG_VERSION").into(),
            created: humantime::format_rfc3339_nanos(std::time::SystemTime::now()).to_string(),
            path,
        }
    }

    /// What cannot be read is an unknown holder.
    pub fn read(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_default()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn holder(&self) -> String {
        match &*self.id {
            "" => "another process".to_owned(),
            id => format!(
                "{} ({} since {}, lock ID {id})",
                self.who, self.operation, self.created
            ),
        }
    }

    /// Whether statemig took the lock on this host, in a process that has since died.
    #[cfg(feature = "s3")]
    pub fn is_abandoned(&self) -> bool {
        #[cfg(unix)]
        if let Some(pid) = self.info.strip_prefix(OURS).and_then(|pid| {
            rustix::process::Pid::from_raw(pid.parse::<u32>().ok()?.try_into().ok()?)
        }) {
            return self.who == who()
                && rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::SRCH);
        }
        false
    }
}
