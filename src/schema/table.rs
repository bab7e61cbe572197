//! Generated text tables, searched in place so that a type costs nothing until a state uses it.
//!
//! A table is one or more comment lines, then sections sorted by their first line. A section starts with a line
//! that is not indented, such as `resource aws_vpc 1`, and goes on for as long as lines are indented.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use memchr::memmem;

use crate::state::Mode;

/// A table whose sections parse to `T`, each at most once in a process.
pub(crate) struct Table<T> {
    text: &'static str,
    /// By name, for each mode. A name that the table lacks is kept too, up to [`MOST_NAMES`].
    known: [RwLock<ByName<T>>; 2],
    /// Where the sections of data sources end, and those of resources start.
    end_of_data: OnceLock<usize>,
}

type ByName<T> = BTreeMap<Box<str>, Option<Arc<T>>>;

/// More than any table has. The names come from states, which can have any number.
const MOST_NAMES: usize = 4096;

/// What a section holds.
pub(crate) trait Section: Sized {
    /// Parses the words after the type's name, and the indented lines.
    fn parse(heading: &'static str, lines: &[&'static str]) -> Option<Self>;
}

/// The first line of a section.
struct Heading {
    name: &'static str,
    rest: &'static str,
}

impl Heading {
    fn of(line: &'static str) -> Self {
        let (_mode, line) = first_word(line);
        let (name, rest) = first_word(line);
        Self { name, rest }
    }
}

/// The text before the first space, and that after it. For words this short, `split` is slow to start.
pub(crate) fn first_word(line: &str) -> (&str, &str) {
    match line.bytes().position(|byte| byte == b' ') {
        Some(space) => (&line[..space], &line[space + 1..]),
        None => (line, ""),
    }
}

/// How many spaces a line starts with.
pub(crate) fn depth_of(line: &str) -> usize {
    line.bytes().take_while(|byte| *byte == b' ').count()
}

/// How many lines the block at the start has at its own depth.
pub(crate) fn count_at(lines: &[&str], depth: usize) -> usize {
    let depths = lines.iter().map(|line| depth_of(line));
    let of_block = depths.take_while(|other| *other >= depth);
    of_block.filter(|other| *other == depth).count()
}

fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        // A checkout on Windows may have changed the line ends.
        line.trim_suffix('\r')
    })
}

impl<T: Section> Table<T> {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            known: [const { RwLock::new(BTreeMap::new()) }; 2],
            end_of_data: OnceLock::new(),
        }
    }

    pub fn get(&self, mode: Mode, name: &str) -> Option<Arc<T>> {
        let known = &self.known[mode as usize];
        if let Some(section) = known
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(name)
        {
            return section.clone();
        }
        let section = self.parse(mode, name).map(Arc::new);
        let mut known = known.write().unwrap_or_else(PoisonError::into_inner);
        if section.is_some() || known.len() < MOST_NAMES {
            known.insert(name.into(), section.clone());
        }
        section
    }

    fn parse(&self, mode: Mode, name: &str) -> Option<T> {
        let mut lines = lines_of(self.find(mode, name)?);
        let heading = Heading::of(lines.next()?);
        let body: Vec<_> = lines.take_while(|line| line.starts_with(' ')).collect();
        T::parse(heading.rest, &body)
    }

    /// The text from the section of a type on, by binary search over the bytes.
    fn find(&self, mode: Mode, name: &str) -> Option<&'static str> {
        // Only a heading starts with a letter, and two bytes are found much faster than a word.
        const DATA: &str = "\nd";
        const RESOURCE: &str = "\nr";
        let bytes = self.text.as_bytes();
        let (opening, mut range) = match mode {
            Mode::Data => (
                DATA,
                0..*self.end_of_data.get_or_init(|| {
                    memmem::find(bytes, RESOURCE.as_bytes()).unwrap_or(bytes.len())
                }),
            ),
            Mode::Managed => (RESOURCE, 0..bytes.len()),
        };
        let finder = memmem::Finder::new(opening);
        // The range holds the line break before the wanted section.
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let end = bytes.len().min(range.end + opening.len() - 1);
            let Some(line_break) = finder
                .find(&bytes[middle..end])
                .map(|offset| middle + offset)
            else {
                range.end = middle;
                continue;
            };
            let section = &self.text[line_break + 1..];
            match Heading::of(lines_of(section).next()?).name.cmp(name) {
                Ordering::Less => range.start = line_break + 1,
                Ordering::Greater => range.end = middle,
                Ordering::Equal => return Some(section),
            }
        }
        None
    }

    /// The mode and name of every section.
    #[cfg(test)]
    pub fn names(&self) -> impl Iterator<Item = (Mode, &'static str)> {
        self.text
            .lines()
            .filter(|line| !line.starts_with([' ', '#']))
            .map(|line| {
                let mode = if line.starts_with("data ") {
                    Mode::Data
                } else {
                    Mode::Managed
                };
                (mode, line.split(' ').nth(1).unwrap())
            })
    }
}
