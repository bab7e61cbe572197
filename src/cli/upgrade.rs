//! `statemig upgrade`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use statemig::backend::{Backends, Location, Place};
use statemig::report::{FileReport, Printer, ReportFormat};
use statemig::run::{BatchReport, Destination, Found, Targets};
use statemig::{Configuration, Format, Options, PluginSet, Severity, Status};

use super::args::{FailOn, To, Upgrade};
use super::console::{self, Stream};
use super::report_sink::{Readers, ReportSink};
use super::session::Session;
use super::{Exit, inputs, patch};

pub fn run(args: &Upgrade) -> Result<Exit> {
    let mut session = Session::new(&args.inputs, args.locks.lock_timeout);
    let mut search = inputs::search(&args.inputs, inputs::lock_settings(&args.locks))?;
    let places = inputs::places(&mut search, &args.inputs)?;
    let out = out(args, &places, &mut search.backends)?;
    let options = options(args)?;
    search.out = out.as_ref().map(|out| out.location.clone());
    let mut found = search.find(&places)?;
    if args.no_config {
        found.ignore_root_modules();
    }
    // A dry run checks the targets too, since it stands for the run without its flag.
    let targets = match &out {
        Some(out) => Some(Targets::new(&found, out)?),
        None => None,
    };
    let states = locations(&found, targets.as_ref());
    let mut patch_sink = patch::open(args, &states)?;
    let mut sink = report_sink(args, &states)?;
    let destination = match targets {
        _ if !args.writes() => Destination::Nowhere,
        Some(targets) => Destination::Targets(targets),
        None => Destination::InPlace,
    };

    let prints_state = prints_state(&destination);
    let prints_patch = matches!(patch_sink, Some(ReportSink::Stream(Stream::Out)));
    ensure!(
        !(prints_state && prints_patch),
        "the state goes to standard output, so --patch needs a file"
    );
    if (prints_state || prints_patch) && matches!(sink, ReportSink::Stream(Stream::Out)) {
        sink = ReportSink::Stream(Stream::Err);
    }
    let takes_locks = args.writes() && !prints_state;
    if takes_locks || options.plugins.is_some() {
        session.catch_interrupts()?;
    }
    let printer = Arc::new(printer(args, &sink));
    session.batch.printer = Some(printer.clone());
    let result = session.batch.upgrade(&found, &options, &destination);
    session.end_progress();
    let report = result?;

    let patched = patch_sink
        .as_mut()
        .map_or(Ok(()), |sink| patch::write(&report, sink));
    if let Err(error) = print(args, &report, &printer, &mut sink).and(patched) {
        print_errors(&report);
        return Ok(session.report_lost(&error));
    }
    if !report.cancelled.is_empty() {
        return Ok(session.report_interruption(report.cancelled.len(), found.states.len()));
    }
    let exits = report.files.iter().map(|file| exit_for(args, file));
    let of_patch = if args.check && !report.patch.is_empty() {
        Exit::Found
    } else {
        Exit::Clean
    };
    Ok(exits.fold(of_patch, Exit::max))
}

/// What `--out` names. For standard input, standard output is implied.
fn out(args: &Upgrade, places: &[Place], backends: &mut Backends) -> Result<Option<Place>> {
    if let Some(out) = &args.out {
        let location = inputs::location(out);
        let context = format!("--out {location}");
        return backends.place(location).map(Some).context(context);
    }
    let stream = places
        .iter()
        .find(|place| place.location == Location::Stream);
    Ok(stream.cloned())
}

fn prints_state(destination: &Destination) -> bool {
    let Destination::Targets(targets) = destination else {
        return false;
    };
    targets
        .places()
        .any(|target| target.location == Location::Stream)
}

fn options(args: &Upgrade) -> Result<Options> {
    let mut options = Options::default();
    options.renames = args.rename.clone();
    options.forget = args.forget.clone();
    options.providers = args.provider.clone();
    options.detail = ReportFormat::from(args.format).detail();
    options.show_sensitive = args.show_sensitive;
    if args.to == To::Three {
        let has_decisions =
            !args.rename.is_empty() || !args.forget.is_empty() || !args.provider.is_empty();
        ensure!(
            !has_decisions
                && args.plugin_dir.is_none()
                && args.config.is_none()
                && args.patch.is_none(),
            "--to 3 only repairs counters and migrates, so it takes no --rename, --forget, \
             --provider, --plugin-dir, --config or --patch"
        );
        options.to = Format::Three;
    }
    options.patch = args.patch.is_some();
    if let Some(folder) = &args.config {
        let context = || format!("--config {}", inputs::location(folder));
        let configuration = Configuration::read(folder, Path::new(".")).with_context(context)?;
        let configuration =
            configuration.context("the folder has no .tf file; give that of the root module");
        options.configuration = Some(Arc::new(configuration.with_context(context)?));
    }
    if let Some(folder) = &args.plugin_dir {
        let context = format!("--plugin-dir {}", inputs::location(folder));
        options.plugins = Some(plugins(folder).context(context)?);
    }
    Ok(options)
}

#[cfg(feature = "plugins")]
fn plugins(folder: &Path) -> Result<Arc<dyn PluginSet>> {
    use statemig::plugin::PluginDir;
    Ok(Arc::new(PluginDir::open(folder, PluginDir::TIMEOUT)?))
}

#[cfg(not(feature = "plugins"))]
fn plugins(_: &Path) -> Result<Arc<dyn PluginSet>> {
    anyhow::bail!(
        "this build cannot run providers; install one that can with \
         `cargo install --locked --features plugins --path .` in statemig's source folder"
    )
}

/// All that the run reads or writes as a state.
fn locations<'a>(found: &'a Found, targets: Option<&'a Targets>) -> Vec<&'a Location> {
    let inputs = found.states.iter().map(|state| &state.place);
    let places = inputs.chain(targets.into_iter().flat_map(Targets::places));
    places.map(|place| &place.location).collect()
}

fn report_sink(args: &Upgrade, states: &[&Location]) -> Result<ReportSink> {
    let Some(report) = &args.report else {
        return Ok(ReportSink::Stream(Stream::Out));
    };
    let readers = if args.show_sensitive {
        Readers::Owner
    } else {
        Readers::Unchanged
    };
    let report = inputs::location(report);
    ReportSink::open(&report, states, readers).with_context(|| format!("--report {report}"))
}

fn printer(args: &Upgrade, sink: &ReportSink) -> Printer {
    let mut printer = Printer::new(args.format.into());
    printer.color = sink.has_color();
    let patch = args.patch.as_deref().map(inputs::location);
    printer.patch = patch
        .filter(|patch| *patch != Location::Stream)
        .map(|patch| patch.to_string());
    printer
}

/// Prints the report, and its errors to standard error unless a reader of that sees them already.
fn print(
    args: &Upgrade,
    report: &BatchReport,
    printer: &Printer,
    sink: &mut ReportSink,
) -> Result<()> {
    let format = ReportFormat::from(args.format);
    let is_text = format == ReportFormat::Text;
    let is_stream = matches!(sink, ReportSink::Stream(_));
    if is_text && is_stream && errors_suffice(args, &report.files) {
        print_errors(report);
        return Ok(());
    }
    sink.write(|out| printer.write(&report.files, out))?;
    for warning in printer.warnings(&report.files) {
        console::tell(&format!("warning: {warning}"));
    }
    let errors_are_seen = match sink {
        ReportSink::Stream(Stream::Err) => true,
        ReportSink::Stream(Stream::Out) => is_text && Stream::both_are_terminals(),
        ReportSink::File(_) => false,
    };
    if !errors_are_seen {
        print_errors(report);
    }
    Ok(())
}

/// One state that was refused needs only its errors, unless a dry run has more to show.
fn errors_suffice(args: &Upgrade, files: &[FileReport]) -> bool {
    let [only] = files else {
        return false;
    };
    let was_read = only.report.format.is_some();
    only.report.status == Status::Refused && (args.writes() || !was_read)
}

/// The states that an interruption has kept from being done are counted, and not listed.
fn print_errors(report: &BatchReport) {
    for file in &report.files {
        if has_error(file) && !report.cancelled.contains(&file.path) {
            console::errors_of(file);
        }
    }
}

/// A state can be upgraded and still have an error, such as a lock that was not released.
fn has_error(file: &FileReport) -> bool {
    file.report.status == Status::Refused || file.report.count(Severity::Error) > 0
}

fn exit_for(args: &Upgrade, file: &FileReport) -> Exit {
    let is_pending = args.check && file.report.status == Status::Pending;
    let has_warning = file.report.count(Severity::Warning) > 0;
    if has_error(file) {
        Exit::Failed
    } else if is_pending || (has_warning && args.fail_on == Some(FailOn::Warning)) {
        Exit::Found
    } else {
        Exit::Clean
    }
}
