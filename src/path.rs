//! The path of an attribute inside an object.

use std::fmt;

use crate::json::{Text, Value};

/// Names and indexes with dots between them, as in `ingress.0.from_port`. The empty path is the
/// object itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AttributePath<'a>(Text<'a>);

/// Whether a step is a list index or a set key: `3`, `-17`, `~2214680975`.
pub(crate) fn is_index(step: &str) -> bool {
    let step = step.trim_prefix('~');
    let digits = step.trim_prefix('-');
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a, T: Into<Text<'a>>> From<T> for AttributePath<'a> {
    fn from(dotted: T) -> Self {
        Self(dotted.into())
    }
}

impl<'a> AttributePath<'a> {
    /// The object itself.
    pub const ROOT: Self = Self(Text::Borrowed(""));

    /// The path that takes these steps.
    pub fn of_steps<S: AsRef<str>>(steps: impl IntoIterator<Item = S>) -> Self {
        let mut dotted = String::new();
        for (position, step) in steps.into_iter().enumerate() {
            if position > 0 {
                dotted.push('.');
            }
            dotted.push_str(step.as_ref());
        }
        dotted.into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0.into_owned()
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> AttributePath<'static> {
        self.0.to_string().into()
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Each name and index.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &str> {
        let mut steps = self.0.split('.');
        // Splitting an empty text gives one empty part.
        if self.is_root() {
            steps.next();
        }
        steps
    }

    /// The names, without the indexes between them.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps().filter(|step| !is_index(step))
    }

    /// The path as a schema or a table spells it: the same for every element of a list or set.
    pub fn without_indexes(&self) -> AttributePath<'static> {
        AttributePath::of_steps(self.names())
    }

    /// The path one step down.
    pub fn child(&self, step: &str) -> AttributePath<'static> {
        if self.is_root() {
            step.to_owned().into()
        } else {
            [&self.0, ".", step].concat().into()
        }
    }

    /// As [`Self::child`], for a name from a table, which at the top level needs no copy.
    pub fn attribute(&self, name: &'static str) -> AttributePath<'static> {
        if self.is_root() {
            name.into()
        } else {
            self.child(name)
        }
    }

    /// The path of an element of this list.
    pub fn element(&self, index: usize) -> AttributePath<'static> {
        self.child(&index.to_string())
    }

    /// The path one step up.
    pub fn parent(&self) -> AttributePath<'_> {
        self.0
            .rsplit_once('.')
            .map_or("", |(parent, _)| parent)
            .into()
    }

    /// The last step.
    pub fn last(&self) -> &str {
        self.steps().next_back().unwrap_or_default()
    }

    /// Whether this is the other path or lies under it, whatever their indexes.
    pub fn is_within(&self, outer: &AttributePath) -> bool {
        let mut names = self.names();
        outer.names().all(|name| names.next() == Some(name))
    }

    /// The path as Terraform's language spells it: `ingress[0].from_port`.
    pub fn as_expression(&self) -> String {
        let mut expression = String::new();
        for step in self.steps() {
            if is_index(step) || step == "*" {
                expression.extend(["[", step, "]"]);
            } else if expression.is_empty() {
                expression.push_str(step);
            } else {
                expression.extend([".", step]);
            }
        }
        expression
    }

    /// How many of the blocks around this attribute are around the other too.
    pub fn shared_blocks(&self, other: &AttributePath) -> usize {
        let own = self.parent();
        let others = other.parent();
        own.names()
            .zip(others.names())
            .take_while(|(own, other)| own == other)
            .count()
    }

    /// The path of each block of an object that has the names of this path.
    pub fn blocks_in(&self, object: &Value) -> Vec<AttributePath<'static>> {
        let mut blocks = vec![AttributePath::ROOT];
        for name in self.names() {
            let lists: Vec<_> = blocks.iter().map(|block| block.child(name)).collect();
            blocks.clear();
            for list in lists {
                blocks
                    .extend((0..list.find(object).items().len()).map(|index| list.element(index)));
            }
        }
        blocks
    }

    /// The value at this path, or null.
    pub fn find<'v, 't>(&self, object: &'v Value<'t>) -> &'v Value<'t> {
        self.steps().fold(object, Value::member)
    }

    /// The value at this path, to change it.
    pub fn find_mut<'v, 't>(&self, object: &'v mut Value<'t>) -> Option<&'v mut Value<'t>> {
        self.steps().try_fold(object, |value, step| match value {
            Value::List(items) => items.get_mut(step.parse::<usize>().ok()?),
            _ => value.get_mut(step),
        })
    }
}

impl fmt::Display for AttributePath<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Visits each string, number and boolean of a value that lies at `path`, with its own path.
pub(crate) fn each_scalar<'v>(
    value: &'v Value,
    path: &AttributePath,
    visit: &mut dyn FnMut(&AttributePath, &'v str),
) {
    for (index, item) in value.items().iter().enumerate() {
        each_scalar(item, &path.element(index), visit);
    }
    for (name, member) in value.fields() {
        if !member.is_null() {
            each_scalar(member, &path.child(name), visit);
        }
    }
    if let Some(text) = value.scalar() {
        visit(path, text);
    }
}
