//! Commands, output and exit status.

mod args;
mod batch;
mod console;
mod restore;
mod upgrade;

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{CommandFactory, Parser};
use statemig::backend::{Location, Store};
use statemig::plan::StateInventory;
use statemig::report::{FileReport, ReportFormat, render_validation};
use statemig::{Migration, Report, Severity, Status};

use self::args::{Cli, Command, ValidateFormat, VerdictFormat};
use self::console::Stream;

/// As with `terraform plan -detailed-exitcode`. An error outranks a finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Clean,
    Found,
    Failed,
}

pub fn main() -> ExitCode {
    let exit = match Cli::try_parse() {
        Ok(cli) => run(cli.command).unwrap_or_else(|error| {
            console::error(&format!("{error:#}"));
            Exit::Failed
        }),
        // clap would exit with 2, which here means that changes are pending.
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() {
                Exit::Failed
            } else {
                Exit::Clean
            }
        }
    };
    ExitCode::from(match exit {
        Exit::Clean => 0,
        Exit::Failed => 1,
        Exit::Found => 2,
    })
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Upgrade(args) => upgrade::run(*args),
        Command::Validate(args) => validate(&args),
        Command::VerifyPlan(args) => verify_plan(args),
        Command::Restore(args) => restore::run(&args),
        Command::Migrations { kind } => migrations(kind.as_deref()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "statemig", &mut script);
            Stream::Out
                .print(&String::from_utf8_lossy(&script))
                .map(|()| Exit::Clean)
        }
    }
}

/// From here on, Ctrl-C and `kill` let a write finish, release locks and stop plugins.
fn catch_interrupts() -> Result<()> {
    ctrlc::set_handler(|| statemig::interrupt::shut_down(1)).context("cannot catch interrupts")
}

/// The store for a command that writes to these places.
fn store_for<'l>(
    locks: &args::Locks,
    mut written: impl Iterator<Item = &'l Location>,
) -> Result<Store> {
    // Without the feature, the store itself says what is missing.
    ensure!(
        !cfg!(feature = "s3")
            || locks.lock_table.is_some()
            || locks.no_lock_table
            || !written.any(|place| matches!(place, Location::S3 { .. })),
        "a write to S3 needs --lock-table NAME, with the backend's dynamodb_table, or --no-lock-table if it has none"
    );
    Ok(Store::new(locks.lock_timeout, locks.lock_table.clone()))
}

fn validate(args: &args::Validate) -> Result<Exit> {
    let store = Store::default();
    let states = batch::find(&store, &batch::start(&args.inputs)?)?;
    let files = batch::each(&states, args.inputs.jobs, |state| {
        let report = store
            .read(&state.location)
            .map_or_else(Report::unreadable, |bytes| {
                statemig::validate(&bytes).unwrap_or_else(Report::unreadable)
            });
        FileReport {
            path: state.location.to_string(),
            report,
            written_to: None,
            backup: None,
        }
    });
    let unread = |file: &&FileReport| file.report.status == Status::Refused;
    files.iter().filter(unread).for_each(console::errors_of);
    match args.format {
        ValidateFormat::Text if files.iter().all(|file| unread(&file)) => {}
        ValidateFormat::Text => {
            Stream::Out.print(&render_validation(&files, Stream::Out.has_color()))?
        }
        ValidateFormat::Json => Stream::Out.print(&ReportFormat::Json.render(&files, false))?,
    }
    let exit = |file: &FileReport| match file.report.count(Severity::Error) {
        _ if unread(&file) => Exit::Failed,
        0 => Exit::Clean,
        _ => Exit::Found,
    };
    Ok(files.iter().map(exit).max().unwrap_or(Exit::Clean))
}

fn verify_plan(args: args::VerifyPlan) -> Result<Exit> {
    let (store, plan, state) = (
        Store::default(),
        Location::from(args.plan),
        args.state.map(Location::from),
    );
    ensure!(
        state.as_ref() != Some(&plan),
        "the plan and the state cannot both be {plan}"
    );
    let inventory = |state: Location| {
        (|| anyhow::Ok(StateInventory::of(&store.read(&state)?)?))()
            .with_context(|| state.to_string())
    };
    let inventory = state.map(inventory).transpose()?;
    let verdict = (|| {
        anyhow::Ok(statemig::plan::verify(
            &store.read(&plan)?,
            inventory.as_ref(),
        )?)
    })()
    .with_context(|| plan.to_string())?;
    Stream::Out.print(&match args.format {
        VerdictFormat::Text => verdict.to_text(Stream::Out.has_color()),
        VerdictFormat::Markdown => verdict.to_markdown(),
        VerdictFormat::Json => verdict.to_json(),
    })?;
    Ok(if verdict.passes() {
        Exit::Clean
    } else {
        Exit::Found
    })
}

fn migrations(wanted: Option<&str>) -> Result<Exit> {
    let is_wanted = |kind: &str| {
        wanted.is_none_or(|wanted| kind == wanted || kind.split('_').next() == Some(wanted))
    };
    let mut steps: Vec<_> = Migration::bundled()
        .flat_map(|step| step.types.iter().map(move |kind| (*kind, step)))
        .filter(|(kind, _)| is_wanted(kind))
        .collect();
    steps.sort_by_key(|(kind, step)| (*kind, step.from));
    let Some(width) = steps.iter().map(|(kind, _)| kind.len()).max() else {
        bail!(
            "no migration is known for {}; most types need none. `statemig migrations` lists them all",
            wanted.unwrap_or_default()
        );
    };
    let lines: String = steps
        .iter()
        .map(|(kind, step)| {
            format!(
                "{kind:width$}  {} -> {}  {}\n",
                step.from, step.to, step.summary
            )
        })
        .collect();
    Stream::Out.print(&lines).map(|()| Exit::Clean)
}
