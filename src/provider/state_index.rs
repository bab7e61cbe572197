//! Answers that lie elsewhere in the same state.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use sha1::{Digest, Sha1};

use crate::printable::hex;
use crate::state::{Object, is_set};

/// A key maps to `None` where objects disagree about it.
type Index = foldhash::HashMap<String, Option<String>>;

/// The other objects of a state, as they were stored.
///
/// An answer is given only if every object that has one agrees. Each kind of question is indexed
/// when it is first asked.
pub struct StateIndex<'s> {
    objects: &'s [Object<'s>],
    indexes: RwLock<BTreeMap<[&'static str; 3], Arc<OnceLock<Index>>>>,
}

impl<'s> StateIndex<'s> {
    pub(crate) fn new(objects: &'s [Object<'s>]) -> Self {
        Self {
            objects,
            indexes: RwLock::default(),
        }
    }

    /// The attribute `wanted` of the objects of type `kind` whose attribute `by` is `value`, in any case.
    pub fn find(
        &self,
        resource_type: &'static str,
        by: &'static str,
        value: &str,
        wanted: &'static str,
    ) -> Option<String> {
        self.unanimous(
            [resource_type, by, wanted],
            &value.to_lowercase(),
            |object, emit| {
                if object.address.resource_type == resource_type {
                    emit(
                        &object.attributes.top(by).to_lowercase(),
                        object.attributes.top(wanted),
                    );
                }
            },
        )
    }

    /// The stored PEM or JSON text that has this SHA-1, as it is or without white space around it.
    pub(crate) fn with_digest(&self, digest: &str) -> Option<String> {
        self.unanimous(["", "", "digest"], digest, |object, emit| {
            object.attributes.each_scalar(&mut |_, text| {
                if text.trim_start().starts_with(['-', '[']) {
                    emit(&hex(&Sha1::digest(text)), text);
                    emit(&hex(&Sha1::digest(text.trim())), text);
                }
            });
        })
    }

    /// What all objects tell about `key`. `question` names the index that `ask` builds.
    pub(crate) fn unanimous(
        &self,
        question: [&'static str; 3],
        key: &str,
        ask: impl Fn(&Object, &mut dyn FnMut(&str, &str)) + Sync,
    ) -> Option<String> {
        let known = self
            .indexes
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&question)
            .cloned();
        let cell = known.unwrap_or_else(|| {
            self.indexes
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(question)
                .or_default()
                .clone()
        });
        let gather = |objects: &[Object]| {
            let mut index = Index::default();
            let mut emit = |key: &str, answer: &str| {
                if !key.is_empty() && is_set(answer) {
                    enter(&mut index, key, Some(answer));
                }
            };
            objects.iter().for_each(|object| ask(object, &mut emit));
            index
        };
        // The other workers wait for this index, so their cores are free. The pool itself cannot
        // help: a worker that waited in it could take up a job that asks the same question.
        let build = || {
            let share = self.objects.len().div_ceil(if self.objects.len() > 2048 {
                rayon::current_num_threads()
            } else {
                1
            });
            let mut shares = self.objects.chunks(share.max(1));
            let first = shares.next().unwrap_or_default();
            std::thread::scope(|scope| {
                let others: Vec<_> = shares
                    .map(|objects| scope.spawn(|| gather(objects)))
                    .collect();
                let mut index = gather(first);
                for other in others.into_iter().map(|other| {
                    other
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }) {
                    other
                        .iter()
                        .for_each(|(key, answer)| enter(&mut index, key, answer.as_deref()));
                }
                index
            })
        };
        cell.get_or_init(build).get(key).cloned().flatten()
    }
}

fn enter(index: &mut Index, key: &str, answer: Option<&str>) {
    match index.get_mut(key) {
        Some(earlier) => drop(earlier.take_if(|earlier| Some(&**earlier) != answer)),
        None => drop(index.insert(key.to_owned(), answer.map(str::to_owned))),
    }
}

/// Whether a text looks like the digest that old providers stored in place of long values.
pub(crate) fn is_sha1(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
