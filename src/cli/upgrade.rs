//! `statemig upgrade`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use statemig::backend::{Found, Location, Locked, Store};
use statemig::report::{FileReport, ReportFormat};
use statemig::{Code, Finding, Format, Options, Report, Status, Upgrade};

use super::args::{self, To};
use super::console::{self, Stream};
use super::{Exit, batch};

pub fn run(mut args: args::Upgrade) -> Result<Exit> {
    let places = batch::start(&args.inputs)?;
    let writes = !args.dry_run && !args.check;
    let out = args.out.take().map(Location::from).or(places
        .contains(&Location::Stream)
        .then_some(Location::Stream));
    let written = if out.is_some() {
        out.as_slice()
    } else {
        &places
    };
    let store = super::store_for(&args.locks, written.iter().filter(|_| writes))?;
    let mut options = options(&mut args)?;
    let states = batch::find(&store, &places)?;
    let is_batch = places.len() > 1 || places[0].is_folder();
    let targets = out
        .as_ref()
        .map(|out| targets(&states, out, is_batch))
        .transpose()?;
    let report_path = args
        .report
        .as_deref()
        .filter(|path| *path != Path::new("-"));
    let report_file = report_path
        .map(|path| {
            open_report(path, &states, targets.as_ref())
                .with_context(|| format!("--report {}", path.display()))
        })
        .transpose()?;
    if writes && out != Some(Location::Stream) || options.plugins.is_some() {
        super::catch_interrupts()?;
    }

    if states.len() > 1 && !options.renames.is_empty() {
        check_renames(&store, &states, &args.inputs, &options)?;
        options.allow_unmatched_renames = true;
    }

    let job = Job {
        store: &store,
        options: &options,
        writes,
    };
    let files = batch::each(&states, args.inputs.jobs, |state| {
        job.run(
            &state.location,
            targets.as_ref().map(|targets| &targets[&state.location]),
        )
    });

    let stream = if writes && out == Some(Location::Stream) {
        Stream::Err
    } else {
        Stream::Out
    };
    // One state that was refused needs only its errors, unless the rest of the report was asked for.
    let errors_suffice = matches!(&files[..], [only] if only.report.status == Status::Refused && (writes || only.report.format.is_none()));
    let is_text = ReportFormat::from(args.format) == ReportFormat::Text && report_file.is_none();
    let mut show_errors = true;
    match report_file {
        Some(mut file) => file
            .write_all(
                ReportFormat::from(args.format)
                    .render(&files, false)
                    .as_bytes(),
            )
            .context("cannot write the report")?,
        None if is_text && errors_suffice => {}
        None => {
            stream.print(&ReportFormat::from(args.format).render(&files, stream.has_color()))?;
            show_errors = stream == Stream::Out && !(is_text && stream.is_beside_errors());
        }
    }
    files
        .iter()
        .filter(|file| show_errors && file.report.status == Status::Refused)
        .for_each(console::errors_of);

    let exit = |file: &FileReport| match file.report.status {
        Status::Refused => Exit::Failed,
        Status::Pending if args.check => Exit::Found,
        _ => Exit::Clean,
    };
    Ok(files.iter().map(exit).max().unwrap_or(Exit::Clean))
}

fn options(args: &mut args::Upgrade) -> Result<Options> {
    let mut options = Options::default();
    options.renames = std::mem::take(&mut args.rename);
    options.forget = std::mem::take(&mut args.forget);
    options.providers = std::mem::take(&mut args.provider);
    options.detail = ReportFormat::from(args.format).detail();
    options.show_sensitive = args.show_sensitive;
    if args.to == To::Three {
        let is_plain = options.renames.is_empty()
            && options.forget.is_empty()
            && options.providers.is_empty()
            && args.plugin_dir.is_none();
        ensure!(
            is_plain,
            "--to 3 only repairs counters and migrates, so it takes no --rename, --forget, --provider or --plugin-dir"
        );
        options.to = Format::Three;
    }
    if let Some(folder) = &args.plugin_dir {
        options.plugins =
            Some(plugins(folder).with_context(|| format!("--plugin-dir {}", folder.display()))?);
    }
    Ok(options)
}

#[cfg(feature = "plugins")]
fn plugins(folder: &Path) -> Result<std::sync::Arc<dyn statemig::PluginSet>> {
    use statemig::plugin::PluginDir;
    Ok(std::sync::Arc::new(PluginDir::open(
        folder,
        PluginDir::TIMEOUT,
    )?))
}

#[cfg(not(feature = "plugins"))]
fn plugins(_: &Path) -> Result<std::sync::Arc<dyn statemig::PluginSet>> {
    bail!(
        "this build cannot run providers; install one that can with `cargo install --locked --features plugins --path .` in statemig's source folder"
    )
}

/// In a batch a rename has to match in one state, not in each. That is seen to before any is written.
fn check_renames(
    store: &Store,
    states: &[Found],
    inputs: &args::Inputs,
    options: &Options,
) -> Result<()> {
    let mut offline = options.clone();
    (offline.plugins, offline.detail) = (None, statemig::Detail::Summary);
    let unmatched = batch::each(states, inputs.jobs, |state| {
        let report = statemig::upgrade(&store.read(&state.location).ok()?, &offline)
            .ok()?
            .report;
        report.format.map(|_| report.unmatched_renames)
    });
    match options.renames.iter().find(|rename| {
        unmatched
            .iter()
            .flatten()
            .all(|renames| renames.contains(rename))
    }) {
        Some(rename) => bail!(
            "--rename {rename} matches nothing in any state that could be read, so nothing was written; check the spelling"
        ),
        None => Ok(()),
    }
}

/// Where each state goes. A folder mirrors the tree.
fn targets(
    states: &[Found],
    out: &Location,
    is_batch: bool,
) -> Result<BTreeMap<Location, Location>> {
    let from_stream = states
        .iter()
        .any(|state| state.location == Location::Stream);
    match out {
        Location::Stream => ensure!(
            states.len() == 1,
            "standard output can take only one state; give --out a folder"
        ),
        _ if from_stream => ensure!(
            !is_batch && !out.is_folder(),
            "standard input has no name, so it must be the only input, and --out a file"
        ),
        Location::Path(path) if is_batch => {
            ensure!(
                !path.is_file(),
                "--out {out} is a file; several states, or a folder of them, need a folder"
            )
        }
        _ => {}
    }
    let inputs: BTreeSet<_> = states
        .iter()
        .map(|state| state.location.resolved())
        .collect();
    let (mut targets, mut sources) = (BTreeMap::new(), BTreeMap::new());
    for state in states {
        let target = if is_batch || out.is_folder() {
            out.join(&state.relative)
        } else {
            out.clone()
        };
        let resolved = target.resolved();
        ensure!(
            target == Location::Stream || !inputs.contains(&resolved),
            "--out would replace the input {target}; leave --out away to upgrade in place, or choose a place outside the inputs"
        );
        if let Some(other) = sources.insert(resolved, &state.location) {
            bail!(
                "{other} and {} would both go to {target}; give their common folder instead",
                state.location
            );
        }
        targets.insert(state.location.clone(), target);
    }
    Ok(targets)
}

/// Opens the file before any state is written, so that no upgrade goes without its report.
fn open_report(
    path: &Path,
    states: &[Found],
    targets: Option<&BTreeMap<Location, Location>>,
) -> Result<File> {
    let resolved = Location::Path(path.to_owned()).resolved();
    let is_it = |place: &Location| match place {
        Location::Path(other) if path.is_file() => {
            same_file::is_same_file(path, other).unwrap_or(false)
        }
        Location::Stream if path.is_file() => same_file::Handle::stdin()
            .is_ok_and(|input| same_file::Handle::from_path(path).is_ok_and(|file| file == input)),
        _ => place.resolved() == resolved,
    };
    let mut places = states
        .iter()
        .map(|state| &state.location)
        .chain(targets.into_iter().flat_map(BTreeMap::values));
    let has_state_name = [".tfstate", ".backup"]
        .iter()
        .any(|ending| resolved.to_string().ends_with(ending));
    ensure!(
        !places.any(is_it) && !has_state_name,
        "this is a state or a backup, or is named like one; choose another file"
    );
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Ok(options.write(true).create(true).truncate(true).open(path)?)
}

struct Job<'j> {
    store: &'j Store,
    options: &'j Options,
    writes: bool,
}

impl Job<'_> {
    fn run(&self, input: &Location, target: Option<&Location>) -> FileReport {
        let mut file = FileReport {
            path: input.to_string(),
            report: Report::default(),
            written_to: None,
            backup: None,
        };
        let stored = match target {
            None if self.writes => self.in_place(input, &mut file),
            _ => self.elsewhere(input, target.filter(|_| self.writes), &mut file),
        };
        match stored {
            Err(error)
                if file.report.format.is_none()
                    && !matches!(
                        error.downcast_ref(),
                        Some(statemig::backend::StoreError::Held(_))
                    ) =>
            {
                file.report = Report::unreadable(format!("{error:#}"));
            }
            Err(error) => {
                file.report
                    .findings
                    .push(Finding::new(Code::NotWritten, format!("{error:#}")));
                file.report.status = Status::Refused;
            }
            Ok(()) if self.writes && file.report.status == Status::Pending => {
                file.report.status = Status::Upgraded
            }
            Ok(()) => {}
        }
        file
    }

    /// The lock is held from before the read until after the write.
    fn in_place(&self, input: &Location, file: &mut FileReport) -> Result<()> {
        let locked = self.store.lock(input)?;
        let Upgrade { state, report, .. } = statemig::upgrade(
            locked.bytes().context("there is no such file")?,
            self.options,
        )?;
        file.report = report;
        if let Some(state) = state {
            file.backup = locked.replace(&state.parts(), file.report.serial)?;
        }
        Ok(())
    }

    fn elsewhere(
        &self,
        input: &Location,
        target: Option<&Location>,
        file: &mut FileReport,
    ) -> Result<()> {
        let bytes = self.store.read(input)?;
        let Upgrade { state, report, .. } = statemig::upgrade(&bytes, self.options)?;
        file.report = report;
        let Some(target) =
            target.filter(|_| matches!(file.report.status, Status::Pending | Status::Current))
        else {
            return Ok(());
        };
        let parts = state
            .as_ref()
            .map_or_else(|| vec![&bytes[..]], |state| state.parts());
        let pour = |mut sink: Box<dyn Write>| {
            parts
                .iter()
                .try_for_each(|part| sink.write_all(part))
                .and_then(|()| sink.flush())
        };
        match target {
            Location::Stream => pour(Box::new(std::io::stdout().lock()))
                .context("cannot write to standard output")?,
            // A device or a pipe holds nothing to lock or keep.
            Location::Path(path)
                if path
                    .metadata()
                    .is_ok_and(|file| !file.is_file() && !file.is_dir()) =>
            {
                File::options()
                    .write(true)
                    .open(path)
                    .and_then(|sink| pour(Box::new(sink)))
                    .with_context(|| target.to_string())?;
            }
            _ => {
                file.backup = self
                    .store
                    .lock(target)
                    .map_err(Into::into)
                    .and_then(|locked| replace(locked, &parts))
                    .with_context(|| target.to_string())?
            }
        }
        file.written_to = Some(target.to_string());
        Ok(())
    }
}

/// Replaces what lies at `--out`, unless it is the same already.
fn replace(locked: Locked, parts: &[&[u8]]) -> Result<Option<String>> {
    let old = locked.bytes().unwrap_or_default();
    if parts
        .iter()
        .try_fold(old, |rest, part| rest.strip_prefix(*part))
        .is_some_and(<[u8]>::is_empty)
    {
        return Ok(None);
    }
    let (serial, _) = statemig::identify(old);
    Ok(locked.replace(parts, serial)?)
}
