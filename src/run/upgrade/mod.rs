//! Upgrades stored states.

mod job;
mod renames;
mod targets;
mod upgrader;

pub use targets::Targets;

use self::job::Job;
use self::renames::{Rehearsals, UnmatchedRenames};
use self::upgrader::Upgrader;
use super::batch::{check_settings_for_writing, places_with_shared_settings};
use super::{Batch, BatchError, BatchReport, Found};
use crate::upgrade::Options;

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
    ///
    /// Unless `options` has a configuration, each state has that of its own root module.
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
                check_settings_for_writing(places_with_shared_settings(states))?;
            }
            Destination::Targets(targets) => check_settings_for_writing(targets.places())?,
        }
        let upgrader = Upgrader::new(options, states.len());
        let unmatched = UnmatchedRenames::of(&upgrader);
        let rehearsals = match destination {
            Destination::Nowhere => Rehearsals::default(),
            Destination::InPlace | Destination::Targets(_) => {
                let rehearsals = Rehearsals::until_all_match(self, states, &upgrader, &unmatched);
                unmatched.check(self)?;
                rehearsals
            }
        };

        let mut report = self.report_on_each(found, |index, state| {
            let job = Job::new(self, &upgrader, state, rehearsals.take(index));
            job.run(destination)
        });

        // A dry run is its own rehearsal.
        for file in &report.files {
            unmatched.strike_matched(&file.report);
        }
        unmatched.check(self)?;
        unmatched.note_in(&mut report.files);
        report.patch = upgrader.into_patch(&mut report.files);
        Ok(report)
    }
}
