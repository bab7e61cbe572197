//! Brings the outputs of the root module to format 4.

use crate::checks::faults::unknown_value;
use crate::checks::names::valid_name;
use crate::diagnostics::{Code, Diagnostic, Name, Severity, StateChange, StateLog};
use crate::flatmap::UNKNOWN;
use crate::json::Value;
use crate::report::Detail;
use crate::state::{Object, Output, State, is_identifier, literal_type, packed_list};
use crate::upgrade::configure::Setup;
use crate::upgrade::{Options, Progress};

pub(in crate::upgrade) fn run(
    state: &mut State,
    setup: Option<&Setup>,
    options: &Options,
    progress: &mut Progress,
) {
    if !state.is_current() {
        mend_names(&mut state.outputs, setup, options, &mut progress.log);
    }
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
        if options.detail > Detail::Summary {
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

/// Gives an output the valid name that the configuration has for it.
fn mend_names(
    outputs: &mut [Output],
    setup: Option<&Setup>,
    options: &Options,
    log: &mut StateLog,
) {
    if outputs.iter().all(|output| is_identifier(&output.name)) {
        return;
    }
    let mut taken: foldhash::HashSet<_> = outputs
        .iter()
        .map(|output| output.name.to_string())
        .collect();
    for output in outputs.iter_mut() {
        if is_identifier(&output.name) {
            continue;
        }
        let old = output.name.to_string();
        let new = valid_name(&old);
        match setup {
            Some(setup) if setup.has_output(&new, options) && taken.insert(new.clone()) => {
                output.name = new.clone().into();
                log.record(StateChange::OutputRenamed { old, new });
            }
            Some(_) => {}
            None => {
                let message = "this name is not valid since Terraform 0.12. Rename the output in the configuration, \
                               and in those that read it; the next apply stores the new name";
                let diagnostic =
                    Diagnostic::new(Code::ArgumentChanged, message).severity(Severity::Note);
                log.report(diagnostic.at(&Name(&format!("output.{old}"))));
            }
        }
    }
    outputs.sort_by(|a, b| a.name.cmp(&b.name));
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
