//! Applies the generated rules that change a value: defaults, copies, spellings and types.

use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::{
    Cause, Code, Diagnostic, Edit, Exposure, InstanceLog, Origin, Part, Severity, Stage, message,
};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::Readiness;
use crate::provider::reviewed::Move;
use crate::provider::rules::{BlockRules, ChangedDefault, Concerned, SettleRule, Spelling};
use crate::provider::settling::{Configured, Openings, Settling, waits_for_release};
use crate::schema::convert::{convert, fits, is_shaped_like};
use crate::schema::{Type, is_same};

pub(super) fn run<'v>(settling: &mut Settling<'_, 'v>, info: &'v ResourceTypeInfo) {
    if let Some(rules) = &info.rules {
        let mut pass = Pass {
            info,
            openings: settling.openings,
            configured: settling.configured,
            was_flat: settling.object.is_flat(),
            log: settling.log,
        };
        pass.block(settling.value, &AttributePath::ROOT, &rules.block);
    }
}

struct Pass<'s> {
    info: &'s ResourceTypeInfo,
    openings: Openings<'s>,
    configured: Option<&'s dyn Configured>,
    was_flat: bool,
    log: &'s mut InstanceLog,
}

/// One attribute of one block.
struct Slot<'p, 'v> {
    block: &'p mut Value<'v>,
    parent: &'p AttributePath<'p>,
    name: &'static str,
}

impl<'v> Slot<'_, 'v> {
    fn get(&self) -> &Value<'v> {
        self.block.get(self.name)
    }

    /// Most rules have nothing to do, so the path is made only when it is needed.
    fn path(&self) -> AttributePath<'static> {
        self.parent.attribute(self.name)
    }

    fn edit(&self, value: &Value, exposure: Exposure) -> Edit {
        Edit::typed(self.path(), self.get(), value, exposure)
    }

    fn set(&mut self, value: Value<'v>) {
        self.block.insert(self.name, value);
    }
}

impl Pass<'_> {
    fn block<'v>(&mut self, block: &mut Value<'v>, path: &AttributePath, rules: &'v BlockRules) {
        if !matches!(block, Value::Object(_)) {
            return;
        }
        for (name, rule) in &rules.attributes {
            let slot = &mut Slot {
                block,
                parent: path,
                name,
            };
            match rule {
                SettleRule::Unset => self.unset(slot),
                SettleRule::Default { value, safe_since } => self.default(slot, value, *safe_since),
                SettleRule::Copy(from) => self.copy(slot, from),
                SettleRule::Spelling(spelling) => self.respell(slot, spelling),
                SettleRule::Retyped(wanted) => self.retype(slot, wanted),
                SettleRule::Changed(changed) => {
                    self.match_emptiness(slot, changed);
                }
                SettleRule::Required => {}
            }
        }
        for (name, rules) in &rules.nested {
            match block.get_mut(name) {
                Some(Value::List(items)) => {
                    for (index, item) in items.iter_mut().enumerate() {
                        self.block(item, &path.attribute(name).element(index), rules);
                    }
                }
                Some(single @ Value::Object(_)) => self.block(single, &path.attribute(name), rules),
                _ => {}
            }
        }
    }

    fn is_ready(&mut self, slot: &Slot, safe_since: u64) -> bool {
        let readiness = self.info.release.readiness(safe_since);
        if readiness == Readiness::Waiting {
            self.log
                .report(waits_for_release(safe_since).on(slot.path()));
        }
        readiness == Readiness::Ready
    }

    fn rewrite<'v>(
        &mut self,
        slot: &mut Slot<'_, 'v>,
        summary: &'static str,
        value: Value<'v>,
        exposure: Exposure,
    ) {
        self.log.edit(
            Cause::new(Stage::Rewrite, summary),
            slot.edit(&value, exposure),
        );
        slot.set(value);
    }

    /// Whether the configuration sets the attribute, if that is known.
    fn is_set(&self, slot: &Slot) -> Option<bool> {
        self.configured?.sets(slot.path().as_str())
    }

    fn unset(&mut self, slot: &mut Slot) {
        let stored = slot.get();
        let is_zero = stored.scalar().is_some() && stored.is_zero();
        if is_zero && (stored.is_blank() || self.is_zero_unset(slot)) {
            let summary = "clear an empty value or 0 that meant \"not set\"";
            self.rewrite(slot, summary, Value::Null, Exposure::Constant);
        }
    }

    /// Unlike `""`, a 0 is a value that someone may have set, which only the configuration shows.
    fn is_zero_unset(&mut self, slot: &Slot) -> bool {
        let (Some(configured), Some(is_set)) = (self.configured, self.is_set(slot)) else {
            let message = "early releases stored 0 where this was not set. Unless the configuration sets it, a plan \
                           with no refresh shows an update to the default, which the object has already. statemig \
                           stores the default where it can read the object's block";
            let diagnostic =
                Diagnostic::new(Code::DefaultChanged, message).severity(Severity::Note);
            self.log.report(diagnostic.on(slot.path()));
            return false;
        };
        let path = slot.path();
        let values = configured.values(path.as_str());
        // The patch may have taken away an argument that the file sets.
        let is_unknown = is_set && values.is_empty() || !configured.knows_all_values(path.as_str());
        !is_unknown && !values.iter().any(|value| is_same(value, slot.get()))
    }

    /// Old releases took an empty collection and none for the same, and some later ones do not.
    fn match_emptiness(&mut self, slot: &mut Slot, changed: &ChangedDefault) -> Option<()> {
        const SUMMARY: &str = "store an empty collection only where the configuration has one";
        let Concerned::Value(empty @ (Value::List(_) | Value::Object(_))) = &changed.concerns
        else {
            return None;
        };
        if !empty.is_blank() || !slot.get().is_null() && slot.get() != empty {
            return None;
        }
        let is_set = self.is_set(slot)?;
        let configured = self.configured?;
        let path = slot.path();
        let wanted = match &configured.values(path.as_str())[..] {
            _ if !is_set => Value::Null,
            [_] if !configured.knows_all_values(path.as_str()) => return None,
            [value] if value.is_null() || value == empty => value.clone(),
            // The language of 0.11 had no null, so an expression that stored nothing was empty.
            [] if self.was_flat => empty.clone(),
            _ => return None,
        };
        if *slot.get() != wanted {
            self.rewrite(slot, SUMMARY, wanted, Exposure::Constant);
        }
        Some(())
    }

    fn default<'v>(&mut self, slot: &mut Slot<'_, 'v>, value: &'v Value, safe_since: u64) {
        if slot.get().is_null()
            && self.is_ready(slot, safe_since)
            && self.openings.include(|| slot.path())
        {
            self.log.fill(|| slot.edit(value, Exposure::Constant));
            slot.set(value.borrowed());
        }
    }

    fn copy(&mut self, slot: &mut Slot, from: &'static str) {
        if slot.get().is_null()
            && !slot.block.get(from).is_null()
            && self.openings.include(|| slot.path())
        {
            let value = slot.block.get(from).clone();
            self.log.fill(|| {
                slot.edit(&value, Exposure::Private)
                    .from(Origin::CopiedFrom(from.into()))
            });
            slot.set(value);
        }
    }

    fn respell(&mut self, slot: &mut Slot, spelling: &Spelling) {
        if self.info.release.planned < spelling.strict_since {
            return;
        }
        if let Some(value) = spelling.respell(slot.get())
            && self.is_ready(slot, spelling.safe_since)
        {
            self.rewrite(
                slot,
                "change values to the letter case that today's provider accepts",
                value,
                Exposure::Public,
            );
        }
    }

    /// A value in its new type, by the conversion that was reviewed for it if there is one.
    fn convert<'v>(
        &self,
        stored: &Value<'v>,
        path: &AttributePath,
        ty: &Type,
    ) -> Option<Value<'v>> {
        let path = path.without_indexes();
        for step in &self.info.reviewed.moves {
            if let Move::Moved {
                old,
                new,
                conversion,
                ..
            } = step
                && *old == path
                && *new == path
            {
                return convert(&conversion.apply(stored)?, ty);
            }
        }
        convert(stored, ty)
    }

    fn retype(&mut self, slot: &mut Slot, wanted: &'static str) {
        const SUMMARY: &str = "convert values to the type that today's provider expects";
        let stored = slot.get();
        if stored.is_null() {
            return;
        }
        let known_type = self.info.known_type(&slot.path());
        let converted = match &known_type {
            Some(ty) if fits(stored, ty) => return,
            Some(ty) => self.convert(stored, &slot.path(), ty),
            None if is_shaped_like(stored, wanted) || self.openings.plugin_body.is_some() => return,
            // Null is the one value that every release reads.
            None => stored.is_blank().then_some(Value::Null),
        };
        match (converted, known_type) {
            (Some(value), _) => self.rewrite(slot, SUMMARY, value, Exposure::Private),
            (None, None) => self
                .log
                .report(waits_for_release(self.info.release.planned).on(slot.path())),
            (None, Some(_)) => {
                let message = message!(
                    "the provider expects a {} here and refuses the object, and the stored value cannot be converted. \
                     Correct it in the file, or import the object again",
                    Part::type_in_words(wanted)
                );
                self.log
                    .report(Diagnostic::new(Code::NeedsPlugin, message).on(slot.path()));
            }
        }
    }
}
