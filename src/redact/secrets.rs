//! Which values of a state are sensitive, and which texts would give one away.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::json::Value;
use crate::path::AttributePath;
use crate::state::Object;

/// A secret of at least this many bytes is looked for anywhere in a text. A shorter one would match
/// by chance, so it must be a whole word there.
const TELLING_LENGTH: usize = 4;

/// A longer secret is looked for by this many bytes of its start, which bounds the search.
const TELLING_PREFIX: usize = 32;

/// Every value that is sensitive anywhere in a state.
#[derive(Default)]
pub(super) struct Secrets {
    starts: HashSet<Box<[u8]>>,
    /// The lengths that `starts` has.
    lengths: BTreeSet<usize>,
}

fn start_of(text: &str) -> &[u8] {
    &text.as_bytes()[..text.len().min(TELLING_PREFIX)]
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if !secret.is_empty() {
            self.lengths.insert(start_of(secret).len());
            self.starts.insert(start_of(secret).into());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Whether this text is a secret, or starts as a long one does.
    pub fn has(&self, text: &str) -> bool {
        self.starts.contains(start_of(text))
    }

    /// Whether a text is a secret, or holds one.
    pub fn are_in(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        let is_edge = |at: Option<usize>| {
            at.and_then(|at| bytes.get(at))
                .is_none_or(|byte| !byte.is_ascii_alphanumeric())
        };
        self.lengths.range(..=bytes.len()).any(|&length| {
            bytes.windows(length).enumerate().any(|(at, window)| {
                let counts = length >= TELLING_LENGTH
                    || is_edge(at.checked_sub(1)) && is_edge(Some(at + length));
                counts && self.starts.contains(window)
            })
        })
    }

    /// Whether any part of a value is a secret, or holds one.
    pub fn are_in_value(&self, value: &Value) -> bool {
        let mut found = false;
        value.each_scalar(&mut |text| found = found || self.are_in(text));
        found
    }
}

/// The sensitive paths of one object: by its type, and by its own marks.
pub(super) struct SensitivePaths<'t> {
    by_type: &'t [AttributePath<'static>],
    /// Paths without indexes. A state can have any number of them.
    marked: HashSet<AttributePath<'static>>,
}

impl<'t> SensitivePaths<'t> {
    pub fn of(object: &Object, by_type: &'t [AttributePath<'static>]) -> Self {
        let marked = object.sensitive_paths().iter().map(marked_path).collect();
        Self { by_type, marked }
    }

    pub fn is_empty(&self) -> bool {
        self.by_type.is_empty() && self.marked.is_empty()
    }

    pub fn cover(&self, path: &AttributePath) -> bool {
        self.by_type.iter().any(|secret| path.is_within(secret)) || self.is_marked(path)
    }

    fn is_marked(&self, path: &AttributePath) -> bool {
        if self.marked.is_empty() {
            return false;
        }
        let names: Vec<_> = path.names().collect();
        (0..=names.len()).any(|depth| {
            self.marked
                .contains(&AttributePath::of_steps(&names[..depth]))
        })
    }
}

/// Reads one entry of `sensitive_attributes`: steps that each hold a name, or a key with its type.
fn marked_path(steps: &Value) -> AttributePath<'static> {
    fn value_of<'v, 'a>(wrapper: &'v Value<'a>) -> &'v Value<'a> {
        let member = wrapper
            .fields()
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case("value"));
        member.map_or(wrapper, |(_, value)| value)
    }
    let names = steps
        .items()
        .iter()
        .filter_map(|step| value_of(value_of(step)).as_str());
    AttributePath::of_steps(names).without_indexes()
}
