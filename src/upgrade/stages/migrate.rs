//! Runs the versioned steps, one after the other, each all or nothing.

use std::borrow::Cow;

use crate::diagnostics::{Cause, Code, Diagnostic, Fix, Stage, message};
use crate::flatmap::FlatMap;
use crate::provider::{Counters, Draft, Migration, Stop, entry_for};
use crate::state::Target;
use crate::upgrade::Format;
use crate::upgrade::instance::Instance;

pub(crate) fn run(instance: &mut Instance, flat: &mut Cow<FlatMap>) {
    // Only format 3 keeps entries with no id. As in a provider, no step runs on them.
    if !instance.object.exists {
        return;
    }
    let info = instance.info;
    // The bound ends a caller's steps that lead in a circle.
    for _ in 0..info.migrations.len() {
        let Some(step) = info.migration(instance.version) else {
            return;
        };
        let mut draft = Draft::new(flat);
        let mut edits = Vec::new();
        match (step.run)(&mut draft, instance.context.index) {
            Ok(()) => {
                let migrated;
                (migrated, edits) = draft.finish(flat, Counters::Recount);
                *flat = Cow::Owned(migrated);
            }
            Err(stop) => {
                instance.log.report(describe(&stop, step, instance));
                if !matches!(stop, Stop::IdPartMissing(_)) {
                    instance.is_deferred = true;
                    return prepare_for_provider(instance, flat);
                }
            }
        }
        let cause = Cause {
            stage: Stage::Migrate,
            versions: Some((step.from, step.to)),
            summary: step.summary,
        };
        instance.log.step(cause, edits);
        instance.version = step.to;
    }
}

fn prepare_for_provider(instance: &mut Instance, flat: &mut Cow<FlatMap>) {
    let resource_type = &instance.object.address.resource_type;
    let Some(prepare) = entry_for(instance.info.provider.preparations, resource_type) else {
        return;
    };
    let mut draft = Draft::new(flat);
    prepare(&mut draft);
    if draft.is_unchanged() || instance.context.options.to == Format::Three {
        return;
    }
    let (prepared, edits) = draft.finish(flat, Counters::Recount);
    *flat = Cow::Owned(prepared);
    let cause = Cause::new(
        Stage::Rewrite,
        "add what the provider needs after the deferred step",
    );
    instance.log.step(cause, edits);
}

fn describe(stop: &Stop, step: &Migration, instance: &Instance) -> Diagnostic {
    let object = instance.object;
    let step = message!(
        "the provider's step from schema version {} to {}",
        step.from,
        step.to
    );
    let forget = Fix::Forget(Target::Instance(object.stored_address().owned()));
    match stop {
        Stop::Deferred(need) => {
            let message = message!(
                "{} {}, which statemig cannot do offline. The object stays in the old flat form, and the provider \
                 runs the step in the next plan. That plan needs credentials and access to the cloud, even with \
                 -refresh=false",
                step,
                *need
            );
            Diagnostic::new(Code::Deferred, message)
        }
        Stop::Stranded(need) => {
            let message = message!(
                "{} {}, and today's provider cannot run it. The object stays flat: before a plan, \
                 leave it out with this flag and import it again with these lines",
                step,
                *need
            );
            let mut to = object.address.owned();
            if let Some(successor) = &instance.info.reviewed.successor {
                to.resource_type = successor.resource_type.into();
            }
            Diagnostic::new(Code::Deferred, message)
                .fix(forget)
                .fix(Fix::Import {
                    to,
                    id: instance.import_id(),
                })
        }
        Stop::IdPartMissing(part) => {
            let message = message!(
                "{} builds a new id from this attribute, which is missing; the old id stays. \
                 If a plan then loses the object, import it again",
                step
            );
            Diagnostic::new(Code::IdKept, message).on(*part)
        }
        Stop::Damaged { attribute, problem } => {
            let message = message!(
                "{} cannot run, because the attribute {}. \
                 Correct it in the file, or leave the object out and import it later",
                step,
                *problem
            );
            Diagnostic::new(Code::StepFailed, message)
                .on(&**attribute)
                .fix(forget)
        }
    }
}
