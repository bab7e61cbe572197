//! Brings the outputs of the root module to format 4.

use crate::checks::faults::unknown_value;
use crate::diagnostics::{Code, Diagnostic, Name, StateChange, StateLog};
use crate::flatmap::UNKNOWN;
use crate::json::Value;
use crate::report::Detail;
use crate::state::{Object, Output, State, literal_type, packed_list};
use crate::upgrade::Progress;

pub(in crate::upgrade) fn run(state: &mut State, detail: Detail, progress: &mut Progress) {
    // Terraform's rewrap guesses list and map types. An apply, which types every object, corrects them.
    let is_rewrapped = |object: &Object| object.is_flat() && object.provider.was_legacy();
    let is_only_rewrapped = !state.objects.is_empty() && state.objects.iter().all(is_rewrapped);
    let is_legacy = state.format < 4 || is_only_rewrapped;
    for output in &mut state.outputs {
        let stored = output.clone();
        if is_legacy {
            repair(output, &mut progress.log);
        }
        if is_legacy || output.ty.is_null() {
            output.ty = literal_type(&output.value);
        }
        if *output != stored {
            progress.log.record(StateChange::Output);
        }
        if detail > Detail::Summary {
            progress
                .report
                .outputs
                .push(progress.redactor.output(&stored, &output.value));
        }
    }
    if is_legacy {
        // Format 4 stores no null outputs.
        state.outputs.retain(|output| !output.value.is_null());
    }
}

fn repair(output: &mut Output, log: &mut StateLog) {
    let address = format!("output.{}", output.name);
    if let Some(list) = output.value.as_str().and_then(packed_list) {
        output.value = list;
        let message =
            "this was a list, packed into a string as releases before 0.7 did; it is a list again";
        log.report(Diagnostic::new(Code::ListOutput, message).at(&Name(&address)));
    }
    if drop_placeholders(&mut output.value) > 0 {
        log.report(unknown_value().at(&Name(&address)));
    }
}

/// Makes each placeholder null, and returns how many there were.
fn drop_placeholders(value: &mut Value) -> usize {
    match value {
        Value::String(text) if text == UNKNOWN => {
            *value = Value::Null;
            1
        }
        Value::List(items) => items.iter_mut().map(drop_placeholders).sum(),
        Value::Object(fields) => fields
            .iter_mut()
            .map(|(_, member)| drop_placeholders(member))
            .sum(),
        _ => 0,
    }
}
