//! Keeps under management what an argument used to make, and is a resource of its own now.

use hcl_edit::Span;

use super::draft::Need;
use super::located::Declaration;
use super::values::has_a_say;
use super::{Wish, leaves_management};
use crate::config::BlockName;
use crate::config::literal::{assignments, block};
use crate::diagnostics::{Fix, Severity};
use crate::json::Value;
use crate::patch::Addition;
use crate::provider::reviewed::{Move, Split, SplitImport};
use crate::provider::{Answers, Question};
use crate::report::spelling::import;
use crate::state::{Address, Key, Mode, Object, Quoted};
use crate::upgrade::instance::Instance;

pub(in crate::upgrade) fn run(instance: &mut Instance, value: &Value) {
    let info = instance.info;
    for step in &info.reviewed.moves {
        if let Move::Split(
            split @ Split {
                import: Some(how), ..
            },
        ) = step
            && is_unmanaged(instance, value, split, how)
        {
            keep(instance, value, split, how);
        }
    }
}

fn is_unmanaged(instance: &Instance, value: &Value, split: &Split, how: &SplitImport) -> bool {
    let info = instance.info;
    let stored = split.old.find(value).as_str().unwrap_or_default();
    let is_refused = || {
        info.arguments()
            .is_some_and(|arguments| arguments.refuses(&split.old, info.release.planned))
    };
    if stored.is_empty() || !has_a_say(instance.object) || !is_refused() {
        return false;
    }
    let import_ids = |other: &Object, answers: &mut Answers| {
        if other.address.resource_type == split.resource_type {
            let by_parts = how
                .id
                .fill(|name| Some(other.attributes.top(name).to_owned()));
            for id in by_parts.as_deref().into_iter().chain([other.id()]) {
                answers.emit(&id.to_lowercase(), "found");
            }
        }
    };
    let index = &instance.context.index;
    let is_in_state = |id: String| {
        index
            .unanimous(
                Question::Named(split.resource_type),
                &id.to_lowercase(),
                import_ids,
            )
            .is_some()
    };
    let new_name = BlockName::resource(
        Mode::Managed,
        split.resource_type,
        &instance.object.address.name,
    );
    let is_declared = instance
        .located
        .is_some_and(|located| located.scope.module().index_of(new_name).is_some());
    !is_declared && !how.id.of(value).is_some_and(is_in_state)
}

fn keep(instance: &mut Instance, value: &Value, split: &Split, how: &SplitImport) {
    let object = instance.object;
    let to = Address {
        resource_type: split.resource_type.into(),
        ..object.address.owned()
    };
    let id = how.id.of(value).filter(|id| instance.may_publish_id(id));
    let mut diagnostic = leaves_management(split).fix(Fix::Import {
        to: to.clone(),
        id: id.clone(),
    });
    let declared = instance.located.and_then(|located| located.declaration);
    let Some(declaration) =
        declared.filter(|declaration| declaration.written.find(split.old.as_str()).is_some())
    else {
        // The provider also stored the value where something else had set it.
        let severity = if declared.is_some() {
            Severity::Note
        } else {
            Severity::Warning
        };
        if object.provider.was_legacy() {
            instance.log.report(diagnostic.severity(severity));
        }
        return;
    };
    diagnostic.position = declaration.written.position();
    let Some(id) = id else {
        return instance.log.report(diagnostic);
    };
    let need = Need {
        summary: format!("declare and import `{}`", to.resource()),
        diagnostic,
    };
    let why = match declaration.written.obstacle() {
        Some(obstacle) => obstacle.in_words(),
        None if !to.module.is_root() || to.key != Key::None => {
            "the resource is repeated, or in a module"
        }
        None => {
            let blocks = [
                resource_block(declaration, split, how),
                import(&to, Some(&id)),
            ];
            let addition = Addition::Follow(blocks.join("\n\n"));
            return instance.wishes.push(Wish {
                addition,
                summary: need.summary,
                diagnostic: need.diagnostic,
            });
        }
    };
    instance.log.report(need.by_hand(why));
}

/// The new resource. Each argument takes the old block's own expression, or else refers to the old resource.
fn resource_block(declaration: Declaration, split: &Split, how: &SplitImport) -> String {
    let old = declaration.written;
    let written = |name| {
        let item = old.find(name)?;
        let text = item.place.as_ref()?.file.slice(item.expression()?.span()?);
        Some(text.to_owned()).filter(|text| !text.contains('\n'))
    };
    let mut arguments: Vec<_> = written("provider")
        .map(|provider| ("provider", provider))
        .into_iter()
        .collect();
    for (name, from) in &how.arguments {
        let reference =
            (*from == "id").then(|| format!("{}.id", BlockName::of(declaration.edited).dotted()));
        arguments.extend(written(from).or(reference).map(|text| (*name, text)));
    }
    let header = format!(
        "resource {} {}",
        Quoted(split.resource_type),
        Quoted(old.label(1))
    );
    block(&header, &assignments(&arguments))
}
