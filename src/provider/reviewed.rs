//! `reviewed.txt`: how a provider moved its arguments, which only its upgrade guides and source tell.
//!
//! Each move is declared once, for both the state and the configuration. `CONTRIBUTING.md` has the grammar.

use std::sync::OnceLock;

use crate::json::Value;
use crate::path::AttributePath;

type Path = AttributePath<'static>;

/// The table of one provider. A section starts with the types that it is for, and its lines are indented.
pub(crate) struct ReviewedTable {
    text: &'static str,
    lines_by_type: OnceLock<foldhash::HashMap<&'static str, Vec<&'static str>>>,
}

/// What was reviewed for one type.
#[derive(Debug, Default)]
pub(crate) struct Reviewed {
    /// In the order in which they are made.
    pub moves: Vec<Move>,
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
    },
    /// One argument took the place of others. Without a template, a step or a rewrite gives its value.
    Made {
        new: Path,
        from: Vec<Path>,
        template: Option<Template>,
    },
    /// Nothing took its place, and the real object is the same without it.
    Dropped(Path),
    /// What it set is a resource of its own now.
    Split(Split),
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

/// A text with `{PATH}` for a value of the object, and `{PATH:N}` for the first N parts of an id
/// such as `/a/b/c`, or with a negative N for all but the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Template(&'static str);

impl Template {
    pub fn new(text: &'static str) -> Self {
        Self(text)
    }

    /// The text, unless a value is missing.
    pub fn fill(self, value_at: impl Fn(&str) -> Option<String>) -> Option<String> {
        let mut pieces = self.0.split('{');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (hole, after) = piece.split_once('}')?;
            let (path, parts) = hole.split_once(':').unwrap_or((hole, "0"));
            let value = value_at(path).filter(|value| !value.is_empty())?;
            text.push_str(leading_parts(&value, parts.parse().ok()?)?);
            text.push_str(after);
        }
        Some(text)
    }

    /// The first value that it takes.
    pub fn first_path(self) -> Option<&'static str> {
        self.0.split(['{', '}', ':']).nth(1)
    }

    /// The text for a typed object.
    pub fn of(self, object: &Value) -> Option<String> {
        self.fill(|path| Some(AttributePath::from(path).find(object).scalar()?.to_owned()))
    }
}

fn leading_parts(id: &str, parts: isize) -> Option<&str> {
    let end = match parts {
        0 => return Some(id),
        1.. => id.match_indices('/').nth(parts.unsigned_abs())?.0,
        _ => id.rmatch_indices('/').nth(parts.unsigned_abs() - 1)?.0,
    };
    (id.starts_with('/') && end > 0).then(|| &id[..end])
}

impl ReviewedTable {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            lines_by_type: OnceLock::new(),
        }
    }

    fn lines_by_type(&self) -> &foldhash::HashMap<&'static str, Vec<&'static str>> {
        self.lines_by_type.get_or_init(|| {
            let mut lines_by_type = foldhash::HashMap::<_, Vec<_>>::default();
            let mut heading = "";
            for line in self.text.lines() {
                match line.trim_start() {
                    words if words.is_empty() || words.starts_with('#') => {}
                    words if words.len() == line.len() => heading = words,
                    words => {
                        for resource_type in heading.split(' ') {
                            lines_by_type.entry(resource_type).or_default().push(words);
                        }
                    }
                }
            }
            lines_by_type
        })
    }

    /// The types that have lines.
    #[cfg(any(test, feature = "tables"))]
    pub fn types(&self) -> impl Iterator<Item = &'static str> {
        self.lines_by_type().keys().copied()
    }

    pub fn lines(&self, resource_type: &str) -> &[&'static str] {
        self.lines_by_type()
            .get(resource_type)
            .map_or(&[], Vec::as_slice)
    }

    /// What was reviewed for a type. There is nothing only if a line is malformed, which a test rules out.
    pub fn get(&self, resource_type: &str) -> Option<Reviewed> {
        let mut reviewed = Reviewed::default();
        for line in self.lines(resource_type) {
            reviewed.read(line)?;
        }
        Some(reviewed)
    }
}

impl Reviewed {
    fn read(&mut self, line: &'static str) -> Option<()> {
        let words: Vec<&'static str> = line.split(' ').collect();
        match words[..] {
            ["moved", old, new, ref conversion @ ..] => {
                let conversion = read_conversion(conversion)?;
                self.moves.push(Move::Moved {
                    old: old.into(),
                    new: new.into(),
                    conversion,
                });
            }
            ["made", new, "from", ref from @ .., "as", template] => {
                self.made(new, from, Some(Template(template)))
            }
            ["made", new, "from", ref from @ ..] => self.made(new, from, None),
            ["dropped", ref paths @ ..] => self
                .moves
                .extend(paths.iter().map(|path| Move::Dropped((*path).into()))),
            ["split", old, resource_type, ref import @ ..] => {
                let import = read_split_import(import)?;
                self.moves.push(Move::Split(Split {
                    old: old.into(),
                    resource_type,
                    import,
                }));
            }
            ["becomes", resource_type] => self.succeed(resource_type, None),
            ["becomes", resource_type, "below", version] => {
                self.succeed(resource_type, Some(version.parse().ok()?))
            }
            ["becomes", resource_type, "for-each", set, argument, id] => {
                self.succeed(resource_type, None);
                self.successor.as_mut()?.for_each = Some(ForEach {
                    set,
                    argument,
                    id: Template(id),
                });
            }
            ["successor", resource_type] => {
                self.successor = Some(Successor {
                    resource_type,
                    is_converted: false,
                    below_version: None,
                    for_each: None,
                });
            }
            ["import", template] => self.import_id = Some(Template(template)),
            // These steer the table generator.
            ["fill" | "unset" | "was" | "probe", ..] => {}
            _ => return None,
        }
        Some(())
    }

    fn made(&mut self, new: &'static str, from: &[&'static str], template: Option<Template>) {
        let from = from.iter().copied().map(Path::from).collect();
        self.moves.push(Move::Made {
            new: new.into(),
            from,
            template,
        });
    }

    fn succeed(&mut self, resource_type: &'static str, below_version: Option<u64>) {
        self.successor = Some(Successor {
            resource_type,
            is_converted: true,
            below_version,
            for_each: None,
        });
    }
}

fn read_conversion(words: &[&'static str]) -> Option<Conversion> {
    Some(match *words {
        [] => Conversion::None,
        ["only-one"] => Conversion::OnlyOne,
        ["negated"] => Conversion::Mapped(Value::object([
            ("false", Value::Bool(true)),
            ("true", Value::Bool(false)),
        ])),
        ["mapped", json] => Conversion::Mapped(Value::parse(json).ok()?),
        ["pairs", key, value] => Conversion::Pairs { key, value },
        _ => return None,
    })
}

fn read_split_import(words: &[&'static str]) -> Option<Option<SplitImport>> {
    let Some((id, arguments)) = words.split_first() else {
        return Some(None);
    };
    let arguments = arguments
        .iter()
        .map(|pair| pair.split_once('='))
        .collect::<Option<_>>()?;
    Some(Some(SplitImport {
        id: Template(id),
        arguments,
    }))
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
