//! The other google steps that take more than a line.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::migrations::shared::{StepResult, blocks, move_if_set, number, set, string_member};
use crate::provider::Draft;
use crate::provider::{StateIndex, Stop};
use crate::schema::parse_bool;

/// The provider numbers the ports of all rules with one counter, and so loses those of later rules.
pub(super) fn firewall(firewall: &mut Draft, _: &StateIndex) -> StepResult {
    for rule in blocks(firewall, "allow", &["ports", "protocol"])? {
        let ports = format!("{rule}.ports");
        let members = firewall.members(&ports);
        members
            .iter()
            .try_for_each(|member| string_member(firewall, member).map(drop))?;
        number(firewall, &ports, members);
    }
    Ok(())
}

/// The provider fails where only the nested value is stored, or neither. Nothing is in doubt there.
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

pub(super) fn crypto_key(key: &mut Draft, index: &StateIndex) -> StepResult {
    let stored = key.text("key_ring");
    let (project, location, ring) = match stored.split('/').collect::<Vec<_>>()[..] {
        ["projects", _, "locations", _, "keyRings", _] => return Ok(()),
        [project, location, ring] => (project.to_owned(), location, ring),
        [location, ring] => {
            let in_link = |link: String| {
                let (start, _) =
                    link.split_once(&format!("/locations/{location}/keyRings/{ring}/"))?;
                Some(start.rsplit_once("projects/")?.1.to_owned())
            };
            let of_ring = |name| index.find("google_kms_key_ring", "name", ring, name);
            let project = in_link(key.text("self_link")).or_else(|| {
                of_ring("project").filter(|_| of_ring("location").as_deref() == Some(location))
            });
            (
                project.ok_or(Stop::Deferred(
                    "takes the project from the provider's settings",
                ))?,
                location,
                ring,
            )
        }
        _ => return Err(Stop::damaged("key_ring", "is not the path of a key ring")),
    };
    key.set_public(
        "key_ring",
        format!("projects/{project}/locations/{location}/keyRings/{ring}"),
    );
    Ok(())
}

pub(super) fn project(project: &mut Draft, _: &StateIndex) -> StepResult {
    if !project.is_blank("policy_data") && project.is_blank("policy_etag") {
        return Err(Stop::Deferred(
            "reads the etag of the IAM policy from the API",
        ));
    }
    project.set_public("project_id", project.text("id"));
    set(project, "skip_delete", "true")
}
