//! An element's fields, read as a provider reads them: absent ones are zero values.

use crate::flatmap::{Branch, FlatMap, Node};
use crate::schema::parse_bool;

/// The field, relative to the element, whose text is not of its type. A provider crashes on it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Unreadable(pub String);

/// A member of a set, or a whole object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element<'f>(pub Node<'f>);

impl<'f> Element<'f> {
    pub fn of(flat: &'f FlatMap) -> Self {
        Self(Node::Branch(flat.root()))
    }

    /// A string field. The name `""` is the element itself.
    pub fn text(self, name: &str) -> &'f str {
        match self.0 {
            Node::Leaf(text) if name.is_empty() => text,
            Node::Leaf(_) => "",
            Node::Branch(branch) => branch.get(name).unwrap_or_default(),
        }
    }

    /// A collection field.
    pub fn collection(self, name: &str) -> Branch<'f> {
        match self.0 {
            Node::Leaf(_) => Branch::default(),
            Node::Branch(branch) if name.is_empty() => branch,
            Node::Branch(branch) => branch.branch(name),
        }
    }

    /// The members of a collection of strings, in byte order.
    pub fn sorted(self, name: &str) -> Vec<&'f str> {
        let mut members: Vec<_> = self
            .collection(name)
            .children()
            .map(|(_, node)| Self(node).text(""))
            .collect();
        members.sort_unstable();
        members
    }

    fn parsed<T: Default>(
        self,
        name: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<T, Unreadable> {
        match self.text(name) {
            "" => Ok(T::default()),
            text => parse(text).ok_or_else(|| Unreadable(name.to_owned())),
        }
    }

    pub fn bool(self, name: &str) -> Result<bool, Unreadable> {
        self.parsed(name, parse_bool)
    }

    pub fn float(self, name: &str) -> Result<f64, Unreadable> {
        self.parsed(name, |text| text.parse().ok())
    }

    /// Go reads base prefixes here, so `010` is 8.
    pub fn int(self, name: &str) -> Result<i64, Unreadable> {
        self.parsed(name, |text| {
            let digits = text.trim_prefix(['+', '-']);
            let (radix, digits) = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
                Some(hex) => (16, hex),
                None => (if digits.starts_with('0') { 8 } else { 10 }, digits),
            };
            if digits.starts_with(['+', '-']) {
                return None;
            }
            let size = i64::from_str_radix(digits, radix).ok()?;
            Some(if text.starts_with('-') { -size } else { size })
        })
    }
}

/// Go's lower-casing: one character for one, with no regard for context.
pub(crate) fn lower(text: &str) -> String {
    text.chars()
        .filter_map(|char| char.to_lowercase().next())
        .collect()
}
