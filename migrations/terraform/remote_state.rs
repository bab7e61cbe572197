//! `terraform_remote_state`, whose outputs no schema describes.

use crate::diagnostics::{Cause, Edit, Exposure, InstanceLog, Stage};
use crate::flatmap::FlatMap;
use crate::json::Value;
use crate::schema::infer_entries;
use crate::schema::typing::dynamic;
use crate::state::{REMOTE_STATE_ARGUMENTS, packed_list};

const CAUSE: Cause = Cause::new(
    Stage::Rewrite,
    "move the outputs under `outputs`, where Terraform 0.12 and later have them",
);

/// Gathers the other state's outputs in `outputs`. Any attribute beside the five here is an error.
///
/// - Before: `output = {a = "1"}` up to Terraform 0.6, and `a = "1"` from 0.7
/// - After: `outputs = {a = "1"}`
/// - From: Terraform 0.12.0
pub(super) fn shape<'f>(flat: &'f FlatMap, log: &mut InstanceLog) -> Value<'f> {
    let entries = infer_entries(flat.root()).into_iter();
    let (own, others) = entries.partition(|(name, _)| REMOTE_STATE_ARGUMENTS.contains(&&**name));
    let own = Value::Object(own);
    let outputs = outputs(&own, Value::Object(others), log);

    let has_old_name_only = is_named(own.get("environment")) && !is_named(own.get("workspace"));
    let workspace = if has_old_name_only {
        "environment"
    } else {
        "workspace"
    };
    let mut dropped = vec!["environment", "id"];
    if has_old_name_only && own.get("workspace").as_str().is_none() {
        dropped.push("workspace");
    }
    for name in dropped.into_iter().filter(|name| own.has(name)) {
        log.edit(
            CAUSE,
            Edit::typed(name.into(), own.get(name), &Value::Null, Exposure::Private),
        );
    }
    Value::object([
        ("backend", own.get("backend").clone()),
        ("config", settings(own.get("config"))),
        ("defaults", settings(own.get("defaults"))),
        ("outputs", dynamic(outputs)),
        ("workspace", own.get(workspace).clone()),
    ])
}

fn outputs<'f>(own: &Value, others: Value<'f>, log: &mut InstanceLog) -> Value<'f> {
    let mut outputs = others;
    let mut prefix = "";
    if is_from_0_6(own, &outputs) {
        let entries = outputs.get("output").fields().iter();
        outputs = Value::object(entries.map(|(name, value)| (name.clone(), unpacked(value))));
        prefix = "output.";
    }
    for (name, value) in outputs.fields() {
        let path = format!("outputs.{name}").into();
        let mut edit = Edit::typed(path, &Value::Null, value, Exposure::Private);
        edit.moved_from = Some(format!("{prefix}{name}").into());
        log.edit(CAUSE, edit);
    }
    outputs
}

fn is_from_0_6(own: &Value, others: &Value) -> bool {
    let [(name, map)] = others.fields() else {
        return false;
    };
    let is_map = map.scalar().is_none() && map.items().is_empty();
    name == "output" && is_map && !own.has("environment")
}

/// Terraform 0.6 packed a list into one string.
fn unpacked<'f>(value: &Value<'f>) -> Value<'f> {
    let list = value.as_str().and_then(packed_list);
    list.unwrap_or_else(|| value.clone())
}

fn is_named(workspace: &Value) -> bool {
    !matches!(workspace.as_str(), None | Some("" | "default"))
}

fn settings<'f>(stored: &Value<'f>) -> Value<'f> {
    match stored {
        // Terraform 0.11 stored `config` as a set of one block.
        Value::List(blocks) if blocks.len() == 1 => dynamic(blocks[0].clone()),
        _ if stored.is_blank() => Value::Null,
        _ => dynamic(stored.clone()),
    }
}
