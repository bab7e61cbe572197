//! What the commands do with stored states: find them, and upgrade, validate or restore each under
//! its lock and with a backup.
//!
//! ```
//! use statemig::backend::{Backends, Location};
//! use statemig::run::{self, Batch, Destination, RestoreOptions};
//! use statemig::{Options, Status};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().to_owned();
//! # let old = std::fs::read("testdata/example.tfstate")?;
//! # std::fs::write(folder.join("terraform.tfstate"), &old)?;
//! let place = Backends::default().place(Location::Path(folder.clone()))?;
//! let found = run::find(&[place])?;
//!
//! let batch = Batch::default();
//! let report = batch.upgrade(&found, &Options::default(), &Destination::InPlace)?;
//! assert_eq!(report.files[0].report.status, Status::Upgraded);
//!
//! batch.restore(&found, &RestoreOptions::default())?;
//! assert_eq!(std::fs::read(folder.join("terraform.tfstate"))?, old);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod batch_report;
mod error;
mod find;
mod locked;
mod readers;
mod restore;
mod roots;
mod search;
mod upgrade;
mod validate;

pub use batch::{Batch, Cancel, Observer};
pub use batch_report::BatchReport;
pub use error::{BatchError, StateError};
pub use find::{Found, FoundState, Stateless, find};
pub use locked::Locked;
pub use restore::{RestoreError, RestoreOptions, RestoreReport, Restored};
pub use roots::add_backend_config;
pub use search::Search;
pub use upgrade::{Destination, Targets};

pub use crate::parallel::limit_threads;
