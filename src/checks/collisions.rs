//! Objects that claim one address, and resources with two providers. The objects must be in order.

use super::names::{Namer, resources};
use crate::diagnostics::{Code, Diagnostic, Fix, Part, message};
use crate::state::{Key, Object, ProviderConfig, Target};

/// Whether two neighbours claim one address. No key and index 0 do: a plan destroys one of the two.
pub(crate) fn collide(first: &Object, second: &Object) -> bool {
    let is_same_key = match (&first.address.key, &second.address.key) {
        (Key::None, Key::Index(0)) => true,
        (first, second) => first == second,
    };
    is_same_key && first.deposed == second.deposed && first.address.same_resource(&second.address)
}

/// Keys that a file repeats, which no flag can tell apart.
pub(crate) fn repeated_keys(objects: &[Object]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for [first, second] in objects.array_windows() {
        if first.order(second).is_eq() {
            let message = "two objects have this address; rename or remove one in the file";
            diagnostics.push(Diagnostic::new(Code::AddressCollision, message).at(first));
        }
    }
    diagnostics
}

/// One error for each pair of objects that [`collide`].
pub(crate) fn collisions(objects: &[Object]) -> Vec<Diagnostic> {
    let mut namer = Namer::new(objects);
    let mut diagnostics = Vec::new();
    let mut last_current = None;
    for (at, second) in objects.iter().enumerate() {
        // Deposed objects lie between the current ones of two instances.
        let first = match second.deposed {
            Some(_) => objects[..at].last(),
            None => last_current.replace(second),
        };
        if let Some(first) = first
            && collide(first, second)
        {
            diagnostics.push(collision(first, second, &mut namer).at(second));
        }
    }
    diagnostics
}

fn collision(first: &Object, second: &Object, namer: &mut Namer) -> Diagnostic {
    let first_id = Part::id(first.id(), first);
    let second_id = Part::id(second.id(), second);
    if first.address.key == second.address.key {
        let message = message!(
            "two objects have this address: {} and {}; rename or remove one in the file",
            first_id,
            second_id
        );
        return Diagnostic::new(Code::AddressCollision, message);
    }
    if first.id() == second.id() {
        let message = message!(
            "{} is stored twice, here and with no index, and the two entries differ. A plan would take one for a spare and destroy the real object. \
             Forget one entry (the other is {})",
            first_id,
            &Target::Instance(first.address.owned())
        );
        let spare = Target::Instance(second.address.owned());
        return Diagnostic::new(Code::AddressCollision, message).fix(Fix::Forget(spare));
    }
    let message = message!(
        "{} is {} and {} is {}; a plan would destroy one of the two. Give one another address, or forget it",
        &first.address,
        first_id,
        &second.address,
        second_id
    );
    Diagnostic::new(Code::AddressCollision, message).fix(namer.split_off(&second.address))
}

fn is_same_configuration(left: &ProviderConfig, right: &ProviderConfig) -> bool {
    left.module == right.module
        && left.name == right.name
        && left.source() == right.source()
        && left.alias == right.alias
}

/// Format 4 has one provider for all instances of a resource.
pub(crate) fn provider_conflicts(objects: &[Object]) -> Vec<Diagnostic> {
    let mut namer = Namer::new(objects);
    let mut diagnostics = Vec::new();
    for resource in resources(objects) {
        let first = &resource[0];
        for object in &resource[1..] {
            if object.deposed.is_some() || is_same_configuration(&object.provider, &first.provider)
            {
                continue;
            }
            let message = message!(
                "this instance is under {}, but {} is under {}, and a resource has one provider. \
                 Give it a resource of its own, or rename one configuration to the other",
                &object.provider.target(),
                &first.address,
                &first.provider.target()
            );
            let diagnostic = Diagnostic::new(Code::ProviderConflict, message).at(object);
            diagnostics.push(diagnostic.fix(namer.split_off(&object.address)));
        }
    }
    diagnostics
}
