//! 6.0 removed a flow log's `log_group_name`, and releases before 1.42 stored no other destination.

use crate::diagnostics::Exposure;
use crate::json::Value;
use crate::provider::settling::Settling;

/// A flow log can write only to a group of its own region, with a role of its own account.
///
/// `log_group_name = "a"` gains `log_destination = "arn:aws:logs:REGION:ACCOUNT:log-group:a"`.
pub(super) fn destination(log: &mut Settling) {
    let group = log.text("log_group_name");
    let region = log.text("region");
    let role: Vec<_> = log.text("iam_role_arn").split(':').collect();
    let ["arn", partition, "iam", "", account, ..] = role[..] else {
        return;
    };
    if log.release.reaches(6) && !group.is_empty() && !region.is_empty() {
        let arn = format!("arn:{partition}:logs:{region}:{account}:log-group:{group}");
        log.derive("log_destination", Value::string(arn), "log_group_name");
    }
}

/// The upgrade of 6.0 crashes on a null name. From any other but `""` it builds `log_destination`,
/// for which it needs the provider's settings, so a plugin can run it only once that is not needed.
pub(super) fn empty_group_name(log: &mut Settling) {
    let is_built = log.release.reaches(6) && !log.text("log_destination").is_empty();
    if *log.version == 0 && (log.get("log_group_name").is_null() || is_built) {
        log.replace("log_group_name", Value::string(""), Exposure::Constant);
    }
}
