//! The blocks and arguments of a configuration, with their places in its files.
//!
//! An edit changes a copy of an [`Item`]. The `patch` module turns that copy back into text.

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::Expression;

use super::{Obstacle, SourceFile};
use crate::diagnostics::Position;
use crate::json::Value;
use crate::limits::MAX_MATCHED_BLOCKS;
use crate::path::AttributePath;

/// A block or an argument.
#[derive(Clone)]
pub(crate) struct Item {
    /// The argument's name, or the block's type.
    pub name: String,
    pub labels: Vec<String>,
    pub content: Content,
    /// None if an edit made it.
    pub place: Option<Place>,
    pub change: Change,
}

#[derive(Clone)]
pub(crate) enum Content {
    Value(Expr),
    Body(Body),
}

#[derive(Clone, Default)]
pub(crate) struct Body {
    pub items: Vec<Item>,
    /// Arguments and blocks that edits add, each as lines with no indentation.
    pub added: Vec<String>,
}

/// The value of an argument.
#[derive(Clone)]
pub(crate) enum Expr {
    Source(Arc<Expression>),
    /// An expression of the file, with new text around it.
    Wrapped {
        before: String,
        inner: Arc<Expression>,
        after: String,
    },
    Literal(Value<'static>),
    /// New text.
    Text(String),
}

/// Where an item stands, by offsets into its file.
#[derive(Clone)]
pub(crate) struct Place {
    pub file: Arc<SourceFile>,
    /// From its name to the end of its value or its closing brace.
    pub span: Range<usize>,
    /// Its whole lines, with the comments and blank lines before it. None inside a block of one line.
    pub lines: Option<Range<usize>>,
    pub name_end: usize,
    /// The end of its last label, or else of its name.
    pub labels_end: usize,
    /// An argument's value, or the whole lines of a block's items. None for a block of one line.
    pub inside: Option<Range<usize>>,
}

/// What edits have done to an item, apart from its name and content.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Change {
    #[default]
    None,
    Relabelled,
    /// It came here from another block.
    Arrived,
    /// It went to another block, with the comments above it.
    Left,
    Removed,
    /// The block is written as an argument whose value is an object.
    AsObject,
    /// The block is written as an argument whose value is a list, of the blocks in it.
    AsList,
    /// These lines stand in its place.
    Replaced(String),
    /// It needs an edit that could not be made, and has a finding.
    Stuck,
}

impl Expr {
    /// The expression, as the file has it.
    pub fn source(&self) -> Option<&Arc<Expression>> {
        match self {
            Self::Source(expression) => Some(expression),
            _ => None,
        }
    }

    /// The part of it that the file has.
    pub fn inner(&self) -> Option<&Expression> {
        match self {
            Self::Source(inner) | Self::Wrapped { inner, .. } => Some(inner),
            Self::Literal(_) | Self::Text(_) => None,
        }
    }

    pub fn wrapped(before: &str, inner: &Arc<Expression>, after: &str) -> Self {
        Self::Wrapped {
            before: before.to_owned(),
            inner: inner.clone(),
            after: after.to_owned(),
        }
    }
}

impl Item {
    pub fn argument(name: &str, value: Expr) -> Self {
        Self::new(name, Content::Value(value))
    }

    pub fn block(name: &str, items: Vec<Item>) -> Self {
        let added = Vec::new();
        Self::new(name, Content::Body(Body { items, added }))
    }

    fn new(name: &str, content: Content) -> Self {
        Self {
            name: name.to_owned(),
            labels: Vec::new(),
            content,
            place: None,
            change: Change::None,
        }
    }

    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", String::as_str)
    }

    pub fn is_block(&self) -> bool {
        matches!(self.content, Content::Body(_))
    }

    pub fn is_dynamic(&self) -> bool {
        self.name == "dynamic" && self.is_block()
    }

    /// Whether it is still here after the edits so far.
    pub fn is_present(&self) -> bool {
        !matches!(self.change, Change::Left | Change::Removed)
    }

    /// The name of the argument that it sets. For a `dynamic` block, that is its label.
    pub fn argument_name(&self) -> &str {
        if self.is_dynamic() {
            self.label(0)
        } else {
            &self.name
        }
    }

    pub fn value(&self) -> Option<&Expr> {
        match &self.content {
            Content::Value(value) => Some(value),
            Content::Body(_) => None,
        }
    }

    /// The value, as the file has it.
    pub fn expression(&self) -> Option<&Expression> {
        Some(self.value()?.source()?)
    }

    /// The items of a block, with those that edits have removed.
    pub fn items(&self) -> &[Item] {
        match &self.content {
            Content::Body(body) => &body.items,
            Content::Value(_) => &[],
        }
    }

    pub fn body_mut(&mut self) -> Option<&mut Body> {
        match &mut self.content {
            Content::Body(body) => Some(body),
            Content::Value(_) => None,
        }
    }

    /// The items that set an argument, with their indexes.
    pub fn find_all<'i>(&'i self, name: &'i str) -> impl Iterator<Item = (usize, &'i Item)> {
        let items = self.items().iter().enumerate();
        items.filter(move |(_, item)| item.is_present() && item.argument_name() == name)
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        Some(self.find_all(name).next()?.0)
    }

    pub fn find(&self, name: &str) -> Option<&Item> {
        Some(&self.items()[self.index_of(name)?])
    }

    /// The route to each block on a path, through the `content` of those that are `dynamic`.
    pub fn routes_to(&self, path: &AttributePath) -> Vec<Route> {
        let mut routes = vec![Route::default()];
        for name in path.names() {
            let inner = routes.iter().flat_map(|route| route.blocks(self, name));
            routes = inner.collect();
        }
        routes
    }

    /// Whether every block on a path sets the argument at its end. Nobody knows if one of the blocks
    /// is written as a value, or if they are too many to match with the stored ones.
    pub fn sets_everywhere(&self, path: &AttributePath) -> Option<bool> {
        let mut routes = vec![Route::default()];
        for name in path.parent().names() {
            let is_value = |route: &Route| {
                route
                    .of(self)
                    .find(name)
                    .is_some_and(|item| !item.is_block())
            };
            if routes.iter().any(is_value) || routes.len() > MAX_MATCHED_BLOCKS {
                return None;
            }
            routes = routes
                .iter()
                .flat_map(|route| route.blocks(self, name))
                .collect();
        }
        let sets = |route: &Route| route.of(self).find(path.last()).is_some();
        (routes.len() <= MAX_MATCHED_BLOCKS).then(|| routes.iter().all(sets))
    }

    pub fn position(&self) -> Option<Position> {
        let place = self.place.as_ref()?;
        Some(place.file.position(place.span.start))
    }

    /// Why a patch cannot edit it, or something in it.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let own = self.place.as_ref().and_then(|place| place.file.obstacle);
        own.or_else(|| self.items().iter().find_map(Item::obstacle))
    }

    /// Visits each argument, at any depth.
    pub fn each_argument<'i>(&'i self, visit: &mut dyn FnMut(&'i Item)) {
        if !self.is_block() {
            visit(self);
        }
        for item in self.items().iter().filter(|item| item.is_present()) {
            item.each_argument(visit);
        }
    }
}

/// The indexes that lead from a block to one inside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Route(Vec<usize>);

impl Route {
    pub fn child(&self, index: usize) -> Self {
        Self([&self.0[..], &[index]].concat())
    }

    pub fn of<'i>(&self, top: &'i Item) -> &'i Item {
        self.0.iter().fold(top, |item, index| &item.items()[*index])
    }

    pub fn of_mut<'i>(&self, top: &'i mut Item) -> Option<&'i mut Item> {
        let step = |item: &'i mut Item, index: &usize| item.body_mut()?.items.get_mut(*index);
        self.0.iter().try_fold(top, step)
    }

    /// The routes to the blocks of one name in the block at this route.
    pub fn blocks(&self, top: &Item, name: &str) -> Vec<Self> {
        let mut routes = Vec::new();
        for (index, item) in self.of(top).find_all(name) {
            if item.is_dynamic() {
                let content = item.index_of("content");
                routes.extend(content.map(|content| self.child(index).child(content)));
            } else if item.is_block() {
                routes.push(self.child(index));
            }
        }
        routes
    }
}
