//! Tells a whole backup from one that was cut short or damaged.

use serde::de::IgnoredAny;

use crate::backend::{Backup, checksum};
use crate::content::Content;
use crate::report::Status;

/// Goes by the backup's checksum if it has one, and otherwise by whether it can be read to its end.
pub(super) fn is_whole(backup: &Backup) -> bool {
    match &backup.note.checksum {
        Some(stored) => *stored == checksum(&Content::from(&backup.bytes)),
        // What an upgrade would refuse must still come back, if it was once replaced.
        None => is_json_object(&backup.bytes) || is_state(&backup.bytes),
    }
}

fn is_json_object(bytes: &[u8]) -> bool {
    // A byte-order mark selects UTF-16.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || !text.trim_start().starts_with('{') {
        return false;
    }
    serde_json::from_str::<IgnoredAny>(&text).is_ok()
}

/// For format 0, which is not JSON.
fn is_state(bytes: &[u8]) -> bool {
    match crate::validate(bytes) {
        Ok(report) => report.status != Status::Skipped,
        Err(_) => false,
    }
}
