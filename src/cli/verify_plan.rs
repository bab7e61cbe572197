//! `statemig verify-plan`.

use anyhow::{Context, Result, ensure};
use statemig::backend::{Backends, Place};
use statemig::plan::{self, StateInventory, Verdict};

use super::args::{VerdictFormat, VerifyPlan};
use super::console::Stream;
use super::{Exit, inputs};

pub fn run(args: &VerifyPlan) -> Result<Exit> {
    let mut backends = Backends::default();
    let plan = inputs::place(&mut backends, &args.plan)?;
    let mut inventory = None;
    if let Some(state) = &args.state {
        let state = inputs::place(&mut backends, state)?;
        ensure!(
            state.location != plan.location,
            "the plan and the state cannot both be {}; give --state the state's file",
            plan.location
        );
        inventory = Some(read_inventory(&state).with_context(|| state.location.to_string())?);
    }
    let verdict = verify(&plan, inventory.as_ref()).with_context(|| plan.location.to_string())?;

    let text = match args.format {
        VerdictFormat::Text => verdict.to_text(Stream::Out.has_color()),
        VerdictFormat::Markdown => verdict.to_markdown(),
        VerdictFormat::Json => verdict.to_json(),
    };
    Stream::Out.print(&text)?;
    if verdict.passes() {
        Ok(Exit::Clean)
    } else {
        Ok(Exit::Found)
    }
}

fn read_inventory(state: &Place) -> Result<StateInventory> {
    Ok(StateInventory::of(&state.read()?)?)
}

fn verify(plan: &Place, inventory: Option<&StateInventory>) -> Result<Verdict> {
    Ok(plan::verify(&plan.read()?, inventory)?)
}
