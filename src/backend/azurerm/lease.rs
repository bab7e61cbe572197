//! Terraform's lock on a blob: a lease with no end, and a record in the blob's metadata.
//!
//! Terraform writes the record after it takes the lease, and clears it before it lets go. We keep
//! the record there for longer than the lease. So a run that dies at any point leaves no lease that
//! `terraform force-unlock` or the next run cannot identify.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::account::{Account, LEASE_ID, Properties, with_metadata};
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{Attempt, Lock};
use crate::backend::web::Request;
use crate::backend::{Result, Url};

/// The entry of the metadata that holds the record, in base64.
const RECORD: &str = "terraformlockid";

/// How the service says that the blob or its lease is not as a request expects.
const CONFLICTS: &[u16] = &[404, 409, 412];

pub(super) struct Lease {
    pub account: Arc<Account>,
    pub blob: Url,
}

fn record_in(properties: &Properties) -> LockRecord {
    let stored = properties.metadata.get(RECORD);
    let json = stored.and_then(|stored| BASE64_STANDARD.decode(stored).ok());
    LockRecord::from_json(&json.unwrap_or_default())
}

impl Lease {
    fn lease_request(&self, action: &str) -> Request {
        self.account
            .request(&format!("{action} the lease"), "PUT", &self.blob)
            .parameter("comp", "lease")
            .header("x-ms-lease-action", action)
            .accepting(CONFLICTS)
    }

    /// Sets or clears the record, unless the blob has been leased or changed since these properties
    /// were read.
    fn set_record(&self, properties: Properties, record: Option<&LockRecord>) -> Result<()> {
        let mut metadata = properties.metadata;
        match record {
            Some(record) => {
                metadata.insert(RECORD.into(), BASE64_STANDARD.encode(record.to_json()))
            }
            None => metadata.remove(RECORD),
        };
        let request = self
            .account
            .request("set the blob's metadata", "PUT", &self.blob)
            .parameter("comp", "metadata")
            .header("if-match", properties.etag)
            .accepting(CONFLICTS);
        self.account.send(with_metadata(request, &metadata))?;
        Ok(())
    }

    /// Takes the lease, if the blob is as it was when it had our record.
    fn acquire(&self, record: &LockRecord) -> Result<bool> {
        let Some(properties) = self.account.properties(&self.blob)? else {
            return Ok(false);
        };
        if record_in(&properties).id != record.id {
            return Ok(false);
        }
        let request = self
            .lease_request("acquire")
            .header("x-ms-lease-duration", "-1")
            .header("x-ms-proposed-lease-id", &record.id)
            .header("if-match", properties.etag);
        Ok(self.account.send(request)?.is_success())
    }
}

impl Lock for Lease {
    fn try_take(&self, record: &LockRecord) -> Result<Attempt> {
        if let Some(properties) = self.account.properties(&self.blob)? {
            if properties.is_leased {
                return Ok(Attempt::HeldBy(Box::new(record_in(&properties))));
            }
            self.set_record(properties, Some(record))?;
        }
        if self.acquire(record)? {
            return Ok(Attempt::Taken);
        }
        // Another run came in between, and may not have written its record yet.
        Ok(Attempt::HeldBy(Box::default()))
    }

    fn release(&self, record: &LockRecord) -> Result<()> {
        let request = self.lease_request("release").header(LEASE_ID, &record.id);
        self.account.send(request)?;
        // A record with no lease locks nothing, so a failure to clear it is no error.
        if let Ok(Some(properties)) = self.account.properties(&self.blob)
            && record_in(&properties).id == record.id
        {
            let _ = self.set_record(properties, None);
        }
        Ok(())
    }

    fn name(&self) -> String {
        format!("the lease on {}", self.blob)
    }
}
