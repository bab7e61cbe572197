//! `helm_release`. Release 2.9 raised its version to 1 and 3.0 to 2, and each refuses a later one.

use crate::diagnostics::{Code, Diagnostic, Exposure, Origin, Severity};
use crate::json::Value;
use crate::provider::settling::Settling;

/// Arguments that 3.0 plans as null where they are not set. Earlier releases took `""` and `[]` for the same.
const NULL_IF_UNSET: [&str; 11] = [
    "description",
    "keyring",
    "repository",
    "repository_ca_file",
    "repository_cert_file",
    "repository_key_file",
    "repository_password",
    "repository_username",
    "set_list",
    "values",
    "manifest",
];

/// Releases before 1.0 used Helm 2, which wrote a status in capitals.
pub(super) fn check_tiller(release: &mut Settling) {
    let status = release.text("status");
    if status.is_empty() || status != status.to_uppercase() {
        return;
    }
    let message = "Helm 2 made this release, and providers from 1.0 on look only where Helm 3 keeps them. Convert it \
                   with `helm 2to3 convert` before a plan with a refresh, which would otherwise install it again";
    release.report(Diagnostic::new(Code::ValueMissing, message).on("status"));
}

/// 3.0 has no step from version 0, and its step from version 1 adds an empty `postrender`, which plans an update.
///
/// `metadata` and `postrender` become single objects, and `set_string {...}` becomes a `set` of the type `string`.
pub(super) fn reshape(release: &mut Settling) {
    if *release.version >= 2 || !release.is_ready("", 3) {
        return;
    }
    *release.version = 2;
    for name in ["metadata", "postrender"] {
        let only = release.get(&format!("{name}.0")).clone();
        release.replace_from(
            name,
            only,
            Origin::Described("the one block made an object"),
        );
    }
    let status = release.text("status").to_lowercase();
    if !status.is_empty() {
        release.replace("status", Value::string(status), Exposure::Private);
    }
    for name in NULL_IF_UNSET {
        if release.get(name).is_blank() {
            release.replace(name, Value::Null, Exposure::Constant);
        }
    }

    let mut settings = with_type(release.get("set"), "");
    settings.extend(with_type(release.get("set_string"), "string"));
    set_list(release, "set", settings);
    release.replace("set_string", Value::Null, Exposure::Private);
    let secrets = with_type(release.get("set_sensitive"), "");
    set_list(release, "set_sensitive", secrets);
}

/// The blocks, with this type where they have none.
fn with_type<'v>(blocks: &Value<'v>, value_type: &'static str) -> Vec<Value<'v>> {
    let mut blocks = blocks.items().to_vec();
    for block in &mut blocks {
        if block.get("type").is_null() {
            block.insert("type", Value::string(value_type));
        }
    }
    blocks
}

fn set_list<'v>(release: &mut Settling<'_, 'v>, name: &'static str, blocks: Vec<Value<'v>>) {
    let is_ordered = release
        .configured
        .is_some_and(|configured| !configured.values(name).is_empty());
    if blocks.len() > 1 && !is_ordered {
        let message = "3.0 made this set a list, and the state has no order for it. If the configuration has another \
                       order, the plan shows an update that gives the release the same values";
        release.report(
            Diagnostic::new(Code::ValueMissing, message)
                .severity(Severity::Note)
                .on(name),
        );
    }
    let list = if blocks.is_empty() {
        Value::Null
    } else {
        Value::List(blocks)
    };
    release.replace_from(name, list, Origin::Described("the set made a list"));
}
