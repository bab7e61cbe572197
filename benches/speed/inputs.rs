//! States of any size, made from the example estate.

use serde_json::{Value, json};

pub const ESTATE: &str = include_str!("../../testdata/estates/aws-webstack/terraform.tfstate");
const PLAN: &str = include_str!("../../testdata/estates/aws-webstack/plan-offline.json");

/// With Terraform 0.11's indent, since white space is much of what a parser reads.
pub fn file(modules: Vec<Value>) -> Vec<u8> {
    let state = json!({"version": 3, "terraform_version": "0.11.14", "serial": 1, "lineage": "bench", "modules": modules});
    let mut out = serde_json::Serializer::with_formatter(
        Vec::new(),
        serde_json::ser::PrettyFormatter::with_indent(b"    "),
    );
    serde::Serialize::serialize(&state, &mut out).unwrap();
    out.into_inner()
}

/// Copies of the estate's modules. In every other copy, five types are put back to version 0.
fn copies(instances: usize) -> Vec<Value> {
    const MIGRATED: [&str; 5] = [
        "aws_key_pair",
        "aws_route53_record",
        "aws_security_group",
        "aws_subnet",
        "aws_vpc",
    ];
    let estate: Value = serde_json::from_str(ESTATE).unwrap();
    let mut modules = vec![json!({"path": ["root"], "resources": {}})];
    for copy in 0..instances.div_ceil(32) {
        for mut module in estate["modules"].as_array().unwrap().clone() {
            module["path"]
                .as_array_mut()
                .unwrap()
                .insert(1, json!(format!("site{copy}")));
            let older = module["resources"]
                .as_object_mut()
                .unwrap()
                .values_mut()
                .filter(|resource| {
                    copy % 2 == 1 && MIGRATED.iter().any(|kind| resource["type"] == *kind)
                });
            for resource in older {
                resource["primary"]["meta"] = json!({});
            }
            modules.push(module);
        }
    }
    modules
}

pub fn tiled(instances: usize) -> Vec<u8> {
    file(copies(instances))
}

pub fn one_module(instances: usize) -> Vec<u8> {
    let all = copies(instances);
    let entries = all
        .iter()
        .flat_map(|module| module["resources"].as_object().unwrap().values());
    let resources: serde_json::Map<_, _> = entries
        .enumerate()
        .map(|(at, resource)| {
            (
                format!("{}.r{at}", resource["type"].as_str().unwrap()),
                resource.clone(),
            )
        })
        .collect();
    file(vec![json!({"path": ["root"], "resources": resources})])
}

/// Half the keys are tags, and half are block devices that a migration moves.
pub fn one_instance(keys: usize) -> Vec<u8> {
    let pair = |at| {
        [
            (format!("tags.key{at}"), json!("value")),
            (
                format!("block_device.{at}.device_name"),
                json!(format!("/dev/x{at}")),
            ),
        ]
    };
    let attributes: serde_json::Map<_, _> = (0..keys / 2).flat_map(pair).collect();
    file(vec![
        json!({"path": ["root"], "resources": {"aws_instance.x": {"primary": {"id": "i-1", "attributes": attributes}}}}),
    ])
}

/// Each root resource depends on five modules of four resources.
pub fn module_dependencies(instances: usize) -> Vec<u8> {
    let count = instances / 5;
    let resources = |count, after: &dyn Fn(usize) -> Vec<String>| {
        let resource = |at| {
            (
                format!("null_resource.r{at}"),
                json!({"primary": {"id": "1"}, "depends_on": after(at)}),
            )
        };
        (0..count).map(resource).collect::<serde_json::Map<_, _>>()
    };
    let users = resources(count, &|at| {
        (0..5)
            .map(|next| format!("module.m{}", (at + next) % count))
            .collect()
    });
    let modules =
        (0..count).map(|at| json!({"path": ["root", format!("m{at}")], "resources": resources(4, &|_| Vec::new())}));
    file(
        std::iter::once(json!({"path": ["root"], "resources": users}))
            .chain(modules)
            .collect(),
    )
}

fn in_root(resources: impl Iterator<Item = (String, Value)>) -> Vec<u8> {
    let resources: serde_json::Map<_, _> = resources.collect();
    file(vec![json!({"path": ["root"], "resources": resources})])
}

/// `null_resource.r0` and so on.
pub fn plain(count: usize) -> Vec<u8> {
    in_root((0..count).map(|at| {
        (
            format!("null_resource.r{at}"),
            json!({"primary": {"id": "1"}}),
        )
    }))
}

/// Each instance of one resource depends on a resource of its own.
pub fn own_dependencies(instances: usize) -> Vec<u8> {
    in_root((0..instances).flat_map(|at| {
        let other = format!("null_resource.r{at}");
        let instance = json!({"primary": {"id": "1"}, "depends_on": [other]});
        [
            (format!("null_resource.many.{at}"), instance),
            (other, json!({"primary": {"id": "1"}})),
        ]
    }))
}

/// Each secret is another, and each object has a change that the report must check against them all.
pub fn secrets(count: usize) -> Vec<u8> {
    in_root((0..count).map(|at| {
        let secret = format!("{:x}", (at as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let attributes = json!({"id": secret, "result": secret, "length": "16"});
        (
            format!("random_string.r{at}"),
            json!({"primary": {"id": secret, "attributes": attributes}}),
        )
    }))
}

/// 5,000 objects in one module at this depth.
pub fn nested(depth: usize) -> Vec<u8> {
    let path: Vec<_> = ["root"]
        .into_iter()
        .chain(std::iter::repeat_n("inner", depth))
        .collect();
    let resource = |at| {
        (
            format!("null_resource.r{at}"),
            json!({"primary": {"id": "1"}}),
        )
    };
    let resources: serde_json::Map<_, _> = (0..5_000).map(resource).collect();
    file(vec![json!({"path": path, "resources": resources})])
}

pub fn plan(instances: usize) -> Vec<u8> {
    let mut plan: Value = serde_json::from_str(PLAN).unwrap();
    let changes = plan["resource_changes"]
        .as_array()
        .unwrap()
        .iter()
        .cycle()
        .take(instances)
        .cloned()
        .enumerate();
    let moved = |(at, mut change): (usize, Value)| {
        change["address"] = json!(format!(
            "module.m{at}.{}",
            change["address"].as_str().unwrap()
        ));
        change
    };
    plan["resource_changes"] = changes.map(moved).collect();
    plan.to_string().into_bytes()
}
