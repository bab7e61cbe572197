//! The reports on objects and outputs, and the changes in them.

use super::{Outcome, View};
use crate::diagnostics::Cause;
use crate::json::Value;
use crate::state::{Address, Object};

/// The report on one object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectReport {
    /// Its address in the result.
    pub address: Address<'static>,
    /// Its address in the input, if that was another.
    pub previous_address: Option<Address<'static>>,
    /// Its key, if it is deposed.
    pub deposed: Option<String>,
    /// Its provider's source address, or bare name if it has none.
    pub provider: String,
    /// What became of it.
    pub outcome: Outcome,
    /// Its schema version, before and after.
    pub versions: (u64, u64),
    /// The changes, in the order in which they were made.
    pub steps: Vec<(Cause, Vec<Change>)>,
    /// Its values, with [`Detail::Values`](super::Detail::Values).
    pub view: View,
}

impl ObjectReport {
    pub(crate) fn of(object: &Object, outcome: Outcome) -> Self {
        Self {
            address: object.address.owned(),
            previous_address: object.origin().map(Address::owned),
            deposed: object.deposed.as_deref().map(str::to_owned),
            provider: object
                .provider
                .source()
                .map_or_else(|| object.provider.name.clone(), ToString::to_string),
            outcome,
            versions: (object.schema_version, object.schema_version),
            steps: Vec::new(),
            view: View::default(),
        }
    }

    /// Its address, with its key if it is deposed.
    pub fn label(&self) -> String {
        self.address.label(self.deposed.as_deref())
    }
}

/// The report on one root output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputReport {
    /// Its name.
    pub name: String,
    /// Whether it is marked as sensitive.
    pub sensitive: bool,
    /// Whether its value changed.
    pub changed: bool,
    /// Whether the result lacks it, since it has no value.
    pub removed: bool,
    /// What happened to its value, if that changed, in words that give no value away.
    pub description: Option<String>,
    /// Its value.
    pub view: View,
}

/// One change to one attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Change {
    /// The dotted path.
    pub path: String,
    /// The path that the new value was moved from.
    pub moved_from: Option<String>,
    /// What was at the path and is gone.
    pub before: Option<Shown>,
    /// What is there now.
    pub after: Option<Shown>,
    /// What happened, in words that give no value away: `final dot removed`, `copied from tags`.
    /// A change that hides a value always has one.
    pub description: Option<String>,
}

impl Change {
    /// Whether the old or the new value is withheld.
    pub fn is_hidden(&self) -> bool {
        self.before == Some(Shown::Hidden) || self.after == Some(Shown::Hidden)
    }
}

/// A value, or the fact that there is one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shown {
    /// It may be shown.
    Value(Value<'static>),
    /// It is masked.
    Hidden,
}

impl Shown {
    /// The value, unless it is masked.
    pub fn value(&self) -> Option<&Value<'static>> {
        match self {
            Self::Value(value) => Some(value),
            Self::Hidden => None,
        }
    }
}
