//! The plan form: an upgrade in the shape of `terraform show -json`, format 1.2, one line for each state.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::json_text::compact;
use crate::json::Value;
use crate::report::{FileReport, ObjectReport, Outcome, OutputReport, Part, Report, Status, View};
use crate::state::{Mode, ModulePath};

/// `planned_values` nests modules to this depth. Each level repeats the address of the one above,
/// so with no limit the output would grow with the square of the depth.
const MAX_NESTING: usize = 8;

/// A part as its value, or as the mirror that marks what is sensitive in it.
#[derive(Clone, Copy)]
enum Side<'r> {
    Values(&'r Part),
    Marks(&'r Part),
}

impl Serialize for Side<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        use Side::{Marks, Values};
        match *self {
            Values(Part::Absent | Part::Hidden) => out.serialize_unit(),
            Values(Part::Value(value) | Part::Sensitive(value)) => value.serialize(out),
            Values(Part::List(items)) => out.collect_seq(items.iter().map(Values)),
            Values(Part::Object(members)) => {
                out.collect_map(members.iter().map(|(name, part)| (name, Values(part))))
            }
            Marks(Part::Hidden | Part::Sensitive(_)) => out.serialize_bool(true),
            Marks(Part::Value(empty @ (Value::List(_) | Value::Object(_)))) => empty.serialize(out),
            Marks(Part::Absent | Part::Value(_)) => out.serialize_bool(false),
            Marks(Part::List(items)) => out.collect_seq(items.iter().map(Marks)),
            Marks(Part::Object(members)) => out.collect_map(
                members
                    .iter()
                    .filter(|(_, part)| !is_unmarked(part))
                    .map(|(name, part)| (name, Marks(part))),
            ),
        }
    }
}

/// Whether the mirror leaves this member out.
fn is_unmarked(part: &Part) -> bool {
    match part {
        Part::Absent => true,
        Part::Value(value) => value.is_null() || value.scalar().is_some(),
        _ => false,
    }
}

static NO_MEMBERS: Part = Part::Object(Vec::new());

/// An object with nothing to show is still an object.
fn attributes(part: &Part) -> &Part {
    if *part == Part::Absent {
        &NO_MEMBERS
    } else {
        part
    }
}

#[derive(Serialize)]
struct Plan<'r> {
    format_version: &'static str,
    terraform_version: &'r str,
    planned_values: PlannedValues<'r>,
    resource_changes: Vec<ResourceChange<'r>>,
    output_changes: BTreeMap<&'r str, Change<'r>>,
    configuration: BTreeMap<&'static str, Module<'r>>,
    applyable: bool,
    complete: bool,
    errored: bool,
    /// Ours, to tell the states of a batch apart.
    state_path: &'r str,
    /// Ours too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct PlannedValues<'r> {
    outputs: BTreeMap<&'r str, PlannedOutput<'r>>,
    root_module: Module<'r>,
}

#[derive(Serialize)]
struct PlannedOutput<'r> {
    sensitive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Side<'r>>,
}

#[derive(Default, Serialize)]
struct Module<'r> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resources: Vec<Planned<'r>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    address: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "values")]
    child_modules: BTreeMap<ModulePath, Module<'r>>,
}

fn values<S: Serializer>(
    modules: &BTreeMap<ModulePath, Module>,
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_seq(modules.values())
}

#[derive(Serialize)]
struct Identity<'r> {
    address: String,
    mode: Mode,
    #[serde(rename = "type")]
    resource_type: &'r str,
    name: &'r str,
    #[serde(skip_serializing_if = "Value::is_null")]
    index: Value<'r>,
    provider_name: &'r str,
}

#[derive(Serialize)]
struct Planned<'r> {
    #[serde(flatten)]
    identity: Identity<'r>,
    schema_version: u64,
    values: Side<'r>,
    sensitive_values: Side<'r>,
}

#[derive(Serialize)]
struct ResourceChange<'r> {
    #[serde(flatten)]
    identity: Identity<'r>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_address: Option<String>,
    #[serde(skip_serializing_if = "str::is_empty")]
    module_address: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'r str>,
    change: Change<'r>,
}

#[derive(Serialize)]
struct Change<'r> {
    actions: [&'static str; 1],
    before: Side<'r>,
    after: Side<'r>,
    after_unknown: Side<'r>,
    before_sensitive: Side<'r>,
    after_sensitive: Side<'r>,
}

fn change<'r>(
    action: &'static str,
    before: &'r Part,
    after: &'r Part,
    unknown: &'r Part,
) -> Change<'r> {
    Change {
        actions: [action],
        before: Side::Values(before),
        after: Side::Values(after),
        after_unknown: Side::Marks(unknown),
        before_sensitive: Side::Marks(before),
        after_sensitive: Side::Marks(after),
    }
}

fn identity(object: &ObjectReport) -> Identity<'_> {
    let address = &object.address;
    Identity {
        address: address.to_string(),
        mode: address.mode,
        resource_type: &address.resource_type,
        name: &address.name,
        index: address.key.to_value(),
        provider_name: &object.provider,
    }
}

fn resource_change(object: &ObjectReport) -> ResourceChange<'_> {
    let View { before, after } = &object.view;
    let (action, after) = match object.outcome {
        Outcome::Forgotten => ("forget", &Part::Absent),
        _ if before == after && object.steps.iter().all(|(_, changes)| changes.is_empty()) => {
            ("no-op", attributes(after))
        }
        _ => ("update", attributes(after)),
    };
    ResourceChange {
        identity: identity(object),
        previous_address: object.previous_address.as_ref().map(ToString::to_string),
        module_address: object.address.module.as_str(),
        deposed: object.deposed.as_deref(),
        change: change(action, attributes(before), after, &NO_MEMBERS),
    }
}

fn output_change(output: &OutputReport) -> (&str, Change<'_>) {
    let action = if output.removed {
        "delete"
    } else if output.changed {
        "update"
    } else {
        "no-op"
    };
    let mut change = change(
        action,
        &output.view.before,
        &output.view.after,
        &Part::Absent,
    );
    if output.sensitive {
        change.before_sensitive = Side::Marks(&Part::Hidden);
        change.after_sensitive = Side::Marks(&Part::Hidden);
    }
    (&output.name, change)
}

fn planned_output(output: &OutputReport) -> (&str, PlannedOutput<'_>) {
    let value = match &output.view.after {
        Part::Absent | Part::Hidden => None,
        shown => Some(Side::Values(shown)),
    };
    let sensitive = output.sensitive;
    (&output.name, PlannedOutput { sensitive, value })
}

impl<'r> Module<'r> {
    fn child(&mut self, path: ModulePath) -> &mut Self {
        self.child_modules
            .entry(path)
            .or_insert_with_key(|path| Module {
                address: path.as_str().to_owned(),
                ..Module::default()
            })
    }

    /// The module at a path below the root. One that is too deep is a child of its deepest listed ancestor.
    fn descendant(&mut self, path: &ModulePath) -> &mut Self {
        let depth = path.steps().len();
        let mut module = self;
        for level in 1..=depth.min(MAX_NESTING) {
            module = module.child(path.ancestor(level));
        }
        if depth > MAX_NESTING {
            module = module.child(path.clone());
        }
        module
    }
}

fn root_module(objects: &[ObjectReport]) -> Module<'_> {
    let is_current =
        |object: &&ObjectReport| object.outcome != Outcome::Forgotten && object.deposed.is_none();
    let current: Vec<_> = objects.iter().filter(is_current).collect();
    let mut root = Module::default();
    for run in current.chunk_by(|first, next| first.address.module == next.address.module) {
        let module = root.descendant(&run[0].address.module);
        for object in run {
            let after = attributes(&object.view.after);
            let (_, schema_version) = object.versions;
            module.resources.push(Planned {
                identity: identity(object),
                schema_version,
                values: Side::Values(after),
                sensitive_values: Side::Marks(after),
            });
        }
    }
    root
}

/// Whether `planned_values` has to list a module under another than its parent.
pub(super) fn has_deep_modules(report: &Report) -> bool {
    if let Some(condensed) = &report.condensed {
        return condensed.has_deep_modules;
    }
    let mut modules = report.objects.iter().map(|object| &object.address.module);
    modules.any(|module| module.steps().len() > MAX_NESTING + 1)
}

pub(super) fn depth_warning() -> String {
    format!(
        "planned_values nests modules {MAX_NESTING} deep. A deeper module is listed, with its whole address, \
         among the child_modules of its ancestor at that depth. No object is left out"
    )
}

/// The plan for one state, with its line break.
pub(super) fn line(file: &FileReport) -> String {
    let report = &file.report;
    let errored = matches!(report.status, Status::Refused | Status::NotReached);
    let kept_outputs = report.outputs.iter().filter(|output| !output.removed);
    let terraform_version = match &*report.terraform_version {
        "" => "0.13.0",
        version => version,
    };
    let mut warnings = Vec::new();
    if has_deep_modules(report) {
        warnings.push(depth_warning());
    }
    let plan = Plan {
        format_version: "1.2",
        terraform_version,
        planned_values: PlannedValues {
            outputs: kept_outputs.map(planned_output).collect(),
            root_module: root_module(&report.objects),
        },
        resource_changes: report.objects.iter().map(resource_change).collect(),
        output_changes: report.outputs.iter().map(output_change).collect(),
        configuration: [("root_module", Module::default())].into(),
        applyable: matches!(report.status, Status::Pending | Status::Upgraded),
        complete: !errored,
        errored,
        state_path: &file.path,
        warnings,
    };
    compact(&plan) + "\n"
}

pub(super) fn write(files: &[FileReport], out: &mut dyn Write) -> io::Result<()> {
    for file in files {
        let line = match &file.report.condensed {
            Some(condensed) => condensed.objects.read()?,
            None => line(file),
        };
        out.write_all(line.as_bytes())?;
    }
    Ok(())
}
