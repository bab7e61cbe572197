//! Work on many objects at once. A small state starts no threads.

use std::ops::Range;

use rayon::prelude::*;

/// The number of objects that a thread takes at a time.
pub(crate) const RUN: usize = 256;

/// The results of `work` on consecutive parts of `0..count`, in order.
pub(crate) fn in_runs<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    if count <= RUN {
        return vec![work(0..count)];
    }
    (0..count.div_ceil(RUN))
        .into_par_iter()
        .map(|run| work(run * RUN..count.min((run + 1) * RUN)))
        .collect()
}

/// The result of `work` for each of `0..count`.
pub(crate) fn map<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    if count <= RUN {
        (0..count).map(work).collect()
    } else {
        (0..count).into_par_iter().map(work).collect()
    }
}

/// Does two things that each go over `count` objects.
pub(crate) fn both<A: Send, B: Send>(
    count: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if count <= RUN {
        (a(), b())
    } else {
        rayon::join(a, b)
    }
}

/// Frees a list.
pub(crate) fn discard<T: Send>(items: Vec<T>) {
    if items.len() > RUN {
        items.into_par_iter().for_each(drop);
    }
}
