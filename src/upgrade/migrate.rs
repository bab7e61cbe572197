//! The migrate stage: versioned steps, chained, each all or nothing.

use std::borrow::Cow;

use super::catalog::ResourceTypeInfo;
use super::snippets;
use crate::finding::{Code, Finding};
use crate::flatmap::{Draft, FlatMap};
use crate::provider::{StateIndex, Stop, entry_for};
use crate::record::{Cause, Record, Stage};
use crate::state::{Object, Target};

/// Where the chain of steps ended.
pub(super) struct Progress {
    pub version: u64,
    /// Whether a step could not run, so that the object must stay flat.
    pub stopped: bool,
}

pub(super) fn migrate(
    flat: &mut Cow<FlatMap>,
    object: &Object,
    info: &ResourceTypeInfo,
    index: &StateIndex,
    record: &mut Record,
) -> Progress {
    let mut version = object.schema_version;
    // The bound ends a caller's steps that lead in a circle.
    for _ in 0..info.migrations.len() {
        // Only format 3 keeps entries with no id. As in a provider, no step runs on them.
        let Some(step) = info.migration(version).filter(|_| object.exists) else {
            break;
        };
        let mut draft = Draft::new(flat);
        let edits = match (step.run)(&mut draft, index) {
            Ok(()) => {
                let (migrated, edits) = draft.finish(flat, true);
                *flat = Cow::Owned(migrated);
                edits
            }
            Err(stop) => {
                record.findings.push(finding(
                    &stop,
                    &format!("step {} -> {}", step.from, step.to),
                    object,
                    info,
                ));
                if !matches!(stop, Stop::IdPartMissing(_)) {
                    return Progress {
                        version,
                        stopped: true,
                    };
                }
                Vec::new()
            }
        };
        record.steps.push((
            Cause {
                stage: Stage::Migrate,
                versions: Some((step.from, step.to)),
                summary: step.summary,
            },
            edits,
        ));
        version = step.to;
    }
    Progress {
        version,
        stopped: false,
    }
}

fn finding(stop: &Stop, step: &str, object: &Object, info: &ResourceTypeInfo) -> Finding {
    let instance = || Target::Instance(object.origin().unwrap_or(&object.address).owned());
    match stop {
        Stop::Deferred(need) => Finding::new(
            Code::Deferred,
            format!("{step} {need}; the object stays flat, and the next plan runs the step"),
        ),
        Stop::Stranded(need) => {
            let successor = entry_for(info.provider.successors, &object.address.resource_type);
            let message = format!(
                "{step} {need}, and today's provider cannot run it. The object stays flat: before a plan, \
                 leave it out with this flag and import it again with these lines"
            );
            Finding::new(Code::Deferred, message)
                .flag("--forget", instance())
                .configure(snippets::import(&object.address, successor))
        }
        Stop::IdPartMissing(part) => {
            let message = format!(
                "{step} builds a new id from this attribute, which is missing; the old id stays. If a plan then loses the object, import it again"
            );
            Finding::new(Code::IdKept, message).on(*part)
        }
        Stop::Damaged { attribute, problem } => {
            let message = format!(
                "{step} cannot run, because the attribute {problem}. Correct it in the file, or leave the object out and import it later"
            );
            Finding::new(Code::StepFailed, message)
                .on(attribute)
                .flag("--forget", instance())
        }
    }
}
