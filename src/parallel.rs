//! Work on many things at once. A small state starts no threads.
//!
//! All use of threads goes through here. Rayon's global pool panics when the system has no
//! threads to give, so this module keeps a pool of its own, and without one it works in order.

use std::cmp::Ordering;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The number of objects that a thread takes at a time.
pub(crate) const RUN: usize = 256;

static THREADS: OnceLock<usize> = OnceLock::new();

/// Limits the threads that work on the objects of large states, in the whole process.
///
/// The default is one for each core. A call after the first upgrade or batch has no effect.
pub fn limit_threads(limit: NonZeroUsize) {
    THREADS.get_or_init(|| cores().min(limit.get()));
}

/// The number of threads among which it pays to share a computation.
pub(crate) fn threads() -> usize {
    *THREADS.get_or_init(cores)
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// The pool, unless one thread is all that is wanted or can be had.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || match threads() {
        1 => None,
        count => ThreadPoolBuilder::new().num_threads(count).build().ok(),
    };
    POOL.get_or_init(start).as_ref()
}

/// The pool, if there are enough objects to be worth it.
fn pool_for(objects: usize) -> Option<&'static ThreadPool> {
    if objects > RUN { pool() } else { None }
}

/// The result of `work` for each task, in order. Each task should be worth a thread by itself.
pub(crate) fn map_tasks<T: Send, R: Send>(
    tasks: Vec<T>,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    if tasks.len() > 1
        && let Some(pool) = pool()
    {
        // Left to itself, rayon gives a thread many tasks at once, which no idle one can take over.
        let tasks = tasks.into_par_iter().with_max_len(1);
        return pool.install(|| tasks.map(work).collect());
    }
    tasks.into_iter().map(work).collect()
}

/// The results of `work` on consecutive parts of `0..count`, in order. There is at least one.
pub(crate) fn in_runs<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let starts = (0..count.max(1)).step_by(RUN);
    let runs = starts.map(|start| start..count.min(start + RUN));
    map_tasks(runs.collect(), &work)
}

/// The result of `work` for each of `0..count`.
pub(crate) fn map<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    match pool_for(count) {
        Some(pool) => pool.install(|| (0..count).into_par_iter().map(work).collect()),
        None => (0..count).map(work).collect(),
    }
}

/// Does two things that each go over `count` objects.
pub(crate) fn both<A: Send, B: Send>(
    count: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match pool_for(count) {
        Some(pool) => pool.join(first, second),
        None => (first(), second()),
    }
}

/// Does two things at once, each of which should be worth a thread by itself.
pub(crate) fn both_tasks<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    both(usize::MAX, first, second)
}

/// The lists that tasks have made, as one. The first may hold nearly all, so it is not copied.
pub(crate) fn joined<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let count: usize = lists.iter().map(Vec::len).sum();
    let mut lists = lists.into_iter();
    let mut all = lists.next().unwrap_or_default();
    all.reserve_exact(count - all.len());
    for mut list in lists {
        all.append(&mut list);
    }
    all
}

/// A stable sort.
pub(crate) fn sort_by<T: Send>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
    const WORTH_SHARING: usize = 4096;
    if items.len() > WORTH_SHARING
        && let Some(pool) = pool()
    {
        pool.install(|| items.par_sort_by(&compare));
    } else {
        items.sort_by(compare);
    }
}

/// Frees a list.
pub(crate) fn discard<T: Send>(items: Vec<T>) {
    if let Some(pool) = pool_for(items.len()) {
        pool.install(|| items.into_par_iter().for_each(drop));
    }
}

/// Frees a buffer while the caller goes on. Giving a large one back to the system takes time.
pub(crate) fn discard_meanwhile(bytes: Vec<u8>) {
    const WORTH_SHARING: usize = 4 << 20;
    if bytes.len() > WORTH_SHARING
        && let Some(pool) = pool()
    {
        pool.spawn(move || drop(bytes));
    }
}

/// The result of `work` for each item, in order, from up to `workers` threads outside the pool.
///
/// Each thread has one item at a time. That is not so in the pool, where a thread that waits takes
/// up other work meanwhile. If the system has fewer threads to give, those share the items.
pub(crate) fn map_outside_pool<T: Sync, R: Send>(
    items: &[T],
    workers: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(index) else {
                return results;
            };
            results.push((index, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        let mut others = Vec::new();
        for _ in 1..workers.min(items.len()) {
            match thread::Builder::new().spawn_scoped(scope, worker) {
                Ok(other) => others.push(other),
                Err(_) => break,
            }
        }
        let mut results = worker();
        for other in others {
            match other.join() {
                Ok(more) => results.extend(more),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
