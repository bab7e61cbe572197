//! The file that `--patch` names.

use anyhow::{Context, Result, ensure};
use statemig::backend::Location;
use statemig::run::BatchReport;

use super::args::Upgrade;
use super::report_sink::{Readers, ReportSink};
use super::{console, inputs};

/// Opens it before any state is written. It is its owner's alone, since it quotes the configuration.
pub fn open(args: &Upgrade, states: &[&Location]) -> Result<Option<ReportSink>> {
    let Some(path) = &args.patch else {
        return Ok(None);
    };
    let patch = inputs::location(path);
    let open = || {
        let resolved = patch.resolved();
        let name = resolved.to_string();
        ensure!(
            ![".tf", ".tf.json", ".tfvars", ".tfvars.json", ".lock.hcl"]
                .iter()
                .any(|ending| name.ends_with(ending)),
            "this is named like a file of the configuration; choose another, such as statemig.patch"
        );
        let report = args
            .report
            .as_deref()
            .map(|report| inputs::location(report).resolved());
        ensure!(
            report != Some(resolved),
            "--report names the same file; choose another"
        );
        ReportSink::open(&patch, states, Readers::Owner)
    };
    open().map(Some).with_context(|| format!("--patch {patch}"))
}

pub fn write(report: &BatchReport, sink: &mut ReportSink) -> Result<()> {
    let was_read = |file: &&statemig::report::FileReport| file.report.format.is_some();
    let mut read = report.files.iter().filter(was_read).peekable();
    if read.peek().is_some() && read.all(|file| file.report.configuration.is_none()) {
        console::tell(
            "warning: the patch is empty, because no state has a configuration beside it; name one with --config",
        );
    }
    sink.write(|out| out.write_all(report.patch.as_bytes()))
        .context("--patch")
}
