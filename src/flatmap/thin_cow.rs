//! A string that is usually borrowed, in two words where a `Cow` takes three. Flat maps hold millions.

use std::borrow::Cow;
use std::ops::Deref;

use crate::json::Text;

#[derive(Clone, Debug)]
pub(super) enum ThinCow<'a> {
    Borrowed(&'a str),
    #[expect(
        clippy::box_collection,
        reason = "a thin pointer fits beside the other variant's null pointer"
    )]
    Owned(Box<String>),
}

const _: () = assert!(size_of::<ThinCow>() == size_of::<&str>());

impl Deref for ThinCow<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Owned(text) => text,
        }
    }
}

impl PartialEq for ThinCow<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for ThinCow<'_> {}

impl<'a, T: Into<Text<'a>>> From<T> for ThinCow<'a> {
    #[inline]
    fn from(text: T) -> Self {
        match text.into() {
            Cow::Borrowed(text) => Self::Borrowed(text),
            Cow::Owned(text) => Self::Owned(text.into()),
        }
    }
}
