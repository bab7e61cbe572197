//! Reads the arguments, and prints help, usage errors and completion scripts.

use std::collections::HashSet;
use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use statemig::Rename;
use statemig::backend::hide_password;

use super::args::{Cli, Command};
use super::console::{self, Stream};
use super::{Exit, argument_files};

/// The command, or else the exit status after what had to be printed in its place.
pub fn parse() -> Result<Command, Exit> {
    let arguments = argument_files::expand(std::env::args_os()).map_err(|error| {
        console::error(&format!("{error:#}"));
        Exit::Failed
    })?;
    let usage = match Cli::try_parse_from(&arguments.all) {
        Ok(cli) => {
            return Ok(with_optional_renames(
                cli.command,
                &arguments.renames_in_files,
            ));
        }
        Err(usage) => usage,
    };
    // clap quotes the argument at fault, so we print its error for arguments without passwords.
    let usage = match Cli::try_parse_from(arguments.all.into_iter().map(without_password)) {
        Err(safe) => safe,
        Ok(_) => clap::Error::new(usage.kind()),
    };
    let _ = usage.print();
    // clap would exit with 2, which here means that changes are pending.
    if usage.use_stderr() {
        Err(Exit::Failed)
    } else {
        Err(Exit::Clean)
    }
}

fn with_optional_renames(mut command: Command, optional: &[Rename]) -> Command {
    let optional: HashSet<_> = optional.iter().collect();
    if let Command::Upgrade(args) = &mut command {
        for rename in &mut args.rename {
            if optional.contains(rename) {
                *rename = rename.clone().optional();
            }
        }
    }
    command
}

fn without_password(argument: OsString) -> OsString {
    let text = argument.to_string_lossy();
    let hidden = hide_password(&text);
    if hidden == text {
        argument
    } else {
        OsString::from(hidden.into_owned())
    }
}

pub fn print_completions(shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "statemig", &mut script);
    Stream::Out.print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Clean)
}
