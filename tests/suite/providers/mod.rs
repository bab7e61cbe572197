//! Each kind of fault that real states have. `tests/real/clouds.rs` shows that real providers then plan no change.

mod fills;
mod location;
mod moves;
mod order;
mod reports;
mod sources;
mod spelling;
mod steps;
mod upgraders;
mod zeros;

use statemig::Configuration;

use crate::configuration::LOCK;
use crate::support::*;

const GROUP: &str = "/subscriptions/s/resourceGroups/g";

/// Upgrades a state whose root module has this `main.tf`, and is locked to today's releases.
fn upgrade_for_today(state: &[u8], main: &str) -> Upgraded {
    let folder = Folder::new();
    folder.write("main.tf", main);
    folder.write(".terraform.lock.hcl", LOCK);
    let mut options = options("");
    let root = folder.path("");
    options.configuration = Configuration::read(&root, &root).unwrap().map(Into::into);
    upgrade_with(state, &options)
}

/// A state with one object, named `x`.
fn state_with(resource_type: &str, version: u64, mut attributes: Json) -> Vec<u8> {
    if attributes.get("id").is_none() {
        attributes["id"] = json!("x");
    }
    legacy(json!({format!("{resource_type}.x"): entry(version, attributes)}))
}

/// The attributes that an object gets where nobody knows the release.
fn settled(resource_type: &str, version: u64, attributes: Json) -> Json {
    let result = upgrade(&state_with(resource_type, version, attributes), "");
    result.attributes(&format!("{resource_type}.x")).clone()
}

/// The attributes that an object gets for today's release.
fn settled_for_today(resource_type: &str, version: u64, attributes: Json) -> Json {
    let result = upgrade_for_today(&state_with(resource_type, version, attributes), "");
    result.attributes(&format!("{resource_type}.x")).clone()
}

/// The attributes that an object gets for today's release, where its block has this body.
fn settled_beside(resource_type: &str, version: u64, attributes: Json, body: &str) -> Json {
    let main = format!("resource \"{resource_type}\" \"x\" {{\n{body}\n}}\n");
    let result = upgrade_for_today(&state_with(resource_type, version, attributes), &main);
    result.attributes(&format!("{resource_type}.x")).clone()
}

/// Checks the value at each of these JSON pointers.
#[track_caller]
fn assert_values(object: &Json, expected: Json) {
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(
            object.pointer(pointer).unwrap_or(&Json::Null),
            value,
            "{pointer} of {object}"
        );
    }
}
