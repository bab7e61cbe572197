//! Keeps the finished parts of a long report out of memory.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// A report that is shorter than this never touches the disk.
const KEPT_IN_MEMORY: usize = 8 << 20;

/// A temporary file that has no name, and that only its owner can read.
#[derive(Debug, Default)]
pub(super) struct Spool(Mutex<Store>);

#[derive(Debug, Default)]
struct Store {
    bytes_in_memory: usize,
    file: Option<std::fs::File>,
}

/// A text that has been put aside.
#[derive(Debug)]
pub(super) enum Spooled {
    InMemory(String),
    InFile {
        spool: Arc<Spool>,
        start: u64,
        length: usize,
    },
}

impl Default for Spooled {
    fn default() -> Self {
        Self::InMemory(String::new())
    }
}

impl Spool {
    /// Where there is no temporary folder, or no room in it, the text stays in memory: the states
    /// have been written by then, and their report must not be lost.
    pub fn put(self: &Arc<Self>, mut text: String) -> Spooled {
        let mut store = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if store.bytes_in_memory + text.len() > KEPT_IN_MEMORY
            && let Ok(start) = store.append(&text)
        {
            return Spooled::InFile {
                spool: Arc::clone(self),
                start,
                length: text.len(),
            };
        }
        store.bytes_in_memory += text.len();
        text.shrink_to_fit();
        Spooled::InMemory(text)
    }
}

impl Store {
    /// Returns where the text starts.
    fn append(&mut self, text: &str) -> io::Result<u64> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(text.as_bytes())?;
        Ok(start)
    }
}

impl Spooled {
    pub fn read(&self) -> io::Result<String> {
        match self {
            Self::InMemory(text) => Ok(text.clone()),
            Self::InFile {
                spool,
                start,
                length,
            } => {
                let mut store = spool.0.lock().unwrap_or_else(PoisonError::into_inner);
                let file = store.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
                let mut bytes = vec![0; *length];
                file.seek(SeekFrom::Start(*start))?;
                file.read_exact(&mut bytes)?;
                String::from_utf8(bytes).map_err(io::Error::other)
            }
        }
    }
}
