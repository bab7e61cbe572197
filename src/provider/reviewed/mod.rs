//! `reviewed.txt`: how a provider moved its arguments, which only its upgrade guides and source tell.
//!
//! Each move is declared once, for both the state and the configuration. `CONTRIBUTING.md` has the grammar.

mod table;
mod template;

pub(crate) use table::ReviewedTable;
pub(crate) use template::Template;

use crate::json::Value;
use crate::path::AttributePath;

type Path = AttributePath<'static>;

/// What was reviewed for one type.
#[derive(Debug, Default)]
pub(crate) struct Reviewed {
    /// In the order in which they are made.
    pub moves: Vec<Move>,
    pub retired: Vec<RetiredValue>,
    pub yielding: Vec<Yielding>,
    /// Arguments for which the provider takes a number, and stores a name.
    pub normalized: Vec<Path>,
    pub successor: Option<Successor>,
    /// The id that an `import` block takes, if that is not the stored one.
    pub import_id: Option<Template>,
}

/// An argument that later releases no longer take as it was.
#[derive(Debug)]
pub(crate) enum Move {
    /// The value has a new name or place. It takes the shape that the new one has.
    Moved {
        old: Path,
        new: Path,
        conversion: Conversion,
        when: Option<Condition>,
    },
    /// One argument took the place of others. Without a template, a step or a rewrite gives its value.
    Made {
        new: Path,
        from: Vec<Path>,
        template: Option<Template>,
        /// Where the old argument refers to a resource, the attribute of that which has the new value.
        via: &'static str,
    },
    /// Nothing took its place, and the real object is the same without it.
    Dropped(Path),
    /// What it set is a resource of its own now.
    Split(Split),
}

/// A move is only for the objects in which a top-level argument has this value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    pub argument: &'static str,
    pub value: &'static str,
}

/// A value of an argument that later releases no longer take.
#[derive(Debug)]
pub(crate) struct RetiredValue {
    pub path: Path,
    /// The first major release that refuses it.
    pub since: u64,
    pub old: &'static str,
    /// What means the same now.
    pub new: Option<&'static str>,
}

/// A top-level argument that can no longer be set beside another, and that says nothing there.
#[derive(Debug)]
pub(crate) struct Yielding {
    pub argument: &'static str,
    pub to: &'static str,
}

/// How a moved value changes, apart from its shape.
#[derive(Debug, PartialEq)]
pub(crate) enum Conversion {
    None,
    /// There is room for only one of the blocks.
    OnlyOne,
    /// An object of the new value for each old one. Null means that the argument is left out.
    Mapped(Value<'static>),
    /// Each entry of a map becomes a block, with the key and the value under these names.
    Pairs {
        key: &'static str,
        value: &'static str,
    },
}

/// An argument that became a resource.
#[derive(Debug)]
pub(crate) struct Split {
    pub old: Path,
    pub resource_type: &'static str,
    /// How to import it, where that is mechanical.
    pub import: Option<SplitImport>,
}

#[derive(Debug)]
pub(crate) struct SplitImport {
    pub id: Template,
    /// Each argument of the new resource, with the old resource's argument or attribute that it takes.
    pub arguments: Vec<(&'static str, &'static str)>,
}

/// The type that took the place of another.
#[derive(Debug)]
pub(crate) struct Successor {
    pub resource_type: &'static str,
    /// Whether an object becomes one of that type with no import.
    pub is_converted: bool,
    /// Objects from this schema version on keep their type, which the provider still has.
    pub below_version: Option<u64>,
    pub for_each: Option<ForEach>,
}

/// How one object with a set becomes an instance for each member.
#[derive(Debug)]
pub(crate) struct ForEach {
    pub set: &'static str,
    /// The successor's argument that takes the member.
    pub argument: &'static str,
    pub id: Template,
}

impl Reviewed {
    /// What was reviewed for a value that this major release no longer takes.
    pub fn retired(&self, path: &AttributePath, text: &str, major: u64) -> Option<&RetiredValue> {
        self.retired.iter().find(|retired| {
            retired.since <= major
                && retired.old.eq_ignore_ascii_case(text)
                && retired.path.names().eq(path.names())
        })
    }
}

impl Conversion {
    /// The new value for an old one, in the old one's shape. There is none if the move cannot be made.
    pub fn apply<'v>(&self, old: &Value<'v>) -> Option<Value<'v>> {
        match self {
            Self::None => Some(old.clone()),
            Self::OnlyOne => (old.items().len() == 1).then(|| old.clone()),
            Self::Mapped(map) => {
                let key = old.scalar()?;
                let entry = map
                    .fields()
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(key));
                entry.map(|(_, new)| new.clone())
            }
            Self::Pairs { key, value } => {
                let entries = old.fields().iter().cloned();
                let blocks = entries.map(|(name, entry)| {
                    Value::object([(*key, Value::String(name)), (*value, entry)])
                });
                Some(Value::List(blocks.collect()))
            }
        }
    }
}
