//! The parts of plan JSON that a verdict needs.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::json::read::{self, JsonError};
use crate::json::{Value, joined};
use crate::state::{ReadError, Target};

/// Why bytes are not a plan that can be judged. No message quotes a value of the input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// Not text.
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
    prior_state: Option<PriorState>,
    pub complete: Option<bool>,
    pub errored: bool,
}

fn or_default<'de, D: serde::Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, 'a: 'de"))]
pub(super) struct ResourceChange<'a> {
    pub address: String,
    pub previous_address: Option<String>,
    pub mode: Option<String>,
    #[serde(rename = "type", default)]
    pub resource_type: String,
    #[serde(default)]
    pub provider_name: String,
    pub deposed: Option<String>,
    pub action_reason: Option<String>,
    pub change: Change<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, 'a: 'de"))]
pub(super) struct Change<'a> {
    pub actions: Vec<Cow<'a, str>>,
    #[serde(default)]
    pub before: Value<'a>,
    #[serde(default)]
    pub after: Value<'a>,
    #[serde(default)]
    pub after_unknown: Value<'a>,
    #[serde(default)]
    before_sensitive: Value<'a>,
    #[serde(default)]
    after_sensitive: Value<'a>,
    #[serde(default)]
    replace_paths: Value<'a>,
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
    tainted: bool,
}

impl<'a> Plan<'a> {
    pub fn read(text: &'a str) -> Result<Self, PlanError> {
        let plan: Self = read::document(text).map_err(PlanError::Json)?;
        match plan.format_version.split('.').next() {
            _ if plan.planned_values.is_none() && !plan.errored
                || plan.format_version.is_empty() =>
            {
                Err(PlanError::NotAPlan)
            }
            Some("0" | "1") => Ok(plan),
            _ => Err(PlanError::FutureFormat),
        }
    }

    /// The objects that were tainted. Plans before Terraform 0.15.2 say so nowhere else.
    pub fn tainted(&self) -> Vec<String> {
        let mut modules: Vec<_> = self
            .prior_state
            .iter()
            .map(|state| &state.values.root_module)
            .collect();
        let mut found = Vec::new();
        while let Some(module) = modules.pop() {
            modules.extend(&module.child_modules);
            for resource in module.resources.iter().filter(|resource| resource.tainted) {
                // 0.12 gives the address without its module and key.
                let address = &resource.address;
                let whole = if address.starts_with("module.") {
                    address.clone()
                } else {
                    joined(&module.address, address)
                };
                let key = resource
                    .index
                    .as_ref()
                    .filter(|_| !address.ends_with(']'))
                    .map(|index| format!("[{index}]"));
                found.push(label(&(whole + &key.unwrap_or_default()), None));
            }
        }
        found
    }
}

/// The address as we would spell it, so that it compares with a state's.
fn label(address: &str, deposed: Option<&str>) -> String {
    match address.parse() {
        Ok(Target::Resource(address) | Target::Instance(address)) => address.label(deposed),
        _ => address.to_owned(),
    }
}

impl ResourceChange<'_> {
    pub fn label(&self) -> String {
        label(&self.address, self.deposed.as_deref())
    }

    pub fn previous_label(&self) -> String {
        label(
            self.previous_address.as_ref().unwrap_or(&self.address),
            self.deposed.as_deref(),
        )
    }
}

/// Whether a mirror has `true` anywhere.
pub(super) fn marks_any(mirror: &Value) -> bool {
    *mirror == Value::Bool(true)
        || mirror.items().iter().any(marks_any)
        || mirror.fields().iter().any(|(_, inner)| marks_any(inner))
}

pub(super) fn member<'v, 'a>(value: &'v Value<'a>, step: &str) -> &'v Value<'a> {
    step.parse()
        .ok()
        .and_then(|at: usize| value.items().get(at))
        .unwrap_or_else(|| value.get(step))
}

impl Change<'_> {
    /// The attributes whose values differ, or else those that become unknown: they only follow the others.
    pub fn differing(&self) -> Vec<String> {
        let sides = [&self.before, &self.after, &self.after_unknown];
        let names: std::collections::BTreeSet<_> = sides
            .iter()
            .flat_map(|side| side.fields())
            .map(|(name, _)| &**name)
            .collect();
        let differs = |name: &&str| {
            self.before.get(name) != self.after.get(name) || marks_any(self.after_unknown.get(name))
        };
        let (unknown, known): (Vec<_>, Vec<_>) = names
            .into_iter()
            .filter(differs)
            .partition(|name| *self.after_unknown.get(name) == Value::Bool(true));
        if known.is_empty() { unknown } else { known }
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    /// The paths that force a replacement. Each ends where a sensitive value begins, whose keys are secret too.
    pub fn forcing(&self) -> Vec<String> {
        let dotted = |path: &Value| {
            let mut marks = [&self.before_sensitive, &self.after_sensitive];
            let steps = path.items().iter().map_while(|step| {
                let step = step
                    .scalar()
                    .filter(|_| !marks.contains(&&Value::Bool(true)))?;
                marks = marks.map(|mirror| member(mirror, step));
                Some(step)
            });
            steps.collect::<Vec<_>>().join(".")
        };
        let mut paths: Vec<_> = self
            .replace_paths
            .items()
            .iter()
            .map(dotted)
            .filter(|path| !path.is_empty())
            .collect();
        paths.sort();
        paths.dedup();
        paths
    }
}
