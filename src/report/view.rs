//! An object's values before and after, with holes where a report may not look.

use crate::json::Value;

/// Both sides in one typed form, so that flat and typed spellings of a value compare as equal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// The input.
    pub before: Part,
    /// The result.
    pub after: Part,
}

/// A value, or a part of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Part {
    /// Nothing, or nothing that changed.
    #[default]
    Absent,
    /// A value that is masked.
    Hidden,
    /// A scalar, a null or an empty collection.
    Value(Value<'static>),
    /// A scalar that is shown although it is sensitive.
    Sensitive(Value<'static>),
    /// The elements of a list or set.
    List(Vec<Part>),
    /// The members of a map or object.
    Object(Vec<(String, Part)>),
}
