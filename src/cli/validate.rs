//! `statemig validate`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use statemig::backend::Settings;
use statemig::report::{FileReport, Printer, ReportFormat, render_validation};
use statemig::{Severity, Status};

use super::args::{Validate, ValidateFormat};
use super::console::{self, Stream};
use super::session::Session;
use super::{Exit, inputs};

pub fn run(args: &Validate) -> Result<Exit> {
    let mut session = Session::new(&args.inputs, Duration::ZERO);
    let found = inputs::find(&args.inputs, Settings::default())?;
    let printer = Arc::new(Printer::new(ReportFormat::Json));
    if let ValidateFormat::Json = args.format {
        session.batch.printer = Some(printer.clone());
    }
    let files = session.batch.validate(&found).files;
    session.end_progress();

    for file in files.iter().filter(|file| is_unread(file)) {
        console::errors_of(file);
    }
    match args.format {
        ValidateFormat::Text if files.iter().all(is_unread) => {}
        ValidateFormat::Text => {
            Stream::Out.print(&render_validation(&files, Stream::Out.has_color()))?;
        }
        ValidateFormat::Json => Stream::Out.print_with(|out| printer.write(&files, out))?,
    }
    Ok(files.iter().map(exit_for).max().unwrap_or(Exit::Clean))
}

fn is_unread(file: &FileReport) -> bool {
    matches!(file.report.status, Status::Refused | Status::NotReached)
}

fn exit_for(file: &FileReport) -> Exit {
    if is_unread(file) {
        Exit::Failed
    } else if file.report.count(Severity::Error) > 0 {
        Exit::Found
    } else {
        Exit::Clean
    }
}
