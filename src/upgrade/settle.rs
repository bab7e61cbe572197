//! The settle stage: what today's provider would otherwise plan to change.

use super::catalog::Kind;
use super::snippets;
use crate::finding::{Code, Finding, Severity};
use crate::json::{Value, joined};
use crate::provider::rules::{BlockRules, Rule};
use crate::provider::settling::{Destination, Settling, is_open};
use crate::provider::{Peers, entry_for};
use crate::record::{Cause, Edit, Exposure, Record, Stage};
use crate::schema::convert::{convert, fits, is_shaped_like};
use crate::state::{Mode, Object};

pub(super) fn settle<'v>(
    value: &mut Value<'v>,
    version: &mut u64,
    object: &Object,
    kind: &'v Kind,
    peers: &Peers,
    record: &mut Record,
) {
    let destination = kind.plugin.as_ref().zip(kind.plugin_schema());
    let destination = destination.map(|(plugin, schema)| Destination {
        major: plugin.release.version().major,
        body: &schema.body,
    });
    let regional = kind.rules.as_ref().is_some_and(|rules| rules.regional);

    // Rewrites come first, so that a stored value is not pre-empted by a default.
    let mut settling = Settling {
        value,
        version,
        object,
        peers,
        destination,
        regional,
        record,
        summary: "",
    };
    for rewrite in &kind.rewrites {
        settling.summary = rewrite.summary;
        (rewrite.run)(&mut settling);
    }
    if let Some(rules) = &kind.rules {
        Pass {
            destination,
            record,
        }
        .block(value, "", &rules.block);
    }
}

/// The finding for a type that today's provider does not have.
pub(super) fn gone(object: &Object, kind: &Kind) -> Option<Finding> {
    if !kind.rules.as_ref()?.gone
        || kind.plugin_schema().is_some()
        || object.address.mode == Mode::Data
    {
        return None;
    }
    let successor = entry_for(kind.provider.successors, &object.address.kind);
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
        rule: &'v Rule,
    ) {
        let path = || joined(parent, name);
        let stored = block.get(name);
        let (value, exposure) = match rule {
            Rule::Changed { old, replaces } => {
                return self.changed_default(stored, path, old, *replaces);
            }
            Rule::Retyped(wanted) => return self.retyped(block, parent, name, wanted),
            _ if !stored.is_null() => return,
            Rule::Default(value) | Rule::DefaultSince(_, value) => {
                (value.borrowed(), Exposure::Constant)
            }
            Rule::Copy(from) => (block.get(from).clone(), Exposure::Private),
            Rule::Renamed(from, _) if block.get(from).is_blank() => return,
            Rule::Renamed(from, _) => (block.get(from).clone(), Exposure::Private),
        };
        match (rule, self.destination) {
            (Rule::DefaultSince(major, _) | Rule::Renamed(_, major), Some(known))
                if known.major < *major =>
            {
                return;
            }
            (Rule::DefaultSince(major @ 1.., _) | Rule::Renamed(_, major @ 1..), None) => {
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
            Rule::Renamed(..) => self.rewrote(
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
                Some(field) if !fits(stored, &field.kind) => convert(stored, &field.kind),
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
