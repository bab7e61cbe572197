//! Finds the arguments in a block that the provider no longer takes together.

use hcl_edit::expr::Expression;

use super::draft::Need;
use super::values::{Spot, Walk};
use crate::config::expressions::{bare, dotted_name};
use crate::config::{Item, constant};
use crate::diagnostics::{Name, message};
use crate::json::Value;
use crate::patch::Addition;

impl Walk<'_> {
    /// The tables have the conflicts of today's release only.
    pub fn check_conflicts(&mut self, spot: &Spot) {
        if !self.instance.info.is_for_today() {
            return;
        }
        let block = self.item(&spot.route);
        for (index, item) in block.items().iter().enumerate() {
            let name = item.argument_name();
            let argument = spot
                .arguments
                .get(name)
                .and_then(|history| history.settable_in(self.planned));
            let Some(argument) = argument.filter(|argument| !argument.conflicts.is_empty()) else {
                continue;
            };
            // Repeated blocks count once.
            if block.index_of(name) != Some(index) {
                continue;
            }
            let mut rivals = argument
                .conflicts
                .iter()
                .filter_map(|other| block.find(other));
            let Some(rival) = rivals.find(|rival| self.is_surely_set(spot, rival)) else {
                continue;
            };
            if self.gives_way(spot, item, rival) {
                self.remove_beside(spot, index, rival);
            } else if name < rival.argument_name()
                && self.is_surely_set(spot, item)
                && !self.gives_way(spot, rival, item)
            {
                let reason = message!(
                    "it no longer takes `{}` and `{}` together. Remove the one that has no effect",
                    Name(name),
                    Name(rival.argument_name())
                );
                self.report_unplannable(item, reason);
            }
        }
    }

    /// An expression may give null, unless its value is known, or the state shows that it gave one.
    fn is_surely_set(&self, spot: &Spot, item: &Item) -> bool {
        match self.located.value_of(item) {
            Some(value) => !value.is_blank(),
            None if item.is_block() => !item.is_dynamic(),
            None => {
                let is_conditional = matches!(
                    item.expression().map(bare),
                    Some(Expression::Conditional(_))
                );
                let is_variable = item
                    .expression()
                    .and_then(dotted_name)
                    .is_some_and(|name| name.starts_with("var."));
                !is_conditional
                    && !is_variable
                    && spot.values(&item.name).all(|value| !value.is_blank())
            }
        }
    }

    /// Whether an argument says nothing beside its rival: it is empty, or that was reviewed.
    fn gives_way(&self, spot: &Spot, item: &Item, rival: &Item) -> bool {
        let written = item.expression().and_then(constant);
        let mut yielding = self.instance.info.reviewed.yielding.iter();
        match written {
            Some(Value::Null) => false,
            Some(value) if value.is_blank() => true,
            _ => {
                spot.path.is_root()
                    && yielding
                        .any(|one| one.argument == item.name && one.to == rival.argument_name())
            }
        }
    }

    fn remove_beside(&mut self, spot: &Spot, index: usize, rival: &Item) {
        let route = spot.route.child(index);
        let path = spot.path.child(&self.item(&route).name);
        let summary = format!(
            "remove `{}`, which cannot stand beside `{}`",
            path.without_indexes(),
            rival.argument_name()
        );
        let need = Need::of_argument(&path, summary).at(self.position(&route));
        let removal = Addition::Replace {
            items: vec![route],
            lines: String::new(),
        };
        self.wish(need, removal, &[]);
    }
}
