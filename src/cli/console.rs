//! The standard streams.

use std::io::{self, ErrorKind, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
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

    /// Whether a reader of standard error sees this stream too.
    pub fn is_beside_errors(self) -> bool {
        self == Self::Err || io::stdout().is_terminal() && io::stderr().is_terminal()
    }

    /// A reader that has gone away is no error, so the exit status stays that of the work.
    pub fn print(self, text: &str) -> Result<()> {
        fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
            stream
                .write_all(text.as_bytes())
                .and_then(|()| stream.flush())
        }
        // Older Windows consoles need colours translated. Plain text needs no pass over it.
        let written = match (self, self.has_color()) {
            (Self::Out, true) => write(anstream::stdout(), text),
            (Self::Out, false) => write(io::stdout(), text),
            (Self::Err, true) => write(anstream::stderr(), text),
            (Self::Err, false) => write(io::stderr(), text),
        };
        written
            .or_else(|error| {
                if error.kind() == ErrorKind::BrokenPipe {
                    Ok(())
                } else {
                    Err(error)
                }
            })
            .context("cannot print the report")
    }
}

pub fn error(message: &str) {
    let _ = Stream::Err.print(&format!("error: {}\n", statemig::printable(message)));
}

pub fn errors_of(file: &FileReport) {
    let _ = Stream::Err.print(&render_errors(file, Stream::Err.has_color()));
}
