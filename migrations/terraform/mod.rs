//! The provider that is built into Terraform, and atlas, which was.

use crate::diagnostics::{Cause, Edit, Exposure, InstanceLog, Stage};
use crate::flatmap::FlatMap;
use crate::json::Value;
use crate::provider::Provider;
use crate::schema::infer_entries;
use crate::schema::typing::dynamic;
use crate::state::packed_list;

pub(super) static PROVIDER: Provider = Provider {
    names: &["terraform"],
    namespace: Some("terraform.io/builtin"),
    became_data: &["terraform_remote_state"],
    shapers: &[("terraform_remote_state", remote_state)],
    secrets: &[(
        "terraform_remote_state",
        &[
            "config.access_key",
            "config.access_token",
            "config.password",
            "config.secret_key",
            "config.token",
        ],
    )],
    ..Provider::UNKNOWN
};

pub(super) static ATLAS: Provider = Provider {
    names: &["atlas"],
    became_data: &["atlas_artifact"],
    ..Provider::UNKNOWN
};

/// Terraform 0.6 kept the other state's outputs in the map `output`, and 0.7 to 0.11 at the top
/// level. Since 0.12 they are in `outputs`, and any attribute beside the five here is an error.
fn remote_state<'f>(flat: &'f FlatMap, log: &mut InstanceLog) -> Value<'f> {
    let cause = Cause::new(
        Stage::Rewrite,
        "give the remote state its shape of Terraform 0.12",
    );
    let (own, mut outputs): (Vec<_>, Vec<_>) =
        infer_entries(flat.root())
            .into_iter()
            .partition(|(name, _)| {
                [
                    "backend",
                    "config",
                    "defaults",
                    "environment",
                    "id",
                    "workspace",
                ]
                .contains(&&**name)
            });
    let own = Value::Object(own);

    let mut prefix = "";
    if let [(name, map)] = &outputs[..]
        && name == "output"
        && map.scalar().is_none()
        && map.items().is_empty()
        && !own.has("environment")
    {
        let unpacked = |(name, value): &(_, Value<'f>)| {
            (
                Clone::clone(name),
                value
                    .as_str()
                    .and_then(packed_list)
                    .unwrap_or(value.clone()),
            )
        };
        (prefix, outputs) = ("output.", map.fields().iter().map(unpacked).collect());
    }
    for (name, value) in &outputs {
        let edit = Edit::typed(
            format!("outputs.{name}").into(),
            &Value::Null,
            value,
            Exposure::Private,
        );
        log.edit(
            cause,
            Edit {
                moved_from: Some(format!("{prefix}{name}").into()),
                ..edit
            },
        );
    }
    // 0.11 stored `config` as a set of one block.
    let settings = |name| match own.get(name) {
        Value::List(blocks) if blocks.len() == 1 => dynamic(blocks[0].clone()),
        value if value.is_blank() => Value::Null,
        value => dynamic(value.clone()),
    };
    let named = |name: &&str| {
        own.get(name)
            .as_str()
            .is_some_and(|workspace| !["", "default"].contains(&workspace))
    };
    let workspace = ["workspace", "environment"]
        .into_iter()
        .find(named)
        .unwrap_or("workspace");
    for name in ["environment", "id", "workspace"] {
        let is_dropped =
            name != "workspace" || workspace != name && own.get(name).as_str().is_none();
        if is_dropped && own.has(name) {
            log.edit(
                cause,
                Edit::typed(name.into(), own.get(name), &Value::Null, Exposure::Private),
            );
        }
    }
    Value::object([
        ("backend", own.get("backend").clone()),
        ("config", settings("config")),
        ("defaults", settings("defaults")),
        ("outputs", dynamic(Value::Object(outputs))),
        ("workspace", own.get(workspace).clone()),
    ])
}
