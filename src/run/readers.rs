//! Which states read which through `terraform_remote_state`, and in what order to move them to
//! today's Terraform.
//!
//! Terraform 0.11 keeps every output as text. Once a new release has applied a state, its booleans
//! and numbers have types: an old reader then gets `true` where it had `1`, or crashes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::FoundState;
use super::roots::settings_of;
use crate::backend::{BackendType, Location, Settings, Workspace};
use crate::diagnostics::Code;
use crate::flatmap::{FlatMap, is_counter};
use crate::json::Value;
use crate::report::{FileReport, Finding, Report, Status};
use crate::state::{Attributes, Input, Object, REMOTE_STATE_ARGUMENTS};

const REMOTE_STATE: &str = "terraform_remote_state";

/// The first release that reads the outputs of format 4.
const FIRST_READER_OF_FORMAT_4: semver::Version = semver::Version::new(0, 11, 14);

/// One `terraform_remote_state` of a state.
pub(super) struct Reading {
    address: String,
    /// The state that it reads, if its settings say which.
    source: Option<Location>,
    /// The outputs that it last got as text, and that hold a boolean or a number.
    untyped_outputs: BTreeSet<String>,
}

/// What a state reads. Most read nothing, and those are not parsed for it.
pub(super) fn readings_of(state: &FoundState, bytes: &[u8]) -> Vec<Reading> {
    let is_utf_16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    if !is_utf_16 && memchr::memmem::find(bytes, REMOTE_STATE.as_bytes()).is_none() {
        return Vec::new();
    }
    let Ok(input) = Input::new(bytes) else {
        return Vec::new();
    };
    let Ok(Some(decoded)) = input.decode() else {
        return Vec::new();
    };
    let folder = match (&state.root_module, &state.place.location) {
        (Some(folder), _) => folder,
        (None, Location::Path(path)) => path.parent().unwrap_or(Path::new("")),
        (None, _) => Path::new(""),
    };
    let objects = decoded.objects.iter();
    objects
        .filter(|object| object.address.resource_type == REMOTE_STATE)
        .map(|object| Reading::of(object, folder))
        .collect()
}

impl Reading {
    fn of(object: &Object, folder: &Path) -> Self {
        let mut settings = Settings::of_root_module(folder);
        let mut untyped_outputs = BTreeSet::new();
        match &object.attributes {
            Attributes::Flat(flat) => {
                add_flat_settings(flat, &mut settings);
                untyped_outputs = booleans_and_numbers(flat);
            }
            Attributes::None => {}
            Attributes::Typed(typed) => settings = settings_of(config_of(typed), settings),
        }
        // `environment` is the old name of `workspace`, and both are stored.
        let workspace = ["workspace", "environment"]
            .map(|name| object.attributes.top(name))
            .into_iter()
            .find(|name| !["", Workspace::DEFAULT].contains(name))
            .unwrap_or(Workspace::DEFAULT);
        // Terraform 0.6 called it `_local`.
        let type_name = object.attributes.top("backend").trim_start_matches('_');
        let layout = BackendType::named(type_name).and_then(|known| known.layout(&settings).ok());
        let source = layout.and_then(|layout| layout.state_of(workspace));
        Self {
            address: object.label(),
            source: source.map(|source| source.resolved()),
            untyped_outputs,
        }
    }
}

/// A value of no fixed type is stored beside its type.
fn config_of<'v>(attributes: &'v Value<'v>) -> &'v Value<'v> {
    attributes.get("config").get("value")
}

/// They are `config.NAME` up to Terraform 0.11.8, and `config.HASH.NAME` after.
fn add_flat_settings(flat: &FlatMap, settings: &mut Settings) {
    for (key, value) in flat.iter() {
        if let Some(rest) = key.strip_prefix("config.") {
            let name = rest.trim_start_matches(|char: char| char.is_ascii_digit());
            settings.set(name.trim_start_matches('.'), value);
        }
    }
}

fn booleans_and_numbers(flat: &FlatMap) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (key, value) in flat.iter() {
        // Terraform 0.6 kept the outputs in a map.
        let path = key.trim_prefix("output.");
        let name = path.split('.').next().unwrap_or_default();
        let is_typed_today = matches!(Value::parse(value), Ok(Value::Bool(_) | Value::Number(_)));
        if is_typed_today && !is_counter(key) && !REMOTE_STATE_ARGUMENTS.contains(&name) {
            names.insert(name.to_owned());
        }
    }
    names
}

/// A state of a batch, with its report.
pub(super) struct Member<'a> {
    pub location: &'a Location,
    pub file: FileReport,
    pub readings: Vec<Reading>,
}

/// For each member, the members that it reads.
type Sources = Vec<BTreeSet<usize>>;

/// Adds to the reports who reads whom, the safe order, and the readers that are at risk.
pub(super) fn report(members: &mut [Member]) {
    if members.len() < 2 || members.iter().all(|member| member.readings.is_empty()) {
        return;
    }
    let mut by_location = BTreeMap::new();
    for (index, member) in members.iter().enumerate() {
        by_location.insert(member.location.resolved(), index);
    }
    let mut sources: Sources = vec![BTreeSet::new(); members.len()];
    for reader in 0..members.len() {
        for reading in std::mem::take(&mut members[reader].readings) {
            let source = reading.source.as_ref().and_then(|at| by_location.get(at));
            let source_path = source.map(|&source| members[source].file.path.as_str());
            let note = reading.note(source_path);
            members[reader].file.report.findings.push(note);
            if let Some(&source) = source.filter(|&&source| source != reader) {
                sources[reader].insert(source);
                let risk = reading.risk_to(&members[reader].file);
                members[source].file.report.findings.extend(risk);
            }
        }
    }
    let steps = safe_order(&sources);
    if let Some(&first) = steps.iter().flatten().next() {
        let note = order_note(&steps, members);
        members[first].file.report.findings.push(note);
    }
}

/// Whether the state where it lies is still one for Terraform 0.11 or earlier.
fn is_still_old(file: &FileReport) -> bool {
    let report = &file.report;
    let is_replaced = report.status == Status::Upgraded && file.written_to.is_none();
    let is_old = report.format.is_some_and(|format| format < 4);
    is_old && !(is_replaced && report.to_format == 4)
}

fn cannot_read_format_4(report: &Report) -> bool {
    match report.terraform_version.parse::<semver::Version>() {
        Ok(version) => version < FIRST_READER_OF_FORMAT_4,
        // Terraform has written its version since 0.7.
        Err(_) => report.format == Some(1),
    }
}

impl Reading {
    fn outputs_that_change(&self) -> Option<String> {
        let names = Vec::from_iter(self.untyped_outputs.iter().map(String::as_str));
        (!names.is_empty()).then(|| names.join(", "))
    }

    /// The settings are stored values, so a state that is not in the batch is not named.
    fn note(&self, source_path: Option<&str>) -> Finding {
        let mut message = match source_path {
            Some(path) => format!("it reads the outputs of {path}"),
            None => "it reads the outputs of a state that is not in this run".to_owned(),
        };
        if let Some(outputs) = self.outputs_that_change() {
            message.push_str(&format!(
                ". Once today's Terraform has applied that, booleans and numbers among them \
                 ({outputs}) are no longer text, so check what this configuration compares them with"
            ));
        }
        let mut finding = Finding::new(Code::ReadsState, message);
        finding.address.clone_from(&self.address);
        finding
    }

    /// The warning for the state that is read.
    fn risk_to(&self, reader: &FileReport) -> Option<Finding> {
        if !is_still_old(reader) {
            return None;
        }
        let mut harms = Vec::new();
        if cannot_read_format_4(&reader.report) {
            harms.push("Terraform before 0.11.14 cannot read an upgraded state at all".to_owned());
        }
        if let Some(outputs) = self.outputs_that_change() {
            harms.push(format!(
                "Once today's Terraform applies this state, booleans and numbers in its outputs \
                 ({outputs}) are no longer text, and an old reader may plan deletions or crash"
            ));
        }
        if harms.is_empty() {
            return None;
        }
        let message = format!(
            "{} reads this state with {}, and is still old. {}. Move that reader to today's \
             Terraform first",
            reader.path,
            self.address,
            harms.join(". ")
        );
        Some(Finding::new(Code::ReaderAtRisk, message))
    }
}

/// Steps in which each state comes after all that read it. A state that neither reads nor is read
/// is in none. Those that read one another in a circle, and what they read, share the last.
fn safe_order(sources: &Sources) -> Vec<Vec<usize>> {
    let mut readers_left = vec![0_usize; sources.len()];
    for &source in sources.iter().flatten() {
        readers_left[source] += 1;
    }
    let is_first = |&state: &usize| readers_left[state] == 0 && !sources[state].is_empty();
    let mut step: Vec<_> = (0..sources.len()).filter(is_first).collect();
    let mut steps = Vec::new();
    while !step.is_empty() {
        let mut next = Vec::new();
        for &source in step.iter().flat_map(|&reader| &sources[reader]) {
            readers_left[source] -= 1;
            if readers_left[source] == 0 {
                next.push(source);
            }
        }
        next.sort_unstable();
        steps.push(std::mem::replace(&mut step, next));
    }
    let is_left = |&state: &usize| readers_left[state] > 0;
    let circle: Vec<_> = (0..sources.len()).filter(is_left).collect();
    if !circle.is_empty() {
        steps.push(circle);
    }
    steps
}

fn order_note(steps: &[Vec<usize>], members: &[Member]) -> Finding {
    let mut listed = Vec::new();
    for (number, step) in (1..).zip(steps) {
        let paths: Vec<_> = step.iter().map(|&at| &*members[at].file.path).collect();
        listed.push(format!("({number}) {}", paths.join(", ")));
    }
    let message = format!(
        "the safe order in which to move these states to today's Terraform is readers first, and \
         those of one step together: {}",
        listed.join("; ")
    );
    Finding::new(Code::ReadsState, message)
}
