//! `statemig restore`.

use anyhow::{Result, bail};
use statemig::backend::Location;
use statemig::run::{RestoreOptions, RestoreReport, Restored, StateError};
use statemig::{Finding, Severity};

use super::args::Restore;
use super::console::{self, Stream};
use super::session::Session;
use super::{Exit, inputs};

pub fn run(args: &Restore) -> Result<Exit> {
    let session = Session::new(&args.inputs, args.locks.lock_timeout);
    let found = inputs::find(&args.inputs, inputs::lock_settings(&args.locks))?;
    let mut options = RestoreOptions::default();
    options.force = args.force;
    options.backup = args.backup.as_deref().map(inputs::location);
    options.dry_run = args.dry_run;
    if !args.dry_run {
        session.catch_interrupts()?;
    }
    let reports = session.batch.restore(&found, &options)?;
    session.end_progress();

    let mut exit = Exit::Clean;
    for folder in &found.unsearched {
        console::error(&format!("{}: {}", folder.location, folder.error));
        exit = Exit::Failed;
    }
    for row in &found.stateless {
        exit = exit.max(print_findings(&row.location, &row.findings));
    }
    for report in &reports {
        exit = exit.max(print_errors(report));
    }
    let has_no_backup = |report: &RestoreReport| matches!(report.result, Ok(Restored::NoBackup));
    if !reports.is_empty() && reports.iter().all(has_no_backup) {
        bail!("nothing to restore: no state that was found has a backup");
    }
    if let Err(error) = print_outcomes(&reports) {
        return Ok(session.report_lost(&error));
    }
    let not_reached = reports.iter().filter(|report| is_cancelled(report)).count();
    if not_reached > 0 {
        return Ok(session.report_interruption(not_reached, reports.len()));
    }
    Ok(exit)
}

fn is_cancelled(report: &RestoreReport) -> bool {
    matches!(report.result, Err(StateError::Cancelled))
}

fn print_errors(report: &RestoreReport) -> Exit {
    let mut exit = Exit::Clean;
    if let Err(error) = &report.result
        && !is_cancelled(report)
    {
        console::error(&format!("{}: {error}", report.location));
        exit = Exit::Failed;
    }
    exit.max(print_findings(&report.location, &report.findings))
}

fn print_findings(location: &Location, findings: &[Finding]) -> Exit {
    let mut exit = Exit::Clean;
    for finding in findings {
        let severity = finding.severity.as_str();
        console::tell(&format!("{severity}: {location}: {}", finding.message));
        if finding.severity == Severity::Error {
            exit = Exit::Failed;
        }
    }
    exit
}

fn print_outcomes(reports: &[RestoreReport]) -> Result<()> {
    for report in reports {
        if let Ok(restored) = &report.result {
            Stream::Out.print_line(&format!("{}: {}", report.location, describe(restored)))?;
        }
    }
    Ok(())
}

fn describe(restored: &Restored) -> String {
    match restored {
        Restored::Done {
            backup,
            replaced: Some(replaced),
        } => format!("restored from {backup}. What it replaced is kept: {replaced}"),
        Restored::Done {
            backup,
            replaced: None,
        } => format!("restored from {backup}"),
        Restored::Pending { backup } => {
            format!("would be restored from {backup}. Nothing was written.")
        }
        Restored::Already { backup } => format!("already the same as {backup}"),
        Restored::NoBackup => {
            "left alone: there is no NAME.statemig-SERIAL.backup beside it".to_owned()
        }
    }
}
