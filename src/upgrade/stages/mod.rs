//! A file for each stage. `pipeline` calls those of an object, and `to_format4` those of a state.

pub(super) mod expectations;
pub(super) mod gone;
pub(super) mod leftovers;
pub(super) mod migrate;
pub(super) mod module_paths;
pub(super) mod outdated;
pub(super) mod outputs;
pub(super) mod plugin_upgrade;
pub(super) mod repair;
pub(super) mod sensitive_paths;
pub(super) mod settle;
pub(super) mod typing;
