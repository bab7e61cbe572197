//! `statemig validate`.

use std::time::Duration;

use anyhow::Result;
use statemig::backend::Backends;
use statemig::report::{FileReport, ReportFormat, render_validation};
use statemig::{Severity, Status, run};

use super::args::{Validate, ValidateFormat};
use super::console::{self, Stream};
use super::session::Session;
use super::{Exit, inputs};

pub fn run(args: &Validate) -> Result<Exit> {
    let session = Session::new(&args.inputs, Duration::ZERO);
    let places = inputs::places(&mut Backends::default(), &args.inputs.paths)?;
    let found = run::find(&places)?;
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
        ValidateFormat::Json => Stream::Out.print(&ReportFormat::Json.render(&files, false))?,
    }
    Ok(files.iter().map(exit_for).max().unwrap_or(Exit::Clean))
}

fn is_unread(file: &FileReport) -> bool {
    file.report.status == Status::Refused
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
