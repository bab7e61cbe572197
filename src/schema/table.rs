//! Generated text tables, searched in place so that a type costs nothing until a state uses it.
//!
//! A table is comment lines, then sections sorted by their first line. A section starts with a line
//! that is not indented, such as `resource aws_vpc 1`, and goes on for as long as lines are indented.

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

impl<T: Section> Table<T> {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            parsed: Mutex::new(BTreeMap::new()),
        }
    }

    pub fn get(&self, mode: Mode, name: &str) -> Option<Arc<T>> {
        let key = (
            if mode == Mode::Data {
                "data"
            } else {
                "resource"
            },
            name,
        );
        let (mut low, mut high) = (0, self.text.len());
        while low < high {
            let middle = low.midpoint(high);
            let start = self.section_start(middle);
            let mut lines = self.text[start..].lines();
            let mut words = lines.next()?.splitn(3, ' ');
            match (words.next()?, words.next().unwrap_or_default()).cmp(&key) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = start,
                std::cmp::Ordering::Equal => {
                    let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
                    if let Some(section) = parsed.get(&start) {
                        return Some(section.clone());
                    }
                    let body: Vec<_> = lines.take_while(|line| line.starts_with(' ')).collect();
                    let section = Arc::new(T::parse(words.next().unwrap_or_default(), &body)?);
                    parsed.insert(start, section.clone());
                    return Some(section);
                }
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
