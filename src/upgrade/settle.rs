//! The settle stage: what today's provider would otherwise plan to change.

use super::catalog::ResourceTypeInfo;
use super::snippets;
use crate::finding::{Code, Finding, Severity};
use crate::json::{Value, joined};
use crate::provider::rules::{BlockRules, SettleRule};
use crate::provider::settling::{Destination, Settling, is_open};
use crate::provider::{StateIndex, entry_for};
use crate::record::{Cause, Edit, Exposure, Record, Stage};
use crate::schema::convert::{convert, fits, is_shaped_like};
use crate::state::{Mode, Object};

pub(super) fn settle<'v>(
    value: &mut Value<'v>,
    version: &mut u64,
    object: &Object,
    info: &'v ResourceTypeInfo,
    index: &StateIndex,
    record: &mut Record,
) {
    let destination = info.plugin.as_ref().zip(info.plugin_schema());
    let destination = destination.map(|(plugin, schema)| Destination {
        major: plugin.release.version().major,
        body: &schema.body,
    });
    let regional = info.rules.as_ref().is_some_and(|rules| rules.regional);

    // Rewrites come first, so that a stored value is not pre-empted by a default.
    let mut settling = Settling {
        value,
        version,
        object,
        index,
        destination,
        regional,
        record,
        summary: "",
    };
    for rewrite in &info.rewrites {
        settling.summary = rewrite.summary;
        (rewrite.run)(&mut settling);
    }
    if let Some(rules) = &info.rules {
        Pass {
            destination,
            record,
        }
        .block(value, "", &rules.block);
    }
}

/// The finding for a type that today's provider does not have.
pub(super) fn gone(object: &Object, info: &ResourceTypeInfo) -> Option<Finding> {
    if !info.rules.as_ref()?.gone
        || info.plugin_schema().is_some()
        || object.address.mode == Mode::Data
    {
        return None;
    }
    let successor = entry_for(info.provider.successors, &object.address.resource_type);
    let removed = snippets::removed(&object.address);
    let (next, lines) = match successor {
        Some(successor) => (
            format!("import it as {successor}"),
            format!(
                "{removed}\n{}",
                snippets::import(&object.address, Some(successor))
            ),
        ),
        None => (
            "import it as whatever type the provider's upgrade guide names".to_owned(),
            format!(
                "{removed}\n{}",
                snippets::import(&object.address, Some("NEW_TYPE"))
            ),
        ),
    };
    let message = format!(
        "today's provider no longer has this type, and cannot plan while the state holds it. \
         Apply the `removed` block with a release that still has it, or use --forget; then {next}"
    );
    Some(Finding::new(Code::TypeGone, message).configure(lines))
}

struct Pass<'s> {
    destination: Option<Destination<'s>>,
    record: &'s mut Record,
}

impl Pass<'_> {
    fn block<'v>(&mut self, block: &mut Value<'v>, path: &str, rules: &'v BlockRules) {
        if !matches!(block, Value::Object(_)) {
            return;
        }
        for (name, rule) in &rules.attributes {
            self.attribute(block, path, name, rule);
        }
        for (name, rules) in &rules.nested {
            match block.get_mut(name) {
                Some(Value::List(items)) => {
                    for (index, item) in items.iter_mut().enumerate() {
                        self.block(
                            item,
                            &joined(&joined(path, name), &index.to_string()),
                            rules,
                        );
                    }
                }
                Some(single) => self.block(single, &joined(path, name), rules),
                None => {}
            }
        }
    }

    fn attribute<'v>(
        &mut self,
        block: &mut Value<'v>,
        parent: &str,
        name: &'static str,
        rule: &'v SettleRule,
    ) {
        let path = || joined(parent, name);
        let stored = block.get(name);
        let (value, exposure) = match rule {
            SettleRule::Changed { old, replaces } => {
                return self.changed_default(stored, path, old, *replaces);
            }
            SettleRule::Retyped(wanted) => return self.retyped(block, parent, name, wanted),
            _ if !stored.is_null() => return,
            SettleRule::Default(value) | SettleRule::DefaultSince(_, value) => {
                (value.borrowed(), Exposure::Constant)
            }
            SettleRule::Copy(from) => (block.get(from).clone(), Exposure::Private),
            SettleRule::Renamed(from, _) if block.get(from).is_blank() => return,
            SettleRule::Renamed(from, _) => (block.get(from).clone(), Exposure::Private),
        };
        match (rule, self.destination) {
            (SettleRule::DefaultSince(major, _) | SettleRule::Renamed(_, major), Some(known))
                if known.major < *major =>
            {
                return;
            }
            (
                SettleRule::DefaultSince(major @ 1.., _) | SettleRule::Renamed(_, major @ 1..),
                None,
            ) => {
                let message = format!(
                    "releases from {major}.0 on want a value here, but earlier ones would replace the object over it; \
                     --plugin-dir fills it in once it shows the release in use"
                );
                return self
                    .record
                    .findings
                    .push(Finding::new(Code::NeedsPlugin, message).on(path()));
            }
            _ => {}
        }
        let unrestricted = self.destination.is_none() && self.record.unknown.is_empty();
        if value.is_null() || !unrestricted && !is_open(&path(), self.destination, self.record) {
            return;
        }
        match rule {
            SettleRule::Renamed(..) => self.rewrote(
                "copy renamed attributes",
                Edit::typed(path(), &Value::Null, &value, exposure),
            ),
            _ => self.record.fill(path, &value, exposure),
        }
        block.insert(name, value);
    }

    fn rewrote(&mut self, summary: &'static str, edit: Edit) {
        self.record.edit(Cause::new(Stage::Rewrite, summary), edit);
    }

    fn changed_default(
        &mut self,
        stored: &Value,
        path: impl Fn() -> String,
        old: &Value,
        replaces: bool,
    ) {
        if old.is_null() && stored.is_blank() && replaces {
            let message = "today's provider gives this attribute a default, and the state has no value. Plan with a refresh, \
                           which reads the real one; if the object is still to be replaced, set that value in the configuration";
            return self
                .record
                .findings
                .push(Finding::new(Code::DefaultChanged, message).on(path()));
        }
        if old.is_null() || stored.scalar() != old.scalar() {
            return;
        }
        let (effect, severity) = if replaces {
            ("replaces", Severity::Warning)
        } else {
            ("updates", Severity::Note)
        };
        let message = format!(
            "the provider's default has changed, and the next plan {effect} the object unless the configuration sets the old one"
        );
        let finding = Finding::new(Code::DefaultChanged, message).severity(severity);
        self.record.findings.push(
            finding
                .on(path())
                .configure(snippets::argument(&path(), old)),
        );
    }

    fn retyped(&mut self, block: &mut Value, parent: &str, name: &'static str, wanted: &str) {
        let (stored, path) = (block.get(name), || joined(parent, name));
        let converted = match self.destination {
            _ if stored.is_null() => return,
            Some(known) => match known.body.field_at(&path()) {
                Some(field) if !fits(stored, &field.ty) => convert(stored, &field.ty),
                _ => return,
            },
            // Null is the one value that every release reads.
            None if stored.is_blank() && !is_shaped_like(stored, wanted) => Some(Value::Null),
            None if is_shaped_like(stored, wanted) => return,
            None => None,
        };
        match converted {
            Some(value) => {
                self.rewrote(
                    "give values the type that today's provider wants",
                    Edit::typed(path(), stored, &value, Exposure::Private),
                );
                block.insert(name, value);
            }
            None => {
                let remedy = match self.destination {
                    Some(_) => {
                        "the value cannot be converted, so correct it in the file or import the object again"
                    }
                    None => {
                        "earlier releases want the stored form, so --plugin-dir converts it once it shows the release in use"
                    }
                };
                let message = format!(
                    "today's provider wants a {} here and refuses the object; {remedy}",
                    wanted.replace(' ', " of ")
                );
                self.record
                    .findings
                    .push(Finding::new(Code::NeedsPlugin, message).on(path()));
            }
        }
    }
}
