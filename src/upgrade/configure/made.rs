//! Replaces arguments by others whose values only the state has, as `made` lines declare.

use hcl_edit::Span;
use hcl_edit::expr::{Expression, TraversalOperator};

use super::draft::Need;
use super::pins::as_argument;
use super::values::{DIFFERS_AMONG_BLOCKS, Spot, StoredValue, Walk};
use crate::config::expressions::{bare, is_constant, leading_names};
use crate::config::literal::{assignments, lines, literal};
use crate::config::{Item, Route, constant};
use crate::json::Value;
use crate::patch::Addition;
use crate::path::AttributePath;
use crate::provider::reviewed::Move;
use crate::provider::{Answers, Question};
use crate::schema::is_same;
use crate::state::Object;

type Path = AttributePath<'static>;

/// The new arguments that take the place of the same old ones.
struct Exchange<'e> {
    old: &'e [Path],
    new: Vec<&'static str>,
}

impl<'w> Walk<'w> {
    /// Returns the names of the new arguments that it has seen to.
    pub fn replace_made(&mut self, spot: &Spot) -> Vec<&'static str> {
        let mut exchanges = Vec::<Exchange>::new();
        for step in &self.instance.info.reviewed.moves {
            let Move::Made { new, from, .. } = step else {
                continue;
            };
            let is_here = |path: &Path| path.parent().names().eq(spot.path.names());
            if !is_here(new) || !from.iter().all(is_here) {
                continue;
            }
            let history = spot
                .arguments
                .get(new.last())
                .filter(|history| history.settable_in(self.planned).is_some());
            let Some(history) = history else {
                continue;
            };
            match exchanges.iter_mut().find(|exchange| exchange.old == from) {
                Some(exchange) => exchange.new.push(history.name),
                None => exchanges.push(Exchange {
                    old: from,
                    new: vec![history.name],
                }),
            }
        }
        let mut seen_to = Vec::new();
        for exchange in exchanges {
            let old = self.outdated(spot, &exchange);
            if !old.is_empty() {
                self.exchange(spot, &old, &exchange.new);
                seen_to.extend(exchange.new);
            }
        }
        seen_to
    }

    /// The items that must go: those that are refused, and a new one that has an old value.
    fn outdated(&self, spot: &Spot, exchange: &Exchange) -> Vec<Route> {
        let block = self.item(&spot.route);
        let routes_of = |name| {
            block
                .find_all(name)
                .map(|(index, _)| spot.route.child(index))
        };
        let refused = exchange
            .old
            .iter()
            .filter(|old| spot.arguments.refuses(&old.last().into(), self.planned));
        let mut routes: Vec<_> = refused.flat_map(|old| routes_of(old.last())).collect();
        let keeps_name = exchange
            .old
            .iter()
            .any(|old| exchange.new.contains(&old.last()));
        if keeps_name || !routes.is_empty() {
            for name in &exchange.new {
                let written = block
                    .find(name)
                    .and_then(Item::expression)
                    .and_then(constant);
                let stored = spot.shared(name).filter(|stored| !stored.is_blank());
                if let Some(written) = written
                    && let Some(stored) = stored
                    && !is_same(&written, stored)
                {
                    routes.extend(routes_of(name));
                }
            }
        }
        routes
    }

    fn exchange(&mut self, spot: &Spot, old: &[Route], new: &[&'static str]) {
        let first = self.item(&old[0]);
        let block = self.item(&spot.route);
        let is_replaced = |name: &&str| {
            old.iter()
                .any(|route| self.item(route).argument_name() == *name)
        };
        let has_value = |name: &&str| spot.values(name).any(|value| !value.is_blank());
        let stored: Vec<_> = new.iter().copied().filter(has_value).collect();
        let names = if stored.is_empty() { new } else { &stored };
        let summary = match names {
            [name] if *name == first.argument_name() => {
                format!("give `{name}` the form that the state has now")
            }
            _ => format!(
                "replace `{}` by `{}`",
                first.argument_name(),
                names.join("` and `")
            ),
        };
        let need = Need::of_argument(&spot.path.child(first.argument_name()), summary)
            .at(self.position(&old[0]));

        let is_empty = first
            .expression()
            .and_then(constant)
            .is_some_and(|value| value.is_zero());
        if stored.is_empty() && !is_empty {
            return self.leave(need, "the state does not show the new value");
        }
        let (wanted, set): (Vec<&str>, Vec<&str>) = stored
            .iter()
            .copied()
            .partition(|name| block.find(name).is_none() || is_replaced(name));
        if set.iter().any(|name| {
            block
                .find(name)
                .is_none_or(|item| item.expression().and_then(constant).is_none())
        }) {
            return self.leave(need, "the block sets both");
        }
        let mut values = Vec::new();
        for name in wanted {
            let Some(shared) = spot.shared(name) else {
                return self.leave(need, DIFFERS_AMONG_BLOCKS);
            };
            let Some(value) = spot
                .arguments
                .get(name)
                .and_then(|history| as_argument(shared, history, self.planned))
            else {
                return self.leave(need, "the provider no longer takes the stored value");
            };
            values.push(StoredValue {
                path: spot.path.child(name),
                value,
                is_setting: false,
            });
        }

        let replace = |lines| Addition::Replace {
            items: old.to_vec(),
            lines,
        };
        let reference = |stored: &StoredValue| {
            let text = self.converted_reference(first, stored)?;
            Some((stored.path.last().to_owned(), text))
        };
        let references: Option<Vec<_>> = values.iter().map(reference).collect();
        if let Some(references) = references.filter(|references| !references.is_empty()) {
            let arguments: Vec<_> = references
                .iter()
                .map(|(name, text)| (&**name, text.clone()))
                .collect();
            return self.wish(need, replace(assignments(&arguments)), &[]);
        }
        let mut is_written_out = !first.is_dynamic();
        first.each_argument(&mut |argument| {
            is_written_out &= argument.expression().is_some_and(is_constant)
        });
        if is_written_out {
            self.wish(need, replace(spell(&values)), &values);
        } else {
            self.leave(need, "there is no sure way to convert its expression");
        }
    }

    /// `a.b.id` for an argument that refers to `a.b.name`, if the new value is the id of `a.b`. The
    /// `made` line may name another attribute than the id.
    fn converted_reference(&self, old: &Item, new: &StoredValue) -> Option<String> {
        let via = self
            .instance
            .info
            .reviewed
            .moves
            .iter()
            .find_map(|step| match step {
                Move::Made { new: path, via, .. } if path.names().eq(new.path.names()) => {
                    Some(*via)
                }
                _ => None,
            })?;
        let Expression::Traversal(reference) = bare(old.expression()?) else {
            return None;
        };
        let last = reference
            .operators
            .last()
            .filter(|last| matches!(last.value(), TraversalOperator::GetAttr(_)))?;
        let resource = leading_names(reference)
            .take(2)
            .collect::<Vec<_>>()
            .join(".");
        let key = self
            .instance
            .object
            .address
            .module
            .qualify(&format!("{resource} {}", new.value.as_str()?));
        let resource_and_value = |object: &Object, answers: &mut Answers| {
            let resource = object.stored_address().resource();
            answers.emit(
                &format!("{resource} {}", object.attributes.top(via)),
                "found",
            );
        };
        let question = Question::ResourceAnd(via);
        self.instance
            .context
            .index
            .unanimous(question, &key, resource_and_value)?;
        let text = old
            .place
            .as_ref()?
            .file
            .slice(reference.span()?.start..last.span()?.start);
        (!text.contains('\n')).then(|| format!("{text}.{via}"))
    }
}

fn spell(values: &[StoredValue]) -> String {
    let is_block = |stored: &&StoredValue| matches!(stored.value.items(), [Value::Object(_), ..]);
    let (blocks, arguments): (Vec<_>, Vec<_>) = values.iter().partition(is_block);
    let arguments: Vec<_> = arguments
        .iter()
        .map(|stored| (stored.path.last(), literal(&stored.value)))
        .collect();
    let blocks = blocks
        .iter()
        .map(|stored| lines(stored.path.last(), &stored.value));
    let paragraphs = [assignments(&arguments)].into_iter().chain(blocks);
    paragraphs
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}
