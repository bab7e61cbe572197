//! The text of a diagnostic: our own words, and typed parts.
//!
//! A `String` or a borrowed `&str` is no part. So a stored value gets into a message only as a part
//! that says what it is, and the redaction decides whether it is shown.

use crate::path::AttributePath;
use crate::schema::Type;
use crate::state::{Address, Object, Source, Target};

/// A text in which each `{}` stands for the next part.
#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub template: &'static str,
    pub parts: Vec<Part>,
}

/// Makes a [`Message`], as `format!` makes a string.
macro_rules! message {
    ($template:expr $(, $part:expr)* $(,)?) => {
        $crate::diagnostics::Message {
            template: $template,
            parts: vec![$($crate::diagnostics::Part::from($part)),*],
        }
    };
}
pub(crate) use message;

impl From<&'static str> for Message {
    fn from(template: &'static str) -> Self {
        Self {
            template,
            parts: Vec::new(),
        }
    }
}

/// What stands for one `{}`.
#[derive(Clone, Debug)]
pub(crate) enum Part {
    /// Our own words, a name or a count. It is always shown.
    Plain(String),
    Message(Message),
    /// A path of the object, whose set keys may be checksums of secrets.
    Path(AttributePath<'static>),
    /// An id, with the values of its object: some ids are a checksum of those.
    Id {
        id: String,
        values: Vec<String>,
    },
    /// A checksum of these values.
    Checksum {
        text: String,
        values: Vec<String>,
    },
    /// What a provider said about the object. It may quote any value.
    ProviderWords(String),
}

impl Part {
    /// An id of this object.
    pub fn id(id: &str, object: &Object) -> Self {
        Self::Id {
            id: id.to_owned(),
            values: object.attributes.values(),
        }
    }

    /// Names, with commas between them.
    pub fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let names: Vec<_> = names
            .into_iter()
            .map(|name| name.as_ref().to_owned())
            .collect();
        Self::Plain(names.join(", "))
    }

    /// The plugin client's own words for why a provider gave no answer.
    pub fn plugin_failure(own_words: &str) -> Self {
        Self::Plain(own_words.to_owned())
    }

    /// A type that a table gives in words, such as `list string`.
    pub fn type_in_words(words: &'static str) -> Self {
        Self::Plain(words.replace(' ', " of "))
    }

    /// `1 element`, `2 elements`.
    pub fn counted(count: usize, noun: &'static str) -> Self {
        Self::Plain(crate::printable::counted(count, noun))
    }
}

/// The name of a module, resource, provider, output or field. Reports show all names.
#[derive(Clone, Copy)]
pub(crate) struct Name<'n>(pub &'n str);

impl From<Name<'_>> for Part {
    fn from(name: Name) -> Self {
        Self::Plain(name.0.to_owned())
    }
}

impl From<Message> for Part {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

impl From<&AttributePath<'_>> for Part {
    fn from(path: &AttributePath) -> Self {
        Self::Path(path.owned())
    }
}

impl From<&Source> for Part {
    fn from(source: &Source) -> Self {
        Self::Plain(source.short())
    }
}

impl From<&Type> for Part {
    fn from(ty: &Type) -> Self {
        Self::Plain(ty.to_string().replace(' ', " of "))
    }
}

macro_rules! always_shown {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Part {
            fn from(value: $ty) -> Self {
                Self::Plain(value.to_string())
            }
        }
    )*};
}

always_shown!(
    &'static str,
    u64,
    usize,
    &Address<'_>,
    &Target,
    &crate::decisions::Rename,
    &semver::Version
);
