//! Types that today's provider does not have.

use crate::diagnostics::{Code, Diagnostic, Fix, message};
use crate::state::{Address, Mode};
use crate::upgrade::Format;
use crate::upgrade::instance::Instance;

pub(crate) fn run(instance: &mut Instance) {
    let address = &instance.object.address;
    let is_gone = instance
        .info
        .rules
        .as_ref()
        .is_some_and(|rules| rules.gone_since.is_some());
    let is_planned = address.mode == Mode::Managed && instance.context.options.to == Format::Four;
    if !is_gone || !is_planned || instance.info.plugin_schema().is_some() {
        return;
    }
    let successor = instance
        .info
        .reviewed
        .successor
        .as_ref()
        .map(|successor| successor.resource_type);
    let message = message!(
        "today's provider no longer has this type, and cannot plan while the state holds it. \
         Apply the `removed` block with a release that still has it, or use --forget; then import it as {}",
        successor.unwrap_or("whatever type the provider's upgrade guide names")
    );
    let to = Address {
        resource_type: successor.unwrap_or("NEW_TYPE").into(),
        ..address.owned()
    };
    let diagnostic = Diagnostic::new(Code::TypeGone, message).fix(Fix::Remove(address.owned()));
    instance.log.report(diagnostic.fix(Fix::Import { to }));
}
