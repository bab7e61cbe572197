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

/// The largest file of a configuration, in bytes.
pub const MAX_CONFIGURATION_FILE_BYTES: u64 = 4 << 20;

/// The most bytes in all the files of one configuration.
pub const MAX_CONFIGURATION_BYTES: u64 = 64 << 20;

/// The most module folders in one configuration.
pub const MAX_MODULES: usize = 10_000;

/// The most nested blocks of one name in one resource that are matched with the stored ones. Each
/// is compared with each.
pub const MAX_MATCHED_BLOCKS: usize = 256;
