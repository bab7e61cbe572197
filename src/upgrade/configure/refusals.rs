//! Finds the values in a block that the provider now refuses, or spells otherwise.

use super::draft::Need;
use super::values::{Spot, StoredValue, Walk};
use crate::config::expressions::each_result;
use crate::config::literal::lines;
use crate::config::{Item, constant};
use crate::diagnostics::{Code, Diagnostic, Message, Stage, message};
use crate::json::Value;
use crate::limits::MAX_MATCHED_BLOCKS;
use crate::patch::Addition;
use crate::path::AttributePath;
use crate::provider::rules::Spelling;

impl<'w> Walk<'w> {
    fn spelling<'s>(&self, spot: &Spot<'s>, name: &str) -> Option<&'s Spelling> {
        let spelling = spot.rules?.own_spelling(name)?;
        (self.planned >= spelling.strict_since).then_some(spelling)
    }

    /// Whether the provider takes neither this value nor any that means the same.
    pub fn is_refused(&self, spot: &Spot, name: &str, value: &Value) -> bool {
        let info = self.instance.info;
        // The tables have the values of today's release only.
        let spelling = if info.is_for_today() {
            self.spelling(spot, name)
        } else {
            None
        };
        if spelling.is_none() && info.reviewed.retired.is_empty() {
            return false;
        }
        let path = spot.path.child(name);
        let is_refused = |text: &str| match info.reviewed.retired(&path, text, self.planned) {
            Some(retired) => retired.new.is_none(),
            None => {
                !text.is_empty() && spelling.is_some_and(|spelling| spelling.of(text).is_none())
            }
        };
        let mut texts = value
            .items()
            .iter()
            .chain([value])
            .filter_map(Value::as_str);
        texts.any(is_refused)
    }

    pub fn check_value(&mut self, spot: &Spot, item: &Item, name: &'static str) -> Option<()> {
        let has_rule =
            self.spelling(spot, name).is_some() || !self.instance.info.reviewed.retired.is_empty();
        if !has_rule {
            return self.follow_respelled(spot, item, name);
        }
        let known = self.located.value_of(item);
        if let Some(value) = &known
            && self.is_refused(spot, name, value)
        {
            let path = spot.path.child(name).without_indexes();
            let reason = message!(
                "it no longer takes this value of `{}`. Its manual has those that it takes",
                &path
            );
            self.report_unplannable(item, reason);
            return None;
        }
        // A value that is written out has its edit already.
        let mut is_written_out = false;
        each_result(item.value()?.inner()?, &mut |_| is_written_out = true);
        if !is_written_out && self.is_outdated(spot, name, known.as_ref()) {
            let path = spot.path.child(name);
            let summary = format!(
                "spell the value of `{}` as the provider's manual does",
                path.without_indexes()
            );
            let need = Need::of_argument(&path, summary).at(item.position());
            self.leave(need, "the value is not written out here");
        }
        Some(())
    }

    /// Where the configured value is not known, the stored one shows what it was.
    fn is_outdated(&self, spot: &Spot, name: &str, known: Option<&Value>) -> bool {
        let path = spot.path.child(name);
        let is_outdated = |value: &Value| {
            let text = value.as_str().unwrap_or_default();
            let spelling = self.spelling(spot, name);
            self.instance
                .info
                .reviewed
                .retired(&path, text, self.planned)
                .is_some()
                || spelling.is_some_and(|spelling| spelling.respell(value).is_some())
        };
        match known {
            Some(value) => is_outdated(value),
            None => self.rewritten(&path).any(|(before, _)| is_outdated(before)),
        }
    }

    /// The values that rewrites have changed at a path or inside it, before and after.
    fn rewritten(
        &self,
        path: &AttributePath,
    ) -> impl Iterator<Item = (&'w Value<'static>, &'w Value<'static>)> {
        let steps = self.instance.log.steps.iter();
        let rewrites = steps.filter(|step| step.cause.stage == Stage::Rewrite);
        rewrites
            .flat_map(|step| &step.edits)
            .filter(|edit| edit.path.is_within(path))
            .filter_map(|edit| edit.before.as_ref().zip(edit.after.as_ref()))
    }

    /// A rewrite has given a stored text, such as an id, another letter case, and the configuration has the old one.
    fn follow_respelled(&mut self, spot: &Spot, item: &Item, name: &'static str) -> Option<()> {
        if self.instance.log.steps.is_empty() {
            return None;
        }
        let path = spot.path.child(name);
        let respelled = |value: &Value<'static>| {
            let text = value.as_str()?;
            let is_respelled = |after: &Value| {
                after
                    .as_str()
                    .is_some_and(|new| new.eq_ignore_ascii_case(text))
            };
            let mut rewritten = self.rewritten(&path);
            let (_, after) =
                rewritten.find(|(before, after)| *before == value && is_respelled(after))?;
            Some(after.clone())
        };
        self.rewritten(&path).next()?;
        let known = self.located.value_of(item)?;
        let value = match &known {
            Value::List(items) if items.len() <= MAX_MATCHED_BLOCKS => {
                let new = |item| respelled(item).unwrap_or_else(|| item.clone());
                Value::List(items.iter().map(new).collect())
            }
            _ => respelled(&known)?,
        };
        if value == known {
            return None;
        }
        let summary = format!(
            "give `{}` the letter case that the state has now",
            path.without_indexes()
        );
        let need = Need::of_argument(&path, summary).at(item.position());
        if item.expression().and_then(constant).is_none() {
            self.leave(need, "the value is not written out here");
            return None;
        }
        let addition = Addition::Replace {
            items: vec![spot.route.child(self.item(&spot.route).index_of(name)?)],
            lines: lines(name, &value),
        };
        self.wish(
            need,
            addition,
            &[StoredValue {
                path,
                value,
                is_setting: false,
            }],
        );
        Some(())
    }

    /// Such a block cannot be planned at all, so the finding is about the whole object.
    pub fn report_unplannable(&mut self, item: &Item, reason: Message) {
        let message = message!("the provider refuses to plan this object, since {}", reason);
        let mut diagnostic = Diagnostic::new(Code::ArgumentChanged, message);
        diagnostic.position = item.position();
        self.report(diagnostic);
    }
}
