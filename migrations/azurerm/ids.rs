//! Azure answers in any letter case, and old releases stored ids as they came. Today's provider
//! parses only `/resourceGroups/`, and likewise for the other fixed parts.

use crate::diagnostics::Origin;
use crate::json::Value;
use crate::path::{AttributePath, each_scalar};
use crate::provider::settling::Settling;
use crate::provider::{Answers, Question};
use crate::state::{Mode, Object};

/// What every id in a resource group starts with.
const COMMON_START: &str = "/subscriptions/*/resourceGroups/*/providers";

/// The id with the pattern's fixed parts, as far as the two agree, if that makes it another.
fn respelled(id: &str, pattern: Option<&str>) -> Option<String> {
    let mut fixed = pattern.unwrap_or(COMMON_START).split('/');
    let mut agrees = true;
    let parts = id
        .split('/')
        .map(|part| match fixed.next().filter(|_| agrees) {
            Some("*") => part,
            Some(word) if word.eq_ignore_ascii_case(part) => word,
            _ => {
                agrees = false;
                part
            }
        });
    let right = parts.collect::<Vec<_>>().join("/");
    (id.starts_with('/') && right != id).then_some(right)
}

fn respelled_ids(object: &Object, answers: &mut Answers) {
    let resource_type = &object.address.resource_type;
    if object.address.mode != Mode::Managed || !resource_type.starts_with("azurerm_") {
        return;
    }
    let rules = super::PROVIDER.rules(Mode::Managed, resource_type);
    if let Some(right) = respelled(object.id(), rules.and_then(|rules| rules.id_pattern)) {
        answers.emit(object.id(), &right);
    }
}

/// Respells the object's id, and each value that is the id of another object that is respelled.
/// The configuration refers to that id, so the two must stay the same.
pub(super) fn respell(object: &mut Settling) {
    let mut changes = Vec::new();
    if let Some(right) = respelled(
        object.text("id"),
        object.rules.and_then(|rules| rules.id_pattern),
    ) {
        changes.push((AttributePath::from("id"), right));
    }
    let mut refers_to_one = false;
    let respelled_id = |text: &str| {
        let is_id = text.starts_with("/subscriptions/");
        is_id.then(|| {
            object
                .index
                .unanimous(Question::Named("azurerm ids"), text, respelled_ids)
        })?
    };
    object
        .value
        .each_scalar(&mut |text| refers_to_one = refers_to_one || respelled_id(text).is_some());
    if refers_to_one {
        each_scalar(object.value, &AttributePath::ROOT, &mut |path, text| {
            changes.extend(respelled_id(text).map(|right| (path.owned(), right)));
        });
    }
    for (path, right) in changes {
        object.replace_from(
            path.as_str(),
            Value::string(right),
            Origin::Described("letter case of the fixed parts changed"),
        );
    }
}
