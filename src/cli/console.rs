//! The standard streams.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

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
    pub fn print_with(self, print: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        // Older Windows consoles need colours translated. Plain text needs no pass over it.
        let written = match self {
            Self::Out if self.has_color() => write(anstream::stdout(), print),
            Self::Out => write(io::stdout(), print),
            Self::Err if self.has_color() => write(anstream::stderr(), print),
            Self::Err => write(io::stderr(), print),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot print the report"),
        }
    }

    pub fn print(self, text: &str) -> Result<()> {
        self.print_with(|out| out.write_all(text.as_bytes()))
    }

    /// Prints text that may hold any character as one line.
    pub fn print_line(self, text: &str) -> Result<()> {
        self.print(&format!("{}\n", printable(text)))
    }
}

/// Writes through a buffer, since a report comes in many small parts.
pub fn write(
    stream: impl Write,
    print: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffered = BufWriter::with_capacity(1 << 16, stream);
    print(&mut buffered)?;
    buffered.flush()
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
