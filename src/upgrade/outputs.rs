//! Outputs and the other parts of a state that are not objects.

use super::repair::unknown_value;
use super::{Detail, Options};
use crate::finding::{Code, Finding};
use crate::json::Value;
use crate::report::Report;
use crate::report::mask::Mask;
use crate::state::{State, UNKNOWN, literal_type, packed_list};

/// Brings the root outputs to format 4, and returns whether any changed.
pub(super) fn upgrade(
    state: &mut State,
    options: &Options,
    mask: &Mask,
    report: &mut Report,
) -> bool {
    // Terraform's rewrap guesses list and map types. An apply, which types every object, corrects them.
    let only_rewrapped = state
        .objects
        .iter()
        .all(|object| object.is_flat() && object.provider.was_legacy());
    let is_legacy = state.format < 4 || only_rewrapped && !state.objects.is_empty();
    let mut changed = false;
    state.outputs.retain_mut(|output| {
        let before = output.clone();
        let address = || format!("output.{}", before.name);
        if is_legacy {
            if let Some(list) = output.value.as_str().and_then(packed_list) {
                output.value = list;
                let message = "this was a list, packed into a string as releases before 0.7 did; it is a list again";
                report.findings.push(Finding::new(Code::ListOutput, message).at(address()));
            }
            if drop_unknown(&mut output.value) {
                report.findings.push(unknown_value().at(address()));
            }
        }
        if is_legacy || output.ty.is_null() {
            output.ty = literal_type(&output.value);
        }
        changed |= *output != before;
        if options.detail > Detail::Summary {
            report.outputs.push(mask.output(&before, &output.value));
        }
        // Format 4 stores no null outputs.
        !(is_legacy && output.value.is_null())
    });
    changed
}

fn drop_unknown(value: &mut Value) -> bool {
    match value {
        Value::String(text) if text == UNKNOWN => {
            *value = Value::Null;
            true
        }
        Value::List(items) => {
            items
                .iter_mut()
                .map(drop_unknown)
                .filter(|dropped| *dropped)
                .count()
                > 0
        }
        Value::Object(fields) => {
            fields
                .iter_mut()
                .map(|(_, value)| drop_unknown(value))
                .filter(|dropped| *dropped)
                .count()
                > 0
        }
        _ => false,
    }
}

/// Names each part of a format 0 to 3 state that format 4 has no place for, and drops it.
pub(super) fn leave_out(state: &mut State, report: &mut Report) {
    let mut note = |place: &str, what: String| {
        report.findings.push(
            Finding::new(Code::LeftOut, format!("format 4 has no place for {what}")).at(place),
        );
    };
    for module in &state.modules {
        let outputs: Vec<_> = module.outputs.iter().map(|output| &*output.name).collect();
        if !outputs.is_empty() {
            note(
                module.path.as_str(),
                format!(
                    "module outputs, which each plan computes anew: {}",
                    outputs.join(", ")
                ),
            );
        }
        if !module.depends_on.is_empty() {
            note(
                module.path.as_str(),
                format!(
                    "a module's own depends_on: {}",
                    module.depends_on.join(", ")
                ),
            );
        }
    }
    if state.format < 4 {
        for (name, _) in state.rest.drain(..).filter(|(_, value)| !value.is_blank()) {
            let hint = if name == "remote" || name == "backend" {
                ". This file may be a stale copy of the state in that backend"
            } else {
                ""
            };
            note("", format!("the `{name}` section{hint}"));
        }
    }
}

/// Names the fields that no release of Terraform read back.
pub(super) fn name_unknown_fields(state: &State, report: &mut Report) {
    for (place, name) in &state.unknown_fields {
        report.findings.push(
            Finding::new(
                Code::LeftOut,
                format!("no later format has a place for the field `{name}`"),
            )
            .at(place),
        );
    }
}
