//! `statemig restore`.

use anyhow::{Result, bail};
use statemig::backend::{Location, Restored};
use statemig::printable;

use super::console::{self, Stream};
use super::{Exit, args, batch};

pub fn run(args: &args::Restore) -> Result<Exit> {
    let places = batch::start(&args.inputs)?;
    let store = super::store_for(&args.locks, places.iter())?;
    let states = batch::find(&store, &places)?;
    super::catch_interrupts()?;
    let results = batch::each(&states, args.inputs.jobs, |state| {
        store
            .lock(&state.location)?
            .restore(args.force, statemig::identify)
    });

    const NO_BACKUP: &str = "there is no NAME.statemig-SERIAL.backup beside it";
    let has_none = |result: &Result<_, _>| matches!(result, Ok(Restored::NoBackup));
    let is_named = |place: &Location| places.contains(place);
    if results.iter().all(has_none) && !states.iter().any(|state| is_named(&state.location)) {
        bail!("nothing to restore: no state that was found has a backup");
    }
    let mut exit = Exit::Clean;
    for (state, result) in states.iter().zip(results) {
        let outcome = match result {
            Ok(Restored::Done {
                from,
                kept: Some(kept),
            }) => Ok(format!(
                "restored from {from}. What it replaced is kept: {kept}"
            )),
            Ok(Restored::Done { from, kept: None }) => Ok(format!("restored from {from}")),
            Ok(Restored::Already(backup)) => Ok(format!("already the same as {backup}")),
            // A folder may well hold states that never needed an upgrade.
            Ok(Restored::NoBackup) if !is_named(&state.location) => {
                Ok(format!("left alone: {NO_BACKUP}"))
            }
            Ok(Restored::NoBackup) => Err(format!("nothing to restore: {NO_BACKUP}")),
            Err(error) => Err(error.to_string()),
        };
        match outcome {
            Ok(done) => Stream::Out.print(&format!(
                "{}\n",
                printable(&format!("{}: {done}", state.location))
            ))?,
            Err(why) => {
                console::error(&format!("{}: {why}", state.location));
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}
