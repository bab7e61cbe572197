//! Upgrades Terraform state written by 0.1 to 0.12, offline and in one step, to a state that
//! today's Terraform and OpenTofu plan as a no-op.
//!
//! [`upgrade`] takes bytes and gives bytes and a [`Report`]. A migration of your own is a function
//! on a [`Draft`]:
//!
//! ```
//! use statemig::{Migration, Options, Status, upgrade};
//!
//! let old = r#"{"version": 3, "serial": 1, "modules": [{"path": ["root"], "resources": {
//!     "orchard_tree.oak": {"primary": {"id": "t-1", "attributes": {"kind": "oak"}}},
//!     "null_resource.once": {"primary": {"id": "42", "attributes": {"triggers.%": "1", "triggers.a": "b"}}}
//! }}]}"#;
//!
//! let mut options = Options::default();
//! options.providers.push("orchard=acme/orchard".parse()?);
//! options.migrations.push(Migration::new(&["orchard_tree"], 0, "rename kind to species", |tree, _| {
//!     tree.rename("kind", "species");
//!     Ok(())
//! }));
//!
//! let result = upgrade(old.as_bytes(), &options)?;
//! assert_eq!(result.report.status, Status::Pending);
//!
//! let new: serde_json::Value = serde_json::from_slice(&result.state.unwrap().to_vec())?;
//! assert_eq!(new["resources"][0]["instances"][0]["attributes"]["triggers"]["a"], "b");
//! // With no schema for the type, the object stays flat, for its provider to type.
//! assert_eq!(new["resources"][1]["instances"][0]["attributes_flat"]["species"], "oak");
//! assert_eq!(new["resources"][1]["instances"][0]["schema_version"], 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`validate`] looks for damage, [`plan::verify`] judges a plan, [`report`] renders the results,
//! and [`backend`] reads and replaces states under Terraform's locks.

#![warn(missing_docs)]

pub mod backend;
mod catalog;
mod checks;
mod config;
mod content;
mod decisions;
mod diagnostics;
mod flatmap;
mod hash;
pub mod interrupt;
mod json;
pub mod limits;
#[path = "../migrations/mod.rs"]
mod migrations;
mod parallel;
mod patch;
mod path;
pub mod plan;
#[cfg(feature = "plugins")]
pub mod plugin;
mod printable;
mod provider;
mod redact;
mod registry;
pub mod report;
pub mod run;
pub mod schema;
mod state;
#[cfg(feature = "tables")]
#[path = "../tools/tables/mod.rs"]
pub mod tables;
mod upgrade;
mod validate;

pub use config::Configuration;
pub use content::{Content, NewState};
pub use decisions::{Forget, ProviderSource, Rename};
pub use diagnostics::{Cause, Code, Fix, Position, Severity, Stage};
pub use json::read::JsonError;
pub use json::{Fields, Text, Value};
pub use patch::{Edits, Patch};
pub use printable::{printable, shell_word};
pub use provider::{
    Draft, Migration, PluginError, PluginSet, ProviderPlugin, RawState, StateIndex, Stop,
};
pub use report::{Detail, Finding, Report, Status};
pub use state::{
    Address, AddressError, Key, Mode, ModulePath, ModuleStep, ReadError, Source, Target, identify,
};
pub use upgrade::{Format, Options, Upgrade, upgrade};
pub use validate::validate;
