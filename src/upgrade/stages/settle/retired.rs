//! Gives a value that later releases no longer take its new name.

use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::Exposure;
use crate::json::Value;
use crate::provider::settling::Settling;

pub(super) fn run(settling: &mut Settling, info: &ResourceTypeInfo) {
    settling.summary = "give values the names that later provider releases have for them";
    for retired in &info.reviewed.retired {
        let Some(new) = retired.new else {
            continue;
        };
        for block in retired.path.parent().blocks_in(settling.value) {
            let path = block.child(retired.path.last()).into_string();
            let is_old = settling.text(&path).eq_ignore_ascii_case(retired.old);
            if is_old && settling.is_ready(&path, retired.since) {
                settling.replace(&path, Value::string(new), Exposure::Constant);
            }
        }
    }
}
