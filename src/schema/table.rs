//! Generated text tables, searched in place so that a type costs nothing until a state uses it.
//!
//! A table is one or more comment lines, then sections sorted by their first line. A section starts with a line
//! that is not indented, such as `resource aws_vpc 1`, and goes on for as long as lines are indented.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use crate::state::Mode;

/// A table whose sections parse to `T`, each at most once in a process.
pub(crate) struct Table<T> {
    text: &'static str,
    /// By name, for each mode. A name that the table lacks is kept too, up to [`MOST_NAMES`].
    known: [RwLock<ByName<T>>; 2],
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
    mode: Mode,
    name: &'static str,
    rest: &'static str,
}

impl Heading {
    fn of(line: &'static str) -> Self {
        let (mode, line) = first_word(line);
        let mode = match mode {
            "data" => Mode::Data,
            _ => Mode::Managed,
        };
        let (name, rest) = first_word(line);
        Self { mode, name, rest }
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
        // The range holds the line break before the wanted section.
        let mut range = 0..self.text.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let Some(start) = self.first_section_after(middle..range.end) else {
                range.end = middle;
                continue;
            };
            let section = &self.text[start..];
            let heading = Heading::of(lines_of(section).next()?);
            match (heading.mode, heading.name).cmp(&(mode, name)) {
                Ordering::Less => range.start = start,
                Ordering::Greater => range.end = middle,
                Ordering::Equal => return Some(section),
            }
        }
        None
    }

    /// Where the first section starts that comes after one of the line breaks in a range.
    fn first_section_after(&self, range: Range<usize>) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let line_breaks = memchr::memchr_iter(b'\n', &bytes[range.clone()]);
        let mut starts = line_breaks.map(|offset| range.start + offset + 1);
        starts.find(|start| bytes.get(*start).is_some_and(u8::is_ascii_alphabetic))
    }

    /// The mode and name of every section.
    #[cfg(test)]
    pub fn names(&self) -> impl Iterator<Item = (Mode, &'static str)> {
        self.text
            .lines()
            .filter(|line| !line.starts_with([' ', '#']))
            .map(Heading::of)
            .map(|heading| (heading.mode, heading.name))
    }
}
