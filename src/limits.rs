//! The bounds within which time and memory grow linearly.

/// The largest input, in bytes.
pub const MAX_BYTES: u64 = 1 << 30;

/// The deepest nesting of a JSON value.
pub const MAX_DEPTH: usize = 128;

/// The most dot-separated parts in a flat key, and the most modules in a module path.
pub const MAX_KEY_DEPTH: usize = 64;

/// The most dependencies that all `depends_on = ["module.m"]` entries of one state expand to.
/// Their number is the product of two resource counts, so it needs a bound of its own.
pub const MAX_MODULE_DEPENDENCIES: usize = 2_000_000;
