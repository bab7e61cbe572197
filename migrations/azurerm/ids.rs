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

/// The major release whose spellings the tables have.
const TODAY: u64 = 4;

/// How much of an id is respelled.
#[derive(Clone, Copy)]
enum Extent {
    /// Up to the namespace, such as `Microsoft.Network`. Every release takes today's spelling there.
    Start,
    /// Earlier releases look for `dnszones` where today's wants `dnsZones`.
    Whole,
}

impl Extent {
    /// The id with the pattern's fixed parts, as far as the two agree, if that makes it another.
    fn respelled(self, id: &str, pattern: Option<&str>) -> Option<String> {
        let fixed = pattern.unwrap_or(COMMON_START).split('/');
        let mut parts: Vec<_> = id.split('/').collect();
        let end = match self {
            Self::Start => COMMON_START.split('/').count() + 1,
            Self::Whole => parts.len(),
        };
        for (part, word) in parts.iter_mut().zip(fixed).take(end) {
            if word.eq_ignore_ascii_case(part) {
                *part = word;
            } else if word != "*" {
                break;
            }
        }
        let right = parts.join("/");
        (id.starts_with('/') && right != id).then_some(right)
    }

    /// The new id of the object in the state that has this one.
    fn of_other(self, object: &Settling, id: &str) -> Option<String> {
        let question = match self {
            Self::Start => Question::Named("azurerm starts of ids"),
            Self::Whole => Question::Named("azurerm ids"),
        };
        object
            .index
            .unanimous(question, id, |other, answers| self.answer(other, answers))
    }

    fn answer(self, object: &Object, answers: &mut Answers) {
        let resource_type = &object.address.resource_type;
        if object.address.mode != Mode::Managed || !resource_type.starts_with("azurerm_") {
            return;
        }
        let rules = super::PROVIDER.rules(Mode::Managed, resource_type);
        if let Some(right) = self.respelled(object.id(), rules.and_then(|rules| rules.id_pattern)) {
            answers.emit(object.id(), &right);
        }
    }
}

/// Respells the object's id, and each value that is the id of another object that is respelled.
/// The configuration refers to that id, so the two must stay the same.
pub(super) fn respell(object: &mut Settling) {
    let pattern = object.rules.and_then(|rules| rules.id_pattern);
    let id = object.text("id").to_owned();
    if let Some(whole) = Extent::Whole.respelled(&id, pattern) {
        let start = Extent::Start.respelled(&id, pattern);
        // A step of the provider's own respells the rest, so nobody needs to be told of it.
        let has_step = object.rules.is_some_and(|rules| rules.id_has_step);
        if has_step && !object.release.reaches(TODAY) {
            set(object, "id", start);
        } else {
            set_as_far_as_safe(object, "id", start, whole);
        }
    }
    for (path, id) in references(object) {
        let Some(whole) = Extent::Whole.of_other(object, &id) else {
            continue;
        };
        if is_written_out(object, &path, &id) {
            // Earlier releases take the old spelling, and would replace the object if only the state had the new one.
            if object.is_ready(path.as_str(), TODAY) {
                set(object, path.as_str(), Some(whole));
            }
        } else {
            let start = Extent::Start.of_other(object, &id);
            set_as_far_as_safe(object, path.as_str(), start, whole);
        }
    }
}

/// Whether the configuration has the old spelling itself, and not a reference that follows the other object.
fn is_written_out(object: &Settling, path: &AttributePath, id: &str) -> bool {
    let is_old = |text: &str| text == id;
    object
        .configured
        .is_some_and(|configured| configured.find_text(path.as_str(), &is_old).is_some())
}

/// The values that are the id of an object that is respelled, with their paths.
fn references(object: &Settling) -> Vec<(AttributePath<'static>, String)> {
    let is_respelled = |text: &str| {
        text.starts_with("/subscriptions/") && Extent::Whole.of_other(object, text).is_some()
    };
    let mut found = Vec::new();
    // Paths are costly, and most objects have no such value.
    let mut has_one = false;
    object
        .value
        .each_scalar(&mut |text| has_one = has_one || is_respelled(text));
    if has_one {
        each_scalar(object.value, &AttributePath::ROOT, &mut |path, text| {
            if path.as_str() != "id" && is_respelled(text) {
                found.push((path.owned(), text.to_owned()));
            }
        });
    }
    found
}

fn set_as_far_as_safe(object: &mut Settling, path: &str, start: Option<String>, whole: String) {
    if start.as_ref() == Some(&whole) || object.is_ready(path, TODAY) {
        set(object, path, Some(whole));
    } else {
        set(object, path, start);
    }
}

fn set(object: &mut Settling, path: &str, id: Option<String>) {
    if let Some(id) = id {
        let origin = Origin::Described("letter case of the fixed parts changed");
        object.replace_from(path, Value::string(id), origin);
    }
}

/// The step of 2.x from version 0 asks the API how the zone's resource group is spelled, since Azure DNS
/// answers in lower case. Where the state has that group, the step is done here and the plan needs no cloud.
pub(super) fn zone_group(zone: &mut Settling) {
    if *zone.version > 0 || !zone.release.reaches(3) {
        return;
    }
    let id = zone.text("id").to_owned();
    let mut parts: Vec<_> = id.split('/').collect();
    let ["", "subscriptions", _, "resourceGroups", group, ..] = &mut parts[..] else {
        return;
    };
    let Some(name) = zone
        .index
        .find("azurerm_resource_group", "name", group, "name")
    else {
        return;
    };
    *group = &name;
    let origin = Origin::Described("resource group spelled as the group itself is");
    zone.replace_from("id", Value::string(parts.join("/")), origin);
    *zone.version = 1;
}
