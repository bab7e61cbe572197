//! Types that the provider no longer has, or that mean something else now.

use crate::diagnostics::{Code, Diagnostic, Fix, message};
use crate::provider::reviewed::Successor;
use crate::state::{Address, Key, Mode, Target};
use crate::upgrade::Format;
use crate::upgrade::instance::Instance;

pub(crate) fn run(instance: &mut Instance) {
    let object = instance.object;
    let info = instance.info;
    if object.address.mode != Mode::Managed || instance.context.options.to == Format::Three {
        return;
    }
    let successor = info.reviewed.successor.as_ref();
    let is_outgrown =
        successor.is_some_and(|successor| is_below_version(object.schema_version, successor));
    if !is_outgrown && (!info.is_gone() || info.plugin_schema().is_some()) {
        return;
    }
    let diagnostic = match successor {
        Some(successor)
            if successor.is_converted
                && (successor.for_each.is_none() || object.address.key == Key::None) =>
        {
            convertible(instance, successor)
        }
        _ => to_import(instance, successor),
    };
    instance.log.report(diagnostic);
}

/// Whether the provider still has the type, but cannot upgrade an object of this schema version offline.
pub(in crate::upgrade) fn is_below_version(version: u64, successor: &Successor) -> bool {
    successor.below_version.is_some_and(|below| version < below)
}

fn convertible(instance: &Instance, successor: &Successor) -> Diagnostic {
    let object = instance.object;
    let message = message!(
        "the provider has {} in place of this type. This flag converts the object, with no import; \
         give the block in the configuration that type too, or use --patch",
        successor.resource_type
    );
    let old = object.stored_address().resource().owned();
    let new = Address {
        resource_type: successor.resource_type.into(),
        ..object.address.resource().owned()
    };
    Diagnostic::new(Code::TypeGone, message).fix(Fix::Rename {
        old: Target::Resource(old),
        new: Target::Resource(new),
    })
}

fn to_import(instance: &Instance, successor: Option<&Successor>) -> Diagnostic {
    let address = instance.object.address.owned();
    let lead = "the provider no longer has this type, and cannot plan while the state holds it. \
                Apply the `removed` block with a release that still has it, or use --forget";
    let Some(successor) = successor else {
        let message = message!(
            "{}. statemig knows no type that took its place; the provider's upgrade guide may name one",
            lead
        );
        return Diagnostic::new(Code::TypeGone, message).fix(Fix::Remove(address));
    };
    let message = message!("{}; then import it as {}", lead, successor.resource_type);
    let to = Address {
        resource_type: successor.resource_type.into(),
        ..address.clone()
    };
    let import = Fix::Import {
        to,
        id: instance.import_id(),
    };
    Diagnostic::new(Code::TypeGone, message)
        .fix(Fix::Remove(address))
        .fix(import)
}
