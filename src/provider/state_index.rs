//! Answers that lie elsewhere in the same state.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use sha1::{Digest, Sha1};

use crate::flatmap::is_set;
use crate::parallel;
use crate::printable::hex;
use crate::state::Object;

/// The other objects of a state, as they were stored.
///
/// An answer is given only if every object that has one agrees. Each kind of question is indexed
/// when it is first asked.
pub struct StateIndex<'s> {
    objects: &'s [Object<'s>],
    questions: RwLock<BTreeMap<Question, Arc<OnceLock<Answers>>>>,
}

/// What tells one index from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Question {
    Attribute {
        resource_type: &'static str,
        by: &'static str,
        wanted: &'static str,
    },
    /// Whether a resource has a value in this attribute.
    ResourceAnd(&'static str),
    /// One that a function of that name asks.
    Named(&'static str),
}

/// What the objects say about each key. A key maps to `None` where they disagree.
#[derive(Default)]
pub(crate) struct Answers {
    by_key: foldhash::HashMap<Box<str>, Option<Arc<str>>>,
    /// Most objects say what the one before them did, so they share its text.
    latest: Option<Arc<str>>,
}

impl Answers {
    /// Notes what one object says about a key.
    pub fn emit(&mut self, key: &str, answer: &str) {
        if key.is_empty() || !is_set(answer) {
            return;
        }
        match self.by_key.get_mut(key) {
            Some(earlier) if earlier.as_deref() != Some(answer) => *earlier = None,
            Some(_) => {}
            None => {
                if self.latest.as_deref() != Some(answer) {
                    self.latest = Some(answer.into());
                }
                self.by_key.insert(key.into(), self.latest.clone());
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.by_key.reserve(other.by_key.len());
        for (key, answer) in other.by_key {
            match self.by_key.entry(key) {
                Entry::Occupied(mut earlier) if *earlier.get() != answer => {
                    earlier.insert(None);
                }
                Entry::Occupied(_) => {}
                Entry::Vacant(free) => {
                    free.insert(answer);
                }
            }
        }
    }
}

impl<'s> StateIndex<'s> {
    pub(crate) fn new(objects: &'s [Object<'s>]) -> Self {
        Self {
            objects,
            questions: RwLock::default(),
        }
    }

    /// The attribute `wanted` of the objects of a type whose attribute `by` is `value`, in any case.
    pub fn find(
        &self,
        resource_type: &'static str,
        by: &'static str,
        value: &str,
        wanted: &'static str,
    ) -> Option<String> {
        let question = Question::Attribute {
            resource_type,
            by,
            wanted,
        };
        self.unanimous(question, &value.to_lowercase(), |object, answers| {
            if object.address.resource_type == resource_type {
                answers.emit(
                    &object.attributes.top(by).to_lowercase(),
                    object.attributes.top(wanted),
                );
            }
        })
    }

    /// The stored PEM or JSON text that has this SHA-1, as it is or without white space around it.
    pub(crate) fn with_digest(&self, digest: &str) -> Option<String> {
        self.unanimous(Question::Named("with_digest"), digest, |object, answers| {
            object.attributes.each_value(&mut |text| {
                if text.trim_start().starts_with(['-', '[']) {
                    answers.emit(&sha1(text), text);
                    answers.emit(&sha1(text.trim()), text);
                }
            });
        })
    }

    /// What all objects say about `key`. `ask` is called for each when the question is first asked.
    pub(crate) fn unanimous(
        &self,
        question: Question,
        key: &str,
        ask: impl Fn(&Object, &mut Answers) + Sync,
    ) -> Option<String> {
        let answer_in = |answers: &Answers| answers.by_key.get(key)?.as_deref().map(str::to_owned);
        let questions = self
            .questions
            .read()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(answers) = questions.get(&question).and_then(|cell| cell.get()) {
            return answer_in(answers);
        }
        drop(questions);
        answer_in(self.cell(question).get_or_init(|| self.ask_all(ask)))
    }

    fn cell(&self, question: Question) -> Arc<OnceLock<Answers>> {
        let mut questions = self
            .questions
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        questions.entry(question).or_default().clone()
    }

    /// The other workers wait for these answers, so their cores are free. The pool itself cannot
    /// help: a worker that waited in it could take up a job that asks the same question.
    fn ask_all(&self, ask: impl Fn(&Object, &mut Answers) + Sync) -> Answers {
        const WORTH_A_THREAD: usize = 8 * parallel::RUN;
        let threads = if self.objects.len() > WORTH_A_THREAD {
            parallel::threads()
        } else {
            1
        };
        let shares: Vec<_> = self
            .objects
            .chunks(self.objects.len().div_ceil(threads).max(1))
            .collect();
        let of_shares = parallel::map_outside_pool(&shares, threads, |objects| {
            let mut answers = Answers::default();
            for object in *objects {
                ask(object, &mut answers);
            }
            answers
        });
        let mut of_shares = of_shares.into_iter();
        let mut all = of_shares.next().unwrap_or_default();
        for answers in of_shares {
            all.merge(answers);
        }
        all
    }
}

/// The SHA-1 of a text, in hexadecimal.
pub(crate) fn sha1(text: impl AsRef<[u8]>) -> String {
    hex(&Sha1::digest(text))
}

/// Whether a text looks like the digest that old providers stored in place of long values.
pub(crate) fn is_sha1(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
