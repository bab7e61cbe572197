//! The editing API of reviewed rewrites, which work on typed values.

use super::StateIndex;
use crate::finding::Finding;
use crate::json::Value;
use crate::record::{Cause, Edit, Exposure, Record, Stage};
use crate::schema::Type;
use crate::state::Object;

/// A change to stored values, or a fill-in that no table can give, that someone has reviewed.
pub(crate) struct Rewrite {
    /// The managed types that it applies to; none means all of the provider's.
    pub types: &'static [&'static str],
    pub summary: &'static str,
    /// It must find nothing to do in its own result, nor in what a later release stores.
    pub run: fn(&mut Settling),
}

impl Rewrite {
    pub const fn new(
        types: &'static [&'static str],
        summary: &'static str,
        run: fn(&mut Settling),
    ) -> Self {
        Self {
            types,
            summary,
            run,
        }
    }
}

/// The provider release that the state is being upgraded for, where `--plugin-dir` has shown it.
#[derive(Clone, Copy)]
pub(crate) struct Destination<'s> {
    pub major: u64,
    pub body: &'s Type,
}

/// One object while it is settled.
pub(crate) struct Settling<'s, 'v> {
    pub value: &'s mut Value<'v>,
    /// The schema version that the value has, and that a plugin will be told.
    pub version: &'s mut u64,
    pub object: &'s Object<'s>,
    pub index: &'s StateIndex<'s>,
    pub destination: Option<Destination<'s>>,
    /// Whether today's provider stores a region in this type.
    pub regional: bool,
    pub record: &'s mut Record,
    /// That of the rewrite that is running.
    pub summary: &'static str,
}

impl<'v> Settling<'_, 'v> {
    /// The value at a path of names and indexes, or null.
    pub fn get(&self, path: &str) -> &Value<'v> {
        path.split('.').fold(self.value, |value, part| match value {
            Value::List(items) => part
                .parse()
                .ok()
                .and_then(|at: usize| items.get(at))
                .unwrap_or(&Value::Null),
            _ => value.get(part),
        })
    }

    /// The string at a path, or `""`.
    pub fn text(&self, path: &str) -> &str {
        self.get(path).as_str().unwrap_or_default()
    }

    /// Whether `--plugin-dir` shows this major release or a later one.
    pub fn reaches(&self, major: u64) -> bool {
        self.destination
            .is_some_and(|destination| destination.major >= major)
    }

    /// Whether a null at this path may be filled.
    pub fn is_open(&self, path: &str) -> bool {
        is_open(path, self.destination, self.record)
    }

    /// Fills a null at the top level, as a matter of routine.
    pub fn fill(&mut self, name: &'static str, value: Value<'v>, exposure: Exposure) {
        if !value.is_null() && self.value.get(name).is_null() && self.is_open(name) {
            self.record.fill(|| name.to_owned(), &value, exposure);
            self.value.insert(name, value);
        }
    }

    /// Sets a value, and has the report list the change.
    pub fn replace(&mut self, path: &str, value: Value<'v>, exposure: Exposure) {
        if *self.get(path) == value {
            return;
        }
        let edit = Edit::typed(path.to_owned(), self.get(path), &value, exposure);
        let mut parts = path.split('.');
        let name = parts.next_back().unwrap_or_default();
        let parent = parts.try_fold(&mut *self.value, |value, part| match value {
            Value::List(items) => items.get_mut(part.parse::<usize>().ok()?),
            _ => value.get_mut(part),
        });
        if let Some(parent @ Value::Object(_)) = parent {
            parent.insert(name.to_owned(), value);
            self.record
                .edit(Cause::new(Stage::Rewrite, self.summary), edit);
        }
    }

    /// Gives a null a value made from stored ones, and has the report list the change.
    pub fn derive(&mut self, path: &str, value: Value<'v>) {
        if !value.is_blank() && self.get(path).is_null() && self.is_open(path) {
            self.replace(path, value, Exposure::Private);
        }
    }

    pub fn report(&mut self, finding: Finding) {
        self.record.findings.push(finding);
    }
}

/// A known release takes only its own attributes. Otherwise, what was never known stays null.
pub(crate) fn is_open(path: &str, destination: Option<Destination>, record: &Record) -> bool {
    match destination {
        Some(destination) => destination.body.field_at(path).is_some(),
        None if record.unknown.is_empty() => true,
        None => record
            .unknown
            .binary_search(&crate::flatmap::names(path).collect::<Vec<_>>().join("."))
            .is_err(),
    }
}
