//! The one place that decides which values a report may show.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;

use super::view::{Part, View};
use super::{Change, ObjectReport, Outcome, OutputReport, Shown};
use crate::flatmap::{is_counter, names};
use crate::json::Value;
use crate::parallel::in_runs;
use crate::record::{Cause, Edit, Exposure};
use crate::schema::Type;
use crate::state::{Object, Output, State};
use crate::upgrade::Options;
use crate::upgrade::catalog::{Catalog, ResourceTypeInfo};

/// A secret of at least this many bytes also masks the values that contain it. Shorter ones would
/// match by chance.
const TELLING_LENGTH: usize = 6;

/// A secret longer than this is looked for by its start, which keeps the search small.
const TELLING_PREFIX: usize = 64;

pub(crate) struct Mask {
    shows_all: bool,
    /// Every value that is sensitive anywhere in the state.
    secrets: HashSet<String>,
    search: OnceLock<Option<AhoCorasick>>,
}

/// The sensitive paths of one object: by its type, and by its own marks.
pub(super) struct Sensitive<'k> {
    by_type: &'k [String],
    /// Paths without indexes. A state can have any number of them.
    marked: HashSet<String>,
}

impl<'k> Sensitive<'k> {
    fn of(object: &Object, info: &'k ResourceTypeInfo) -> Self {
        let dotted = |path: &Value| {
            let steps = path.items().iter().map(|step| step.get("value"));
            steps
                .filter_map(|step| step.as_str().or(step.get("value").as_str()))
                .flat_map(names)
                .collect::<Vec<_>>()
                .join(".")
        };
        Self {
            by_type: &info.secrets,
            marked: object.sensitive_paths().iter().map(dotted).collect(),
        }
    }

    fn is_empty(&self) -> bool {
        self.by_type.is_empty() && self.marked.is_empty()
    }

    pub fn covers(&self, path: &str) -> bool {
        let is_under = |secret: &String| {
            let mut parts = names(path);
            secret.split('.').all(|part| parts.next() == Some(part))
        };
        let is_marked = || {
            let parts: Vec<_> = names(path).collect();
            (0..=parts.len()).any(|depth| self.marked.contains(&parts[..depth].join(".")))
        };
        self.by_type.iter().any(is_under) || !self.marked.is_empty() && is_marked()
    }
}

impl Mask {
    pub fn new(state: &State, catalog: &Catalog, forgotten: &[Object], options: &Options) -> Self {
        let gather = |objects: &[Object], catalog: &Catalog| {
            let runs = in_runs(objects.len(), |range| {
                let mut found = Vec::new();
                for at in range {
                    let sensitive = Sensitive::of(&objects[at], catalog.info(at));
                    if !sensitive.is_empty() {
                        objects[at].attributes.each_scalar(&mut |path, text| {
                            found.extend(sensitive.covers(path).then(|| text.to_owned()))
                        });
                    }
                }
                found
            });
            runs.into_iter().flatten()
        };
        let mut secrets: HashSet<_> = gather(&state.objects, catalog).collect();
        secrets.extend(gather(
            forgotten,
            &Catalog::new(forgotten, &Options::default()),
        ));
        let outputs = state
            .outputs
            .iter()
            .chain(state.modules.iter().flat_map(|module| &module.outputs));
        for output in outputs.filter(|output| output.sensitive) {
            output
                .value
                .each_scalar("", &mut |_, text| secrets.extend([text.to_owned()]));
        }
        secrets.remove("");
        Self {
            shows_all: options.show_sensitive,
            secrets,
            search: OnceLock::new(),
        }
    }

    fn is_secret(&self, text: &str) -> bool {
        let search = || {
            let long = self
                .secrets
                .iter()
                .filter(|secret| secret.len() >= TELLING_LENGTH);
            AhoCorasick::new(
                long.map(|secret| &secret.as_bytes()[..secret.len().min(TELLING_PREFIX)]),
            )
            .ok()
        };
        !self.secrets.is_empty()
            && (self.secrets.contains(text)
                || text.len() > TELLING_LENGTH
                    && self
                        .search
                        .get_or_init(search)
                        .as_ref()
                        .is_none_or(|search| search.is_match(text)))
    }

    /// An id, for a finding that must tell objects apart.
    pub fn id(&self, id: &str, info: &ResourceTypeInfo) -> String {
        let is_hidden = info.secrets.iter().any(|path| path == "id") || self.is_secret(id);
        if is_hidden && !self.shows_all {
            "(hidden)".to_owned()
        } else {
            Value::string(id).to_string()
        }
    }

    /// A provider's message. It may quote a value in any spelling, so every number, and every word
    /// that a value of the object has too, is taken out.
    pub fn message(&self, message: &str, object: &Object) -> String {
        fn runs(text: &str) -> impl Iterator<Item = &str> {
            let mut rest = text;
            std::iter::from_fn(move || {
                let is_word = rest.chars().next()?.is_alphanumeric();
                let run;
                (run, rest) = rest.split_at(
                    rest.find(|char: char| char.is_alphanumeric() != is_word)
                        .unwrap_or(rest.len()),
                );
                Some(run)
            })
        }
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        if self.shows_all {
            return message;
        }
        let mut stored = HashSet::default();
        object
            .attributes
            .each_scalar(&mut |_, text| stored.extend(runs(text).map(str::to_lowercase)));
        let mut out = Vec::new();
        // Whatever is in quotes is a value, or a part of one.
        let mut in_quotes = false;
        for word in message.split(' ') {
            let quotes = word.matches('"').count() - word.matches("\\\"").count();
            let is_plain = |run: &str| {
                let is_word = run.starts_with(char::is_alphanumeric);
                !is_word && run.len() < 4
                    || run.chars().all(|char| char.is_ascii_alphabetic())
                        && !stored.contains(&run.to_lowercase())
            };
            let shown = !in_quotes
                && quotes == 0
                && !word.contains('\\')
                && runs(word).all(is_plain)
                && !self.is_secret(word);
            in_quotes ^= quotes % 2 == 1;
            if shown || out.last() != Some(&"(hidden)") {
                out.push(if shown { word } else { "(hidden)" });
            }
        }
        out.join(" ")
    }

    fn change(&self, edit: Edit, body: Option<&Type>, sensitive: &Sensitive) -> Change {
        let Edit {
            path,
            moved_from,
            before,
            after,
            exposure,
        } = edit;
        let is_number = || {
            matches!(
                body.and_then(|body| body.field_at(&path))
                    .map(|field| &field.ty),
                Some(Type::Number | Type::Bool)
            )
        };
        let is_plain = |value: &Value| match value {
            Value::Bool(_) | Value::Number(_) => true,
            Value::String(text) if ["true", "false"].contains(&&**text) => true,
            Value::String(text) if text.parse::<f64>().is_ok() => is_number(),
            _ => value.is_blank() && value.fields().is_empty(),
        };
        let is_covered = !sensitive.is_empty()
            && std::iter::once(&path)
                .chain(&moved_from)
                .any(|path| sensitive.covers(path));
        let show = |value: Value<'static>, declared: bool, may_be_plain: bool| {
            let mut is_secret = false;
            value.each_scalar("", &mut |_, text| is_secret |= self.is_secret(text));
            let is_count = is_counter(&path)
                && value
                    .scalar()
                    .is_some_and(|count| count.parse::<u32>().is_ok());
            let is_safe = if is_counter(&path) {
                is_count
            } else {
                declared || may_be_plain && is_plain(&value)
            };
            if self.shows_all || is_safe && !is_covered && !is_secret {
                Shown::Value(value)
            } else {
                Shown::Hidden
            }
        };
        // A moved or dropped value is given by name.
        let (is_move, is_kept) = (
            moved_from.is_some(),
            after.is_some() && moved_from.is_none(),
        );
        let before =
            before.map(|value| show(value, exposure == Exposure::Public && is_kept, is_kept));
        let after = after.map(|value| show(value, exposure != Exposure::Private, !is_move));
        Change {
            path,
            moved_from,
            before,
            after,
        }
    }

    pub fn object(
        &self,
        object: &Object,
        info: &ResourceTypeInfo,
        outcome: Outcome,
        version: u64,
        steps: Vec<(Cause, Vec<Edit>)>,
        values: Option<(&Value, &Value)>,
    ) -> ObjectReport {
        let sensitive = Sensitive::of(object, info);
        let body = info
            .schema
            .as_deref()
            .or(info.plugin_schema())
            .map(|schema| &schema.body);
        let masked = |(cause, edits): (_, Vec<Edit>)| {
            (
                cause,
                edits
                    .into_iter()
                    .map(|edit| self.change(edit, body, &sensitive))
                    .collect(),
            )
        };
        let mut report = ObjectReport {
            steps: steps.into_iter().map(masked).collect(),
            ..ObjectReport::of(object, outcome)
        };
        report.versions.1 = version;
        report.view = match values {
            Some((before, after)) if self.shows_all => {
                let whole = |value| {
                    Part::whole(value, "", &|path, text| {
                        sensitive.covers(path) || self.secrets.contains(text)
                    })
                };
                View {
                    before: whole(before),
                    after: whole(after),
                }
            }
            Some((before, after)) => View::of_changes(
                before,
                after,
                report.steps.iter().flat_map(|(_, changes)| changes),
            ),
            None => View::default(),
        };
        report
    }

    pub fn output(&self, stored: &Output, after: &Value) -> OutputReport {
        let changed = stored.value != *after;
        let part = |value: &Value| match value {
            _ if self.shows_all => Part::whole(value, "", &|_, text| {
                stored.sensitive || self.secrets.contains(text)
            }),
            _ if value.is_null() || !changed => Part::Absent,
            _ => Part::Hidden,
        };
        let view = View {
            before: part(&stored.value),
            after: part(after),
        };
        OutputReport {
            name: stored.name.to_string(),
            sensitive: stored.sensitive,
            changed,
            removed: changed && after.is_null(),
            view,
        }
    }
}
