//! Finds the states that a command names, and works through them.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use statemig::backend::{Found, Location, Store};

use super::args::Inputs;

/// The places that the paths name. It also sizes the pool that works on one state's objects.
pub fn start(inputs: &Inputs) -> Result<Vec<Location>> {
    if let Some(jobs) = inputs.jobs {
        statemig::run::limit_threads(jobs);
    }
    Ok(inputs.paths.iter().cloned().map(Location::from).collect())
}

/// Each state once, however many paths lead to it, in path order.
pub fn find(store: &Store, places: &[Location]) -> Result<Vec<Found>> {
    let mut states = Vec::new();
    for place in places {
        states.extend(store.find(place).with_context(|| place.to_string())?);
    }
    let names: Vec<_> = places.iter().map(ToString::to_string).collect();
    ensure!(
        !states.is_empty(),
        "no state found in {}: folders are searched for *.tfstate, except under .terraform",
        names.join(", ")
    );
    if states.len() > 1 {
        states.sort_by(|a, b| a.location.cmp(&b.location));
        let mut seen = BTreeSet::new();
        states.retain(|state| seen.insert(state.location.resolved()));
    }
    Ok(states)
}

/// The results of `work`, in the order of the states.
///
/// Each worker holds one state at a time, which bounds memory. They are threads of their own: in a
/// pool, a worker that waits for its state's objects would take up another state meanwhile.
pub fn each<T: Send>(
    states: &[Found],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&Found) -> T + Sync,
) -> Vec<T> {
    if let [only] = states {
        return vec![work(only)];
    }
    let workers = jobs
        .or(std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get)
        .min(states.len());
    let progress = if std::io::stderr().is_terminal() {
        ProgressBar::new(states.len() as u64)
    } else {
        ProgressBar::hidden()
    };
    let next = AtomicUsize::new(0);
    let worker = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns
            .map_while(|at| Some((at, work(states.get(at)?))))
            .inspect(|_| progress.inc(1))
            .collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        // If the system has fewer threads to give, the work is shared among those.
        let others: Vec<_> = (1..workers)
            .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, worker).ok())
            .collect();
        let mut results = worker();
        others.into_iter().for_each(|other| {
            results.extend(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        results
    });
    progress.finish_and_clear();
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
