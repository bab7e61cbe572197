//! Goes over the arguments that a resource block has once the moves are made: their spelling, their
//! shape, and whether the provider still takes them.

use hcl_edit::Span;
use hcl_edit::expr::Expression;

use super::draft::{ModuleDraft, Need, TypeFacts};
use super::shapes;
use crate::config::expressions::{bare, each_result};
use crate::config::{Change, Content, Expr, Item, Route, constant};
use crate::path::AttributePath;
use crate::provider::arguments::{Argument, Arguments, History};
use crate::provider::reviewed::Move;
use crate::schema::Type;
use crate::state::Quoted;

pub(super) fn run(draft: &mut ModuleDraft, index: usize, facts: &TypeFacts) {
    let mut check = Check {
        draft,
        index,
        facts,
    };
    check.block(&Route::default(), &AttributePath::ROOT, &facts.arguments);
}

struct Check<'m, 'c> {
    draft: &'m mut ModuleDraft<'c>,
    index: usize,
    facts: &'m TypeFacts,
}

impl Check<'_, '_> {
    fn item(&self, route: &Route) -> &Item {
        route.of(self.draft.block(self.index))
    }

    fn block(&mut self, route: &Route, path: &AttributePath, arguments: &Arguments) {
        for at in 0..self.item(route).items().len() {
            let item = &self.item(route).items()[at];
            if !item.is_present() || item.change == Change::Stuck {
                continue;
            }
            let Some(history) = arguments.get(item.argument_name()) else {
                continue;
            };
            let path = path.child(history.name);
            let mut inner = route.child(at);
            match history.settable_in(self.facts.planned) {
                None => self.refused(&inner, &path),
                // A map has any keys.
                Some(argument) if matches!(argument.ty, Type::Map(_)) => {}
                Some(_) if item.is_block() => {
                    if item.is_dynamic()
                        && let Some(content) = item.index_of("content")
                    {
                        inner = inner.child(content);
                    }
                    self.block(&inner, &path, &history.nested);
                }
                Some(argument) => {
                    self.respell(&inner, &path);
                    self.reshape(&inner, &path, history, argument);
                }
            }
        }
    }

    fn refused(&mut self, route: &Route, path: &AttributePath<'static>) {
        let is_replaced =
            |step: &Move| matches!(step, Move::Made { from, .. } if from.contains(path));
        if !self.facts.reviewed.moves.iter().any(is_replaced) {
            let summary = format!("replace `{path}` as the provider's upgrade guide says");
            let need = Need::of_argument(path, summary).at(self.item(route).position());
            self.draft.leave(
                self.index,
                need,
                "statemig does not know what took its place",
            );
        }
    }

    fn respell(&mut self, route: &Route, path: &AttributePath) -> Option<()> {
        let item = self.item(route);
        let mut wrong = Vec::new();
        each_result(item.value()?.inner()?, &mut |string| {
            let text = string.as_str().unwrap_or_default();
            if let Some(right) = self.facts.corrected(path, text) {
                wrong.push((string.span().unwrap_or_default(), right));
            }
        });
        if wrong.is_empty() {
            return None;
        }
        let mut values: Vec<_> = wrong
            .iter()
            .map(|(_, right)| Quoted(right).to_string())
            .collect();
        values.sort();
        values.dedup();
        let need = Need::of_argument(path, format!("spell `{path}` as {}", values.join(", ")))
            .at(item.position());
        let file = self
            .draft
            .block_mut(self.index)
            .place
            .as_ref()?
            .file
            .clone();
        if self.draft.obstacle(self.index).is_none() {
            for (span, right) in wrong {
                self.draft
                    .structure
                    .splice(&file, span, Quoted(right).to_string());
            }
        }
        self.draft.note(self.index, need);
        Some(())
    }

    /// An argument that kept its name, and became a list or stopped being one. Only a value that is
    /// written out shows which of the two it still is.
    fn reshape(
        &mut self,
        route: &Route,
        path: &AttributePath,
        history: &History,
        argument: &Argument,
    ) -> Option<()> {
        let former = history
            .all()
            .next()
            .filter(|former| former.ty.is_sequence() != argument.ty.is_sequence())?;
        let item = self.item(route);
        let expression = item.value()?.source()?;
        let is_list = matches!(bare(expression), Expression::Array(_));
        let is_scalar = constant(expression).is_some_and(|value| value.scalar().is_some());
        let (is_old, shape) = if argument.ty.is_sequence() {
            (is_scalar, "a list")
        } else {
            (is_list, "one value")
        };
        if !is_old || argument.is_block {
            return None;
        }
        let need =
            Need::of_argument(path, format!("write `{path}` as {shape}")).at(item.position());
        match shapes::reshaped(expression, Some(&former.ty), &argument.ty) {
            Ok(value) => {
                let item = route.of_mut(self.draft.block_mut(self.index))?;
                item.content = Content::Value(value.unwrap_or(Expr::Text("null".to_owned())));
                self.draft.note(self.index, need);
            }
            Err(why) => self.draft.leave(self.index, need, why),
        }
        Some(())
    }
}
