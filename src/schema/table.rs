//! Generated text tables, searched in place so that a type costs nothing until a state uses it.
//!
//! A table is comment lines, then sections sorted by their first line. A section starts with a line
//! that is not indented, such as `resource aws_vpc 1`, and goes on for as long as lines are indented.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::state::Mode;

/// A table whose sections parse to `T`, each at most once in a process.
pub(crate) struct Table<T> {
    text: &'static str,
    parsed: Mutex<BTreeMap<usize, Arc<T>>>,
}

/// What a section holds.
pub(crate) trait Section: Sized {
    /// Parses the words after the type's name, and the indented lines.
    fn parse(heading: &'static str, lines: &[&'static str]) -> Option<Self>;
}

/// The first line of a section.
struct Heading {
    keyword: &'static str,
    name: &'static str,
    rest: &'static str,
}

impl Heading {
    fn of(line: &'static str) -> Self {
        let mut words = line.splitn(3, ' ');
        Self {
            keyword: words.next().unwrap_or_default(),
            name: words.next().unwrap_or_default(),
            rest: words.next().unwrap_or_default(),
        }
    }
}

impl<T: Section> Table<T> {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            parsed: Mutex::new(BTreeMap::new()),
        }
    }

    pub fn get(&self, mode: Mode, name: &str) -> Option<Arc<T>> {
        let start = self.find(mode, name)?;
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(section) = parsed.get(&start) {
            return Some(section.clone());
        }
        let mut lines = self.text[start..].lines();
        let heading = Heading::of(lines.next()?);
        let body: Vec<_> = lines.take_while(|line| line.starts_with(' ')).collect();
        let section = Arc::new(T::parse(heading.rest, &body)?);
        parsed.insert(start, section.clone());
        Some(section)
    }

    /// Where the section of a type starts, by binary search over the bytes.
    fn find(&self, mode: Mode, name: &str) -> Option<usize> {
        let keyword = match mode {
            Mode::Data => "data",
            Mode::Managed => "resource",
        };
        let mut range = 0..self.text.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let start = self.section_start(middle);
            let heading = Heading::of(self.text[start..].lines().next()?);
            match heading.keyword.cmp(keyword).then(heading.name.cmp(name)) {
                Ordering::Less => range.start = middle + 1,
                Ordering::Greater => range.end = start,
                Ordering::Equal => return Some(start),
            }
        }
        None
    }

    /// The start of the section that holds this byte.
    fn section_start(&self, at: usize) -> usize {
        let bytes = self.text.as_bytes();
        memchr::memrchr_iter(b'\n', &bytes[..at])
            .map(|end| end + 1)
            .find(|start| bytes[*start] != b' ')
            .unwrap_or(0)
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
