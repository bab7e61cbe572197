//! Upgrades stored states.

mod job;
mod renames;
mod targets;

pub use targets::Targets;

use self::job::Job;
use self::renames::{Rehearsals, UnmatchedRenames};
use super::batch::check_settings_for_writing;
use super::{Batch, BatchError, BatchReport, Found, FoundState};
use crate::state::ReadError;
use crate::upgrade::{Options, Upgrade, upgrade};

/// Where the new states go.
pub enum Destination {
    /// Nowhere: a dry run, which takes no lock.
    Nowhere,
    /// Each replaces its input, which is kept as a backup.
    InPlace,
    /// Each goes to its target, and the input is left alone. A state that needs no change is copied.
    Targets(Targets),
}

impl Batch {
    /// [Upgrades](crate::upgrade) each state, and stores the results.
    ///
    /// Among several states, a rename has to match in one and not in each. That is seen to before
    /// any is written.
    pub fn upgrade(
        &self,
        found: &Found,
        options: &Options,
        destination: &Destination,
    ) -> Result<BatchReport, BatchError> {
        let states = &found.states;
        match destination {
            Destination::Nowhere => {}
            Destination::InPlace => {
                check_settings_for_writing(states.iter().map(|state| &state.place))?;
            }
            Destination::Targets(targets) => check_settings_for_writing(targets.places())?,
        }
        let upgrader = Upgrader {
            options,
            shares_renames: states.len() > 1,
        };
        let unmatched = UnmatchedRenames::of(&upgrader);
        let rehearsals = match destination {
            Destination::Nowhere => Rehearsals::default(),
            Destination::InPlace | Destination::Targets(_) => {
                let rehearsals = Rehearsals::until_all_match(self, states, &upgrader, &unmatched);
                unmatched.check(self)?;
                rehearsals
            }
        };

        let outcomes = self.each(states, |index, state| {
            let job = Job::new(self, &upgrader, state, rehearsals.take(index));
            job.run(destination)
        });
        let report = BatchReport::new(found, outcomes);

        // A dry run is its own rehearsal.
        for file in &report.files {
            unmatched.strike_matched(&file.report);
        }
        unmatched.check(self)?;
        Ok(report)
    }
}

/// The computation for each state of a batch, whatever is then done with its result.
struct Upgrader<'a> {
    /// Those of the whole batch.
    options: &'a Options,
    /// Whether a rename may be meant for another state.
    shares_renames: bool,
}

impl Upgrader<'_> {
    fn upgrade(&self, state: &FoundState, bytes: &[u8]) -> Result<Upgrade, ReadError> {
        upgrade(bytes, &self.options_for(state))
    }

    /// The one place where the options of a state are made from those of its batch.
    fn options_for(&self, _state: &FoundState) -> Options {
        let mut options = self.options.clone();
        if self.shares_renames {
            options.allow_unmatched_renames = true;
        }
        options
    }
}
