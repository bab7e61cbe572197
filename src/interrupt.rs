//! Clean-up that must happen even if the process has to end at once: locks to release, and
//! providers to stop.
//!
//! The library installs no signal handler. A program that does should first
//! [cancel](crate::run::Cancel) its batch, and call [`shut_down`] only if that does not return.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

/// Its error is a sentence for the user.
type Action = Box<dyn FnOnce() -> Result<(), String> + Send>;

/// Work that must not be cut short holds this for reading, and [`shut_down`] for writing.
static GATE: RwLock<()> = RwLock::new(());

thread_local! {
    static HOLDS_GATE: Cell<bool> = const { Cell::new(false) };
}

/// The actions that have not run yet, oldest first.
fn pending() -> MutexGuard<'static, BTreeMap<u64, Action>> {
    static PENDING: Mutex<BTreeMap<u64, Action>> = Mutex::new(BTreeMap::new());
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for the writes that are under way, releases every lock and stops every provider.
/// Returns a message for each lock that could not be released.
///
/// Call it once, and then end the process: any thread that goes on to lock or write a state
/// waits for ever.
#[must_use]
pub fn shut_down() -> Vec<String> {
    std::mem::forget(GATE.write());
    let actions = std::mem::take(&mut *pending());
    let mut failures = Vec::new();
    for action in actions.into_values().rev() {
        if let Err(failure) = action() {
            failures.push(failure);
        }
    }
    failures
}

/// Runs `work` either whole or, once [`shut_down`] has begun, not at all.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    // A second read lock on one thread would wait behind `shut_down`, which waits for the first.
    if HOLDS_GATE.get() {
        return work();
    }
    let _open = GATE.read();
    HOLDS_GATE.set(true);
    let result = work();
    HOLDS_GATE.set(false);
    result
}

/// An action that runs once: at [`Cleanup::run`], when this is dropped, or at [`shut_down`].
pub(crate) struct Cleanup {
    id: u64,
}

impl Cleanup {
    pub fn new(action: impl FnOnce() -> Result<(), String> + Send + 'static) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        pending().insert(id, Box::new(action));
        Self { id }
    }

    /// Runs the action, unless it has run already.
    pub fn run(&self) -> Result<(), String> {
        uninterrupted(|| {
            let action = pending().remove(&self.id);
            match action {
                Some(action) => action(),
                None => Ok(()),
            }
        })
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        // An owner who can report a failure has called `run` before.
        let _ = self.run();
    }
}
