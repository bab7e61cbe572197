//! The stages of a whole state that stays with Terraform 0.11.

use super::instance::Context;
use super::pipeline::{InstanceResult, upgrade_instance};
use super::{Options, Progress, address, bump_serial};
use crate::catalog::{Catalog, ResourceTypeInfo};
use crate::checks::collisions;
use crate::content::Part;
use crate::diagnostics::StateChange;
use crate::flatmap::FlatMap;
use crate::parallel;
use crate::provider::StateIndex;
use crate::state::{Attributes, Object, State, format3, packed_list};

/// Generators stamp format 3 files with later versions than this, which 0.11 refuses.
const LAST_READER: &str = "0.11.14";

/// The new file. It counts only if the log has a change.
pub(super) fn run(
    state: &mut State,
    options: &Options,
    progress: &mut Progress,
) -> Vec<Part<'static>> {
    progress.report.to_format = 3;
    if state.format < 3 {
        progress.log.record(StateChange::Format);
    }
    state.sort();
    address::drop_displaced(&mut state.objects, &mut progress.log);
    progress
        .log
        .diagnostics
        .extend(collisions::repeated_keys(&state.objects));

    let catalog = Catalog::new(&state.objects, options.additions());
    progress.redactor.learn(&state.objects, &catalog);
    let context = Context {
        options,
        format: state.format,
        index: &StateIndex::new(&state.objects),
        redactor: &progress.redactor,
        setup: None,
    };
    let migrated = parallel::map(state.objects.len(), |at| {
        migrate(&state.objects[at], catalog.info(at), &context)
    });

    let mut results = Vec::with_capacity(migrated.len());
    for (object, migrated) in state.objects.iter_mut().zip(migrated) {
        object.schema_version = migrated.schema_version;
        if let Some(flat) = migrated.attributes {
            // A step has made a new id, so the entry's own must not contradict it.
            if flat.get("id") != Some(object.id()) {
                object.extras = None;
            }
            object.attributes = Attributes::Flat(flat);
        }
        results.push(migrated.result);
    }
    progress.add(vec![results]);

    if state.is_stamped_after_0_11() {
        state.terraform_version = LAST_READER.into();
        progress.log.record(StateChange::TerraformVersion);
    }
    let of_modules = state
        .modules
        .iter_mut()
        .flat_map(|module| &mut module.outputs);
    for output in state.outputs.iter_mut().chain(of_modules) {
        if let Some(list) = output.value.as_str().and_then(packed_list) {
            output.value = list;
        }
    }
    bump_serial(state, format3::write, &[]);
    vec![format3::write(state).into()]
}

struct Migrated {
    schema_version: u64,
    /// The new attributes, if they differ from the stored ones.
    attributes: Option<FlatMap<'static>>,
    result: InstanceResult,
}

fn migrate(object: &Object, info: &ResourceTypeInfo, context: &Context) -> Migrated {
    let mut schema_version = object.schema_version;
    let mut attributes = None;
    let result = upgrade_instance(object, info, context, |body| {
        schema_version = body.schema_version;
        if let Attributes::Flat(flat) = &body.attributes
            && body.attributes != object.attributes
        {
            attributes = Some(flat.owned());
        }
    });
    Migrated {
        schema_version,
        attributes,
        result,
    }
}
