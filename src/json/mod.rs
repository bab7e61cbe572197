//! JSON as states need it: strings borrowed from the input, numbers of any size, Terraform's layout.

mod error;
pub(crate) mod names;
pub(crate) mod read;
pub(crate) mod record;
pub(crate) mod split;
mod value;
pub(crate) mod write;

pub use value::{Fields, Text, Value};

pub(crate) use names::{compare, is_equal};
