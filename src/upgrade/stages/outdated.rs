//! With no configuration to look at, lists the arguments that one may have to change. Each is said
//! once for its type, since every block of the type needs the same edit.

use std::sync::atomic::Ordering::Relaxed;

use crate::catalog::{Catalog, ResourceTypeInfo};
use crate::diagnostics::{Code, Diagnostic, Name, Severity, StateLog, message};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::arguments::History;
use crate::provider::reviewed::Move;
use crate::upgrade::configure::leaves_management;
use crate::upgrade::instance::Instance;

fn old_path(step: &Move) -> Option<&AttributePath<'static>> {
    match step {
        Move::Moved { old, .. } | Move::Dropped(old) => Some(old),
        Move::Made { from, .. } => from.first(),
        Move::Split(split) => split.import.is_none().then_some(&split.old),
    }
}

fn has_value(value: &Value, names: &mut (impl Iterator<Item = impl AsRef<str>> + Clone)) -> bool {
    let Some(name) = names.next() else {
        return !value.is_zero();
    };
    match value.get(name.as_ref()) {
        Value::List(blocks) if names.clone().next().is_some() => blocks
            .iter()
            .any(|block| has_value(block, &mut names.clone())),
        inner => has_value(inner, names),
    }
}

/// Notes the moved arguments that an object has a value for.
pub(crate) fn note(instance: &Instance, value: &Value) {
    if instance.located.is_some() || !instance.object.provider.was_legacy() {
        return;
    }
    let info = instance.info;
    for (step, is_seen) in info.reviewed.moves.iter().zip(&info.moves_seen) {
        if !is_seen.load(Relaxed)
            && old_path(step).is_some_and(|old| has_value(value, &mut old.as_str().split('.')))
        {
            is_seen.store(true, Relaxed);
        }
    }
}

pub(crate) fn report(catalog: &Catalog, log: &mut StateLog) {
    for info in catalog.infos() {
        let seen = info
            .reviewed
            .moves
            .iter()
            .zip(&info.moves_seen)
            .filter(|(_, is_seen)| is_seen.load(Relaxed));
        log.diagnostics
            .extend(seen.filter_map(|(step, _)| describe(info, step)));
    }
}

fn describe(info: &ResourceTypeInfo, step: &Move) -> Option<Diagnostic> {
    let old = old_path(step)?;
    let is_reshaped =
        matches!(step, Move::Moved { new, .. } | Move::Made { new, .. } if new == old);
    if !is_reshaped && !info.refuses(old) {
        return None;
    }
    // The provider stored such a value whether or not anybody set it.
    let was_computed = info
        .arguments()?
        .at(old)
        .is_some_and(History::was_ever_kept);
    if was_computed && matches!(step, Move::Dropped(_)) {
        return None;
    }
    let changed = |edit| {
        let message = message!(
            "the provider no longer takes this as it was. If the configuration sets it, {}",
            edit
        );
        Diagnostic::new(Code::ArgumentChanged, message).on(old.clone())
    };
    let diagnostic = match step {
        _ if is_reshaped => changed(message!("give it the form that the provider's manual has")),
        Move::Moved { new, .. } | Move::Made { new, .. } => {
            changed(message!("set `{}` in its place", new))
        }
        Move::Dropped(_) => changed(message!("remove it")),
        Move::Split(split) => leaves_management(split),
    };
    Some(
        diagnostic
            .severity(Severity::Note)
            .at(&Name(info.managed_name.as_ref()?)),
    )
}
