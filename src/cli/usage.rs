//! Reads the arguments, and prints help, usage errors and completion scripts.

use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use statemig::backend::hide_password;

use super::Exit;
use super::args::{Cli, Command};
use super::console::Stream;

/// The command, or else the exit status after what had to be printed in its place.
pub fn parse() -> Result<Command, Exit> {
    let usage = match Cli::try_parse() {
        Ok(cli) => return Ok(cli.command),
        Err(usage) => usage,
    };
    // clap quotes the argument at fault, so we print its error for arguments without passwords.
    let usage = match Cli::try_parse_from(std::env::args_os().map(without_password)) {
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
