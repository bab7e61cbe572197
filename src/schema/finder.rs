//! Finds the fields for the keys of a block, which come in nearly the same order.

use super::Field;
use crate::json::{is_equal, names};

pub(super) struct FieldFinder<'t> {
    fields: &'t [Field],
    /// Where the next name is looked for first.
    likely: usize,
}

impl<'t> FieldFinder<'t> {
    pub fn new(fields: &'t [Field]) -> Self {
        Self { fields, likely: 0 }
    }

    /// The position of the field of this name.
    #[inline]
    pub fn position(&mut self, name: &str) -> Option<usize> {
        const LOOK_AHEAD: usize = 8;
        let mut ahead = self.fields.iter().skip(self.likely).take(LOOK_AHEAD);
        let position = match ahead.position(|field| is_equal(&field.name, name)) {
            Some(distance) => self.likely + distance,
            None => names::position(self.fields, name, |field| &field.name)?,
        };
        self.likely = position + 1;
        Some(position)
    }

    /// Passes over a key whose field is not needed.
    pub fn skip(&mut self) {
        self.likely += 1;
    }
}
