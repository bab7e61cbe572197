//! Parts of a format 0 to 3 state that the result has no place for. Each is named.

use crate::diagnostics::{Code, Diagnostic, Message, Name, Part, StateLog, message};
use crate::state::State;

fn no_place_for(what: Message) -> Diagnostic {
    Diagnostic::new(
        Code::LeftOut,
        message!("today's state format has no place for {}", what),
    )
}

/// Names the outputs and dependencies of modules, and drops the sections beside the modules.
pub(crate) fn leave_out(state: &mut State, log: &mut StateLog) {
    for module in &state.modules {
        if !module.outputs.is_empty() {
            let names = Part::names(module.outputs.iter().map(|output| &output.name));
            let what = message!("module outputs, which each plan computes anew: {}", names);
            log.report(no_place_for(what).at(&module.path));
        }
        if !module.depends_on.is_empty() {
            let what = message!(
                "a module's own depends_on: {}",
                Part::names(&module.depends_on)
            );
            log.report(no_place_for(what).at(&module.path));
        }
    }
    if state.format == 4 {
        return;
    }
    for (name, _) in state.rest.drain(..).filter(|(_, value)| !value.is_blank()) {
        let hint = match &*name {
            "remote" | "backend" => ". This file may be a stale copy of the state in that backend",
            _ => "",
        };
        log.report(no_place_for(message!(
            "the `{}` section{}",
            Name(&name),
            hint
        )));
    }
}

/// Names the fields that no release of Terraform read back.
pub(crate) fn name_unknown_fields(state: &State, log: &mut StateLog) {
    for (place, name) in &state.unknown_fields {
        let message = message!("no later format has a place for the field `{}`", Name(name));
        log.report(Diagnostic::new(Code::LeftOut, message).at(&Name(place)));
    }
}
