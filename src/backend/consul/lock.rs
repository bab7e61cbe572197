//! Terraform's lock in Consul: a session that holds a key, and a record in a second key.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::task::AbortHandle;

use super::agent::Agent;
use super::key_under;
use crate::backend::Result;
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{Attempt, Lock, Written, wait};

/// The names of the two keys, under that of the state.
pub(super) const LOCK: &str = ".lock";
pub(super) const RECORD: &str = ".lockinfo";

/// Marks a key as a lock of Consul's client library, which refuses to use any other.
const LOCK_FLAGS: u64 = 0x2ddc_cbc0_58a5_0c18;

const TIME_TO_LIVE: &str = "15s";
const LOCK_DELAY: &str = "5s";
const RENEWAL_PERIOD: Duration = Duration::from_secs(5);

/// A session that is kept alive until this is dropped.
pub(super) struct Session {
    agent: Arc<Agent>,
    pub id: String,
    renewal: AbortHandle,
}

impl Session {
    /// If the answer is lost, a session is left that holds nothing, and soon ends.
    pub fn create(agent: &Arc<Agent>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Created {
            #[serde(rename = "ID")]
            id: String,
        }
        let terms = json!({"Name": "statemig", "TTL": TIME_TO_LIVE, "LockDelay": LOCK_DELAY});
        let request = agent.request("create a session", "PUT", "session/create");
        let Created { id } = agent.client.send(request.body(terms.to_string()))?.json()?;
        let renewal = renew(agent.clone(), id.clone());
        Ok(Self {
            agent: agent.clone(),
            id,
            renewal: wait(async { tokio::spawn(renewal).abort_handle() })?,
        })
    }
}

/// If the session ends all the same, the write's condition still guards the state.
async fn renew(agent: Arc<Agent>, id: String) {
    let request = agent.request("renew the session", "PUT", &format!("session/renew/{id}"));
    loop {
        tokio::time::sleep(RENEWAL_PERIOD).await;
        let _ = tokio::time::timeout(RENEWAL_PERIOD, agent.client.send_once(&request)).await;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.renewal.abort();
        // It ends by itself soon, so one try is enough.
        let path = format!("session/destroy/{}", self.id);
        let request = self.agent.request("end the session", "PUT", &path);
        let _ = wait(self.agent.client.send_once(&request));
    }
}

/// The id of its record must be that of the session, which `terraform force-unlock` takes.
pub(super) struct SessionLock {
    agent: Arc<Agent>,
    lock_key: String,
    record_key: String,
}

impl SessionLock {
    pub fn new(agent: Arc<Agent>, state: &str) -> Self {
        Self {
            agent,
            lock_key: key_under(state, LOCK),
            record_key: key_under(state, RECORD),
        }
    }

    /// A record can outlive its session, so it counts only if that still holds the lock.
    fn holder(&self) -> Result<LockRecord> {
        let session = self
            .agent
            .get(&self.lock_key)?
            .and_then(|lock| lock.session);
        let stored = self.agent.get(&self.record_key)?;
        let record = LockRecord::from_json(&stored.map_or_default(|entry| entry.value));
        Ok(if session.is_some() {
            record
        } else {
            LockRecord::default()
        })
    }
}

impl Lock for SessionLock {
    fn try_take(&self, record: &LockRecord) -> Result<Attempt> {
        // To acquire a key again with the same session succeeds, so a retry is safe.
        let request = self
            .agent
            .key_request("lock", "PUT", &self.lock_key)
            .parameter("acquire", &record.id)
            .parameter("flags", &LOCK_FLAGS.to_string());
        if self.agent.send_write(request)? == Written::ConditionFailed {
            return Ok(Attempt::HeldBy(Box::new(self.holder()?)));
        }
        let json = record.to_json();
        match self.agent.set(&self.record_key, json.as_bytes()) {
            Ok(()) => Ok(Attempt::Taken),
            Err(error) => Err(error.and(self.release(record))),
        }
    }

    /// To delete the key frees it at once. If its session ended, Consul would keep it locked for
    /// the lock delay.
    fn release(&self, record: &LockRecord) -> Result<()> {
        let Some(lock) = self.agent.get(&self.lock_key)? else {
            return Ok(());
        };
        if lock.session.as_ref() != Some(&record.id) {
            return Ok(());
        }
        let delete = |key| self.agent.key_request("delete", "DELETE", key);
        // A record with no lock locks nothing, so a failure to delete it is no error.
        let _ = self.agent.client.send(delete(&self.record_key));
        let request = delete(&self.lock_key).parameter("cas", &lock.index);
        self.agent.client.send(request).map(drop)
    }

    fn name(&self) -> String {
        format!("the lock {}", self.lock_key)
    }

    fn cure(&self, _: &LockRecord) -> String {
        "wait 35 seconds, by when Consul has ended its session".to_owned()
    }
}
