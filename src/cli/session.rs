//! Runs a batch for a person: with a progress bar, a stop on Ctrl-C, and a list of the states that
//! were written for when no report can say so.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressDrawTarget};
use statemig::backend::Location;
use statemig::run::{Batch, Cancel, Observer, limit_threads};

use super::args::Inputs;
use super::{Exit, console};

/// How long a batch has, after Ctrl-C, to stop by itself and print its report. It cannot while it
/// waits for a server or a provider that does not answer.
const TIME_TO_STOP: Duration = Duration::from_secs(2);

pub struct Session {
    pub batch: Batch,
    progress: Arc<Progress>,
}

impl Session {
    pub fn new(inputs: &Inputs, lock_timeout: Duration) -> Self {
        if let Some(jobs) = inputs.jobs {
            limit_threads(jobs);
        }
        let progress = Arc::new(Progress {
            bar: ProgressBar::hidden(),
            written: Mutex::default(),
        });
        let mut batch = Batch::default();
        batch.jobs = inputs.jobs;
        batch.lock_timeout = lock_timeout;
        batch.observer = Some(progress.clone());
        Self { batch, progress }
    }

    /// From here on, Ctrl-C and `kill` let writes finish, release locks and stop providers.
    pub fn catch_interrupts(&self) -> Result<()> {
        let cancel = self.batch.cancel.clone();
        let progress = self.progress.clone();
        if ctrlc::set_handler(move || stop(&cancel, &progress)).is_err() {
            bail!(
                "cannot start the thread that handles Ctrl-C, so nothing was written; raise the \
                 limit on processes"
            );
        }
        Ok(())
    }

    /// Takes the progress bar away, before anything is printed.
    pub fn end_progress(&self) {
        self.progress.bar.finish_and_clear();
    }

    /// For a run that Ctrl-C has stopped in good order.
    pub fn report_interruption(&self, not_reached: usize, states: usize) -> Exit {
        console::error(&format!(
            "interrupted; {not_reached} of {states} states are left as they were"
        ));
        self.progress.list_written();
        Exit::Failed
    }

    /// For a run whose report could not be written.
    pub fn report_lost(&self, error: &anyhow::Error) -> Exit {
        console::error(&format!("{error:#}"));
        self.progress.list_written();
        Exit::Failed
    }
}

/// Runs on a thread of its own. Unless the batch stops first, it ends the process.
fn stop(cancel: &Cancel, progress: &Progress) {
    cancel.cancel();
    std::thread::sleep(TIME_TO_STOP);
    let failures = statemig::interrupt::shut_down();
    progress.bar.finish_and_clear();
    for failure in failures {
        console::error(&failure);
    }
    console::error("interrupted; the states that are not listed here are left as they were");
    progress.list_written();
    std::process::exit(Exit::Failed.status().into());
}

struct Progress {
    bar: ProgressBar,
    /// A line for each state that has been written.
    written: Mutex<Vec<String>>,
}

impl Progress {
    fn written(&self) -> MutexGuard<'_, Vec<String>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn list_written(&self) {
        let mut written = self.written();
        if written.is_empty() {
            console::tell("No state was written.");
            return;
        }
        written.sort();
        console::tell("These states were written:");
        for line in written.iter() {
            console::tell(line);
        }
    }
}

impl Observer for Progress {
    fn pass_started(&self, states: usize) {
        if states > 1 && io::stderr().is_terminal() {
            self.bar.set_length(states as u64);
            self.bar.reset();
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    fn state_done(&self) {
        self.bar.inc(1);
    }

    fn state_written(&self, state: &Location, backup: Option<&Location>) {
        let line = match backup {
            Some(backup) => format!("  {state} (backup: {backup})"),
            None => format!("  {state}"),
        };
        self.written().push(line);
    }
}
