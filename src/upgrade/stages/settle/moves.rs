//! Copies values to the places that later releases have for them. The old ones stay, for earlier releases.

use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::{Cause, Code, Diagnostic, Edit, Exposure, Origin, Stage, message};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::arguments::WhenUnset;
use crate::provider::reviewed::{Condition, Conversion, Move, Template};
use crate::provider::settling::Settling;
use crate::schema::Type;
use crate::schema::convert::convert;

const CAUSE: Cause = Cause::new(
    Stage::Rewrite,
    "copy values to the attributes that later provider releases have for them",
);

pub(super) fn run(settling: &mut Settling, info: &ResourceTypeInfo) {
    if info.reviewed.moves.is_empty() {
        return;
    }
    let handover = info.body(*settling.version);
    let mut mover = Mover {
        settling,
        info,
        handover,
        copied_blocks: Vec::new(),
    };
    for step in &info.reviewed.moves {
        match step {
            Move::Moved {
                old,
                new,
                conversion,
                when,
            } if old != new && when.is_none_or(|when| mover.is_due(old, new, when)) => {
                mover.copy_all(old, new, conversion)
            }
            Move::Made {
                new,
                from,
                template: Some(template),
                ..
            } => mover.make(new, from.first(), *template),
            _ => {}
        }
    }
    mover.tidy_copied_blocks();
}

struct Mover<'m, 's, 'v> {
    settling: &'m mut Settling<'s, 'v>,
    /// Its arguments are read at first use, which most objects never come to.
    info: &'m ResourceTypeInfo,
    /// The handover release's type, if the object is not of a later version.
    handover: Option<&'m Type>,
    copied_blocks: Vec<AttributePath<'static>>,
}

/// One move, inside one of the blocks that holds both its places.
struct Copy<'c> {
    block: &'c AttributePath<'static>,
    /// The names that lead from the block to each place.
    old: &'c [&'c str],
    new: &'c [&'c str],
    /// The new place in the schema.
    target: &'c AttributePath<'static>,
    conversion: &'c Conversion,
}

impl<'v> Mover<'_, '_, 'v> {
    /// Whether the planned release has the new place, and would not plan to empty it again because
    /// the configuration still uses the old one.
    fn is_wanted(&self, old: Option<&AttributePath>, new: &AttributePath) -> bool {
        let planned = self.settling.release.planned;
        let Some(arguments) = self.info.arguments() else {
            return false;
        };
        let Some(argument) = arguments.in_release(new, planned) else {
            return false;
        };
        let is_left_alone = matches!(argument.when_unset, WhenUnset::Kept | WhenUnset::ReadOnly);
        let has_both = old.is_some_and(|old| arguments.is_settable(old, planned));
        (is_left_alone || !has_both) && self.settling.is_open(new.as_str())
    }

    /// A move under a condition changes what kind of object it is, so it waits for a release without the old place.
    fn is_due(&mut self, old: &AttributePath, new: &AttributePath, condition: Condition) -> bool {
        if self.settling.text(condition.argument) != condition.value
            || old.find(self.settling.value).is_blank()
        {
            return false;
        }
        let Some(arguments) = self.info.arguments() else {
            return false;
        };
        let release = self.settling.release;
        let gone_since =
            (release.lowest..=release.planned).find(|major| arguments.refuses(old, *major));
        gone_since.is_some_and(|major| self.settling.is_ready(new.as_str(), major))
    }

    fn is_safe(&mut self, new: &AttributePath) -> bool {
        let mut waits = self.settling.rules.iter().flat_map(|rules| &rules.waits);
        match waits.find(|(path, _)| path == new) {
            Some((_, major)) => self.settling.is_ready(new.as_str(), *major),
            None => true,
        }
    }

    /// The provider's own steps come after ours, and expect the shape that the handover release had.
    fn type_at(&self, path: &AttributePath) -> Option<Type> {
        match self.handover.and_then(|body| body.field_at(path)) {
            Some(field) => Some(field.ty.clone()),
            None => self
                .info
                .arguments()?
                .at(path)?
                .type_in(self.settling.release.planned),
        }
    }

    fn make(
        &mut self,
        new: &AttributePath<'static>,
        from: Option<&AttributePath<'static>>,
        template: Template,
    ) {
        if !new.find(self.settling.value).is_blank() || !self.is_wanted(from, new) {
            return;
        }
        let Some(text) = template.of(self.settling.value) else {
            return;
        };
        if self.is_safe(new) {
            let value = Value::string(text);
            let origin = template
                .first_path()
                .map(|path| Origin::MadeFrom(path.into()));
            let exposure = if origin.is_some() {
                Exposure::Private
            } else {
                Exposure::Constant
            };
            let edit = Edit::typed(new.clone(), &Value::Null, &value, exposure);
            self.settling.log.edit(CAUSE, Edit { origin, ..edit });
            self.settling.value.insert(new.last().to_owned(), value);
        }
    }

    fn copy_all(
        &mut self,
        old: &AttributePath<'static>,
        new: &AttributePath<'static>,
        conversion: &Conversion,
    ) {
        let has_value = old
            .names()
            .next()
            .is_some_and(|first| !self.settling.value.get(first).is_blank());
        if !has_value || !self.is_wanted(Some(old), new) {
            return;
        }
        let old_names: Vec<_> = old.names().collect();
        let new_names: Vec<_> = new.names().collect();
        let shared = old.shared_blocks(new);
        for block in AttributePath::of_steps(&old_names[..shared]).blocks_in(self.settling.value) {
            self.copy(&Copy {
                block: &block,
                old: &old_names[shared..],
                new: &new_names[shared..],
                target: new,
                conversion,
            });
        }
    }

    fn copy(&mut self, copy: &Copy) {
        let block = copy.block.find(self.settling.value);
        let from = through_single_blocks(copy.block, copy.old);
        let to = through_single_blocks(copy.block, copy.new);
        let stored = from.find(self.settling.value);
        // A zero is no reason to add a block, and among several blocks the provider has filled its own.
        let new_blocks = if copy.new.len() > 1 {
            block.get(copy.new[0]).items().len()
        } else {
            1
        };
        let is_nothing = stored.is_blank() || new_blocks == 0 && stored.is_zero();
        // A release that had both names stored 0 under the one that was not set.
        let present = to.find(self.settling.value);
        let is_unset_number =
            matches!(present, Value::Number(_)) && present.is_zero() && !stored.is_zero();
        let is_old_set = || {
            let configured = self.settling.configured;
            configured.is_some_and(|configured| configured.sets(from.as_str()) == Some(true))
        };
        let is_free = present.is_blank() || is_unset_number && is_old_set();
        if is_nothing || new_blocks > 1 || !is_free {
            return;
        }
        let Some(ty) = self.type_at(copy.target) else {
            return;
        };
        let Some(value) = copy
            .conversion
            .apply(stored)
            .and_then(|value| convert(&value, &ty))
        else {
            let message = message!(
                "later releases have {} in place of {}, and statemig cannot tell which value the stored one would be there. \
                 Plan with a refresh, which reads it from the cloud",
                copy.target,
                &from
            );
            return self
                .settling
                .report(Diagnostic::new(Code::ValueMissing, message).on(to));
        };
        if value.is_null() {
            return;
        }
        let origin = if value == *stored {
            Origin::CopiedFrom(from)
        } else {
            Origin::MadeFrom(from)
        };
        if !self.is_safe(copy.target) {
            return;
        }
        if !ty.fields().is_empty() {
            self.copied_blocks.push(to.clone());
        }
        let present = to.find(self.settling.value);
        let replaced = if present.is_blank() {
            &Value::Null
        } else {
            present
        };
        let edit = Edit::typed(to, replaced, &value, Exposure::Private);
        self.settling.log.edit(CAUSE, edit.from(origin));
        if let Some(block) = copy.block.find_mut(self.settling.value) {
            insert(block, copy.new, value);
        }
    }

    /// Takes out of the copies what is empty, or what the new block never had.
    fn tidy_copied_blocks(&mut self) {
        for path in &self.copied_blocks {
            let Some(history) = self.info.arguments().and_then(|all| all.at(path)) else {
                continue;
            };
            let Some(Value::List(blocks)) = path.find_mut(self.settling.value) else {
                continue;
            };
            for block in blocks {
                if let Value::Object(members) = block {
                    members.retain(|(name, value)| {
                        history.nested.get(name).is_some() && value.as_str() != Some("")
                    });
                }
            }
        }
    }
}

/// The path from a block along these names, through the first element of each block on the way.
fn through_single_blocks(block: &AttributePath, names: &[&str]) -> AttributePath<'static> {
    block.child(&names.join(".0."))
}

/// Sets a value, and adds the blocks around it that are not there.
fn insert<'v>(block: &mut Value<'v>, names: &[&str], value: Value<'v>) {
    let [name, rest @ ..] = names else { return };
    if rest.is_empty() {
        block.insert((*name).to_owned(), value);
        return;
    }
    if block.get(name).items().is_empty() {
        block.insert(
            (*name).to_owned(),
            Value::List(vec![Value::Object(Vec::new())]),
        );
    }
    if let Some(Value::List(blocks)) = block.get_mut(name) {
        insert(&mut blocks[0], rest, value);
    }
}
