//! The parts of plan JSON that a verdict needs.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::change::Change;
use crate::json::Value;
use crate::json::read::{self, JsonError};
use crate::provider::Provider;
use crate::registry;
use crate::state::{Address, Mode, ReadError, Target, explain_wrapping, implied};

/// Why bytes are not a plan that can be judged. No message quotes a value of the input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// Not text, or not the plan alone.
    #[error(transparent)]
    Unreadable(ReadError),
    /// Not JSON, or not of a plan's shape.
    #[error("{0}; give the output of `terraform show -json PLAN`")]
    Json(JsonError),
    /// A state, or other JSON.
    #[error(
        "this is not a plan; give the output of `terraform show -json PLAN`, with the name of the saved plan"
    )]
    NotAPlan,
    /// A format after 1.x.
    #[error("the plan's format is newer than this statemig knows (0.1 to 1.x); update statemig")]
    FutureFormat,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a, 'a: 'de"))]
pub(super) struct Plan<'a> {
    format_version: String,
    planned_values: Option<IgnoredAny>,
    #[serde(deserialize_with = "or_default")]
    pub resource_changes: Vec<ResourceChange<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub resource_drift: Vec<ResourceChange<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub deferred_changes: Vec<IgnoredAny>,
    #[serde(deserialize_with = "or_default")]
    pub output_changes: BTreeMap<String, Change<'a>>,
    #[serde(deserialize_with = "or_default")]
    prior_state: PriorState,
    #[serde(deserialize_with = "or_default")]
    pub configuration: Configuration<'a>,
    pub complete: Option<bool>,
    pub errored: bool,
}

fn or_default<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(input).map(Option::unwrap_or_default)
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, 'a: 'de"))]
pub(super) struct ResourceChange<'a> {
    pub address: String,
    pub previous_address: Option<String>,
    mode: Option<String>,
    #[serde(rename = "type", default)]
    pub resource_type: String,
    #[serde(default)]
    pub provider_name: String,
    pub deposed: Option<String>,
    action_reason: Option<String>,
    pub change: Change<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a, 'a: 'de"))]
pub(super) struct Configuration<'a> {
    root_module: ConfiguredModule<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a, 'a: 'de"))]
struct ConfiguredModule<'a> {
    resources: Vec<ConfiguredResource<'a>>,
    module_calls: BTreeMap<String, ModuleCall<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a, 'a: 'de"))]
struct ModuleCall<'a> {
    module: ConfiguredModule<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a, 'a: 'de"))]
struct ConfiguredResource<'a> {
    address: String,
    expressions: Value<'a>,
}

/// The arguments and blocks of each resource block, by its address without instance keys.
pub(super) struct Expressions<'p>(foldhash::HashMap<String, &'p Value<'p>>);

impl Configuration<'_> {
    pub fn expressions(&self) -> Expressions<'_> {
        let mut by_address = foldhash::HashMap::default();
        let mut modules = vec![(String::new(), &self.root_module)];
        while let Some((prefix, module)) = modules.pop() {
            for resource in &module.resources {
                by_address.insert(
                    format!("{prefix}{}", resource.address),
                    &resource.expressions,
                );
            }
            for (name, call) in &module.module_calls {
                modules.push((format!("{prefix}module.{name}."), &call.module));
            }
        }
        Expressions(by_address)
    }
}

impl<'p> Expressions<'p> {
    pub fn of(&self, entry: &ResourceChange) -> Option<&'p Value<'p>> {
        let address = parse_address(&entry.address)?;
        let block = Address {
            module: address.module.unkeyed(),
            ..address.resource()
        };
        self.0.get(&block.to_string()).copied()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PriorState {
    values: PriorValues,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PriorValues {
    root_module: PriorModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PriorModule {
    address: String,
    resources: Vec<PriorResource>,
    child_modules: Vec<PriorModule>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PriorResource {
    address: String,
    index: Option<serde_json::Value>,
    deposed_key: Option<String>,
    tainted: bool,
}

/// A managed object of the state that was planned.
pub(super) struct PriorObject {
    pub label: String,
    /// Plans before Terraform 0.15.2 say so nowhere else.
    pub is_tainted: bool,
}

impl PriorResource {
    /// Terraform 0.12 gives the address without its module and key.
    fn whole_address(&self, module: &str) -> String {
        let mut address = self.address.clone();
        if !module.is_empty() && !address.starts_with("module.") {
            address = format!("{module}.{address}");
        }
        match &self.index {
            Some(index) if !address.ends_with(']') => format!("{address}[{index}]"),
            _ => address,
        }
    }
}

impl<'a> Plan<'a> {
    pub fn read(text: &'a str) -> Result<Self, PlanError> {
        let plan: Self = read::document(text).map_err(|error| {
            match explain_wrapping(text, "format_version") {
                Some(cause) => PlanError::Unreadable(cause),
                None => PlanError::Json(error),
            }
        })?;
        let has_result = plan.planned_values.is_some() || plan.errored;
        if !has_result || plan.format_version.is_empty() {
            return Err(PlanError::NotAPlan);
        }
        match plan.format_version.split('.').next() {
            Some("0" | "1") => Ok(plan),
            _ => Err(PlanError::FutureFormat),
        }
    }

    pub fn prior_objects(&self) -> Vec<PriorObject> {
        let mut modules = vec![&self.prior_state.values.root_module];
        let mut objects = Vec::new();
        while let Some(module) = modules.pop() {
            modules.extend(&module.child_modules);
            for resource in &module.resources {
                let address = parse_address(&resource.whole_address(&module.address));
                if let Some(address) = address.filter(|address| address.mode == Mode::Managed) {
                    let label = address.label(resource.deposed_key.as_deref());
                    objects.push(PriorObject {
                        label,
                        is_tainted: resource.tainted,
                    });
                }
            }
        }
        objects
    }
}

fn parse_address(text: &str) -> Option<Address<'static>> {
    match text.parse() {
        Ok(Target::Resource(address) | Target::Instance(address)) => Some(address),
        _ => None,
    }
}

impl ResourceChange<'_> {
    /// The address as we would spell it, so that it compares with a state's.
    fn label_of(&self, address: &str) -> String {
        match parse_address(address) {
            Some(address) => address.label(self.deposed.as_deref()),
            None => address.to_owned(),
        }
    }

    pub fn label(&self) -> String {
        self.label_of(&self.address)
    }

    pub fn previous_label(&self) -> String {
        self.label_of(self.previous_address.as_ref().unwrap_or(&self.address))
    }

    /// Its provider, which a plan names by its source, or in 0.12 as `NAME.ALIAS`.
    pub fn provider(&self) -> &'static Provider {
        if let Ok(source) = self.provider_name.parse() {
            return registry::at(&source);
        }
        match self.provider_name.split('.').next() {
            Some("") | None => registry::named(implied(&self.resource_type)),
            Some(name) => registry::named(name),
        }
    }

    /// Why the plan takes its action, or `""` if it does not say.
    pub fn reason(&self) -> &str {
        self.action_reason.as_deref().unwrap_or_default()
    }

    pub fn is_managed(&self) -> bool {
        self.mode.as_deref().is_none_or(|mode| mode == "managed")
    }

    pub fn only_creates(&self) -> bool {
        self.change.actions == ["create"]
    }
}
