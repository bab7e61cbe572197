//! The redaction of one object's changes and findings.

use std::cell::OnceCell;

use super::secrets::SensitivePaths;
use super::{Redactor, assemble, describe, may_be_checksum, provider_words, spell, views};
use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::{Cause, Diagnostic, Edit, Exposure, Origin, Part, Stage, Step};
use crate::flatmap::is_counter;
use crate::json::Value;
use crate::path::{AttributePath, is_index};
use crate::report::{Change, Finding, Shown, View};
use crate::schema::Type;
use crate::state::Object;

/// Where an object holds a secret, or a value with one in it.
#[derive(Clone, Copy, Default)]
struct Holds {
    anywhere: bool,
    /// In an element of a set, whose key is then a checksum of the secret.
    in_element: bool,
    /// In an attribute that is not sensitive itself, so that a step may have copied a part of it.
    in_plain_attribute: bool,
}

/// One of the two values of an edit.
#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

pub(crate) struct ObjectRedactor<'r> {
    redactor: &'r Redactor,
    object: &'r Object<'r>,
    info: &'r ResourceTypeInfo,
    sensitive: SensitivePaths<'r>,
    holds: OnceCell<Holds>,
    /// The first path at which the stored object has each text.
    paths_by_text: OnceCell<foldhash::HashMap<&'r str, AttributePath<'static>>>,
}

/// Whether a step is the key of a set element. One that is as short as a position gives nothing away.
fn is_set_key(step: &str) -> bool {
    step.len() > 3 && is_index(step)
}

impl<'r> ObjectRedactor<'r> {
    pub(super) fn new(
        redactor: &'r Redactor,
        object: &'r Object,
        info: &'r ResourceTypeInfo,
    ) -> Self {
        let sensitive = SensitivePaths::of(object, &info.secrets);
        Self {
            redactor,
            object,
            info,
            sensitive,
            holds: OnceCell::new(),
            paths_by_text: OnceCell::new(),
        }
    }

    fn holds(&self) -> Holds {
        let secrets = &self.redactor.secrets;
        if secrets.is_empty() || self.redactor.shows_all() {
            return Holds::default();
        }
        *self.holds.get_or_init(|| {
            let mut holds = Holds::default();
            self.object.attributes.each_path(&mut |path, text| {
                if secrets.are_in(text) {
                    holds.anywhere = true;
                    holds.in_element |= path.steps().any(is_index);
                    holds.in_plain_attribute |= !self.sensitive.cover(path);
                }
            });
            holds
        })
    }

    /// The path, with `*` for set keys that may be checksums of a secret.
    fn path(&self, path: AttributePath) -> String {
        if !path.steps().any(is_set_key) || !self.holds().in_element {
            return path.into_string();
        }
        let steps = path
            .steps()
            .map(|step| if is_set_key(step) { "*" } else { step });
        AttributePath::of_steps(steps).into_string()
    }

    pub fn finding(&self, mut diagnostic: Diagnostic) -> Finding {
        let message = spell(&diagnostic.message, &|part| self.part(part));
        let attribute = self.path(std::mem::take(&mut diagnostic.attribute));
        diagnostic.address = self.object.label();
        assemble(diagnostic, attribute, message)
    }

    fn part(&self, part: &Part) -> String {
        match part {
            Part::Message(message) => spell(message, &|part| self.part(part)),
            Part::Id { id, .. } if self.sensitive.cover(&"id".into()) => self.redactor.mask(id),
            Part::Path(path) => self.path(path.clone()),
            Part::ProviderWords(words) if self.redactor.shows_all() => {
                words.split_whitespace().collect::<Vec<_>>().join(" ")
            }
            Part::ProviderWords(words) => {
                provider_words::redact(words, self.object, &self.redactor.secrets)
            }
            _ => self.redactor.part(part),
        }
    }

    pub fn steps(&self, steps: Vec<Step>) -> Vec<(Cause, Vec<Change>)> {
        let mut redacted = Vec::with_capacity(steps.len());
        for Step { cause, edits } in steps {
            let changes = edits.into_iter().map(|edit| self.change(edit, cause.stage));
            redacted.push((cause, changes.collect()));
        }
        redacted
    }

    fn change(&self, edit: Edit, stage: Stage) -> Change {
        let before = edit
            .before
            .as_ref()
            .map(|value| self.shown(&edit, value, Side::Before));
        let after = edit
            .after
            .as_ref()
            .map(|value| self.shown(&edit, value, Side::After));
        let mut description = self.source(&edit);
        if description.is_none() && [&before, &after].contains(&&Some(Shown::Hidden)) {
            description = Some(self.description(&edit, stage));
        }
        Change {
            before,
            after,
            description,
            moved_from: edit.moved_from.map(|path| self.path(path)),
            path: self.path(edit.path),
        }
    }

    fn shown(&self, edit: &Edit, value: &Value<'static>, side: Side) -> Shown {
        if self.may_show(edit, value, side) {
            Shown::Value(value.clone())
        } else {
            Shown::Hidden
        }
    }

    /// Where the new value comes from, if the stage has said so.
    fn source(&self, edit: &Edit) -> Option<String> {
        if let Some(from) = &edit.moved_from {
            let moved = format!("moved from {}", self.path(from.clone()));
            return Some(match &edit.before {
                Some(before) if !before.is_blank() => format!("{moved}, over another value"),
                _ => moved,
            });
        }
        Some(match edit.origin.as_ref()? {
            Origin::CopiedFrom(from) => format!("copied from {}", self.path(from.clone())),
            Origin::MadeFrom(from) => match &edit.after {
                Some(value) if !self.is_secret(edit) => {
                    describe::made_from(value, &self.path(from.clone()))
                }
                _ => format!("made from {}", self.path(from.clone())),
            },
            Origin::Described(words) => (*words).to_owned(),
        })
    }

    /// What can be seen from the two values alone.
    fn description(&self, edit: &Edit, stage: Stage) -> String {
        // Even its shape, or how it differs from another value, says something about a secret.
        if self.is_secret(edit) {
            let what = if self.is_at_sensitive_path(edit) {
                "attribute"
            } else {
                "value"
            };
            let action = match (&edit.before, &edit.after) {
                (None, _) => "added",
                (_, None) => "removed",
                _ => "rewritten",
            };
            return format!("a sensitive {what} {action}");
        }
        match (&edit.before, &edit.after) {
            (Some(before), None) => describe::removal(before),
            (Some(before), Some(after)) => describe::relation(before, after)
                .or_else(|| self.stored_twin(after))
                .unwrap_or_else(|| describe::replacement(before, after)),
            (None, Some(after)) => self.stored_twin(after).unwrap_or_else(|| match stage {
                Stage::Plugin => "added by the provider".to_owned(),
                _ => describe::made_from(after, "the object's other values"),
            }),
            (None, None) => "unchanged".to_owned(),
        }
    }

    fn is_secret(&self, edit: &Edit) -> bool {
        let mut values = edit.before.iter().chain(&edit.after);
        self.is_at_sensitive_path(edit)
            || values.any(|value| self.redactor.secrets.are_in_value(value))
    }

    fn is_at_sensitive_path(&self, edit: &Edit) -> bool {
        let mut paths = std::iter::once(&edit.path).chain(&edit.moved_from);
        !self.sensitive.is_empty() && paths.any(|path| self.sensitive.cover(path))
    }

    /// Names a stored attribute that has this text too. Short ones would match by chance.
    fn stored_twin(&self, value: &Value) -> Option<String> {
        const SHORTEST: usize = 6;
        let text = value.as_str().filter(|text| text.len() >= SHORTEST)?;
        let paths = self.paths_by_text.get_or_init(|| {
            let mut paths = foldhash::HashMap::default();
            self.object.attributes.each_path(&mut |path, text| {
                paths.entry(text).or_insert_with(|| path.owned());
            });
            paths
        });
        Some(format!(
            "same as the stored {}",
            self.path(paths.get(text)?.clone())
        ))
    }

    /// Whether a value is of a kind that reports show, unless it is sensitive.
    fn is_of_safe_kind(&self, edit: &Edit, value: &Value, side: Side) -> bool {
        let is_move = edit.moved_from.is_some();
        let is_copy = matches!(
            edit.origin,
            Some(Origin::CopiedFrom(_) | Origin::MadeFrom(_))
        );
        match side {
            // A moved or dropped value is given by name.
            Side::Before if is_move || edit.after.is_none() => false,
            Side::Before => edit.exposure == Exposure::Public || self.is_plain(&edit.path, value),
            Side::After if edit.exposure != Exposure::Private => true,
            Side::After if is_move => false,
            // So is a copied one, unless it is a boolean or empty.
            Side::After if is_copy => {
                matches!(value, Value::Bool(_)) || value.is_blank() && value.fields().is_empty()
            }
            Side::After => self.is_plain(&edit.path, value),
        }
    }

    fn may_show(&self, edit: &Edit, value: &Value, side: Side) -> bool {
        if self.redactor.shows_all() {
            return true;
        }
        if self.is_at_sensitive_path(edit) {
            return false;
        }
        if is_counter(edit.path.as_str()) {
            return value
                .scalar()
                .is_some_and(|count| count.parse::<u32>().is_ok());
        }
        let may_be_made_of_secret = || match value.as_str() {
            Some(text) if edit.exposure == Exposure::Public => {
                self.holds().in_plain_attribute || self.holds().anywhere && may_be_checksum(text)
            }
            _ => false,
        };
        self.is_of_safe_kind(edit, value, side)
            && !self.redactor.secrets.are_in_value(value)
            && !may_be_made_of_secret()
    }

    /// Whether a value is a boolean, a number or empty.
    fn is_plain(&self, path: &AttributePath, value: &Value) -> bool {
        match value {
            Value::Bool(_) | Value::Number(_) => true,
            Value::String(text) if text == "true" || text == "false" => true,
            Value::String(text) if text.parse::<f64>().is_ok() => {
                let schema = self.info.schema.as_deref().or(self.info.plugin_schema());
                let field = schema.and_then(|schema| schema.body.field_at(path));
                field.is_some_and(|field| matches!(field.ty, Type::Number | Type::Bool))
            }
            _ => value.is_blank() && value.fields().is_empty(),
        }
    }

    /// The object's values, as far as its redacted steps show them.
    pub fn view(&self, before: &Value, after: &Value, steps: &[(Cause, Vec<Change>)]) -> View {
        if !self.redactor.shows_all() {
            return views::of_changes(before, after, steps.iter().flat_map(|(_, changes)| changes));
        }
        let is_sensitive = |path: &AttributePath, text: &str| {
            self.sensitive.cover(path) || self.redactor.secrets.has(text)
        };
        View {
            before: views::whole(before, &AttributePath::ROOT, &is_sensitive),
            after: views::whole(after, &AttributePath::ROOT, &is_sensitive),
        }
    }
}
