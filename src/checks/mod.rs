//! Damage that both `upgrade` and `validate` report, and addresses that today's Terraform refuses.

pub(crate) mod collisions;
pub(crate) mod faults;
pub(crate) mod names;
