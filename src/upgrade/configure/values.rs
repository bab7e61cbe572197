//! Walks the blocks of one object's declaration beside its stored values.

use super::draft::Need;
use super::located::{Declaration, Located};
use crate::config::expressions::dotted_name;
use crate::config::literal::lines;
use crate::config::{Change, Item, Route, constant};
use crate::diagnostics::{Diagnostic, Fix};
use crate::json::Value;
use crate::limits::MAX_MATCHED_BLOCKS;
use crate::patch::Addition;
use crate::path::{AttributePath, each_scalar};
use crate::provider::arguments::{Argument, Arguments, History};
use crate::provider::rules::BlockRules;
use crate::schema::{Type, may_stand_for};
use crate::state::{Mode, Object};
use crate::upgrade::instance::Instance;

/// An edit that one object calls for in its block.
pub(in crate::upgrade) struct Wish {
    pub addition: Addition,
    pub summary: String,
    /// What stands for it if it is not made.
    pub diagnostic: Diagnostic,
}

/// Whether an object's values count for its block. The others are replaced or destroyed anyway.
pub(super) fn has_a_say(object: &Object) -> bool {
    object.address.mode == Mode::Managed && object.deposed.is_none() && !object.tainted
}

/// Adds the object's wishes, and reports what no patch can do.
pub(in crate::upgrade) fn run(instance: &mut Instance, value: &Value) -> Option<()> {
    let located = instance.located?;
    if !has_a_say(instance.object) || instance.info.is_gone() {
        return None;
    }
    take_up_fixes(instance, located.declaration?);
    let mut walk = Walk {
        instance,
        located,
        declaration: located.declaration?,
        planned: instance.info.release.planned,
        wishes: Vec::new(),
        findings: Vec::new(),
    };
    walk.block(&Spot {
        route: Route::default(),
        path: AttributePath::ROOT,
        stored: vec![value],
        arguments: instance.info.arguments()?,
        rules: instance.info.rules.as_ref().map(|rules| &rules.block),
    });
    let Walk {
        wishes, findings, ..
    } = walk;
    instance.wishes.extend(wishes);
    instance.log.diagnostics.extend(findings);
    Some(())
}

/// A rewrite can ask for an argument to have the stored value. That is a wish too, unless it would
/// take the place of an expression.
fn take_up_fixes(instance: &mut Instance, declaration: Declaration) {
    let block = declaration.edited;
    let wish = |diagnostic: &Diagnostic| {
        let [Fix::SetArgument { path, value }] = &diagnostic.fixes[..] else {
            return None;
        };
        let lines = lines(path, value);
        let addition = match block.index_of(path) {
            _ if path.contains('.') || block.obstacle().is_some() => return None,
            Some(at) => {
                constant(block.items()[at].expression()?)?;
                Addition::Replace {
                    items: vec![Route::default().child(at)],
                    lines,
                }
            }
            None => Addition::Add {
                to: Route::default(),
                lines,
            },
        };
        let summary = format!("set `{path}` to its stored value");
        Some(Wish {
            addition,
            summary,
            diagnostic: diagnostic.clone(),
        })
    };
    for mut diagnostic in std::mem::take(&mut instance.log.diagnostics) {
        if let [Fix::SetArgument { path, .. }] = &diagnostic.fixes[..]
            && diagnostic.position.is_none()
        {
            diagnostic.position = block.find(path).unwrap_or(block).position();
        }
        match wish(&diagnostic) {
            Some(wish) => instance.wishes.push(wish),
            None => instance.log.report(diagnostic),
        }
    }
}

pub(super) struct Walk<'w> {
    pub instance: &'w Instance<'w>,
    pub located: Located<'w>,
    pub declaration: Declaration<'w>,
    /// The major release that will plan the state.
    pub planned: u64,
    wishes: Vec<Wish>,
    findings: Vec<Diagnostic>,
}

/// One block of the configuration, and the stored blocks that it may stand for.
pub(super) struct Spot<'s> {
    pub route: Route,
    /// The path of the first of those.
    pub path: AttributePath<'static>,
    pub stored: Vec<&'s Value<'s>>,
    pub arguments: &'s Arguments,
    pub rules: Option<&'s BlockRules>,
}

impl<'s> Spot<'s> {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &'s Value<'s>> {
        self.stored.iter().map(move |block| block.get(name))
    }

    /// The value that all the stored blocks have.
    pub fn shared(&self, name: &str) -> Option<&'s Value<'s>> {
        let mut values = self.values(name);
        let first = values.next()?;
        values.all(|other| other == first).then_some(first)
    }
}

pub(super) const DIFFERS_AMONG_BLOCKS: &str =
    "it stands for several stored blocks, whose values differ";

impl<'w> Walk<'w> {
    pub fn item(&self, route: &Route) -> &'w Item {
        route.of(self.declaration.edited)
    }

    /// Where a block is in its file. One that an edit makes is where the resource is.
    pub fn position(&self, route: &Route) -> Option<crate::diagnostics::Position> {
        self.item(route)
            .position()
            .or_else(|| self.declaration.written.position())
    }

    fn block(&mut self, spot: &Spot) {
        let made = self.replace_made(spot);
        // Of an object that stays flat, nothing more is known.
        if spot.stored[0].is_null() {
            return;
        }
        self.check_conflicts(spot);
        let block = self.item(&spot.route);
        for history in spot.arguments.iter() {
            if made.contains(&history.name) {
                continue;
            }
            let Some(argument) = history.settable_in(self.planned) else {
                continue;
            };
            match block.find(history.name) {
                None => self.pin(spot, history, argument),
                Some(item)
                    if matches!(
                        item.change,
                        Change::AsList | Change::AsObject | Change::Stuck
                    ) => {}
                Some(item) if item.is_block() && !history.nested.is_empty() => {
                    self.descend(spot, history, argument)
                }
                Some(item) => {
                    self.check_stored(spot, item, history, argument);
                    self.check_value(spot, item, history.name);
                    self.check_difference(spot, item, argument);
                }
            }
        }
    }

    fn descend(&mut self, spot: &Spot, history: &History, argument: &Argument) {
        let routes = spot.route.blocks(self.declaration.edited, history.name);
        let mut elements = Vec::new();
        for value in spot.values(history.name) {
            match value {
                Value::Object(_) => elements.push(value),
                _ => elements.extend(value.items()),
            }
        }
        if routes.len() > MAX_MATCHED_BLOCKS {
            return;
        }
        if elements.is_empty() {
            return self.report_unstored(spot, &spot.route, history.name, argument);
        }
        let mut items = self.item(&spot.route).find_all(history.name);
        let is_in_order = !matches!(argument.ty, Type::Set(_))
            && spot.stored.len() == 1
            && routes.len() == elements.len()
            && !items.any(|(_, item)| item.is_dynamic());
        let is_alone = routes.len() == 1;
        for (position, route) in routes.into_iter().enumerate() {
            let indexes = if is_in_order {
                vec![position]
            } else if is_alone {
                (0..elements.len()).collect()
            } else {
                self.matching(self.item(&route), &elements)
            };
            let Some(first) = indexes.first() else {
                continue;
            };
            self.block(&Spot {
                route,
                path: spot.path.child(history.name).element(*first),
                stored: indexes.iter().map(|index| elements[*index]).collect(),
                arguments: &history.nested,
                rules: spot.rules.and_then(|rules| rules.block(history.name)),
            });
        }
    }

    /// The stored blocks that no known value of this one rules out.
    fn matching(&self, block: &Item, elements: &[&Value]) -> Vec<usize> {
        let known = self.located.known_scalars(block);
        let fits = |index: &usize| may_stand_for(&known, elements[*index]);
        (0..elements.len()).filter(fits).collect()
    }

    /// Whether `ignore_changes` keeps a plan from seeing the argument at a path.
    pub fn is_ignored(&self, path: &AttributePath) -> bool {
        let lifecycle = self.declaration.edited.find("lifecycle");
        let Some(ignored) = lifecycle.and_then(|block| block.find("ignore_changes")?.expression())
        else {
            return false;
        };
        let covers = |name: String| name == "*" || path.is_within(&name.into());
        match ignored.as_array() {
            Some(entries) => entries.iter().filter_map(dotted_name).any(covers),
            None => dotted_name(ignored).is_some_and(|word| word == "all"),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.findings.push(diagnostic);
    }

    pub fn leave(&mut self, need: Need, why: &'static str) {
        self.findings.push(need.by_hand(why));
    }

    /// Wishes for an edit that writes these stored values, if they may be written.
    pub fn wish(&mut self, mut need: Need, addition: Addition, values: &[StoredValue]) {
        let Instance {
            object,
            info,
            context,
            ..
        } = self.instance;
        let may_publish = |stored: &StoredValue| {
            context
                .redactor
                .may_publish(object, info, &stored.path, &stored.value)
        };
        if !values.iter().all(may_publish) {
            return self.leave(
                need,
                "the value may be secret; `terraform state pull` shows it",
            );
        }
        if context.redactor.shows_sensitive() || values.iter().all(StoredValue::may_be_reported) {
            for StoredValue { path, value, .. } in values {
                let path = path.without_indexes().into_string();
                need.diagnostic = need.diagnostic.fix(Fix::SetArgument {
                    path,
                    value: value.clone(),
                });
            }
        }
        match self.declaration.written.obstacle() {
            Some(obstacle) => self.leave(need, obstacle.in_words()),
            None => self.wishes.push(Wish {
                addition,
                summary: need.summary,
                diagnostic: need.diagnostic,
            }),
        }
    }
}

/// A stored value on its way into the configuration.
pub(super) struct StoredValue {
    pub path: AttributePath<'static>,
    pub value: Value<'static>,
    /// Whether the provider has chosen values for it, so that it is no text of the user's own.
    pub is_setting: bool,
}

impl StoredValue {
    /// Reports show booleans, numbers, and the short words of settings.
    fn may_be_reported(&self) -> bool {
        const LONGEST_WORD: usize = 64;
        match &self.value {
            Value::Bool(_) | Value::Number(_) => true,
            value if value.is_blank() => true,
            value => {
                let mut is_short = self.is_setting && value.fields().is_empty();
                each_scalar(value, &AttributePath::ROOT, &mut |path, text| {
                    is_short &= text.len() <= LONGEST_WORD && path.names().next().is_none();
                });
                is_short
            }
        }
    }
}
