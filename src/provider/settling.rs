//! The editing API of reviewed rewrites, which work on typed values.

use super::rules::Rules;
use super::{Readiness, ReleaseInUse, StateIndex};
use crate::diagnostics::{
    Cause, Code, Diagnostic, Edit, Exposure, InstanceLog, Origin, Stage, message,
};
use crate::json::Value;
use crate::path::AttributePath;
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

/// What the configuration says of one object.
pub(crate) trait Configured {
    /// Whether the object's block sets an argument, if there is such a block.
    fn sets(&self, name: &str) -> Option<bool>;

    /// A setting in the block of the object's provider, if it is known.
    fn provider_setting(&self, name: &str) -> Option<String>;

    /// The known values of an argument, one for each block that sets it. Repeated blocks give a list
    /// of objects, with those of their arguments that are known.
    fn values(&self, path: &str) -> Vec<Value<'static>>;

    /// Whether [`Self::values`] leaves none out.
    fn knows_all_values(&self, path: &str) -> bool;

    /// The text in an argument, or of a file of the module, that `is_it` picks.
    fn find_text(&self, path: &str, is_it: &dyn Fn(&str) -> bool) -> Option<String>;
}

/// Which nulls may be filled.
#[derive(Clone, Copy)]
pub(crate) struct Openings<'s> {
    /// The type that the provider's own binary gives the object, if that is to upgrade it.
    pub plugin_body: Option<&'s Type>,
    /// The paths, in order and without indexes, that held a placeholder in place of a value.
    pub unknown: &'s [AttributePath<'static>],
}

impl Openings<'_> {
    /// A plugin takes only its own attributes. Otherwise, what was never known stays null.
    pub fn include(&self, path: impl FnOnce() -> AttributePath<'static>) -> bool {
        match self.plugin_body {
            Some(body) => body.field_at(&path()).is_some(),
            None if self.unknown.is_empty() => true,
            None => self
                .unknown
                .binary_search(&path().without_indexes())
                .is_err(),
        }
    }
}

/// One object while it is settled.
pub(crate) struct Settling<'s, 'v> {
    pub value: &'s mut Value<'v>,
    /// The schema version that the value has, and that a plugin will be told.
    pub version: &'s mut u64,
    pub object: &'s Object<'s>,
    pub index: &'s StateIndex<'s>,
    pub configured: Option<&'s dyn Configured>,
    pub release: ReleaseInUse,
    pub rules: Option<&'s Rules>,
    pub openings: Openings<'s>,
    pub log: &'s mut InstanceLog,
    /// That of the rewrite that is running.
    pub summary: &'static str,
}

/// The diagnostic for a change that today's release needs, and that would harm an earlier one.
pub(crate) fn waits_for_release(major: u64) -> Diagnostic {
    let message = message!(
        "releases from {}.0 on need this attribute changed in the state, but earlier ones would then refuse or replace \
         the object. statemig changes it once it knows the release: from .terraform.lock.hcl or a version constraint \
         beside the old state, from --patch, or at any time from --plugin-dir",
        major
    );
    Diagnostic::new(Code::NeedsPlugin, message)
}

impl<'v> Settling<'_, 'v> {
    /// The value at a path of names and indexes, or null.
    pub fn get(&self, path: &str) -> &Value<'v> {
        // Most paths are one name, and rewrites ask for many in each object.
        if !path.is_empty() && !path.bytes().any(|byte| byte == b'.') {
            return self.value.get(path);
        }
        AttributePath::from(path).find(self.value)
    }

    /// The string at a path, or `""`.
    pub fn text(&self, path: &str) -> &str {
        self.get(path).as_str().unwrap_or_default()
    }

    /// The string at the top level that has this name, or `""`.
    pub fn top(&self, name: &str) -> &str {
        self.value.get(name).as_str().unwrap_or_default()
    }

    /// Whether an attribute may get a change that is safe only from a major release on. Where
    /// nobody knows yet, the report says so.
    pub fn is_ready(&mut self, path: &str, safe_since: u64) -> bool {
        let readiness = self.release.readiness(safe_since);
        if readiness == Readiness::Waiting {
            self.report(waits_for_release(safe_since).on(path));
        }
        readiness == Readiness::Ready
    }

    /// Whether a null at this path may be filled.
    pub fn is_open(&self, path: &str) -> bool {
        self.openings.include(|| path.to_owned().into())
    }

    /// Whether today's release takes this attribute from the provider's settings, and it has no value.
    pub fn lacks_steering(&self, name: &str) -> bool {
        self.rules
            .is_some_and(|rules| rules.steering.contains(&name))
            && self.value.get(name).is_blank()
            && self.is_open(name)
    }

    /// Whether the configuration is known, and does not set this argument.
    pub fn is_omitted(&self, name: &str) -> bool {
        self.configured.and_then(|configured| configured.sets(name)) == Some(false)
    }

    /// Fills a blank at the top level, as a matter of routine.
    pub fn fill(
        &mut self,
        name: &'static str,
        value: Value<'v>,
        exposure: Exposure,
        origin: Origin,
    ) {
        if !value.is_null() && self.value.get(name).is_blank() && self.is_open(name) {
            self.log.fill(|| {
                Edit::typed(name.into(), self.value.get(name), &value, exposure).from(origin)
            });
            self.value.insert(name, value);
        }
    }

    /// Sets a value, and has the report list the change.
    pub fn replace(&mut self, path: &str, value: Value<'v>, exposure: Exposure) {
        self.edit(path, value, exposure, None);
    }

    /// Sets a value that is made from another attribute.
    pub fn replace_from(&mut self, path: &str, value: Value<'v>, origin: Origin) {
        self.edit(path, value, Exposure::Private, Some(origin));
    }

    /// As [`Self::replace_from`], but only where there is no value yet.
    pub fn derive(&mut self, path: &str, value: Value<'v>, from: &'static str) {
        if !value.is_blank() && self.get(path).is_blank() && self.is_open(path) {
            self.replace_from(path, value, Origin::MadeFrom(from.into()));
        }
    }

    fn edit(&mut self, path: &str, value: Value<'v>, exposure: Exposure, origin: Option<Origin>) {
        if *self.get(path) == value {
            return;
        }
        let path = AttributePath::from(path);
        let edit = Edit {
            origin,
            ..Edit::typed(path.owned(), path.find(self.value), &value, exposure)
        };
        match path.parent().find_mut(self.value) {
            Some(block @ Value::Object(_)) => drop(block.insert(path.last().to_owned(), value)),
            Some(Value::List(items)) => match path
                .last()
                .parse()
                .ok()
                .and_then(|index: usize| items.get_mut(index))
            {
                Some(item) => *item = value,
                None => return,
            },
            _ => return,
        }
        self.log
            .edit(Cause::new(Stage::Rewrite, self.summary), edit);
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.log.report(diagnostic);
    }
}
