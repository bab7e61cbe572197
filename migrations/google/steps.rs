//! The google steps that do more than set a default, apart from those of instances.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::migrations::shared::{
    StepResult, blocks, join_id, list_to_set, move_if_set, number, set, string_member,
};
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};
use crate::schema::parse_bool;

/// Turns each rule's set of ports into a list. The provider numbers the ports of all rules with one counter, and so
/// loses those of later rules.
///
/// - Before: `allow.KEY.ports.1685985038 = "80"`
/// - After: `allow.KEY.ports.0 = "80"`
/// - From: Terraform 0.7.2
pub(super) fn firewall(firewall: &mut Draft, _: &StateIndex) -> StepResult {
    for rule in blocks(firewall, "allow", &["ports", "protocol"])? {
        let ports = format!("{rule}.ports");
        let members = firewall.members(&ports);
        for member in &members {
            string_member(firewall, member)?;
        }
        number(firewall, &ports, members);
    }
    Ok(())
}

/// Moves `automatic_restart` into `scheduling`, and drops the `on_host_maintenance` beside it. The provider fails
/// where only the nested value is stored, or neither. Nothing is in doubt there.
///
/// - Before: `automatic_restart = true`
/// - After: `scheduling {automatic_restart = true}`
/// - From: google 0.1.3
pub(super) fn instance_template(template: &mut Draft, _: &StateIndex) -> StepResult {
    const NESTED: &str = "scheduling.0.automatic_restart";
    if template.members("scheduling").len() > 1 {
        return Err(Stop::damaged("scheduling", "has more than one block"));
    }
    match [NESTED, "automatic_restart"].map(|key| parse_bool(&template.text(key))) {
        [Some(nested), Some(top)] if nested != top => {
            return Err(Stop::damaged(NESTED, "contradicts automatic_restart"));
        }
        [Some(_), _] => template.remove("automatic_restart"),
        [None, _] => move_if_set(template, "automatic_restart", NESTED),
    }
    template.remove("on_host_maintenance");
    Ok(())
}

/// Stores the compiled descriptor as base64, since JSON cannot hold its bytes.
///
/// - Before: `protoc_output = "abc"`
/// - After: `protoc_output_base64 = "YWJj"`
/// - From: google 1.10.0
pub(super) fn endpoints_service(service: &mut Draft, _: &StateIndex) -> StepResult {
    if !service.is_blank("protoc_output") {
        service.set_private(
            "protoc_output_base64",
            BASE64_STANDARD.encode(service.text("protoc_output")),
        );
        service.set("protoc_output", "");
    }
    Ok(())
}

/// Gives a key's ring its full path.
///
/// - Before: `key_ring = "p/us/r"` or `"us/r"`
/// - After: `key_ring = "projects/p/locations/us/keyRings/r"`
/// - From: google 2.9.1
pub(super) fn crypto_key(key: &mut Draft, index: &StateIndex) -> StepResult {
    let stored = key.text("key_ring");
    let parts: Vec<_> = stored.split('/').collect();
    let path = match parts[..] {
        ["projects", _, "locations", _, "keyRings", _] => return Ok(()),
        [project, location, ring] => ring_path(project, location, ring),
        [location, ring] => match project_of_ring(key, index, location, ring) {
            Some(project) => ring_path(&project, location, ring),
            None => {
                return Err(Stop::Deferred(
                    "takes the project from the provider's settings",
                ));
            }
        },
        _ => return Err(Stop::damaged("key_ring", "is not the path of a key ring")),
    };
    key.set_public("key_ring", path);
    Ok(())
}

fn ring_path(project: &str, location: &str, ring: &str) -> String {
    format!("projects/{project}/locations/{location}/keyRings/{ring}")
}

/// The project in the key's own link, or else that of its ring in the same state.
fn project_of_ring(key: &Draft, index: &StateIndex, location: &str, ring: &str) -> Option<String> {
    let link = key.text("self_link");
    if let Some((start, _)) = link.split_once(&format!("/locations/{location}/keyRings/{ring}/"))
        && let Some((_, project)) = start.rsplit_once("projects/")
    {
        return Some(project.to_owned());
    }
    let of_ring = |name| index.find("google_kms_key_ring", "name", ring, name);
    if of_ring("location")? != location {
        return None;
    }
    of_ring("project")
}

/// Stores the id as `project_id`, and keeps a destroy from deleting a project that Terraform did not make.
///
/// - Before: `id = "p"`
/// - After: that, `project_id = "p"` and `skip_delete = true`
/// - From: Terraform 0.8.5
pub(super) fn project(project: &mut Draft, _: &StateIndex) -> StepResult {
    if !project.is_blank("policy_data") && project.is_blank("policy_etag") {
        return Err(Stop::Deferred(
            "reads the etag of the IAM policy from the API",
        ));
    }
    project.set_public("project_id", project.text("id"));
    set(project, "skip_delete", "true")
}

/// Turns a group's list of instances into a set.
///
/// - Before: `instances.0 = LINK`
/// - After: `instances.CHECKSUM = LINK`
/// - From: google 0.1.2
pub(super) fn group_instances(group: &mut Draft, _: &StateIndex) -> StepResult {
    list_to_set(group, "instances", str::to_owned)
}

/// Puts the zone into a group's id.
///
/// - Before: `id = "g"`
/// - After: `id = "us-east1-b/g"`
/// - From: google 0.1.2
pub(super) fn group_id(group: &mut Draft, _: &StateIndex) -> StepResult {
    join_id(group, ["zone", "name"])
}

/// Turns a cluster's list of zones into a set.
///
/// - Before: `additional_zones.0 = ZONE`
/// - After: `additional_zones.CHECKSUM = ZONE`
/// - From: google 0.1.2
pub(super) fn cluster_zones(cluster: &mut Draft, _: &StateIndex) -> StepResult {
    list_to_set(cluster, "additional_zones", str::to_owned)
}

/// Puts the zone and the cluster into a node pool's id.
///
/// - Before: `id = "p"`
/// - After: `id = "us-east1-b/CLUSTER/p"`
/// - From: google 0.1.3
pub(super) fn node_pool_id(pool: &mut Draft, _: &StateIndex) -> StepResult {
    join_id(pool, ["zone", "cluster", "name"])
}

/// Puts the instance into a database user's id.
///
/// - Before: `id = "u"`
/// - After: `id = "INSTANCE/u"`
/// - From: Terraform 0.9.6
pub(super) fn sql_user_id(user: &mut Draft, _: &StateIndex) -> StepResult {
    join_id(user, ["instance", "name"])
}
