//! The redaction of one object's changes and findings.

use std::cell::OnceCell;

use super::secrets::SensitivePaths;
use super::{Redactor, assemble, may_be_checksum, provider_words, spell, views};
use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::{Cause, Diagnostic, Edit, Exposure, Part, Step};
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

pub(crate) struct ObjectRedactor<'r> {
    redactor: &'r Redactor,
    object: &'r Object<'r>,
    info: &'r ResourceTypeInfo,
    sensitive: SensitivePaths<'r>,
    holds: OnceCell<Holds>,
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
            Part::Id { id, .. } if self.sensitive.cover(&"id".into()) => {
                self.redactor.unless(true, id.clone())
            }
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
        let changes = |edits: Vec<Edit>| edits.into_iter().map(|edit| self.change(edit)).collect();
        steps
            .into_iter()
            .map(|step| (step.cause, changes(step.edits)))
            .collect()
    }

    fn change(&self, edit: Edit) -> Change {
        let is_move = edit.moved_from.is_some();
        // A moved or dropped value is given by name.
        let stays = edit.after.is_some() && !is_move;
        let shows_before = edit.before.as_ref().is_some_and(|before| {
            let is_safe =
                stays && (edit.exposure == Exposure::Public || self.is_plain(&edit.path, before));
            self.may_show(&edit, before, is_safe)
        });
        let shows_after = edit.after.as_ref().is_some_and(|after| {
            let is_safe =
                edit.exposure != Exposure::Private || !is_move && self.is_plain(&edit.path, after);
            self.may_show(&edit, after, is_safe)
        });
        Change {
            before: edit.before.map(|value| {
                if shows_before {
                    Shown::Value(value)
                } else {
                    Shown::Hidden
                }
            }),
            after: edit.after.map(|value| {
                if shows_after {
                    Shown::Value(value)
                } else {
                    Shown::Hidden
                }
            }),
            moved_from: edit.moved_from.map(|path| self.path(path)),
            path: self.path(edit.path),
        }
    }

    /// Whether one side of an edit is shown. `is_safe` says that it is of a kind that reports show.
    fn may_show(&self, edit: &Edit, value: &Value, is_safe: bool) -> bool {
        if self.redactor.shows_all() {
            return true;
        }
        let mut paths = std::iter::once(&edit.path).chain(&edit.moved_from);
        if !self.sensitive.is_empty() && paths.any(|path| self.sensitive.cover(path)) {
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
        is_safe && !self.redactor.secrets.are_in_value(value) && !may_be_made_of_secret()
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
