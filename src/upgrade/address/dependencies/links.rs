//! The `dependencies` of every object, kept as numbers until the object is written.

use super::index::{Id, Index};
use super::spell;
use crate::parallel::{self, RUN};
use crate::state::Object;

/// What `depends_on` comes to. It is empty if no object has any.
#[derive(Default)]
pub(in crate::upgrade) struct Links {
    /// For each run of resources, their addresses.
    addresses: Vec<Addresses>,
    /// Lists of the resources that something depends on.
    lists: Vec<Vec<Id>>,
    /// For each object, the position of its list.
    list_of_object: Vec<usize>,
}

impl Links {
    pub(super) fn new(index: &Index, lists: Vec<Vec<Id>>, list_of_object: Vec<usize>) -> Self {
        let mut is_named = vec![false; index.resources.len()];
        for id in lists.iter().flatten() {
            is_named[*id as usize] = true;
        }
        let addresses = parallel::in_runs(is_named.len(), |ids| {
            let mut addresses = Addresses::default();
            for id in ids {
                let start = addresses.text.len();
                if is_named[id] {
                    spell(index.address(id as Id), &mut addresses.text);
                }
                addresses.places.push(start..addresses.text.len());
            }
            addresses
        });
        Self {
            addresses,
            lists,
            list_of_object,
        }
    }

    /// The `dependencies` of the object at this position, with those that it had already.
    pub fn dependencies<'l>(&'l self, position: usize, object: &'l Object) -> Vec<&'l str> {
        let stored = object.dependencies.iter().map(|entry| &**entry);
        let Some(&list) = self.list_of_object.get(position) else {
            return stored.collect();
        };
        let linked = self.lists[list].iter().map(|id| self.address(*id));
        let mut all: Vec<_> = stored.chain(linked).collect();
        if !all.is_sorted_by(|first, next| first < next) {
            all.sort_unstable();
            all.dedup();
        }
        all
    }

    fn address(&self, id: Id) -> &str {
        let id = id as usize;
        let run = &self.addresses[id / RUN];
        &run.text[run.places[id % RUN].clone()]
    }
}

/// Many addresses in one string. To make and free a string for each would take longer than the rest.
#[derive(Default)]
struct Addresses {
    text: String,
    /// Where each is in the text. One that nothing depends on is empty.
    places: Vec<std::ops::Range<usize>>,
}
