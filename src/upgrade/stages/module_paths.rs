//! Up to 0.11, `path.module` was absolute, and providers stored the paths that were made from it.
//! Since 0.12 it is relative, and the difference alone can replace an object.

use hcl_edit::expr::Expression;

use crate::config::Item;
use crate::config::expressions::{each_reference, leading_names};
use crate::diagnostics::{Cause, Code, Diagnostic, Edit, Exposure, Origin, Stage};
use crate::json::Value;
use crate::upgrade::instance::Instance;

const CAUSE: Cause = Cause::new(
    Stage::Rewrite,
    "make paths relative, as path.module is since 0.12",
);

/// The argument by which providers name a file that they write.
const FILENAME: &str = "filename";

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

pub(crate) fn run(instance: &mut Instance, value: &mut Value) {
    if !instance.object.is_flat() {
        return;
    }
    let declaration = instance.located.and_then(|located| located.declaration);
    for argument in declaration
        .iter()
        .flat_map(|declaration| declaration.written.items())
    {
        make_relative(instance, value, argument);
    }
    let written = declaration.and_then(|declaration| declaration.written.find(FILENAME));
    let known = instance
        .located
        .zip(written)
        .and_then(|(located, written)| located.value_of(written));
    let stored = value.get(FILENAME);
    if stored.as_str().is_some_and(is_absolute) && known.as_ref() != Some(stored) {
        warn(instance);
    }
}

fn make_relative(instance: &mut Instance, value: &mut Value, argument: &Item) -> Option<()> {
    let stored = value.get(&argument.name);
    let absolute = stored
        .as_str()
        .filter(|path| is_absolute(path))?
        .replace('\\', "/");
    if !refers_to_a_module_path(argument.expression()?) {
        return None;
    }
    let relative = instance.located?.value_of(argument)?;
    // 0.11 kept even a local module under .terraform, so only what follows the module's folder is the same.
    let folder = instance.located?.scope.folder()?;
    let text = relative.as_str()?;
    let rest = text.strip_prefix(&folder).or(text.strip_prefix('.'))?;
    if !rest.starts_with('/') || !absolute.ends_with(rest) {
        return None;
    }
    let edit = Edit::typed(
        argument.name.clone().into(),
        stored,
        &relative,
        Exposure::Private,
    );
    instance.log.edit(
        CAUSE,
        edit.from(Origin::Described(
            "the same file, by the path that the configuration gives now",
        )),
    );
    value.insert(argument.name.clone(), relative);
    Some(())
}

fn refers_to_a_module_path(expression: &Expression) -> bool {
    let mut refers = false;
    each_reference(expression, &mut |reference| {
        refers |= matches!(
            leading_names(reference).next(),
            Some("path" | "local" | "var")
        )
    });
    refers
}

fn warn(instance: &mut Instance) -> Option<()> {
    let info = instance.info;
    info.arguments()?
        .in_release(&FILENAME.into(), info.release.planned)
        .filter(|argument| argument.forces)?;
    let message = "the state has an absolute path. If the configuration makes it from path.module, which is relative \
                   since 0.12, a plan replaces the object. Set it to the stored path, or accept that the file is written anew";
    instance
        .log
        .report(Diagnostic::new(Code::DefaultChanged, message).on(FILENAME));
    Some(())
}
