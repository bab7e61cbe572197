//! Where states lie: files, the standard streams and S3. A store moves bytes, under Terraform's
//! locks, and knows nothing of what they mean.

mod backup;
mod local;
mod lock_record;
#[cfg(feature = "s3")]
mod s3;

use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use backup::{Locked, Restored};

use crate::limits::MAX_BYTES;

/// The place of one state, or of a folder of them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// Standard input or output.
    Stream,
    /// A file or folder.
    Path(PathBuf),
    /// An object, or with a key that is empty or ends in `/`, a prefix.
    #[allow(missing_docs)]
    S3 { bucket: String, key: String },
}

impl From<PathBuf> for Location {
    /// Reads `-` and `s3://BUCKET/KEY` as such, and anything else as a path.
    fn from(path: PathBuf) -> Self {
        match path.to_str().map(|text| (text, text.strip_prefix("s3://"))) {
            Some(("-", _)) => Self::Stream,
            Some((_, Some(rest))) => {
                let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
                Self::S3 {
                    bucket: bucket.into(),
                    key: key.into(),
                }
            }
            _ => Self::Path(path),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stream => out.write_str("-"),
            Self::Path(path) => path.display().fmt(out),
            Self::S3 { bucket, key } => write!(out, "s3://{bucket}/{key}"),
        }
    }
}

impl Location {
    /// Whether this is a folder or a prefix.
    pub fn is_folder(&self) -> bool {
        match self {
            Self::Stream => false,
            Self::Path(path) => {
                path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/")
            }
            Self::S3 { key, .. } => key.is_empty() || key.ends_with('/'),
        }
    }

    /// The place at a relative path under this one.
    pub fn join(&self, relative: &Path) -> Self {
        match self {
            Self::Stream => Self::Stream,
            Self::Path(folder) => Self::Path(folder.join(relative)),
            Self::S3 { bucket, key } => {
                let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
                let slash = if self.is_folder() { "" } else { "/" };
                Self::S3 {
                    bucket: bucket.clone(),
                    key: format!("{key}{slash}{}", parts.join("/")),
                }
            }
        }
    }

    /// The same for every path that leads to one place, whether or not a file is there yet.
    pub fn resolved(&self) -> Self {
        match self {
            Self::Path(path) => Self::Path(local::resolve(path)),
            other => other.clone(),
        }
    }
}

/// Why a state could not be read, locked or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The system refused something.
    #[error("cannot {0}: {1}")]
    Io(&'static str, io::Error),
    /// Someone else holds the lock.
    #[error("the state is locked by {0}; wait for that run to end, or pass --lock-timeout")]
    Held(String),
    /// Past [`MAX_BYTES`].
    #[error("{}", crate::ReadError::TooLarge)]
    TooLarge,
    /// Going on could lose something. The text says what to do.
    #[error("{0}")]
    Refused(String),
}

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

/// For `map_err`.
fn cannot(action: &'static str) -> impl Fn(io::Error) -> StoreError {
    move |error| StoreError::Io(action, error)
}

/// A state that [`Store::find`] has found.
#[derive(Clone, Debug)]
pub struct Found {
    /// Where it is.
    pub location: Location,
    /// Its path under the folder that was searched; its name, if it was given itself.
    pub relative: PathBuf,
}

/// Access to states.
#[derive(Default)]
pub struct Store {
    /// How long to wait for a lock.
    lock_timeout: Duration,
    #[cfg_attr(
        not(feature = "s3"),
        expect(dead_code, reason = "only S3 has lock tables")
    )]
    lock_table: Option<String>,
    #[cfg(feature = "s3")]
    s3: std::sync::OnceLock<std::result::Result<std::sync::Arc<s3::Clients>, String>>,
}

#[cfg(not(feature = "s3"))]
fn no_s3() -> StoreError {
    StoreError::Refused("this build has no S3 support; install one that has with `cargo install --locked --features s3 --path .` in statemig's source folder".into())
}

impl Store {
    /// `lock_table` is the DynamoDB table of the S3 backend, if it has one.
    pub fn new(lock_timeout: Duration, lock_table: Option<String>) -> Self {
        Self {
            lock_timeout,
            lock_table,
            #[cfg(feature = "s3")]
            s3: Default::default(),
        }
    }

    /// The states at or under a place. A folder yields its `*.tfstate` files, except those under
    /// `.terraform`; anything else is taken whatever its name.
    pub fn find(&self, place: &Location) -> Result<Vec<Found>> {
        let itself = |name: &str| {
            Ok(vec![Found {
                location: place.clone(),
                relative: Path::new(name).file_name().unwrap_or_default().into(),
            }])
        };
        let relative_paths = match place {
            _ if !place.is_folder() => return itself(&place.to_string()),
            Location::Path(folder) => local::list(folder)?,
            #[cfg(feature = "s3")]
            Location::S3 { bucket, key } => return s3::list(&*self.s3()?, bucket, key),
            #[cfg(not(feature = "s3"))]
            Location::S3 { .. } => return Err(no_s3()),
            Location::Stream => Vec::new(),
        };
        Ok(relative_paths
            .into_iter()
            .map(|relative| Found {
                location: place.join(&relative),
                relative,
            })
            .collect())
    }

    /// The bytes at a place, with no lock.
    pub fn read(&self, place: &Location) -> Result<Vec<u8>> {
        match place {
            Location::Stream => read_bounded(io::stdin().lock(), 0),
            Location::Path(path) => {
                local::read(&std::fs::File::open(path).map_err(cannot("open the file"))?)
            }
            #[cfg(feature = "s3")]
            Location::S3 { bucket, key } => s3::read(&*self.s3()?, bucket, key),
            #[cfg(not(feature = "s3"))]
            Location::S3 { .. } => Err(no_s3()),
        }
    }

    /// Takes the lock that Terraform takes, and reads the state, which need not exist yet.
    pub fn lock(&self, place: &Location) -> Result<Locked> {
        let deadline = Instant::now().checked_add(self.lock_timeout);
        let mut pause = Duration::from_millis(20);
        loop {
            let attempt = match place {
                Location::Stream => Err(StoreError::Refused(
                    "a stream cannot be locked or replaced; give a file".into(),
                )),
                Location::Path(path) => local::lock(path),
                #[cfg(feature = "s3")]
                Location::S3 { bucket, key } => {
                    s3::lock(self.s3()?, bucket, key, self.lock_table.as_deref())
                }
                #[cfg(not(feature = "s3"))]
                Location::S3 { .. } => Err(no_s3()),
            };
            let left = deadline.map_or(pause, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            match attempt {
                Err(StoreError::Held(_)) if !left.is_zero() => std::thread::sleep(pause.min(left)),
                attempt => return attempt,
            }
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }

    #[cfg(feature = "s3")]
    fn s3(&self) -> Result<std::sync::Arc<s3::Clients>> {
        self.s3
            .get_or_init(|| s3::Clients::connect().map(Into::into))
            .clone()
            .map_err(StoreError::Refused)
    }
}

/// Whether a path under a folder or prefix is that of a state.
fn is_state_path(relative: &Path) -> bool {
    relative
        .as_os_str()
        .as_encoded_bytes()
        .ends_with(b".tfstate")
        && !relative.iter().any(|part| part == ".terraform")
}

fn read_bounded(source: impl Read, expected: u64) -> Result<Vec<u8>> {
    if expected > MAX_BYTES {
        return Err(StoreError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    source
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(cannot("read the file"))?;
    if bytes.len() as u64 > MAX_BYTES {
        Err(StoreError::TooLarge)
    } else {
        Ok(bytes)
    }
}
