//! Clean-up that must also happen on Ctrl-C: locks to release, plugins to stop.
//!
//! The library installs no signal handler. A program that does calls [`shut_down`] from it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

type Action = Box<dyn FnOnce() + Send>;

static GATE: RwLock<()> = RwLock::new(());
static ACTIONS: Mutex<BTreeMap<u64, Action>> = Mutex::new(BTreeMap::new());

/// Waits for writes that are under way, runs every pending clean-up, and ends the process.
pub fn shut_down(status: i32) -> ! {
    let _closed = GATE.write();
    let actions = std::mem::take(&mut *ACTIONS.lock().unwrap_or_else(PoisonError::into_inner));
    actions.into_values().rev().for_each(|action| action());
    std::process::exit(status)
}

/// Runs `work` either whole or, once [`shut_down`] has begun, not at all.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    // A second read lock on one thread would wait behind `shut_down`, which waits for the first.
    thread_local!(static INSIDE: Cell<bool> = const { Cell::new(false) });
    let was_inside = INSIDE.replace(true);
    let _open = (!was_inside).then(|| GATE.read());
    let result = work();
    INSIDE.set(was_inside);
    result
}

/// An action that runs once: when this is dropped, or at [`shut_down`].
pub(crate) struct Cleanup(u64);

impl Cleanup {
    pub fn new(action: impl FnOnce() + Send + 'static) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        ACTIONS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(id, Box::new(action));
        Self(id)
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        uninterrupted(|| {
            let action = ACTIONS
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .remove(&self.0);
            action.into_iter().for_each(|action| action());
        });
    }
}
