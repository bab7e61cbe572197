//! Format 4, which Terraform writes since 0.12.

mod read;
mod write;

pub(super) use read::{Resource, StoredOutput, read};
pub(crate) use write::{Body, Run, head, tail};

/// The members of an instance that Terraform writes between its attributes and its dependencies.
const BEFORE_DEPENDENCIES: [&str; 4] = [
    "sensitive_attributes",
    "identity_schema_version",
    "identity",
    "private",
];
