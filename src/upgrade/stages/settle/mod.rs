//! Gives a typed object what later releases would otherwise plan to change.
//!
//! Reviewed rewrites come first, then moved values, then the generated rules. So a stored value is
//! never pre-empted by a default.

mod moves;
mod order;
mod retired;
mod rules;

use crate::diagnostics::Fix;
use crate::json::Value;
use crate::provider::settling::{Configured, Openings, Settling};
use crate::upgrade::instance::Instance;

pub(crate) fn run<'v>(instance: &mut Instance<'v>, value: &mut Value<'v>) {
    let info = instance.info;
    let mut settling = Settling {
        value,
        version: &mut instance.version,
        object: instance.object,
        index: instance.context.index,
        configured: instance
            .located
            .as_ref()
            .map(|located| located as &dyn Configured),
        release: info.release,
        rules: info.rules.as_deref(),
        openings: Openings {
            plugin_body: info.plugin_schema().map(|schema| &schema.body),
            unknown: &instance.unknown,
        },
        log: &mut instance.log,
        summary: "",
    };
    for rewrite in &info.rewrites {
        settling.summary = rewrite.summary;
        (rewrite.run)(&mut settling);
    }
    moves::run(&mut settling, info);
    retired::run(&mut settling, info);
    rules::run(&mut settling, info);
    order::run(&mut settling, info);
    withhold_secret_lines(instance);
}

/// A rewrite cannot know whether the value in a line that it suggests holds a secret.
fn withhold_secret_lines(instance: &mut Instance) {
    let redactor = &instance.context.redactor;
    for diagnostic in &mut instance.log.diagnostics {
        diagnostic.fixes.retain(|fix| match fix {
            Fix::SetArgument { path, value } => {
                redactor.may_publish(instance.object, instance.info, &path.as_str().into(), value)
            }
            _ => true,
        });
    }
}

/// Settles the provider's answer. That has new nulls, but there is nothing new to say about it.
pub(crate) fn run_again<'v>(instance: &mut Instance<'v>, value: &mut Value<'v>) {
    let said = instance.log.diagnostics.len();
    run(instance, value);
    instance.log.diagnostics.truncate(said);
}
