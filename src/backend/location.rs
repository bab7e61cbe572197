//! The address of a state.

use std::fmt;
use std::path::{Path, PathBuf};

use super::local::paths;
use super::url::{Url, hide_password};

/// Where one state is, or a folder of them. `Display` never shows a password.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// Standard input or output.
    Stream,
    /// A file or a folder.
    Path(PathBuf),
    /// An object or a prefix in a remote backend.
    Url(Url),
}

impl From<PathBuf> for Location {
    /// Reads `-` and `SCHEME://...` as such, and anything else as a path.
    fn from(argument: PathBuf) -> Self {
        if argument.as_os_str() == "-" {
            return Self::Stream;
        }
        match Url::parse(&argument.to_string_lossy()) {
            Some(url) => Self::Url(url),
            None => Self::Path(argument),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stream => out.write_str("-"),
            Self::Path(path) => out.write_str(&hide_password(&path.to_string_lossy())),
            Self::Url(url) => url.fmt(out),
        }
    }
}

impl Location {
    /// Whether this is a folder or a prefix.
    pub fn is_folder(&self) -> bool {
        match self {
            Self::Stream => false,
            Self::Path(path) => {
                let ends_in_slash = path.to_string_lossy().ends_with(std::path::is_separator);
                ends_in_slash || path.is_dir()
            }
            Self::Url(url) => url.is_folder(),
        }
    }

    /// Whether this is a standard stream, a pipe or a device. Those can be read only once, and
    /// hold nothing to lock or to keep.
    pub fn is_stream(&self) -> bool {
        match self {
            Self::Stream => true,
            Self::Path(path) => match path.metadata() {
                Ok(metadata) => !metadata.is_file() && !metadata.is_dir(),
                Err(_) => false,
            },
            Self::Url(_) => false,
        }
    }

    /// The last part of its path. A standard stream has none.
    pub fn file_name(&self) -> Option<&Path> {
        let path = match self {
            Self::Stream => return None,
            Self::Path(path) => path,
            Self::Url(url) => Path::new(url.path()),
        };
        path.file_name().map(Path::new)
    }

    /// The location at a relative path under this one.
    pub fn join(&self, relative: &Path) -> Self {
        match self {
            Self::Stream => Self::Stream,
            Self::Path(folder) => Self::Path(folder.join(relative)),
            Self::Url(url) => Self::Url(url.join(relative)),
        }
    }

    /// The same for every path that leads to one place, whether or not a file is there yet.
    pub fn resolved(&self) -> Self {
        match self {
            Self::Path(path) => Self::Path(paths::resolve(path)),
            Self::Stream | Self::Url(_) => self.clone(),
        }
    }
}
