//! `arguments.txt`: what each major release of a provider takes in a resource's block.
//!
//! A line holds from its major release on, until the next line of that name. `CONTRIBUTING.md` has the grammar.

use crate::json::Value;
use crate::path::AttributePath;
use crate::schema::table::{Section, count_at, depth_of, first_word};
use crate::schema::{Field, Type};

/// The arguments and nested blocks of one block, in name order.
#[derive(Debug, Default)]
pub(crate) struct Arguments(Vec<History>);

/// One name, through all releases.
#[derive(Debug)]
pub(crate) struct History {
    pub name: &'static str,
    /// The major release from which each holds, in order. `None` means that the name is gone.
    stages: Vec<(u64, Option<Argument>)>,
    /// Empty for a block whose inside is not described.
    pub nested: Arguments,
}

/// An argument or nested block of one release.
#[derive(Debug)]
pub(crate) struct Argument {
    pub when_unset: WhenUnset,
    /// Its shape. An object here has no fields.
    pub ty: Type,
    pub is_block: bool,
    /// Whether a change of it replaces the object.
    pub forces: bool,
    /// The arguments of the same block that cannot be set beside it.
    pub conflicts: Vec<&'static str>,
}

/// What a release does if the configuration leaves an argument out.
#[derive(Debug, PartialEq)]
pub(crate) enum WhenUnset {
    /// It refuses the configuration.
    Required,
    /// It plans this value, which may be null.
    Default(Value<'static>),
    /// It keeps the stored value.
    Kept,
    /// The configuration cannot set it.
    ReadOnly,
}

impl Arguments {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &History> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Option<&History> {
        let at = self
            .0
            .binary_search_by(|history| history.name.cmp(name))
            .ok()?;
        Some(&self.0[at])
    }

    pub fn at(&self, path: &AttributePath) -> Option<&History> {
        let mut names = path.names();
        let first = self.get(names.next()?)?;
        names.try_fold(first, |history, name| history.nested.get(name))
    }

    /// The argument at a path in one major release, if that has it and every block around it.
    pub fn in_release(&self, path: &AttributePath, major: u64) -> Option<&Argument> {
        let mut block = self;
        let mut argument = None;
        for name in path.names() {
            let history = block.get(name)?;
            argument = Some(history.in_release(major)?);
            block = &history.nested;
        }
        argument
    }

    /// Whether a major release is known to refuse a configuration that sets the argument at a path.
    pub fn refuses(&self, path: &AttributePath, major: u64) -> bool {
        let mut block = self;
        for name in path.names() {
            if block.is_empty() {
                return false;
            }
            match block
                .get(name)
                .filter(|history| history.settable_in(major).is_some())
            {
                Some(history) => block = &history.nested,
                None => return true,
            }
        }
        false
    }

    /// Whether a configuration for a major release can set the argument at a path.
    pub fn is_settable(&self, path: &AttributePath, major: u64) -> bool {
        self.in_release(path, major)
            .is_some_and(|argument| argument.when_unset != WhenUnset::ReadOnly)
    }
}

impl History {
    pub fn in_release(&self, major: u64) -> Option<&Argument> {
        self.stages
            .iter()
            .rfind(|(since, _)| *since <= major)?
            .1
            .as_ref()
    }

    /// Its whole type in one major release, with the fields of its blocks.
    pub fn type_in(&self, major: u64) -> Option<Type> {
        let field = |history: &History| Some(Field::new(history.name, history.type_in(major)?));
        let object = Type::Object(self.nested.iter().filter_map(field).collect());
        Some(match &self.in_release(major)?.ty {
            Type::Object(_) => object,
            Type::List(element) if matches!(**element, Type::Object(_)) => {
                Type::List(object.into())
            }
            Type::Set(element) if matches!(**element, Type::Object(_)) => Type::Set(object.into()),
            other => other.clone(),
        })
    }

    /// The argument in each release that has it, oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Argument> {
        self.stages
            .iter()
            .filter_map(|(_, argument)| argument.as_ref())
    }

    /// The argument in a major release, if a configuration can set it there.
    pub fn settable_in(&self, major: u64) -> Option<&Argument> {
        self.in_release(major)
            .filter(|argument| argument.when_unset != WhenUnset::ReadOnly)
    }

    /// Whether some release kept the stored value where the configuration set none.
    pub fn was_ever_kept(&self) -> bool {
        self.all()
            .any(|argument| argument.when_unset == WhenUnset::Kept)
    }
}

impl Section for Arguments {
    fn parse(_: &'static str, mut lines: &[&'static str]) -> Option<Self> {
        let arguments = read_block(&mut lines, 1)?;
        lines.is_empty().then_some(arguments)
    }
}

fn read_block(lines: &mut &[&'static str], depth: usize) -> Option<Arguments> {
    let mut histories = Vec::<History>::with_capacity(count_at(lines, depth));
    while let Some(line) = lines.first().filter(|line| depth_of(line) == depth) {
        *lines = &lines[1..];
        let (name, rest) = first_word(&line[depth..]);
        let (since, rest) = first_word(rest);
        let since = since.parse().ok()?;
        let argument = match rest {
            "absent" => None,
            words => Some(read_argument(words)?),
        };
        if histories.last().is_none_or(|last| last.name != name) {
            histories.push(History {
                name,
                stages: Vec::with_capacity(1),
                nested: Arguments::default(),
            });
        }
        let history = histories.last_mut()?;
        history.stages.push((since, argument));
        history.nested = read_block(lines, depth + 1)?;
    }
    Some(Arguments(histories))
}

fn read_argument(line: &'static str) -> Option<Argument> {
    let (words, default) = match line.bytes().position(|byte| byte == b'=') {
        Some(sign) => (&line[..sign], Value::parse(&line[sign + 1..]).ok()?),
        None => (line, Value::Null),
    };
    let mut words = words.split_ascii_whitespace();
    let when_unset = match words.next()? {
        "required" => WhenUnset::Required,
        "optional" => WhenUnset::Default(default),
        "kept" => WhenUnset::Kept,
        "read-only" => WhenUnset::ReadOnly,
        _ => return None,
    };
    let ty = Type::from_words(&mut words, Vec::new())?;
    let mut argument = Argument {
        when_unset,
        ty,
        is_block: false,
        forces: false,
        conflicts: Vec::new(),
    };
    for flag in words {
        match flag {
            "block" => argument.is_block = true,
            "forces" => argument.forces = true,
            _ => argument.conflicts.push(flag.strip_prefix("not:")?),
        }
    }
    Some(argument)
}
