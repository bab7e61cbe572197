//! Pins a stored value where the argument is not set, and the provider would plan another.

use super::draft::Need;
use super::values::{DIFFERS_AMONG_BLOCKS, Spot, StoredValue, Walk};
use crate::config::literal::lines;
use crate::diagnostics::{Code, message};
use crate::json::Value;
use crate::patch::Addition;
use crate::path::AttributePath;
use crate::provider::arguments::{Argument, Arguments, History, WhenUnset};
use crate::provider::reviewed::Move;
use crate::provider::rules::{BlockRules, Concerned, SettleRule};
use crate::provider::sha1;
use crate::schema::convert::convert;
use crate::schema::{Type, is_same};

/// Whether a plan changes this stored value where the configuration sets none.
fn would_change(stored: &Value, argument: &Argument) -> bool {
    match &argument.when_unset {
        _ if stored.is_null() => false,
        WhenUnset::Required => !stored.is_blank(),
        WhenUnset::Default(default) => {
            // Providers that stored digests took that of no text for no text.
            let is_nothing = stored.is_zero()
                || stored
                    .as_str()
                    .is_some_and(|text| text.len() == 40 && text == sha1(""));
            !(is_same(stored, default) || is_nothing && default.is_zero())
        }
        WhenUnset::Kept | WhenUnset::ReadOnly => false,
    }
}

/// Some providers tell a stored zero from null, which only a plan shows.
fn is_known_to_change(stored: &Value, rules: Option<&BlockRules>, name: &str) -> bool {
    let is_concerned = |rule: &SettleRule| matches!(rule, SettleRule::Changed(changed) if matches!(&changed.concerns, Concerned::Value(value) if is_same(value, stored)));
    let mut own = rules
        .iter()
        .flat_map(|rules| &rules.attributes)
        .filter(|(other, _)| *other == name);
    !stored.is_null() && own.any(|(_, rule)| is_concerned(rule))
}

fn holds_only_zeros(value: &Value) -> bool {
    let members = value.fields().iter().map(|(_, member)| member);
    let mut inner = value.items().iter().chain(members);
    value.is_zero() || value.scalar().is_none() && inner.all(holds_only_zeros)
}

fn holds_objects(ty: &Type) -> bool {
    matches!(ty.element().unwrap_or(ty), Type::Object(_))
}

/// What a configuration must say to keep a stored value. There is nothing if it cannot say it.
pub(super) fn as_argument(stored: &Value, history: &History, major: u64) -> Option<Value<'static>> {
    let argument = history.settable_in(major)?;
    if !holds_objects(&argument.ty) {
        return Some(convert(stored, &argument.ty)?.owned());
    }
    if !argument.is_block || history.nested.is_empty() {
        return None;
    }
    let blocks = stored
        .items()
        .iter()
        .map(|block| as_block(block, &history.nested, major));
    Some(Value::List(blocks.collect::<Option<_>>()?))
}

fn as_block(stored: &Value, arguments: &Arguments, major: u64) -> Option<Value<'static>> {
    let mut block = Value::Object(Vec::new());
    for history in arguments.iter() {
        let Some(argument) = history.settable_in(major) else {
            continue;
        };
        let value = stored.get(history.name);
        let is_chosen = argument.when_unset == WhenUnset::Kept && !value.is_zero();
        let conflicts = argument.conflicts.iter().any(|other| block.has(other));
        if (is_chosen || would_change(value, argument)) && !conflicts {
            block.insert(history.name, as_argument(value, history, major)?);
        }
    }
    Some(block)
}

impl Walk<'_> {
    pub fn pin(&mut self, spot: &Spot, history: &History, argument: &Argument) {
        let name = history.name;
        let is_for_today = self.instance.info.is_for_today();
        let changes = |stored| {
            would_change(stored, argument)
                || is_for_today && is_known_to_change(stored, spot.rules, name)
        };
        if !spot.values(name).any(changes) {
            return;
        }
        let path = spot.path.child(name);
        let is_required = argument.when_unset == WhenUnset::Required;
        if self.is_set_otherwise(spot, &path, argument) || !is_required && self.is_ignored(&path) {
            return;
        }
        if holds_objects(&argument.ty) && !is_required {
            if spot.values(name).all(holds_only_zeros) {
                return;
            }
            // Only a block that the provider used to compute is one that the upgrade has to pin.
            if !history.was_ever_kept() && !self.holds_what_was_kept(&path) {
                return self.check_missing_block(spot, name, argument);
            }
        }

        let need = self.need_to_pin(spot, &path, argument);
        let Some(stored) = spot.shared(name) else {
            return self.leave(need, DIFFERS_AMONG_BLOCKS);
        };
        let spelling = match spot.rules {
            Some(rules) if is_for_today => rules.own_spelling(name),
            _ => None,
        };
        let is_refused = self.is_refused(spot, name, stored);
        let value = if is_refused {
            None
        } else {
            as_argument(stored, history, self.planned)
        };
        let Some(value) = value else {
            if is_required && is_refused {
                let reason = message!(
                    "it needs `{}` to be set, and no longer takes the stored value. Its manual has those that it takes",
                    &path.without_indexes()
                );
                return self.report_unplannable(self.item(&spot.route), reason);
            }
            return self.leave(need, "the provider no longer takes the stored value");
        };
        let has_default = |argument: &Argument| matches!(&argument.when_unset, WhenUnset::Default(default) if !default.is_null());
        let is_setting =
            spelling.is_some() || history.was_ever_kept() || history.all().any(has_default);
        let addition = Addition::Add {
            to: spot.route.clone(),
            lines: lines(name, &value),
        };
        self.wish(
            need,
            addition,
            &[StoredValue {
                path,
                value,
                is_setting,
            }],
        );
    }

    /// Whether a value that the provider used to compute has moved into this block.
    fn holds_what_was_kept(&self, block: &AttributePath) -> bool {
        let info = self.instance.info;
        let was_kept = |old| {
            info.arguments()
                .and_then(|all| all.at(old))
                .is_some_and(History::was_ever_kept)
        };
        let mut moves = info.reviewed.moves.iter();
        moves.any(|step| matches!(step, Move::Moved { old, new, .. } if new.is_within(block) && was_kept(old)))
    }

    /// Whether the block sets an argument that rules this one out, or that it took the place of.
    fn is_set_otherwise(&self, spot: &Spot, path: &AttributePath, argument: &Argument) -> bool {
        let block = self.item(&spot.route);
        let is_old_name_set = |step: &Move| match step {
            Move::Moved { old, new, .. } if new.is_within(path) => {
                let holders = self.declaration.edited.routes_to(&old.parent());
                holders
                    .iter()
                    .any(|holder| self.item(holder).find(old.last()).is_some())
            }
            _ => false,
        };
        argument
            .conflicts
            .iter()
            .any(|other| block.find(other).is_some())
            || self
                .instance
                .info
                .reviewed
                .moves
                .iter()
                .any(is_old_name_set)
    }

    fn need_to_pin(&self, spot: &Spot, path: &AttributePath, argument: &Argument) -> Need {
        let summary = format!("set `{}` to its stored value", path.without_indexes());
        let effect = if argument.forces {
            "replaces the object"
        } else {
            "updates the object"
        };
        let (code, reason) = match argument.when_unset {
            WhenUnset::Required => (
                Code::ArgumentChanged,
                message!("the provider requires this now"),
            ),
            _ if argument.is_block => (
                Code::ArgumentChanged,
                message!(
                    "the provider no longer keeps this block where the configuration has none, so a plan {}",
                    effect
                ),
            ),
            _ => (
                Code::DefaultChanged,
                message!(
                    "the configuration does not set this, and the provider's default is not the stored value, so a plan {}",
                    effect
                ),
            ),
        };
        let mut need = Need::new(code, reason, summary).at(self.position(&spot.route));
        need.diagnostic = need.diagnostic.on(path.clone());
        need
    }
}
