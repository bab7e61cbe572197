//! Takes one object through repair, migrate, type, settle and the plugin.

use std::borrow::Cow;

use super::catalog::ResourceTypeInfo;
use super::plugin_upgrade::Finish;
use super::repair::{Scope, renumber_lists, repair};
use super::{Detail, Format, Options, PluginError, migrate, sensitive_paths, settle};
use crate::finding::{Code, Finding};
use crate::flatmap::FlatMap;
use crate::json::Value;
use crate::limits::MAX_KEY_DEPTH;
use crate::provider::StateIndex;
use crate::record::{Record, Stage};
use crate::report::mask::Mask;
use crate::report::{ObjectReport, Outcome};
use crate::schema::typing::{Misfit, typed, typed_loosely};
use crate::state::format4::Body;
use crate::state::{Attributes, Mode, Object};

/// What all objects of a state share.
pub(super) struct Context<'s> {
    pub options: &'s Options,
    pub format: u8,
    pub index: StateIndex<'s>,
    pub mask: &'s Mask,
}

/// What became of one object, apart from its attributes.
pub(super) struct Carried {
    pub outcome: Outcome,
    pub changed: bool,
    pub filled: usize,
    pub findings: Vec<Finding>,
    pub report: Option<Box<ObjectReport>>,
}

struct Journey<'s> {
    object: &'s Object<'s>,
    info: &'s ResourceTypeInfo,
    context: &'s Context<'s>,
    record: Record,
    version: u64,
    /// The attributes as they came in, if the report is to compare them.
    before: Option<Value<'static>>,
}

/// The result borrows from this call's own frame, so it is lent to `store` and not returned.
pub(super) fn carry(
    object: &Object,
    info: &ResourceTypeInfo,
    context: &Context,
    store: impl FnOnce(&Body),
) -> Carried {
    let record = Record {
        itemize: context.options.detail > Detail::Summary,
        ..Record::default()
    };
    let mut journey = Journey {
        object,
        info,
        context,
        record,
        version: object.schema_version,
        before: None,
    };
    if context.options.to == Format::Four {
        journey.record.findings.extend(settle::gone(object, info));
    }
    match &object.attributes {
        Attributes::Flat(flat) => journey.flat(flat, store),
        Attributes::Typed(value) => journey.typed(value, store),
        Attributes::None => journey.arrive(Attributes::None, Vec::new(), Outcome::Unchanged, store),
    }
}

impl<'s> Journey<'s> {
    fn repair_scope(&self) -> Scope {
        let has_step = self.object.exists && self.info.migration(self.version).is_some();
        match self.context.options.to {
            Format::Four => Scope::Everything,
            Format::Three if has_step => Scope::Placeholders,
            Format::Three => Scope::Counters,
        }
    }

    fn wants_values(&self) -> bool {
        self.context.options.detail == Detail::Values
    }

    fn flat(mut self, stored: &FlatMap, store: impl FnOnce(&Body)) -> Carried {
        let (object, info, to) = (self.object, self.info, self.context.options.to);
        let body = info.body(self.version);
        let mut flat = Cow::Borrowed(stored);
        let scope = self.repair_scope();
        repair(
            &mut flat,
            body,
            self.context.format,
            scope,
            &mut self.record,
        );
        self.before = self.wants_values().then(|| typed_loosely(&flat, body));

        let progress = migrate::migrate(
            &mut flat,
            object,
            info,
            &self.context.index,
            &mut self.record,
        );
        self.version = progress.version;
        let done = if self.version == object.schema_version {
            Outcome::Typed
        } else {
            Outcome::Migrated
        };
        if to == Format::Three || progress.stopped {
            let outcome = match done {
                _ if progress.stopped => Outcome::Deferred,
                Outcome::Typed => Outcome::Unchanged,
                migrated => migrated,
            };
            return self.stay_flat(flat, outcome, store);
        }
        let why_flat = match self.type_by_handover(&flat) {
            Ok(value) => return self.settle(value, done, store),
            Err(finding) => *finding,
        };
        if let Some(value) = self.finish(|finish, record| finish.flat(&flat, record)) {
            return self.settled(value, done, true, store);
        }
        let outcome = if why_flat.code == Code::Deferred {
            Outcome::Deferred
        } else {
            Outcome::Flat
        };
        self.record.findings.push(why_flat);
        self.stay_flat(flat, outcome, store)
    }

    /// The next run will repair this map again, and must find nothing to do. In badly damaged data
    /// one edit can uncover another fault, so repairs go on until none is left.
    fn stay_flat(
        mut self,
        mut flat: Cow<FlatMap>,
        outcome: Outcome,
        store: impl FnOnce(&Body),
    ) -> Carried {
        let (body, to) = (self.info.body(self.version), self.context.options.to);
        for _ in 0..MAX_KEY_DEPTH {
            let renumbered = body.is_some_and(|body| {
                to == Format::Four && renumber_lists(&mut flat, body, &mut self.record)
            });
            if matches!(flat, Cow::Borrowed(_))
                || !(repair(&mut flat, body, 4, self.repair_scope(), &mut self.record)
                    || renumbered)
            {
                break;
            }
        }
        self.arrive(
            Attributes::Flat(flat.borrowed()),
            Vec::new(),
            outcome,
            store,
        )
    }

    /// The typed value, or why the object stays flat.
    fn type_by_handover<'f>(&mut self, flat: &'f FlatMap) -> Result<Value<'f>, Box<Finding>>
    where
        's: 'f,
    {
        let version = self.version;
        let (code, why) = match (&self.info.schema, self.info.shaper) {
            (_, Some(shaper)) => return Ok(shaper(flat, &mut self.record)),
            (Some(schema), _) if schema.version == version => {
                return typed(flat, &schema.body).map_err(|misfit| does_not_fit(&misfit).into());
            }
            (Some(schema), _) if schema.version > version => (
                Code::Deferred,
                format!("statemig has no step from schema version {version}"),
            ),
            (Some(schema), _) => (
                Code::VersionTooNew,
                format!(
                    "schema version {version} is above the bundled {}",
                    schema.version
                ),
            ),
            (None, _) => (
                Code::NoSchema,
                "statemig has no schema for this type".to_owned(),
            ),
        };
        let next = match self.object.address.mode {
            Mode::Managed => {
                "Older providers convert it at the next plan; for any provider, --plugin-dir does it now"
            }
            Mode::Data => "The next plan reads it anew",
        };
        Err(Finding::new(code, format!("{why}, so the object stays flat. {next}")).into())
    }

    /// An object that a release with source addresses has typed may be in daily use, with any
    /// provider release. Only a plugin says which.
    fn typed(mut self, stored: &Value, store: impl FnOnce(&Body)) -> Carried {
        self.before = self.wants_values().then(|| stored.owned());
        if self.object.provider.was_legacy() || self.info.plugin.is_some() {
            self.settle(stored.borrowed(), Outcome::Settled, store)
        } else {
            self.arrive(
                Attributes::Typed(stored.borrowed()),
                Vec::new(),
                Outcome::Unchanged,
                store,
            )
        }
    }

    fn settle<'v>(
        mut self,
        mut value: Value<'v>,
        outcome: Outcome,
        store: impl FnOnce(&Body),
    ) -> Carried
    where
        's: 'v,
    {
        settle::settle(
            &mut value,
            &mut self.version,
            self.object,
            self.info,
            &self.context.index,
            &mut self.record,
        );
        match self.finish(|finish, record| finish.typed(&value, record)) {
            Some(finished) => self.settled(finished, outcome, true, store),
            None => self.settled(value, outcome, false, store),
        }
    }

    fn settled<'v>(
        mut self,
        mut value: Value<'v>,
        mut outcome: Outcome,
        by_plugin: bool,
        store: impl FnOnce(&Body),
    ) -> Carried
    where
        's: 'v,
    {
        let (object, info) = (self.object, self.info);
        let sensitive = match info
            .plugin
            .as_ref()
            .zip(info.plugin_schema())
            .filter(|_| by_plugin)
        {
            Some((plugin, schema)) => {
                // The provider's upgrade brings new nulls, but nothing new to say.
                let findings = std::mem::take(&mut self.record.findings);
                settle::settle(
                    &mut value,
                    &mut self.version,
                    object,
                    info,
                    &self.context.index,
                    &mut self.record,
                );
                self.record.findings = findings;
                sensitive_paths::missing(
                    &value,
                    plugin.sensitive.iter().map(|path| &**path),
                    Some(&schema.body),
                    object,
                )
            }
            None => {
                let paths = info
                    .rules
                    .iter()
                    .flat_map(|rules| rules.sensitive.iter().copied());
                sensitive_paths::missing(
                    &value,
                    paths,
                    info.schema.as_ref().map(|schema| &schema.body),
                    object,
                )
            }
        };
        let attributes = Attributes::Typed(value);
        if outcome == Outcome::Settled
            && self.version == object.schema_version
            && attributes == object.attributes
        {
            (self.record.steps, self.record.filled) = (Vec::new(), 0);
            outcome = if sensitive.is_empty() {
                Outcome::Unchanged
            } else {
                outcome
            };
        }
        self.arrive(attributes, sensitive, outcome, store)
    }

    /// The plugin's answer. Without one, the object stays as our own stages made it.
    fn finish(
        &mut self,
        ask: impl FnOnce(&Finish, &mut Record) -> Result<Value<'static>, PluginError>,
    ) -> Option<Value<'static>> {
        let (object, plugin) = (self.object, self.info.plugin.as_ref()?);
        let answer = match &plugin.schema {
            Ok(Some(schema)) => {
                let finish = Finish {
                    object,
                    plugin,
                    schema,
                    version: self.version,
                };
                ask(&finish, &mut self.record).inspect(|_| self.version = schema.version)
            }
            Ok(None) => Err(PluginError::Broken("it does not have this type".into())),
            Err(failure) => Err(failure.clone()),
        };
        let why = match answer {
            Ok(value) => return Some(value),
            Err(PluginError::Refused(words)) => {
                format!("it answered: {}", self.context.mask.message(&words, object))
            }
            Err(PluginError::Broken(words)) => words,
        };
        let release = format!("{} {}", object.provider.name, plugin.release.version());
        let message = format!(
            "{release} did not upgrade the object, which stays as it would without --plugin-dir; {why}"
        );
        self.record
            .findings
            .push(Finding::new(Code::PluginFailed, message));
        None
    }

    fn arrive(
        self,
        attributes: Attributes,
        sensitive: Vec<Value>,
        outcome: Outcome,
        store: impl FnOnce(&Body),
    ) -> Carried {
        let Self {
            object,
            info,
            context,
            mut record,
            version,
            before,
        } = self;
        let body = Body {
            schema_version: version,
            attributes,
            sensitive,
        };
        store(&body);

        if let Some(other) = object
            .extras
            .as_ref()
            .and_then(|extras| extras.other_id.as_deref())
        {
            let [kept, other] = [object.id(), other].map(|id| context.mask.id(id, info));
            let message = format!(
                "the `id` attribute is {kept}, but the entry's own id is {other}. As in Terraform, the attribute counts: check that it names the real object"
            );
            record
                .findings
                .push(Finding::new(Code::IdConflict, message).on("id"));
        }
        if !record.findings.is_empty() {
            let label = object.label();
            record
                .findings
                .iter_mut()
                .for_each(|finding| finding.address.clone_from(&label));
        }
        let is_typed = matches!(
            outcome,
            Outcome::Migrated | Outcome::Typed | Outcome::Settled
        );
        let changed = is_typed || record.respelled || !record.steps.is_empty();
        let is_listed = record.itemize
            || record
                .steps
                .iter()
                .any(|(cause, _)| cause.stage != Stage::Repair);
        let report = is_listed.then(|| {
            let after = match &body.attributes {
                Attributes::Flat(flat) if before.is_some() => {
                    Cow::Owned(typed_loosely(flat, info.body(object.schema_version)))
                }
                Attributes::Typed(value) => Cow::Borrowed(value),
                _ => Cow::Owned(Value::Null),
            };
            let values = before.as_ref().map(|before| (before, &*after));
            context
                .mask
                .object(object, info, outcome, version, record.steps, values)
                .into()
        });
        Carried {
            outcome,
            changed,
            filled: record.filled,
            findings: record.findings,
            report,
        }
    }
}

pub(crate) fn does_not_fit(misfit: &Misfit) -> Finding {
    let message = format!(
        "the provider's schema wants a {} here, and the stored value is none. The upgrade leaves the object flat and whole; correct the value in the file",
        misfit.expected
    );
    Finding::new(Code::ValueDoesNotFit, message).on(&misfit.path)
}
