//! The command line: arguments, output and exit status. The work is done by [`statemig::run`].

mod args;
mod argument_files;
mod console;
mod inputs;
mod migrations;
mod patch;
mod report_sink;
mod restore;
mod session;
mod upgrade;
mod usage;
mod validate;
mod verify_plan;

use std::process::ExitCode;

use anyhow::Result;

use self::args::Command;

/// As with `terraform plan -detailed-exitcode`. A later variant outranks an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Clean,
    Found,
    Failed,
}

impl Exit {
    fn status(self) -> u8 {
        match self {
            Self::Clean => 0,
            Self::Failed => 1,
            Self::Found => 2,
        }
    }
}

pub fn main() -> ExitCode {
    let exit = match usage::parse() {
        Ok(command) => run(command).unwrap_or_else(|error| {
            console::error(&format!("{error:#}"));
            Exit::Failed
        }),
        Err(exit) => exit,
    };
    ExitCode::from(exit.status())
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Upgrade(args) => upgrade::run(&args),
        Command::Validate(args) => validate::run(&args),
        Command::VerifyPlan(args) => verify_plan::run(&args),
        Command::Restore(args) => restore::run(&args),
        Command::Migrations { wanted } => migrations::run(wanted.as_deref()),
        Command::Completions { shell } => usage::print_completions(shell),
    }
}
