//! The tests that need nothing but Rust. `tests/real` has those that need Terraform and providers.

#[path = "../support/mod.rs"]
mod support;

mod batch;
mod configuration;
mod decisions;
mod docs;
mod faults;
mod findings;
mod fleets;
mod formats;
mod fuzzed;
mod inputs;
mod layers;
mod leaks;
mod losses;
#[cfg(all(unix, feature = "plugins"))]
mod plugins;
mod properties;
mod providers;
mod reports;
mod secrets;
mod settle;
mod steps;
mod typing;
mod validate;
mod vectors;
mod verify;
#[cfg(unix)]
mod writes;
