//! Reads the lines of `reviewed.txt`.

use std::sync::OnceLock;

use super::{
    Condition, Conversion, ForEach, Move, Path, RetiredValue, Reviewed, Split, SplitImport,
    Successor, Template, Yielding,
};
use crate::json::Value;
use crate::schema::table::first_word;

/// The table of one provider. A section starts with the types that it is for, and its lines are indented.
pub(crate) struct ReviewedTable {
    text: &'static str,
    lines_by_type: OnceLock<foldhash::HashMap<&'static str, Vec<&'static str>>>,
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
                match line.trim_ascii_start() {
                    words if words.is_empty() || words.starts_with('#') => {}
                    words if words.len() == line.len() => heading = words,
                    words => {
                        for resource_type in heading.split_ascii_whitespace() {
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

    /// Whether a type has a line that starts with this word.
    pub fn has_line(&self, resource_type: &str, word: &str) -> bool {
        self.lines(resource_type)
            .iter()
            .any(|line| first_word(line).0 == word)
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
        let words: Vec<&'static str> = line.split_ascii_whitespace().collect();
        match words[..] {
            ["moved", old, new, ref how @ .., "when", argument, value] => {
                self.moved(old, new, how, Some(Condition { argument, value }))?;
            }
            ["moved", old, new, ref how @ ..] => self.moved(old, new, how, None)?,
            ["made", new, "from", ref rest @ ..] => self.made(new, rest),
            ["retired", path, since, old, ref new @ ..] => self.retired.push(RetiredValue {
                path: path.into(),
                since: since.parse().ok()?,
                old,
                new: new.first().copied(),
            }),
            ["normalized", path] => self.normalized.push(path.into()),
            ["yields", argument, to] => self.yielding.push(Yielding { argument, to }),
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
                    id: Template::new(id),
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
            ["import", template] => self.import_id = Some(Template::new(template)),
            // These steer the table generator.
            ["fill" | "unset" | "was" | "probe", ..] => {}
            _ => return None,
        }
        Some(())
    }

    fn moved(
        &mut self,
        old: &'static str,
        new: &'static str,
        how: &[&'static str],
        when: Option<Condition>,
    ) -> Option<()> {
        self.moves.push(Move::Moved {
            old: old.into(),
            new: new.into(),
            conversion: read_conversion(how)?,
            when,
        });
        Some(())
    }

    fn made(&mut self, new: &'static str, words: &[&'static str]) {
        let (words, via) = match words {
            [rest @ .., "via", attribute] => (rest, *attribute),
            _ => (words, "id"),
        };
        let (from, template) = match words {
            [rest @ .., "as", template] => (rest, Some(Template::new(template))),
            _ => (words, None),
        };
        self.moves.push(Move::Made {
            new: new.into(),
            from: from.iter().copied().map(Path::from).collect(),
            template,
            via,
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
        id: Template::new(id),
        arguments,
    }))
}
