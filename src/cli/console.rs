//! The standard streams.

use std::io::{self, ErrorKind, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use statemig::printable;
use statemig::report::{FileReport, render_errors};

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

impl Stream {
    /// On a terminal, unless `NO_COLOR` is set.
    pub fn has_color(self) -> bool {
        let choice = match self {
            Self::Out => AutoStream::choice(&io::stdout()),
            Self::Err => AutoStream::choice(&io::stderr()),
        };
        choice != ColorChoice::Never
    }

    /// Whether both streams go to a terminal, where one reader sees them.
    pub fn both_are_terminals() -> bool {
        io::stdout().is_terminal() && io::stderr().is_terminal()
    }

    /// A reader that has gone away is no error, so the exit status stays that of the work.
    pub fn print(self, text: &str) -> Result<()> {
        // Older Windows consoles need colours translated. Plain text needs no pass over it.
        let written = match self {
            Self::Out if self.has_color() => write(anstream::stdout(), text),
            Self::Out => write(io::stdout(), text),
            Self::Err if self.has_color() => write(anstream::stderr(), text),
            Self::Err => write(io::stderr(), text),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot print the report"),
        }
    }

    /// Prints text that may hold any character as one line.
    pub fn print_line(self, text: &str) -> Result<()> {
        self.print(&format!("{}\n", printable(text)))
    }
}

fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn tell(line: &str) {
    let _ = Stream::Err.print_line(line);
}

pub fn error(message: &str) {
    tell(&format!("error: {message}"));
}

pub fn errors_of(file: &FileReport) {
    let _ = Stream::Err.print(&render_errors(file, Stream::Err.has_color()));
}
