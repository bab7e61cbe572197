//! The standard streams, pipes and devices.

use std::fs::File;
use std::io::{self, Read, Write};

use super::error::cannot;
use super::{BackendError, Location, Result, local};
use crate::content::Content;
use crate::limits::MAX_BYTES;

/// One of the streams that this process prints to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandardStream {
    /// Standard output.
    Output,
    /// Standard error.
    Error,
}

impl StandardStream {
    /// The stream that a location names: as `-`, as `/dev/stdout` or the like, or as the file that
    /// the stream is redirected to. To open such a path anew would erase what the stream has had.
    pub fn named_by(location: &Location) -> Option<Self> {
        match location {
            Location::Stream => Some(Self::Output),
            Location::Path(path) => local::os::standard_stream_at(path),
            Location::Url(_) => None,
        }
    }
}

/// Writes to a location that [is a stream](Location::is_stream).
pub(crate) fn write_to_stream(stream: &Location, content: &Content) -> Result<()> {
    let written = match stream {
        Location::Stream => write_content(io::stdout().lock(), content),
        Location::Path(path) => File::options()
            .write(true)
            .open(path)
            .and_then(|device| write_content(device, content)),
        Location::Url(_) => Err(io::ErrorKind::Unsupported.into()),
    };
    written.map_err(cannot("write the new state"))
}

pub(super) fn write_content(mut sink: impl Write, content: &Content) -> io::Result<()> {
    for part in content.parts() {
        sink.write_all(&part)?;
    }
    sink.flush()
}

/// Adds the rest of `source` to `bytes`, up to the limit for a state.
pub(super) fn read_rest(source: impl Read, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let room = MAX_BYTES.saturating_sub(bytes.len() as u64);
    source
        .take(room + 1)
        .read_to_end(&mut bytes)
        .map_err(cannot("read the file"))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(BackendError::TooLarge);
    }
    Ok(bytes)
}
