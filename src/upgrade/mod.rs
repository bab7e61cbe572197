//! The upgrade: decode, address, repair, migrate, type, settle, encode.
//!
//! The address stage sees the whole state and runs first. After it the objects are only read, so
//! runs of them go through the remaining stages in parallel, each straight into its part of the
//! output. A dry run, a check and a write are all this one computation.

mod address;
mod carry;
pub(crate) mod catalog;
mod migrate;
mod options;
mod outputs;
mod plugin_upgrade;
mod releases;
pub(crate) mod repair;
mod sensitive_paths;
mod settle;
mod snippets;

use sha1::{Digest, Sha1};

pub use options::{Detail, Forget, Format, Options, ProviderSource, Rename};
pub use releases::{PluginError, PluginSet, ProviderPlugin, RawState};

pub(crate) use address::{collisions, sort};
pub(crate) use carry::does_not_fit;

use self::carry::{Carried, Context, carry};
use self::catalog::Catalog;
use crate::finding::{Code, Finding};
use crate::parallel::{self, in_runs};
use crate::provider::StateIndex;
use crate::report::mask::Mask;
use crate::report::{Report, Status};
use crate::state::format4::{self, Run};
use crate::state::{Attributes, Input, ReadError, State, format3};

/// The result of an upgrade.
#[derive(Debug)]
#[non_exhaustive]
pub struct Upgrade {
    /// The new state. There is one exactly when the report's status is [`Status::Pending`].
    pub state: Option<NewState>,
    /// What was done and found.
    pub report: Report,
}

/// The bytes of a state, in the parts that threads wrote them in.
#[derive(Clone, Default)]
pub struct NewState(Vec<String>);

impl NewState {
    /// The parts, in order. Writing them one by one saves a copy of the whole.
    pub fn parts(&self) -> Vec<&[u8]> {
        self.0.iter().map(String::as_bytes).collect()
    }

    /// The whole file.
    pub fn to_vec(&self) -> Vec<u8> {
        self.parts().concat()
    }
}

/// Gives only the size, because a state holds secrets.
impl std::fmt::Debug for NewState {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "NewState({} bytes)",
            self.0.iter().map(String::len).sum::<usize>()
        )
    }
}

/// Upgrades the bytes of a state. It touches no file and no network.
///
/// A state that needs a decision is no error: the report is then [`Status::Refused`], and its
/// findings say which options settle the matter.
pub fn upgrade(bytes: &[u8], options: &Options) -> Result<Upgrade, ReadError> {
    let input = Input::new(bytes)?;
    let Some(mut state) = input.decode()? else {
        return Ok(Upgrade {
            state: None,
            report: Report::with_status(Status::Skipped),
        });
    };
    let mut report = Report::of(&state);
    report.shows_sensitive = options.show_sensitive;
    outputs::name_unknown_fields(&state, &mut report);
    let mut parts = match options.to {
        Format::Four => to_format4(&mut state, options, &mut report),
        Format::Three if state.format == 4 => return Err(ReadError::Downgrade),
        Format::Three => to_format3(&mut state, options, &mut report),
    };
    if let Input::Json(text, _) = &input
        && parts.is_none()
        && text.as_bytes() != bytes
    {
        let message = "the file has a byte-order mark, which Terraform refuses; the upgrade writes the same text as plain UTF-8";
        report.findings.push(Finding::new(Code::Encoding, message));
        parts = Some(vec![text.to_string()]);
    }
    report.conclude(parts.is_some());
    parallel::discard(state.objects);
    Ok(Upgrade {
        state: parts
            .filter(|_| report.status == Status::Pending)
            .map(NewState),
        report,
    })
}

/// Whether a state needs nothing from us: format 4, with no flat object and no legacy provider address.
pub(crate) fn is_current(state: &State) -> bool {
    state.format == 4
        && !state
            .objects
            .iter()
            .any(|object| object.is_flat() || object.provider.was_legacy())
}

/// Adds what became of the objects to the report, and returns whether any changed.
fn absorb(carried: Vec<Carried>, report: &mut Report) -> bool {
    let mut changed = false;
    for object in carried {
        changed |= object.changed;
        report.tally.add(object.outcome);
        report.tally.filled += object.filled;
        report.findings.extend(object.findings);
        report.objects.extend(object.report.map(|boxed| *boxed));
    }
    changed
}

fn to_format4(state: &mut State, options: &Options, report: &mut Report) -> Option<Vec<String>> {
    let was_current = is_current(state);
    let mut placed = address::place(state, options, report);
    if was_current && !placed.changed && options.plugins.is_none() {
        report.tally.unchanged = report.instances;
        return None;
    }
    address::tidy(state, &mut placed, report);
    let catalog = Catalog::new(&state.objects, options);
    let mask = Mask::new(state, &catalog, &placed.forgotten, options);
    let mut changed = state.format < 4 || placed.changed;
    changed |= outputs::upgrade(state, options, &mask, report);
    outputs::leave_out(state, report);

    let context = Context {
        options,
        format: state.format,
        index: StateIndex::new(&state.objects),
        mask: &mask,
    };
    let carry_run = |range: std::ops::Range<usize>| {
        let mut run = Run::new(&state.objects, range.start);
        let carried: Vec<_> = range
            .map(|at| {
                carry(&state.objects[at], catalog.info(at), &context, |body| {
                    run.push(body)
                })
            })
            .collect();
        (run.finish(), carried)
    };
    let count = state.objects.len();
    let (decisions, runs) = parallel::both(
        count,
        || address::check(&state.objects, &catalog, &mask, options),
        || in_runs(count, carry_run),
    );
    report.findings.extend(decisions);
    let mut parts = vec![String::new()];
    for (text, carried) in runs {
        parts.push(text);
        changed |= absorb(carried, report);
    }
    parts.push(format4::tail(state));

    // 0.12 would load the file but silently drop every resource; this version makes it refuse.
    const OLDEST_READER: semver::Version = semver::Version::new(0, 13, 0);
    if !state
        .terraform_version
        .parse()
        .is_ok_and(|version: semver::Version| version >= OLDEST_READER)
    {
        state.terraform_version = OLDEST_READER.to_string().into();
    }
    advance(state, format4::head, &parts);
    parts[0] = format4::head(state);
    changed.then_some(parts)
}

fn to_format3(state: &mut State, options: &Options, report: &mut Report) -> Option<Vec<String>> {
    report.to_format = 3;
    sort(&mut state.objects);
    address::drop_displaced(&mut state.objects, report);
    let catalog = Catalog::new(&state.objects, options);
    let mask = Mask::new(state, &catalog, &[], options);
    report
        .findings
        .extend(address::repeated_keys(&state.objects));

    let context = Context {
        options,
        format: state.format,
        index: StateIndex::new(&state.objects),
        mask: &mask,
    };
    let runs = in_runs(state.objects.len(), |range| {
        let mut replaced = Vec::new();
        let mut carry_one = |at: usize| {
            let object = &state.objects[at];
            carry(object, catalog.info(at), &context, |body| {
                match &body.attributes {
                    Attributes::Flat(flat)
                        if body.attributes != object.attributes
                            || body.schema_version != object.schema_version =>
                    {
                        replaced.push((at, body.schema_version, flat.owned()));
                    }
                    _ => {}
                }
            })
        };
        let carried: Vec<_> = range.map(&mut carry_one).collect();
        (replaced, carried)
    });
    let mut changed = state.format < 3;
    for (replaced, carried) in runs {
        changed |= absorb(carried, report);
        for (at, version, flat) in replaced {
            let object = &mut state.objects[at];
            if flat.get("id") != Some(object.id()) {
                object.extras = None;
            }
            (object.schema_version, object.attributes) = (version, Attributes::Flat(flat));
        }
    }
    // Generators stamp format 3 files with later versions, which 0.11 refuses.
    if state.is_stamped_after_0_11() {
        state.terraform_version = "0.11.14".into();
        changed = true;
    }
    for output in state.outputs.iter_mut().chain(
        state
            .modules
            .iter_mut()
            .flat_map(|module| &mut module.outputs),
    ) {
        output.value = output
            .value
            .as_str()
            .and_then(crate::state::packed_list)
            .unwrap_or(std::mem::take(&mut output.value));
    }
    advance(state, format3::write, &[]);
    changed.then(|| vec![format3::write(state)])
}

/// Makes the state the next in its lineage. One that has none gets a lineage from its content, as
/// we would write it, so that the input's encoding and layout make no difference.
fn advance(state: &mut State, start: fn(&State) -> String, rest: &[String]) {
    state.serial += 1;
    if state.lineage.is_empty() {
        let digest = rest
            .iter()
            .fold(Sha1::new_with_prefix(start(state)), Digest::chain_update)
            .finalize();
        state.lineage = uuid::Builder::from_sha1_bytes(std::array::from_fn(|at| digest[at]))
            .into_uuid()
            .to_string()
            .into();
    }
}
