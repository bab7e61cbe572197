//! Checks the arguments that a block sets, against the stored values and against what the provider takes.

use super::draft::Need;
use super::values::{Spot, Walk};
use crate::config::expressions::each_result;
use crate::config::{Item, Route};
use crate::diagnostics::{Code, Diagnostic, Severity, Stage, message};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::arguments::{Argument, History, WhenUnset};

impl Walk<'_> {
    /// An argument that is set, and for which an old provider stored nothing.
    pub fn check_stored(
        &mut self,
        spot: &Spot,
        item: &Item,
        history: &History,
        argument: &Argument,
    ) {
        let is_missing = !item.is_block() && spot.values(history.name).all(Value::is_null);
        if is_missing
            && self
                .located
                .value_of(item)
                .is_none_or(|value| !value.is_zero())
        {
            let route = self
                .item(&spot.route)
                .index_of(history.name)
                .map(|index| spot.route.child(index));
            self.report_unstored(spot, &route.unwrap_or_default(), history.name, argument);
        }
    }

    pub fn report_unstored(&mut self, spot: &Spot, route: &Route, name: &str, argument: &Argument) {
        let path = spot.path.child(name);
        let is_said = self
            .instance
            .log
            .diagnostics
            .iter()
            .any(|said| said.attribute.is_within(&path));
        // What is required is reported whatever the configuration says.
        let is_required =
            argument.when_unset == WhenUnset::Required && self.instance.info.is_for_today();
        if !self.instance.object.provider.was_legacy()
            || is_required
            || is_said
            || self.is_ignored(&path)
        {
            return;
        }
        let (severity, effect) = if argument.forces {
            (Severity::Warning, "replaces the object")
        } else {
            (Severity::Note, "updates the object")
        };
        let message = message!(
            "the configuration sets this, but the state has no value for it, so a plan with no refresh {}. \
             Plan with a refresh, which reads the value from the cloud",
            effect
        );
        let mut diagnostic = Diagnostic::new(Code::ValueMissing, message)
            .severity(severity)
            .on(path);
        diagnostic.position = self.position(route);
        self.report(diagnostic);
    }

    /// A value in the wrong letter case that comes from elsewhere. One that is written out has its edit already.
    pub fn check_spelling(&mut self, spot: &Spot, item: &Item, name: &'static str) -> Option<()> {
        let name_path = AttributePath::from(name);
        let spelling = spot
            .rules?
            .spelling(&name_path)
            .filter(|spelling| self.planned >= spelling.strict_since)?;
        let mut is_written_out = false;
        each_result(item.value()?.inner()?, &mut |_| is_written_out = true);
        let path = spot.path.child(name);
        let was_respelled = || {
            let rewrites = self
                .instance
                .log
                .steps
                .iter()
                .filter(|step| step.cause.stage == Stage::Rewrite);
            let mut edits = rewrites.flat_map(|step| &step.edits);
            edits.any(|edit| {
                edit.path == path
                    && edit
                        .before
                        .as_ref()
                        .is_some_and(|before| spelling.respell(before).is_some())
            })
        };
        let is_wrong = match self.located.value_of(item) {
            _ if is_written_out => false,
            Some(value) => spelling.respell(&value).is_some(),
            None => was_respelled(),
        };
        if is_wrong {
            let summary = format!(
                "give `{}` the letter case that the provider's manual has",
                path.without_indexes()
            );
            let need = Need::of_argument(&path, summary).at(item.position());
            self.leave(need, "the value is not written out here");
        }
        Some(())
    }
}
