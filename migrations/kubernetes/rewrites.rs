//! Reviewed rewrites for kubernetes. The moves that need no code are in `reviewed.txt`.

use crate::diagnostics::Origin;
use crate::json::Value;
use crate::path::{AttributePath, each_scalar};
use crate::provider::settling::{Rewrite, Settling};

pub(super) const REWRITES: &[Rewrite] = &[
    Rewrite::new(
        &[
            "kubernetes_daemonset",
            "kubernetes_deployment",
            "kubernetes_pod",
            "kubernetes_replication_controller",
            "kubernetes_stateful_set",
        ],
        "write the file modes of volumes in octal",
        octal_modes,
    ),
    Rewrite::new(
        &["kubernetes_replication_controller"],
        "give the template the labels of the selector",
        template_labels,
    ),
];

/// Releases before 1.7 stored a mode as a number. Later ones store a string that starts with 0.
///
/// `default_mode = 420` becomes `"0644"`.
fn octal_modes(object: &mut Settling) {
    let mut modes = Vec::new();
    each_scalar(object.value, &AttributePath::ROOT, &mut |path, text| {
        if is_mode(path)
            && let Ok(mode) = text.parse::<u32>()
            && (mode == 0 || !text.starts_with('0'))
        {
            modes.push((path.owned(), text.len(), mode));
        }
    });
    for (path, digits, mode) in modes {
        let octal = match mode {
            // `"0000"` is a mode, but the number 0 stood for none.
            0 if digits > 1 => continue,
            0 => Value::Null,
            _ => Value::string(format!("0{mode:o}")),
        };
        object.replace_from(path.as_str(), octal, Origin::Described("written in octal"));
    }
}

fn is_mode(path: &AttributePath) -> bool {
    let names: Vec<_> = path.names().collect();
    matches!(
        names[..],
        [.., "volume", _, "default_mode"] | [.., "volume", _, "items", "mode"]
    )
}

/// 2.0 requires the template's `metadata`. Without one, earlier releases labelled the pods with the selector.
///
/// `selector = {app = "a"}` gains `template {metadata {labels = {app = "a"}}}`.
fn template_labels(controller: &mut Settling) {
    const METADATA: &str = "spec.0.template.0.metadata";
    if !controller.get(METADATA).is_blank() || !controller.is_ready(METADATA, 2) {
        return;
    }
    let labels = controller.get("spec.0.selector").clone();
    let metadata = Value::object([("labels", labels)]);
    controller.derive(METADATA, Value::List(vec![metadata]), "spec.selector");
}
