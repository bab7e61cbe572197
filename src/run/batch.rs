//! Works through many states at once.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{BatchError, FoundState, StateError};
use crate::backend::{Location, Place, REQUESTS_AT_A_TIME};
use crate::parallel;
use crate::report::Printer;

/// How a command works through its states. Each is all or nothing, and a bad one does not stop
/// the rest.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Batch {
    /// How many states are worked on at a time, which bounds memory. By default, one for each
    /// core, and at least 16 if any is remote.
    pub jobs: Option<NonZeroUsize>,
    /// How long to wait for the lock of each state.
    pub lock_timeout: Duration,
    /// Stops the batch from another thread.
    pub cancel: Cancel,
    /// Is told of progress.
    pub observer: Option<Arc<dyn Observer>>,
    /// The only printer that the report is for. It then [condenses](Printer::condense) the report
    /// on each state of several, so that memory does not grow with their objects.
    pub printer: Option<Arc<Printer>>,
}

/// Stops a batch. Its clones stop the same one.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// From now on no state is begun, no lock is waited for and no write starts. Writes that are
    /// under way finish, and the batch returns what it has done.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn check(&self) -> Result<(), StateError> {
        if self.is_cancelled() {
            return Err(StateError::Cancelled);
        }
        Ok(())
    }
}

/// Follows a batch while it runs. Calls come from any thread.
pub trait Observer: Send + Sync {
    /// A pass over this many states begins. A batch can make two.
    fn pass_started(&self, _states: usize) {}

    /// The pass is done with one more state.
    fn state_done(&self) {}

    /// A state has been written. [`shut_down`](crate::interrupt::shut_down) waits for this call,
    /// so an observer knows of every write however the batch ends.
    fn state_written(&self, _state: &Location, _backup: Option<&Location>) {}
}

impl Batch {
    /// The result of `work` for each state and its index, in order.
    pub(super) fn each<T: Send>(
        &self,
        states: &[FoundState],
        work: impl Fn(usize, &FoundState) -> T + Sync,
    ) -> Vec<T> {
        if let Some(observer) = &self.observer {
            observer.pass_started(states.len());
        }
        let indexes: Vec<usize> = (0..states.len()).collect();
        parallel::map_outside_pool(&indexes, self.workers(states), |&index| {
            let result = work(index, &states[index]);
            if let Some(observer) = &self.observer {
                observer.state_done();
            }
            result
        })
    }

    fn workers(&self, states: &[FoundState]) -> usize {
        // Counting the cores takes a dozen system calls.
        if states.len() == 1 {
            return 1;
        }
        if let Some(jobs) = self.jobs {
            return jobs.get();
        }
        if states.iter().any(|state| state.place.backend.is_remote()) {
            parallel::threads().max(REQUESTS_AT_A_TIME)
        } else {
            parallel::threads()
        }
    }
}

/// The places that are not a root module's. What one root module's settings lack is an error of its
/// own states alone.
pub(super) fn places_with_shared_settings(states: &[FoundState]) -> impl Iterator<Item = &Place> {
    let states = states.iter().filter(|state| state.root_module.is_none());
    states.map(|state| &state.place)
}

/// Fails before any state is written if a backend lacks a setting that its writes need.
pub(super) fn check_settings_for_writing<'a>(
    places: impl IntoIterator<Item = &'a Place>,
) -> Result<(), BatchError> {
    for place in places {
        place
            .backend
            .check_settings_for_writing()
            .map_err(|error| BatchError::Backend {
                location: place.location.clone(),
                error,
            })?;
    }
    Ok(())
}
