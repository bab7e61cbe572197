//! Whole commands over many states: finding them, upgrading them under their locks, and restoring them.
