//! Checks against real Terraform, OpenTofu, providers and a mock of AWS.
//!
//! `.ci/run` installs them, and runs this program under `tools/offline`.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod backends;
mod clouds;
mod lab;
mod locks;
mod manual;
mod patches;
mod plans;
mod plugins;
mod s3;
