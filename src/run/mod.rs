//! What the commands do, for use as a library.

pub use crate::parallel::limit_threads;
