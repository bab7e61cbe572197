//! Compares the arguments that a block sets with the stored values.

use super::values::{Spot, Walk};
use crate::config::{Item, Route, constant};
use crate::diagnostics::{Code, Diagnostic, Severity, message};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::arguments::{Argument, History, WhenUnset};
use crate::schema::is_same;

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

    /// A number or boolean that is written out, and is not the stored one. Strings are left alone,
    /// since providers take many of their spellings for the same.
    pub fn check_difference(
        &mut self,
        spot: &Spot,
        item: &Item,
        argument: &Argument,
    ) -> Option<()> {
        if !argument.forces || !self.instance.object.provider.was_legacy() {
            return None;
        }
        let written = constant(item.expression()?)?;
        let differs = |stored: &Value| {
            stored.scalar().is_some()
                && !is_same(&written, stored)
                && !(written.is_zero() && stored.is_zero())
        };
        let path = spot.path.child(&item.name);
        let mut normalized = self.instance.info.reviewed.normalized.iter();
        if matches!(written, Value::Number(_) | Value::Bool(_))
            && spot.values(&item.name).all(differs)
            && !normalized.any(|other| other.names().eq(path.names()))
        {
            self.report_difference(path, item);
        }
        Some(())
    }

    /// The state has blocks of this name where the configuration has none. No earlier release kept those either.
    pub fn check_missing_block(&mut self, spot: &Spot, name: &str, argument: &Argument) {
        if argument.forces && self.instance.object.provider.was_legacy() {
            self.report_difference(spot.path.child(name), self.item(&spot.route));
        }
    }

    fn report_difference(&mut self, path: AttributePath<'static>, item: &Item) {
        if self.is_ignored(&path) {
            return;
        }
        let message = "the configuration and the state differ in this, and a plan can replace the object over that. If \
                       the change is not meant, set it to the stored value, which `terraform state pull` shows";
        let mut diagnostic = Diagnostic::new(Code::ValueDiffers, message).on(path);
        diagnostic.position = item
            .position()
            .or_else(|| self.declaration.written.position());
        self.report(diagnostic);
    }
}
