//! The last step with `--plugin-dir`: the provider's own upgrade, checked against what went in.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::catalog::Plugin;
use super::repair::{Scope, renumber_lists, repair};
use super::{PluginError, RawState};
use crate::flatmap::{FlatMap, names};
use crate::json::Value;
use crate::record::{Cause, Edit, Exposure, Record, Stage};
use crate::schema::convert::trim;
use crate::schema::typing::{typed, typed_loosely};
use crate::schema::{Schema, parse_bool, plain_number};
use crate::state::{Mode, Object};

/// One object on its way through a provider.
pub(super) struct Finish<'f> {
    pub object: &'f Object<'f>,
    pub plugin: &'f Plugin,
    pub schema: &'f Schema,
    /// The version that our own stages reached.
    pub version: u64,
}

type Finished = Result<Value<'static>, PluginError>;

impl Finish<'_> {
    pub fn typed(&self, value: &Value, record: &mut Record) -> Finished {
        let result = self.ask(value)?;
        self.accept(value, result, record)
    }

    /// Flat attributes go in flat, because only then does a provider run its oldest steps.
    pub fn flat(&self, flat: &FlatMap, record: &mut Record) -> Finished {
        let (body, is_current) = (&self.schema.body, self.version == self.schema.version);
        let mut flat = Cow::Borrowed(flat);
        // These copies are only for the provider's eyes. The comparison shows what comes of them.
        let mut unrecorded = Record::default();
        repair(&mut flat, Some(body), 4, Scope::Everything, &mut unrecorded);
        renumber_lists(&mut flat, body, &mut unrecorded);
        let before = typed_loosely(&flat, Some(body));
        if self.object.address.mode == Mode::Data {
            return self.typed(&before, record);
        }
        self.check_version()?;

        let entries: Vec<_> = flat.iter().collect();
        let answer = self.plugin.release.upgrade(
            &self.object.address.resource_type,
            self.version,
            RawState::Flat(&entries),
        );
        let loses = |result: &Value| {
            differences(&before, result)
                .iter()
                .any(|edit| edit.before.is_some() && body.field_at(&edit.path).is_some())
        };
        let result = match answer {
            // With no step to run, a typed value can skip none.
            Ok(result) if is_current && loses(&result) && typed(&flat, body).is_ok() => {
                self.ask(&before).unwrap_or(result)
            }
            Err(PluginError::Refused(_)) if is_current => self.ask(&before)?,
            // Any other refusal may come from a step, which typed input would skip for good.
            Err(PluginError::Refused(why)) if why.to_lowercase().contains("flatmap") => {
                self.ask(&typed_loosely(&flat, None))?
            }
            answer => answer?,
        };
        self.accept(&before, result, record)
    }

    fn check_version(&self) -> Result<(), PluginError> {
        let (ours, theirs) = (self.version, self.schema.version);
        let too_old = || {
            PluginError::Broken(format!(
                "it is older than the object: its schema version is {theirs}, the object's {ours}"
            ))
        };
        (ours <= theirs).then_some(()).ok_or_else(too_old)
    }

    fn ask(&self, value: &Value) -> Finished {
        // Providers have no upgrade for data sources, which every plan reads anew.
        if self.object.address.mode == Mode::Data {
            return Ok(trim(value, &self.schema.body).owned());
        }
        self.check_version()?;
        self.plugin.release.upgrade(
            &self.object.address.resource_type,
            self.version,
            RawState::Typed(value),
        )
    }

    fn accept(&self, before: &Value, after: Value<'static>, record: &mut Record) -> Finished {
        let loses_id = self.schema.body.field("id").is_some()
            && after.get("id").is_blank()
            && !before.get("id").is_blank();
        if loses_id || after.is_null() {
            return Err(PluginError::Broken(
                "its answer has no id, so a refresh would forget the object".into(),
            ));
        }
        let versions = Some((self.version, self.schema.version)).filter(|(from, to)| from != to);
        let edits = differences(before, &after);
        if versions.is_some() || !edits.is_empty() {
            record.steps.push((
                Cause {
                    stage: Stage::Plugin,
                    versions,
                    summary: "the provider's own upgrade",
                },
                edits,
            ));
        }
        Ok(after)
    }
}

/// What was dropped, changed or added. Positions and spellings do not count, since sets reorder
/// and strings become numbers.
fn differences(before: &Value, after: &Value) -> Vec<Edit> {
    type Side<'v> = BTreeMap<Cow<'v, str>, Vec<(String, &'v str)>>;
    let mut attributes = BTreeMap::<String, [Side; 2]>::new();
    for (side, value) in [before, after].into_iter().enumerate() {
        value.each_scalar("", &mut |path, text| {
            let meaning = match parse_bool(text) {
                Some(truth) => Cow::Borrowed(if truth { "1" } else { "0" }),
                None => plain_number(text).unwrap_or(text.into()),
            };
            if !text.is_empty() {
                let sides = attributes
                    .entry(names(path).collect::<Vec<_>>().join("."))
                    .or_default();
                sides[side]
                    .entry(meaning)
                    .or_default()
                    .push((path.to_owned(), text));
            }
        });
    }
    let mut edits = BTreeMap::<String, [Value; 2]>::new();
    for sides in attributes.values() {
        for side in [0, 1] {
            let unmatched = sides[side]
                .iter()
                .filter(|(meaning, _)| !sides[1 - side].contains_key(*meaning));
            for (path, text) in unmatched.flat_map(|(_, places)| places) {
                edits.entry(path.clone()).or_default()[side] = Value::string(*text);
            }
        }
    }
    edits
        .into_iter()
        .map(|(path, [before, after])| Edit::typed(path, &before, &after, Exposure::Private))
        .collect()
}
