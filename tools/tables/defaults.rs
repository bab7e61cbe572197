//! Finds a release's defaults: each null that a plan makes a constant.

use std::path::Path;

use super::invent::{Blocks, Filler, MARK, NUMBER, at, has_unknown};
use super::release::{Effect, Resource, Trial, Values};
use crate::json::Value;
use crate::path::AttributePath;
use crate::schema::{Role, Type};

/// Large types are slow to plan, so past this many blocks they are first tried in one configuration.
const MANY_BLOCKS: usize = 60;

/// The defaults in these blocks, or `None` if no plan succeeds.
pub fn find(resource: &Resource, blocks: &[AttributePath<'static>]) -> Option<Values> {
    let together = if blocks.len() > MANY_BLOCKS {
        trials(resource, Blocks::All)
    } else {
        Vec::new()
    };
    let mut found = None::<Values>;
    for block in blocks {
        let ty = match resource.field(block) {
            Some(field) => &field.ty,
            None if block.is_root() => &resource.schema.body,
            None => continue,
        };
        let names: Vec<_> = block.names().collect();
        let alone = if together.is_empty() || block.is_root() {
            trials(resource, Blocks::Along(&names))
        } else {
            Vec::new()
        };
        for trial in alone.iter().chain(&together) {
            collect(trial, block, ty, found.get_or_insert_default());
        }
    }
    let mut found = found?;
    drop_zeros_of_sets(resource, &mut found);
    Some(found)
}

/// Plans that leave the optional arguments unset. One kind of plan can hide a default that another shows.
fn trials(resource: &Resource, blocks: Blocks) -> Vec<Trial> {
    let trials = [
        resource.create(blocks, Filler::Unknown),
        resource.create(blocks, Filler::Words),
        resource.update(blocks, &Values::new(), &Values::new()),
    ];
    trials.into_iter().flatten().collect()
}

fn collect(trial: &Trial, block: &AttributePath, ty: &Type, found: &mut Values) {
    for field in ty.fields() {
        if field.block || field.name == "id" {
            continue;
        }
        let path = block.child(&field.name);
        let value = at(&trial.planned.value, &path);
        let is_artifact = trial.planned.is_legacy && is_artifact_of_old_sdk(value, field.role);
        if at(&trial.before, &path).is_null() && is_constant(value, field.role) && !is_artifact {
            found.entry(path).or_insert_with(|| value.clone());
        }
    }
}

/// In a set, the old SDK plans every unset attribute as zero. A real default shows when it alone is missing.
fn drop_zeros_of_sets(resource: &Resource, found: &mut Values) {
    let suspects = found
        .iter()
        .filter(|(path, value)| value.is_zero() && resource.is_in_set(path));
    let suspects: Vec<_> = suspects.map(|(path, _)| path.clone()).collect();
    let empty = resource.empty_collections();
    for path in suspects {
        let value = found.remove(&path).unwrap_or_default();
        let others = empty.clone().into_iter().chain(found.clone()).collect();
        if resource.effect(&path, &others, &Values::new()) > Some(Effect::None) {
            found.insert(path, value);
        }
    }
}

/// Whether a value that a plan put in place of a null is known, and not made from our made-up values.
pub fn is_constant(value: &Value, role: Role) -> bool {
    let is_computed = matches!(role, Role::Computed | Role::Either);
    let is_made_up = value.to_string().to_lowercase().contains(MARK)
        || is_computed && value.scalar() == Some(NUMBER);
    // Such a path is made from the empty home folder that the provider was given.
    let is_in_home = value
        .as_str()
        .is_some_and(|text| Path::new(text).starts_with(std::env::temp_dir()));
    !value.is_null() && !has_unknown(value) && !is_made_up && !is_in_home
}

/// The old SDK cannot tell `""` from null, and plans what it does not know as zero.
pub fn is_artifact_of_old_sdk(value: &Value, role: Role) -> bool {
    value.is_blank() || role == Role::Computed || role == Role::Either && value.is_zero()
}
